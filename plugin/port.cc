#include "plugin/port.h"

#include "plugin/flags.h"
#include "plugin/keep.h"

namespace ir
{
extern "C" {
#include "passes/port/port.h"
}
} // namespace ir

namespace c2cuda
{
namespace
{

bool has_variable_named(tree name)
{
    for (tree parameter = DECL_ARGUMENTS(cfun->decl); parameter; parameter = DECL_CHAIN(parameter))
        if (DECL_NAME(parameter) == name)
            return true;
    unsigned i = 0;
    tree local = NULL_TREE;
    FOR_EACH_LOCAL_DECL (cfun, i, local)
        if (DECL_NAME(local) == name)
            return true;
    return false;
}

/* Does the name of OBJECT, which a callee may have brought in, not reach it from this function? */
bool is_hidden(tree object)
{
    if (!VAR_P(object) || !is_global_var(object))
        return false;
    const tree owner = decl_function_context(object);
    return owner ? owner != cfun->decl : has_variable_named(DECL_NAME(object));
}

void lift_for_port(lifted_piece &lifted, const clauses &given)
{
    lift(lifted, given, {});
    for (const binding &input : lifted.inputs)
        if (input.var->is_object && is_hidden(input.value))
            input.var->layout = nullptr;
}

/* The regions of a file, lifted once more, since the passes have changed the first copies. */
class port_gatherer
{
  public:
    explicit port_gatherer(const ir::passes &passes) : passes(passes)
    {
    }
    ~port_gatherer()
    {
        std::for_each(owned.begin(), owned.end(), passes.release);
    }
    port_gatherer(const port_gatherer &) = delete;
    port_gatherer &operator=(const port_gatherer &) = delete;

    void add(const function_plan &plan, const marked_region &region);
    std::vector<ir::port_region> regions;

  private:
    const ir::passes &passes;
    std::vector<ir::region *> owned;
    std::vector<std::vector<ir::region *>> piece_lists;

    ir::region *new_region(const clauses &given, const ir::location &where);
    ir::region *lift_again(const lifted_piece &lifted, const clauses &given);
    ir::region *lift_whole(const function_plan &plan, const marked_region &region,
                           const clauses &given);
};

ir::region *port_gatherer::new_region(const clauses &given, const ir::location &where)
{
    ir::options options = region_options(given);
    options.is_port = true;
    options.sets_errno = false;
    options.dump = nullptr;
    ir::region *r = region_new(&options, IDENTIFIER_POINTER(DECL_NAME(cfun->decl)), where);
    for (const std::string &member : given.regrouped_members)
        list_add(r->arena, &r->regrouped_members, arena_printf(r->arena, "%s", member.c_str()));
    owned.push_back(r);
    return r;
}

ir::region *port_gatherer::lift_again(const lifted_piece &lifted, const clauses &given)
{
    lifted_piece again = {lifted.part, new_region(given, lifted.region->location), {}, {}, {}};
    again.region->options.independent = lifted.region->options.independent;
    lift_for_port(again, given);
    return again.region;
}

ir::region *port_gatherer::lift_whole(const function_plan &plan, const marked_region &region,
                                      const clauses &given)
{
    const auto is_brief = [&](size_t index) {
        return plan.improved[index].region->options.is_brief;
    };
    ir::region *r = new_region(given, to_ir(region.asked->start));
    lifted_piece whole = {piece(region.before, region.after), r, {}, {}, {}};
    if (std::any_of(region.pieces.begin(), region.pieces.end(), is_brief))
        refuse(r, ir::WHY_TOO_LONG, r->location, "it has more than %d loop nests", ir::MAX_NESTS);
    else if (!whole.part.is_closed())
        refuse(r, ir::WHY_JUMP, r->location, "a jump enters or leaves it");
    else
        lift_for_port(whole, given);
    return r;
}

void port_gatherer::add(const function_plan &plan, const marked_region &region)
{
    const clauses given = with_array_pointers(region.asked->given);
    if (region.implied || region.asked->is_openmp) {
        for (const size_t index : region.pieces) {
            ir::region *r = lift_again(plan.improved[index], given);
            regions.push_back({r->location, ir::nowhere, r, nullptr, 0});
        }
        return;
    }
    ir::region *whole = lift_whole(plan, region, given);
    std::vector<ir::region *> &pieces = piece_lists.emplace_back();
    for (const size_t index : region.pieces)
        if (!region.refusal.empty() && !plan.improved[index].region->options.is_brief)
            pieces.push_back(lift_again(plan.improved[index], given));
    regions.push_back({whole->location, to_ir(region.asked->end), whole, pieces.data(),
                       static_cast<int>(pieces.size())});
}

} // namespace

void keep_ports(const std::vector<function_plan> &plans, const ir::passes &passes)
{
    const std::string prefix = kept_prefix();
    if (prefix.empty())
        return;
    port_gatherer gatherer(passes);
    for (const function_plan &plan : plans) {
        push_cfun(plan.fun);
        for (const marked_region &region : plan.regions)
            gatherer.add(plan, region);
        pop_cfun();
    }
    if (gatherer.regions.empty())
        return;

    const ir::port_unit unit = {lbasename(prefix.c_str()), gatherer.regions.data(),
                                static_cast<int>(gatherer.regions.size())};
    std::string openmp;
    const std::string cuda = printed_by([&](FILE *first) {
        openmp = printed_by([&](FILE *second) { passes.write_ports(&unit, first, second); });
    });
    keep(".cu", cuda, ".port");
    keep(".c", openmp, ".port");
}

} // namespace c2cuda
