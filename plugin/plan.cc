#include "plugin/plan.h"

#include "plugin/candidate.h"
#include "plugin/flags.h"
#include "plugin/planner.h"
#include "plugin/snapshot.h"

namespace c2cuda
{
namespace
{

std::vector<std::pair<gimple *, marker>> find_markers()
{
    std::vector<std::pair<gimple *, marker>> found;
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at))
            if (const std::optional<marker> m = as_marker(gsi_stmt(at)))
                found.emplace_back(gsi_stmt(at), *m);
    return found;
}

marked_region automatic_region(location_t start, location_t end, basic_block before)
{
    marked_region region;
    request implied;
    implied.start = start;
    implied.end = end;
    region.implied = std::make_shared<request>(implied);
    region.asked = region.implied.get();
    region.before = before;
    return region;
}

/* Add a region for each outermost loop that neither lies in a marked region nor holds one. */
void add_automatic_regions(function_plan &plan)
{
    const std::vector<extent> marked(plan.regions.begin(), plan.regions.end());
    const auto is_unmarked = [&](loop_p loop) {
        return std::none_of(marked.begin(), marked.end(), [&](const extent &e) {
            return flow_bb_inside_loop_p(loop, e.whole.before) ||
                   e.holds(loop->header, loop_location(loop));
        });
    };
    for (loop_p loop : loops_in(current_loops->tree_root, is_unmarked))
        if (const location_t start = loop_location(loop); start != UNKNOWN_LOCATION)
            plan.regions.push_back(automatic_region(start, last_location(loop, start),
                                                    split_edge(loop_preheader_edge(loop))));
}

void add_objection(function_plan &plan)
{
    const location_t where = DECL_SOURCE_LOCATION(cfun->decl);
    marked_region region = automatic_region(where, where, nullptr);
    region.refusal = plan.objection;
    region.verdicts.push_back({ir::WHY_UNMARKED, where,
                               std::string("the unmarked loops of '") + ::function_name(cfun) +
                                   "' stay sequential: " + plan.objection});
    plan.regions.push_back(region);
}

/* There are no markers, so loops are told by their lines. */
void refuse_counted_regions(function_plan &plan)
{
    const char *const cause = "its branches are counted for coverage or a profile";
    if (plan.seeks_nests)
        plan.objection = cause;
    loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
    for (marked_region &region : plan.regions) {
        region.refusal = cause;
        for (const class loop *loop : loops_list(cfun, 0))
            if (const location_t where = loop_location(loop); is_among_lines(*region.asked, where))
                region.verdicts.push_back({ir::WHY_INSTRUMENTED, where,
                                           loop_title(loop) + " stays sequential: " + cause});
        std::sort(region.verdicts.begin(), region.verdicts.end(),
                  [](auto &a, auto &b) { return LOCATION_LINE(a.where) < LOCATION_LINE(b.where); });
        if (region.verdicts.empty())
            region.verdicts.push_back({ir::WHY_INSTRUMENTED, region.asked->start,
                                       std::string("region stays sequential: ") + cause});
    }
    loop_optimizer_finalize();
    free_dominance_info(CDI_DOMINATORS);
}

void plan_regions(function_plan &plan, const ir::passes &passes)
{
    analyse_flow();
    if (plan.seeks_nests && !plan.objection)
        add_automatic_regions(plan);
    plan.regions = dominators_first(plan.regions, [](const marked_region &r) { return r.before; });
    for (marked_region &region : plan.regions)
        plan_region(plan, region, passes);
    loop_optimizer_finalize();
    free_dominance_info(CDI_DOMINATORS);
}

/* A function that has no marked region must keep its code if nothing gains. */
void plan_unmarked(function_plan &plan, const ir::passes &passes)
{
    const flow_snapshot original;
    plan_regions(plan, passes);
    if (!plan.improved.empty())
        return;
    original.restore();
    for (marked_region &region : plan.regions)
        region.before = nullptr;
}

} // namespace

function_plan take_markers()
{
    function_plan plan;
    plan.fun = cfun;
    if (counts_branches())
        for (const request &asked : requests())
            if (asked.function == DECL_UID(cfun->decl) && asked.end != UNKNOWN_LOCATION)
                plan.regions.emplace_back().asked = &asked;
    const auto markers = find_markers();
    if (markers.empty())
        return plan;

    std::map<size_t, marked_region> regions;
    for (const auto &[stmt, m] : markers) {
        marked_region &region = regions[m.request];
        region.asked = &requests()[m.request];
        (m.is_end ? region.after : region.before) = replace_by_block(stmt);
    }
    cgraph_edge::rebuild_edges();

    for (const auto &[index, region] : regions)
        if (region.before && region.asked->end != UNKNOWN_LOCATION)
            plan.regions.push_back(region);
    return plan;
}

void plan_function(function_plan &plan, const ir::passes &passes)
{
    if (counts_branches())
        refuse_counted_regions(plan);
    else if (!plan.regions.empty())
        plan_regions(plan, passes);
    else if (!plan.objection)
        plan_unmarked(plan, passes);
    if (plan.objection)
        add_objection(plan);
}

} // namespace c2cuda
