/* plan.h: finding the regions of a function, and the pieces of them that the passes improve. */
#ifndef C2CUDA_PLUGIN_PLAN_H
#define C2CUDA_PLUGIN_PLAN_H

#include "plugin/effort.h"
#include "plugin/lift.h"
#include "plugin/pragma.h"
#include "plugin/verdict.h"

namespace c2cuda
{

struct marked_region {
    const request *asked = nullptr;
    /* Owns ASKED if the region is automatic: a loop nest that nobody marked. */
    std::shared_ptr<const request> implied;
    /* Empty blocks in the places of the markers.  AFTER is null if the end cannot be reached.  An
       automatic region has only BEFORE, and not even that if nothing in its function gains or
       is marked. */
    basic_block before = nullptr, after = nullptr;
    std::vector<verdict> verdicts;
    std::vector<size_t> pieces;          /* Positions among the function's improved ones. */
    std::string refusal;                 /* Why it was not taken whole, if it was not. */
    std::vector<ir::region *> unchanged; /* Pieces that are kept only for the report. */
};

struct function_plan {
    function *fun = nullptr;
    bool seeks_nests = false;        /* Its unmarked loops are to become automatic regions, */
    const char *objection = nullptr; /* unless this says why not. */
    effort most_effort = effort::full;
    std::vector<marked_region> regions;
    std::vector<lifted_piece> improved;
    std::vector<tree> stays; /* Of each of those, once they are rewritten; see stay.h. */
};

/* Remove the markers of the current function, and return its regions. */
function_plan take_markers();

/* Fill in the verdicts and the improved pieces.  What the function does stays as it was.  Markers
   must be gone from every function, since calls are lifted too. */
void plan_function(function_plan &plan, const ir::passes &passes);

} // namespace c2cuda

#endif
