/* A region is tried whole.  If that is refused, so is each outermost loop in it and each call that
   leads to loops, and then the same inside those that are refused, so that an obstacle costs only
   the loops around it.  Where there are very many of those, runs of neighbours are tried first.

   An automatic region is one loop nest.  Its calls and copies are not tried, since a callee has
   automatic regions of its own. */
#include "plugin/planner.h"

#include "plugin/candidate.h"
#include "plugin/flags.h"
#include "plugin/inline.h"
#include "plugin/omp-fork.h"
#include "plugin/report.h"
#include "plugin/rules.h"
#include "plugin/system.h"

namespace c2cuda
{
namespace
{

/* For each region. */
constexpr int most_inlined_statements = 20000;

int innermost_loops(const class loop *outer)
{
    int count = 0;
    for (loop_p inner = outer->inner; inner; inner = inner->next)
        count += innermost_loops(inner);
    return std::max(count, 1);
}

/* Only the piece of a call can fail this. */
bool check_closed(const piece &part, ir::region *r)
{
    return part.is_closed() ||
           refuse(r, ir::WHY_JUMP, r->location, "an exception or a 'longjmp' can leave it");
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
            v = {ir::WHY_HIDDEN_STATE, v.where, v.text + ", as the state of '" + keeper + "'",
                 v.loop};
    return v;
}

verdict past_the_limit(location_t where)
{
    return {ir::WHY_TOO_LONG, where,
            "the region has more than " + std::to_string(ir::MAX_NESTS_IN_REGION) + " loop nests"};
}

class region_planner
{
  public:
    region_planner(function_plan &plan, marked_region &region, const ir::passes &passes)
        : plan(plan), region(region), passes(passes),
          given(with_array_pointers(region.asked->given))
    {
    }

    void run_marked();
    void run_automatic();

  private:
    function_plan &plan;
    marked_region &region;
    const ir::passes &passes;
    const clauses given;
    std::set<basic_block> settled;   /* The blocks of the pieces that were not refused. */
    std::vector<function *> entered; /* The inlined callees that are being planned. */
    std::set<const omp_fork *> tried;
    int inlined_statements = 0;
    int nests = 0; /* In the pieces that were not refused. */
    bool is_long = false;
    ir::allowance allowance = {ir::MAX_TUNED_KERNELS, ir::MAX_TUNED_KERNELS, 0};

    bool refuse_if_too_long(const std::vector<loop_p> &loops,
                            const std::vector<gimple *> &statements);
    void take_as_long();
    void refuse_statement(const gimple *stmt, const verdict &cause);
    void refuse_loop(const class loop *loop, const verdict &cause);
    void refuse_nest(const class loop *loop, const verdict &cause);
    std::vector<candidate> next_run(const std::vector<candidate> &all, size_t first) const;
    void attempt_run(const std::vector<candidate> &run, basic_block limit, bool is_outermost);
    location_t place_of(const class loop *loop) const;
    location_t place_of(const gimple *stmt) const;
    bool is_settled(const candidate &c) const
    {
        return settled.count(c.loop ? c.entry : gimple_bb(c.stmt)) != 0;
    }

