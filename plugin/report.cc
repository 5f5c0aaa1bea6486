#include "plugin/report.h"

#include "plugin/settings.h"

namespace c2cuda
{
namespace
{

/* Owns the lists that an ir::report_region points to. */
struct account {
    const function_plan *plan;
    const marked_region *region;
    std::vector<ir::remark> verdicts;
    std::vector<ir::report_piece> pieces;
};

account account_of(const function_plan &plan, const marked_region &region)
{
    account a = {&plan, &region, {}, {}};
    for (const verdict &v : region.verdicts)
        a.verdicts.push_back({v.why, to_ir(v.where), v.text.c_str(), v.loop, v.rule});
    /* There are none if the generated code could not be compiled. */
    if (!plan.improved.empty())
        for (const size_t index : region.pieces)
            a.pieces.push_back({plan.improved[index].region, plan.stays[index] != NULL_TREE});
    for (ir::region *r : region.unchanged)
        a.pieces.push_back({r, false});
    return a;
}

ir::report_region view_of(const account &a)
{
    return {IDENTIFIER_POINTER(DECL_NAME(a.plan->fun->decl)),
            to_ir(a.region->asked->start),
            to_ir(a.region->asked->end),
            a.region->refusal.empty() ? nullptr : a.region->refusal.c_str(),
            a.verdicts.data(),
            a.pieces.data(),
            static_cast<int>(a.verdicts.size()),
            static_cast<int>(a.pieces.size())};
}

} // namespace

bool wants_report()
{
    return !current_settings().report_file.empty();
}

void write_report(const std::vector<function_plan> &plans, const ir::passes &passes)
{
    std::vector<account> accounts;
    for (const function_plan &plan : plans)
        for (const marked_region &region : plan.regions)
            accounts.push_back(account_of(plan, region));
    std::vector<ir::report_region> regions(accounts.size());
    std::transform(accounts.begin(), accounts.end(), regions.begin(), view_of);

    const settings &chosen = current_settings();
    const ir::report_unit unit = {main_input_filename, chosen.wants_cuda && !chosen.nvcc.empty(),
                                  chosen.wants_opencl, regions.data(),
                                  static_cast<int>(regions.size())};
    if (const int problem = passes.write_report(&unit, chosen.report_file.c_str()))
        warn(UNKNOWN_LOCATION, "c2cuda cannot write the report to '" + chosen.report_file +
                                   "': " + xstrerror(problem));
    for (const account &a : accounts)
        std::for_each(a.region->unchanged.begin(), a.region->unchanged.end(), passes.release);
}

} // namespace c2cuda
