/* The pass runs just after SSA form is built.  There it sees all of the file's functions at once,
   and the same statements at every level of optimisation. */
#include "plugin/pass.h"

#include "plugin/automatic.h"
#include "plugin/library.h"
#include "plugin/omp-fork.h"
#include "plugin/plan.h"
#include "plugin/port.h"
#include "plugin/report.h"
#include "plugin/rewrite.h"
#include "plugin/settings.h"
#include "plugin/stay.h"
#include "plugin/toolchain.h"
#include "plugin/unroll.h"

#include <context.h>
#include <tree-pass.h>

namespace c2cuda
{
namespace
{

/* Makes a function GCC's current one for as long as it lives. */
class function_scope
{
  public:
    explicit function_scope(function *fun)
    {
        push_cfun(fun);
    }
    ~function_scope()
    {
        pop_cfun();
    }
    function_scope(const function_scope &) = delete;
    function_scope &operator=(const function_scope &) = delete;
};

location_t place_of(const function_plan &plan)
{
    return plan.regions.empty() ? DECL_SOURCE_LOCATION(plan.fun->decl)
                                : plan.regions.front().asked->start;
}

/* Return the functions that have regions or may get automatic ones, in source order. */
std::vector<function_plan> find_functions()
{
    std::optional<function_screen> screen;
    if (current_settings().takes_every_nest)
        screen.emplace();
    std::vector<function_plan> plans;
    cgraph_node *node = nullptr;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
        const function_scope scope(DECL_STRUCT_FUNCTION(node->decl));
        take_forks();
        function_plan plan = take_markers();
        plan.seeks_nests = screen && function_screen::has_own_loops(cfun);
        plan.objection = plan.seeks_nests ? screen->objection_to(cfun) : nullptr;
        if (!plan.regions.empty() || plan.seeks_nests)
            plans.push_back(std::move(plan));
    }
    std::stable_sort(plans.begin(), plans.end(), [](const auto &a, const auto &b) {
        return linemap_compare_locations(line_table, place_of(a), place_of(b)) > 0;
    });
    return plans;
}

void withdraw_gains(function_plan &plan)
{
    plan.improved.clear();
    for (marked_region &region : plan.regions)
        for (verdict &v : region.verdicts)
            if (v.why == ir::WHY_NONE)
                v = {ir::WHY_TOOLCHAIN, v.where,
                     "loop stays sequential: the code generated for it could not be compiled"};
}

void improve(std::vector<function_plan> &plans, const ir::passes &passes)
{
    const unroll_scope unrolling;
    std::vector<ir::region *> regions;
    for (function_plan &plan : plans) {
        const function_scope scope(plan.fun);
        plan_function(plan, passes);
        for (const lifted_piece &lifted : plan.improved)
            regions.push_back(lifted.region);
    }
    keep_ports(plans, passes);

    const std::optional<edited_file> edited = edited_file::find_for(plans);
    const std::optional<std::string> visit_symbol =
        regions.empty() ? "" : build_and_embed(regions, passes, edited);
    for (function_plan &plan : plans) {
        const function_scope scope(plan.fun);
        if (!visit_symbol)
            withdraw_gains(plan);
        for (const marked_region &region : plan.regions)
            if (region.implied || region.asked->is_openmp)
                print_verdicts(region.verdicts);
            else
                report(region.asked->start, region.verdicts);
        for (const lifted_piece &lifted : plan.improved)
            if (const char *text = passes.describe_choices(lifted.region))
                print_verdicts({{ir::WHY_NONE,
                                 static_cast<location_t>(lifted.region->location.handle), text}});
        settle_forks(plan.improved);
        if (!plan.improved.empty()) {
            plan.stays = add_stays(plan, visit_symbol->c_str());
            rewrite(plan.improved, plan.stays);
        }
        limit_effort(plan.most_effort);
    }
    if (wants_report())
        write_report(plans, passes);
    std::for_each(regions.begin(), regions.end(), passes.release);
}

const pass_data description = {
    SIMPLE_IPA_PASS, "c2cuda", OPTGROUP_LOOP, TV_PLUGIN_RUN, 0, 0, 0, 0, 0};

class region_pass : public simple_ipa_opt_pass
{
  public:
    region_pass() : simple_ipa_opt_pass(description, g)
    {
    }

    bool gate(function *) override
    {
        return (!requests().empty() || current_settings().takes_every_nest || wants_report()) &&
               !seen_error();
    }

    unsigned execute(function *) override
    {
        std::vector<function_plan> plans = find_functions();
        if (const ir::passes *passes = plans.empty() && !wants_report() ? nullptr : load_passes())
            improve(plans, *passes);
        for (function *fun : functions_with_forks()) {
            const function_scope scope(fun);
            prune_forks();
        }
        return 0;
    }
};

} // namespace

void register_region_pass(const char *plugin_name)
{
    register_pass_info position = {new region_pass, "build_ssa_passes", 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}

} // namespace c2cuda