    bool holds_other_region(const piece &part) const;
    std::optional<verdict> attempt(const piece &part, location_t where, bool is_outermost);
    void plan_each(const std::vector<candidate> &all, basic_block limit, bool is_outermost);
    void plan_loop(loop_p loop, basic_block limit, bool is_outermost);
    void plan_statement(const candidate &c, bool is_outermost);
    void plan_fork(const omp_fork &fork, bool is_outermost);
    bool may_enter(const gcall *call, ir::why why) const;
    void enter(const candidate &c, bool is_outermost);
};

void region_planner::run_marked()
{
    if (const omp_fork *fork = fork_of(*region.asked); fork && !fork->is_divisible)
        return plan_fork(*fork, true);
    const extent own(region);
    const std::vector<loop_p> loops = loops_in(current_loops->tree_root, [&](loop_p loop) {
        return !flow_bb_inside_loop_p(loop, region.before) &&
               own.holds(loop->header, loop_location(loop));
    });
    const auto is_own = [&](const gimple *s) {
        return own.holds(gimple_bb(s), gimple_location(s));
    };
    if (refuse_if_too_long(loops, statements_beside({}, is_own)))
        return;
    if (!own.is_closed)
        region.refusal = "a jump enters or leaves it";
    else if (const std::optional<verdict> cause = attempt(own.whole, region.asked->start, true))
        region.refusal = cause->text;
    else
        return;
    plan_each(candidates(loops, statements_beside(loops, is_own)), region.after, true);
}

void region_planner::run_automatic()
{
    plan_loop(single_succ(region.before)->loop_father, nullptr, true);
}

/* LOOPS are the outermost ones.  Each of STATEMENTS counts as one nest. */
bool region_planner::refuse_if_too_long(const std::vector<loop_p> &loops,
                                        const std::vector<gimple *> &statements)
{
    size_t count = statements.size();
    for (const class loop *loop : loops)
        count += innermost_loops(loop);
    if (count <= ir::MAX_NESTS_IN_REGION)
        return false;

    const verdict cause = past_the_limit(region.asked->start);
    region.refusal = cause.text;
    for (const class loop *loop : loops)
        refuse_nest(loop, cause);
    for (const gimple *stmt : statements)
        refuse_statement(stmt, cause);
    const bool is_vast = count > ir::MAX_NESTS_OPTIMISED;
    plan.most_effort = std::max(plan.most_effort, is_vast ? effort::light : effort::no_ranges);
    if (is_vast && optimize && !optimize_debug)
        warn(cause.where, "this region has more than " + std::to_string(ir::MAX_NESTS_OPTIMISED) +
                              " loop nests, so its function is optimised only as by -Og");
    return true;
}

/* From now on, take loops in runs and give them plain kernels. */
void region_planner::take_as_long()
{
    if (std::exchange(is_long, true))
        return;
    if (!region.implied)
        plan.most_effort = std::max(plan.most_effort, effort::no_ranges);
    region.verdicts.push_back({ir::WHY_TOO_LONG, region.asked->start,
                               "region has more than " + std::to_string(ir::MAX_NESTS) +
                                   " loop nests, so they get a simpler plan"});
}

location_t region_planner::place_of(const class loop *loop) const
{
    const location_t located = loop_location(loop);
    return located == UNKNOWN_LOCATION ? region.asked->start : located;
}

location_t region_planner::place_of(const gimple *stmt) const
{
    return gimple_has_location(stmt) ? gimple_location(stmt) : region.asked->start;
}

void region_planner::refuse_loop(const class loop *loop, const verdict &cause)
{
    region.verdicts.push_back(
        {cause.why, place_of(loop), loop_title(loop) + " stays sequential: " + cause.text});
}

void region_planner::refuse_nest(const class loop *loop, const verdict &cause)
{
    refuse_loop(loop, cause);
    for (const class loop *inner : loops_in(loop, [](loop_p) { return true; }))
        refuse_nest(inner, cause);
}

/* Only a call gets a verdict. */
void region_planner::refuse_statement(const gimple *stmt, const verdict &cause)
{
    if (function *callee = unmarked_callee(stmt))
        region.verdicts.push_back({cause.why, place_of(stmt),
                                   std::string("this call of '") + ::function_name(callee) +
                                       "' stays sequential: " + cause.text});
}

/* The piece of a loop takes in the paths from it that end the program, with any loops on them. */
bool region_planner::holds_other_region(const piece &part) const
{
    return std::any_of(plan.regions.begin(), plan.regions.end(), [&](const marked_region &other) {
        return &other != &region && part.contains(other.before);
    });
}

/* Lift PART and run the passes on it.  Return the cause if it is refused. */
std::optional<verdict> region_planner::attempt(const piece &part, location_t where,
                                               bool is_outermost)
{
    if (nests >= ir::MAX_NESTS_IN_REGION)
        return past_the_limit(where);
    if (region.implied && holds_other_region(part))
        return verdict{ir::WHY_JUMP, where, "it may end the program after other loops"};
    if (nests >= ir::MAX_NESTS)
        take_as_long();
    ir::options options = region_options(given);
    options.is_automatic = region.implied != nullptr;
    options.is_brief = is_long;
    options.allowance = allowance;
    options.independent &= is_outermost;
    ir::region *r = region_new(&options, IDENTIFIER_POINTER(DECL_NAME(cfun->decl)), to_ir(where));
    for (const std::string &member : given.regrouped_members)
        list_add(r->arena, &r->regrouped_members, arena_printf(r->arena, "%s", member.c_str()));
    lifted_piece lifted = {part, r, {}, {}, {}};
    const bool is_lifted =
        flags_allow(r) && check_closed(part, r) && lift(lifted, given, plan.improved);
    const ir::outcome outcome = is_lifted ? passes.run(r) : ir::OUTCOME_REFUSED;

    std::optional<verdict> cause;
    if (outcome == ir::OUTCOME_REFUSED || !check_shared_loops(r))
        cause = to_verdict(*r->refusal);
    note_rules(region.verdicts, *r, cause);
    for (int i = 0; !cause && i < r->remarks.count; i++)
        region.verdicts.push_back(
            in_source_terms(*static_cast<ir::remark *>(r->remarks.items[i]), lifted));

    allowance.waste = r->options.allowance.waste;
    if (!cause) {
        settled.insert(part.blocks.begin(), part.blocks.end());
        nests += r->nest_count;
        allowance = r->options.allowance;
    } else if (cause->why == ir::WHY_TOO_LONG) {
        take_as_long();
    }
    if (!cause && outcome == ir::OUTCOME_IMPROVED) {
        bind_rule_functions(lifted);
        region.pieces.push_back(plan.improved.size());
        plan.improved.push_back(lifted);
    } else if (!cause && wants_report()) {
        region.unchanged.push_back(r);
    } else {
        passes.release(r);
    }
    return cause;
}

/* The candidates from FIRST on that make up a run, and are in no piece yet. */
std::vector<candidate> region_planner::next_run(const std::vector<candidate> &all,
                                                size_t first) const
{
    std::vector<candidate> run;
    int count = 0;
    for (size_t i = first; i < all.size() && !is_settled(all[i]); i++) {
        count += all[i].loop ? innermost_loops(all[i].loop) : 1;
        if (count > ir::NESTS_IN_RUN)
            break;
        run.push_back(all[i]);
    }
    return run;
}

/* Offer RUN with all that lies between its members, if that is a piece. */
void region_planner::attempt_run(const std::vector<candidate> &run, basic_block limit,
                                 bool is_outermost)
{
    const candidate &start = run.front();
    if (whole_fork_around(start.entry))
        return;
    const std::optional<piece> first = isolate(start, limit), last = isolate(run.back(), limit);
    if (!first || !last)
        return;
    const piece part(first->before, last->after);
    if (part.is_closed() && !part.contains(limit))
        attempt(part, start.loop ? place_of(start.loop) : place_of(start.stmt), is_outermost);
}

/* No piece reaches beyond LIMIT.  That of a loop may take in what follows one of its exits. */
void region_planner::plan_each(const std::vector<candidate> &all, basic_block limit,
                               bool is_outermost)
{
    if (all.size() > ir::MAX_NESTS)
        take_as_long();
    for (size_t i = 0, end_of_run = 0; i < all.size(); i++) {
        if (is_long && i >= end_of_run) {
            const std::vector<candidate> run = next_run(all, i);
            end_of_run = i + run.size();
            if (run.size() > 1)
                attempt_run(run, limit, is_outermost);
        }
        if (is_settled(all[i]))
            continue;
        if (const omp_fork *fork = whole_fork_around(all[i].entry))
            plan_fork(*fork, is_outermost);
        else if (all[i].loop)
            plan_loop(all[i].loop, limit, is_outermost);
        else
            plan_statement(all[i], is_outermost);
    }
}

void region_planner::plan_loop(loop_p loop, basic_block limit, bool is_outermost)
{
    const location_t where = place_of(loop);
    std::optional<verdict> cause;
    if (const std::optional<piece> part = isolate_loop(loop, limit))
        cause = attempt(*part, where, is_outermost);
    else if (get_loop_exit_edges(loop).is_empty())
        cause = {ir::WHY_UNCOUNTED, where, "it never ends"};
    else
        cause = {ir::WHY_JUMP, where, "it has more than one exit"};
    if (!cause)
        return;

    if (region.implied && is_outermost)
        region.refusal = cause->text;
    refuse_loop(loop, *cause);
    const std::vector<loop_p> loops = loops_in(loop, [](loop_p) { return true; });
    const auto is_own = [&](const gimple *s) { return gimple_bb(s)->loop_father == loop; };
    const std::vector<gimple *> statements =
        region.implied ? std::vector<gimple *>() : statements_beside(loops, is_own);
    plan_each(candidates(loops, statements), limit, false);
}

void region_planner::plan_statement(const candidate &c, bool is_outermost)
{
    const std::optional<verdict> cause =
        attempt(piece(c.entry, c.after), place_of(c.stmt), is_outermost);
    if (!cause)
        return;
    if (unmarked_callee(c.stmt) && may_enter(as_a<gcall *>(c.stmt), cause->why))
        enter(c, is_outermost);
    else
        refuse_statement(c.stmt, *cause);
}

/* A part of its twin would be worse than all of OpenMP's construct. */
void region_planner::plan_fork(const omp_fork &fork, bool is_outermost)
{
    if (!tried.insert(&fork).second)
        return;
    const std::optional<verdict> cause =
        fork.obstacle.empty() ? attempt(piece(fork.before, fork.after), fork.where, is_outermost)
                              : verdict{ir::WHY_OPENMP, fork.where, fork.obstacle};
    if (!cause)
        return;
    if (region.refusal.empty())
        region.refusal = cause->text;
    for (const shared_loop &loop : fork.loops)
        region.verdicts.push_back(
            {cause->why, loop.where, loop.title + " stays OpenMP's: " + cause->text});
}

/* Could the parts of the callee do better than CALL, which was refused for the reason WHY? */
bool region_planner::may_enter(const gcall *call, ir::why why) const
{
    function *callee = unmarked_callee(call);
    return why != ir::WHY_INSTRUMENTED && why != ir::WHY_FLAGS && nests < ir::MAX_NESTS_IN_REGION &&
           !std::count(entered.begin(), entered.end(), callee) &&
           inlined_statements + statement_count(callee) <= most_inlined_statements &&
           can_inline(call);
}

void region_planner::enter(const candidate &c, bool is_outermost)
{
    entered.push_back(unmarked_callee(c.stmt));
    inlined_statements += statement_count(entered.back());
    loop_optimizer_finalize();
    inline_call(as_a<gcall *>(c.stmt));
    analyse_flow();

    const piece body(c.entry, c.after);
    const std::vector<loop_p> loops =
        loops_in(c.entry->loop_father, [&](loop_p loop) { return body.contains(loop->header); });
    const std::vector<gimple *> statements =
        statements_beside(loops, [&](const gimple *s) { return body.contains(s); });
    plan_each(candidates(loops, statements), c.after, is_outermost);
    entered.pop_back();
}

/* The pieces of a region go to a device together, so timings must not move any if one could tell.
 */
void share_exactness(const function_plan &plan, const marked_region &region)
{
    const auto could_tell = [&](size_t index) {
        const ir::region *r = plan.improved[index].region;
        return r->gpu_plan && !(r->appraisal.flags & ir::C2CUDA_REGION_SAME_ON_DEVICE);
    };
    if (std::any_of(region.pieces.begin(), region.pieces.end(), could_tell))
        for (const size_t index : region.pieces)
            plan.improved[index].region->appraisal.flags &= ~ir::C2CUDA_REGION_SAME_ON_DEVICE;
}

} // namespace

bool is_among_lines(const request &asked, location_t where)
{
    const int line = LOCATION_LINE(where);
    return LOCATION_LINE(asked.start) <= line && line <= LOCATION_LINE(asked.end);
}

void analyse_flow()
{
    loop_optimizer_init(LOOPS_NORMAL);
    calculate_dominance_info(CDI_DOMINATORS);
}

void plan_region(function_plan &plan, marked_region &region, const ir::passes &passes)
{
    region_planner planner(plan, region, passes);
    if (region.implied)
        planner.run_automatic();
    else
        planner.run_marked();
    share_exactness(plan, region);
}

} // namespace c2cuda
