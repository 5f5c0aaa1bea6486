/* origins.h: which objects a pointer may point into. */
#ifndef C2CUDA_PLUGIN_ORIGINS_H
#define C2CUDA_PLUGIN_ORIGINS_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* Each is a declaration, a string literal, or an SSA name that is a parameter or comes from an
   allocation.  NULL_TREE stands for any object whose address has been let out. */
using origins = std::set<tree>;

/* POINTER is an operand of a statement. */
origins origins_of(tree pointer);

/* Can nothing store to ORIGIN? */
bool is_read_only(tree origin);

/* Are A and B, which differ, known to be two objects? */
bool are_distinct(tree a, tree b);

/* Is ORIGIN, of the current function, reached only by pointers that are visibly derived from it,
   for as long as one of BLOCKS may still run? */
bool is_unshared(tree origin, const std::vector<basic_block> &blocks);

/* The origins of the pointers of a lifted region, whatever the order of its statements. */
class pointer_flow
{
  public:
    /* GIVEN has the origins of R's inputs and storage. */
    pointer_flow(const ir::region &r, std::map<const ir::var *, origins> given);
    origins of(const ir::expr *pointer) const;

  private:
    std::map<const ir::var *, origins> known;
    origins loadable = {NULL_TREE}; /* What a pointer from memory may point into. */

    bool follow(const ir::stmt &assignment);
    origins loaded_from(const origins &tables) const;
};

} // namespace c2cuda

#endif
