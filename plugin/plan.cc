/* A region is tried whole.  If that is refused, so is each outermost loop in it, and then the loops
   inside those that are refused, so that an obstacle costs only the loops around it. */
#include "plugin/plan.h"

#include "plugin/flags.h"
#include "plugin/system.h"

namespace c2cuda
{
namespace
{

/* Replace the statement STMT by an empty block, and return that. */
basic_block replace_by_block(gimple *stmt)
{
    edge rest = split_block(gimple_bb(stmt), stmt);
    gimple_stmt_iterator at = gsi_for_stmt(stmt);
    unlink_stmt_vdef(stmt);
    gsi_remove(&at, true);
    release_defs(stmt);
    return split_edge(rest);
}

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

/* Return ITEMS, moved only as far as it takes for each to follow those that dominate it.  A piece
   is then lifted after all the pieces that can define its inputs. */
template <typename Item, typename Entry>
std::vector<Item> dominators_first(const std::vector<Item> &items, Entry entry)
{
    std::vector<Item> sorted;
    for (const Item &item : items) {
        const auto is_dominated = [&](const Item &other) {
            return dominated_by_p(CDI_DOMINATORS, entry(other), entry(item));
        };
        sorted.insert(std::find_if(sorted.begin(), sorted.end(), is_dominated), item);
    }
    return sorted;
}

std::vector<loop_p> loops_in(const class loop *outer)
{
    std::vector<loop_p> loops;
    for (loop_p inner = outer->inner; inner; inner = inner->next)
        loops.push_back(inner);
    std::sort(loops.begin(), loops.end(), [](const class loop *a, const class loop *b) {
        return a->header->index < b->header->index;
    });
    return dominators_first(loops, [](const class loop *l) { return l->header; });
}

/* A loop that the user did not write goes by the name of what it stands for. */
verdict in_source_terms(const ir::remark &remark, const lifted_piece &lifted)
{
    const std::string subject = "loop";
    verdict v = to_verdict(remark);
    const auto implied = lifted.implied_loops.find(v.where);
    if (implied != lifted.implied_loops.end() && starts_with(v.text, subject) &&
        !starts_with(v.text, "loop over "))
        v.text.replace(0, subject.size(), implied->second);
    for (const auto &[variable, keeper] : lifted.hidden_state)
        if (v.why == ir::WHY_SCALAR && v.text.find("'" + variable + "'") != std::string::npos)
            v = {ir::WHY_HIDDEN_STATE, v.where, v.text + ", as the state of '" + keeper + "'"};
    return v;
}

class region_planner
{
  public:
    region_planner(function_plan &plan, marked_region &region, const ir::passes &passes)
        : plan(plan), region(region), passes(passes), whole(region.before, region.after),
          is_closed(whole.is_closed())
    {
    }

    void run()
    {
        if (!is_closed || attempt(whole, region.asked->start, true))
            for (loop_p outermost : own_loops_in(current_loops->tree_root))
                plan_loop(outermost, true);
    }

  private:
    function_plan &plan;
    marked_region &region;
    const ir::passes &passes;
    const piece whole;
    const bool is_closed;

    bool is_own(const class loop *loop) const;
    std::vector<loop_p> own_loops_in(const class loop *outer) const;
    std::optional<verdict> attempt(const piece &part, location_t where, bool is_outermost);
    void plan_loop(loop_p loop, bool is_outermost);
};

/* Where jumps leave the region, the flow graph also leads to loops beyond its end. */
bool region_planner::is_own(const class loop *loop) const
{
    if (!whole.contains(loop->header) || flow_bb_inside_loop_p(loop, region.before))
        return false;
    const int line = LOCATION_LINE(loop_location(loop));
    return is_closed ||
           (LOCATION_LINE(region.asked->start) <= line && line <= LOCATION_LINE(region.asked->end));
}

/* The outermost of the region's loops that lie inside OUTER. */
std::vector<loop_p> region_planner::own_loops_in(const class loop *outer) const
{
    std::vector<loop_p> own;
    for (loop_p inner : loops_in(outer)) {
        const std::vector<loop_p> more = is_own(inner) ? std::vector{inner} : own_loops_in(inner);
        own.insert(own.end(), more.begin(), more.end());
    }
    return own;
}

/* Lift PART and run the passes on it.  Return the cause if it is refused. */
std::optional<verdict> region_planner::attempt(const piece &part, location_t where,
                                               bool is_outermost)
{
    ir::options options = region_options(region.asked->given);
    options.independent &= is_outermost;
    ir::region *r = region_new(&options, IDENTIFIER_POINTER(DECL_NAME(cfun->decl)), to_ir(where));
    lifted_piece lifted = {part, r, {}, {}, {}};
    const bool is_lifted = flags_allow(r) && lift(lifted, region.asked->given, plan.improved);
    const ir::outcome outcome = is_lifted ? passes.run(r) : ir::OUTCOME_REFUSED;

    std::optional<verdict> cause;
    if (outcome == ir::OUTCOME_REFUSED)
        cause = to_verdict(*r->refusal);
    else
        for (int i = 0; i < r->remarks.count; i++)
            region.verdicts.push_back(
                in_source_terms(*static_cast<ir::remark *>(r->remarks.items[i]), lifted));

    if (outcome == ir::OUTCOME_IMPROVED)
        plan.improved.push_back(lifted);
    else
        passes.release(r);
    return cause;
}

void region_planner::plan_loop(loop_p loop, bool is_outermost)
{
    const location_t located = loop_location(loop);
    const location_t where = located == UNKNOWN_LOCATION ? region.asked->start : located;
    std::optional<verdict> cause;
    if (const std::optional<piece> part = isolate_loop(loop, region.after))
        cause = attempt(*part, where, is_outermost);
    else if (get_loop_exit_edges(loop).is_empty())
        cause = {ir::WHY_UNCOUNTED, where, "it never ends"};
    else
        cause = {ir::WHY_JUMP, where, "it has more than one exit"};
    if (!cause)
        return;

    region.verdicts.push_back(
        {cause->why, where, loop_title(loop) + " stays sequential: " + cause->text});
    for (loop_p inner : loops_in(loop))
        plan_loop(inner, false);
}

} // namespace

function_plan take_markers()
{
    function_plan plan;
    plan.fun = cfun;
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
    loop_optimizer_init(LOOPS_NORMAL);
    calculate_dominance_info(CDI_DOMINATORS);
    plan.regions = dominators_first(plan.regions, [](const marked_region &r) { return r.before; });
    for (marked_region &region : plan.regions)
        region_planner(plan, region, passes).run();
    loop_optimizer_finalize();
    free_dominance_info(CDI_DOMINATORS);
}

} // namespace c2cuda
