/* lift.h: turning a piece of GIMPLE into the flow graph of a region. */
#ifndef C2CUDA_PLUGIN_LIFT_H
#define C2CUDA_PLUGIN_LIFT_H

#include "plugin/clauses.h"
#include "plugin/piece.h"

namespace c2cuda
{

/* What fills or takes a slot of the argument block. */
struct binding {
    /* An SSA name, or for an input any expression without effects.  If VAR is the address of an
       object, that object. */
    tree value;
    ir::var *var;
    ir::var *imaginary = nullptr; /* Of a complex output, whose real part VAR is. */

    /* An expression for what the slot of an input holds. */
    tree as_input() const;
};

struct lifted_piece {
    piece part;
    ir::region *region;
    std::vector<binding> inputs, outputs;
    /* What to call each loop that stands for a single statement, by the place of that. */
    std::map<location_t, const char *> implied_loops;
    /* The inlined function that stores to each variable of static duration, by their names. */
    std::map<std::string, std::string> hidden_state = {};
};

/* Fill in the empty region of LIFTED, and its bindings.  Return false if the region is refused.
   The piece must be closed.  EARLIER holds the pieces of the current function that will be
   bypassed, including all that dominate this one. */
bool lift(lifted_piece &lifted, const clauses &given, const std::vector<lifted_piece> &earlier);

} // namespace c2cuda

#endif
