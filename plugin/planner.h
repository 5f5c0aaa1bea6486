/* planner.h: finding the pieces of one region that the passes improve. */
#ifndef C2CUDA_PLUGIN_PLANNER_H
#define C2CUDA_PLUGIN_PLANNER_H

#include "plugin/plan.h"

namespace c2cuda
{

bool is_among_lines(const request &asked, location_t where);

/* The code between the markers of a region. */
struct extent {
    const request &asked;
    const piece whole;
    const bool is_closed;

    explicit extent(const marked_region &region)
        : asked(*region.asked), whole(region.before, region.after), is_closed(whole.is_closed())
    {
    }

    /* Where jumps leave the region, the flow graph also leads to code beyond its end. */
    bool holds(basic_block bb, location_t where) const
    {
        return whole.contains(bb) && (is_closed || is_among_lines(asked, where));
    }
};

/* Find the loops and dominators of the current function, which plan_region needs and keeps. */
void analyse_flow();

/* Fill in the verdicts and pieces of REGION, and add those pieces to PLAN. */
void plan_region(function_plan &plan, marked_region &region, const ir::passes &passes);

} // namespace c2cuda

#endif
