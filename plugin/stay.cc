/* A stay covers a zone: the blocks on the paths from one device piece of a region to another.  It
   is zeroed on each edge into the zone and left on each edge out, so it does not matter how control
   leaves the region.  A piece's original loops run only when nothing is held, and get no guards. */
#include "plugin/stay.h"

#include <gimple-walk.h>
#include <gimplify.h>
#include <gimplify-me.h>

#include "plugin/inline.h"
#include "plugin/rewrite.h"
#include "plugin/visits.h"

namespace c2cuda
{
namespace
{

using block_set = std::set<basic_block>;

/* The helpers that are inlined, so that a call to one need not end the stay. */
constexpr int largest_helper = 100, deepest_helper = 3;
/* The statements between the pieces of an automatic region that gets a stay. */
constexpr size_t largest_unmarked_zone = 64;

/* The blocks that lie forwards or backwards from STARTS, short of any of BARRIERS. */
block_set reached(std::vector<basic_block> starts, bool is_forwards, const block_set &barriers)
{
    block_set seen;
    while (!starts.empty()) {
        basic_block bb = starts.back();
        starts.pop_back();
        if (!barriers.count(bb) && seen.insert(bb).second)
            for (edge e : is_forwards ? bb->succs : bb->preds)
                starts.push_back(is_forwards ? e->dest : e->src);
    }
    return seen;
}

class zone
{
  public:
    zone(const function_plan &plan, const marked_region &region);

    bool contains(basic_block bb) const
    {
        return members.count(bb) != 0;
    }

    std::vector<const piece *> pieces;
    std::vector<basic_block> host_blocks; /* Those outside the pieces, in the function's order. */
    std::vector<edge> ways_in, ways_out;

  private:
    block_set members;

    void find_members(const function_plan &plan, const marked_region &region);
    void find_border(basic_block bb);
};

zone::zone(const function_plan &plan, const marked_region &region)
{
    find_members(plan, region);
    block_set of_pieces;
    for (const lifted_piece &lifted : plan.improved)
        if (contains(lifted.part.before)) {
            pieces.push_back(&lifted.part);
            of_pieces.insert(lifted.part.blocks.begin(), lifted.part.blocks.end());
            of_pieces.insert({lifted.part.before, lifted.part.after});
        }
    members.insert(of_pieces.begin(), of_pieces.end());

    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun) {
        if (contains(bb))
            find_border(bb);
        if (contains(bb) && !of_pieces.count(bb))
            host_blocks.push_back(bb);
    }
}

void zone::find_members(const function_plan &plan, const marked_region &region)
{
    block_set barriers;
    std::vector<basic_block> befores, afters;
    for (const marked_region &any : plan.regions) {
        barriers.insert({any.before, any.after});
        for (const size_t index : any.pieces) {
            const lifted_piece &lifted = plan.improved[index];
            if (&any != &region) {
                barriers.insert(lifted.part.before);
            } else if (lifted.region->gpu_plan) {
                befores.push_back(lifted.part.before);
                afters.push_back(lifted.part.after);
            }
        }
    }

    const block_set later = reached(afters, true, barriers);
    for (basic_block bb : reached(befores, false, barriers))
        if (later.count(bb))
            members.insert(bb);
    for (const size_t index : region.pieces)
        if (const piece &part = plan.improved[index].part; contains(part.after))
            members.insert(part.before);
}

void zone::find_border(basic_block bb)
{
    for (edge e : bb->preds)
        if (!contains(e->src))
            ways_in.push_back(e);
    /* A statement that can throw has left the stay already. */
    for (edge e : bb->succs)
        if (!contains(e->dest) && !(e->flags & EDGE_EH))
            ways_out.push_back(e);
}

/* No code can be put on the edges of a setjmp or a computed goto. */
bool can_be_guarded(const zone &z)
{
    const auto is_complex = [](edge e) { return (e->flags & EDGE_COMPLEX) != 0; };
    return !z.pieces.empty() && std::none_of(z.ways_in.begin(), z.ways_in.end(), is_complex) &&
           std::none_of(z.ways_out.begin(), z.ways_out.end(), is_complex) &&
           std::none_of(z.host_blocks.begin(), z.host_blocks.end(), bb_has_abnormal_pred);
}

/* Return whether there were any. */
bool inline_helpers(const zone &z)
{
    std::vector<gcall *> calls;
    for (basic_block bb : z.host_blocks)
        for (gimple *stmt : statements_of(bb))
            if (function *callee = unmarked_callee(stmt);
                callee && statement_count(callee) <= largest_helper &&
                can_inline(as_a<gcall *>(stmt)))
                calls.push_back(as_a<gcall *>(stmt));
    std::for_each(calls.begin(), calls.end(), inline_call);
    return !calls.empty();
}

/* The automatic variables that a piece names, or that a pointer can lead to. */
std::set<tree> exposed_objects(const function_plan &plan)
{
    std::set<tree> exposed;
    const auto add = [](gimple *, tree operand, tree, void *objects) {
        static_cast<std::set<tree> *>(objects)->insert(get_base_address(operand));
        return false;
    };
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun) {
        for (gphi_iterator at = gsi_start_phis(bb); !gsi_end_p(at); gsi_next(&at))
            walk_stmt_load_store_addr_ops(at.phi(), &exposed, nullptr, nullptr, add);
        for (gimple *stmt : statements_of(bb))
            if (!is_gimple_debug(stmt))
                walk_stmt_load_store_addr_ops(stmt, &exposed, nullptr, nullptr, add);
    }
    for (const lifted_piece &lifted : plan.improved)
        for (const binding &input : lifted.inputs)
            if (input.var->is_object)
                exposed.insert(get_base_address(input.value));
    return exposed;
}

/* Guards cost time on the CPU too.  So where nobody asked for them they must be few, and none may
   end the stay. */
bool is_worth_guarding(const zone &z, const function_plan &plan)
{
    std::vector<gimple *> statements;
    for (basic_block bb : z.host_blocks)
        for (gimple *stmt : statements_of(bb))
            if (!is_gimple_debug(stmt))
                statements.push_back(stmt);
    if (z.pieces.empty() || statements.size() > largest_unmarked_zone)
        return false;
    const std::set<tree> exposed = exposed_objects(plan);
    return std::none_of(statements.begin(), statements.end(), [&](gimple *stmt) {
        const std::vector<visit> visits = visits_before(stmt, exposed);
        return !visits.empty() && visits.front().kind == ir::C2CUDA_VISIT_LEAVE;
    });
}

class stay_builder
{
  public:
    stay_builder(const zone &z, const std::set<tree> &exposed, tree visit_function,
                 location_t where)
        : z(z), exposed(exposed), visit_function(visit_function), where(where),
          stay(create_tmp_var(
              build_array_type_nelts(ptr_type_node, sizeof(ir::c2cuda_stay) / sizeof(void *)),
              "c2cuda_stay"))
    {
        TREE_ADDRESSABLE(stay) = 1;
    }

    /* Add the guards, and return the stay. */
    tree build();

  private:
    const zone &z;
    const std::set<tree> &exposed;
    tree visit_function;
    const location_t where;
    tree stay;

    bool is_sequential(const class loop *loop) const;
    loop_p sequential_loop_around(basic_block bb) const;
    void guard_block(basic_block bb);
    void guard_loop(loop_p loop, const std::vector<visit> &visits);
    void guard(gimple_stmt_iterator at, const std::vector<visit> &visits);
    void add_visit(gimple_seq *calls, const visit &v);
    void insert(gimple_stmt_iterator at, gimple_seq statements) const;
};

bool stay_builder::is_sequential(const class loop *loop) const
{
    const auto is_inside = [&](const piece *p) { return flow_bb_inside_loop_p(loop, p->before); };
    return loop_outer(loop) && z.contains(loop->header) &&
           std::none_of(z.pieces.begin(), z.pieces.end(), is_inside);
}

/* The outermost loop around BB that has no piece in it, or null. */
loop_p stay_builder::sequential_loop_around(basic_block bb) const
{
    loop_p found = nullptr;
    for (loop_p loop = bb->loop_father; is_sequential(loop); loop = loop_outer(loop))
        found = loop;
    return found;
}

tree stay_builder::build()
{
    std::vector<basic_block> straight;
    std::map<int, std::vector<visit>> of_loops; /* By the number of the loop. */
    for (basic_block bb : z.host_blocks) {
        const class loop *loop = sequential_loop_around(bb);
        if (!loop)
            straight.push_back(bb);
        else
            for (gimple *stmt : statements_of(bb))
                for (const visit &v : visits_before(stmt, exposed))
                    of_loops[loop->num].push_back(v);
    }

    /* These come first, since later guards on the same edges must follow them. */
    for (edge e : z.ways_in)
        insert(gsi_after_labels(split_edge(e)),
               gimple_build_assign(stay, build_constructor(TREE_TYPE(stay), nullptr)));
    for (edge e : z.ways_out)
        guard(gsi_after_labels(split_edge(e)), {{ir::C2CUDA_VISIT_LEAVE}});
    for (const auto &[number, visits] : of_loops)
        guard_loop(get_loop(cfun, number), hoisted(visits));
    for (basic_block bb : straight)
        guard_block(bb);
    return stay;
}

void stay_builder::guard_block(basic_block bb)
{
    for (gimple *stmt : statements_of(bb)) {
        const std::vector<visit> visits = visits_before(stmt, exposed);
        if (visits.empty())
            continue;
        guard(gsi_for_stmt(stmt), visits);
        if (visits.front().kind == ir::C2CUDA_VISIT_LEAVE)
            return;
    }
}

void stay_builder::guard_loop(loop_p loop, const std::vector<visit> &visits)
{
    std::vector<edge> entries;
    for (edge e : loop->header->preds)
        if (!flow_bb_inside_loop_p(loop, e->src))
            entries.push_back(e);
    for (edge e : entries)
        guard(gsi_after_labels(split_edge(e)), visits);
}

/* Put "if (stay.held) VISITS" before AT, which may be the end of a block. */
void stay_builder::guard(gimple_stmt_iterator at, const std::vector<visit> &visits)
{
    static_assert(offsetof(ir::c2cuda_stay, held) == 0);
    tree held = make_ssa_name(ptr_type_node);
    gimple *load = gimple_build_assign(
        held, build4(ARRAY_REF, ptr_type_node, stay, size_zero_node, NULL_TREE, NULL_TREE));
    insert(at, load);
    gcond *test = gimple_build_cond(NE_EXPR, held, null_pointer_node, NULL_TREE, NULL_TREE);
    gimple_set_location(test, where);
    basic_block bb = insert_cond_bb(gimple_bb(load), load, test, profile_probability::unlikely());

    gimple_seq calls = nullptr;
    for (const visit &v : visits)
        add_visit(&calls, v);
    insert(gsi_last_bb(bb), calls);
}

void stay_builder::add_visit(gimple_seq *calls, const visit &v)
{
    const auto operand = [&](tree type, tree value) {
        gimple_seq steps = nullptr;
        tree result = value ? force_gimple_operand(fold_convert(type, unshare_expr(value)), &steps,
                                                   true, NULL_TREE)
                            : build_zero_cst(type);
        gimple_seq_add_seq_without_update(calls, steps);
        return result;
    };
    if (v.object)
        mark_addressable(v.object);
    tree address = operand(ptr_type_node, v.address);
    tree size = operand(long_integer_type_node, v.size);
    gimple_seq_add_stmt_without_update(
        calls, gimple_build_call(visit_function, 4, build_fold_addr_expr(stay),
                                 build_int_cst(unsigned_type_node, v.kind), address, size));
}

void stay_builder::insert(gimple_stmt_iterator at, gimple_seq statements) const
{
    for (gimple_stmt_iterator each = gsi_start(statements); !gsi_end_p(each); gsi_next(&each)) {
        gimple_set_location(gsi_stmt(each), where);
        suppress_warning(gsi_stmt(each));
    }
    gsi_insert_seq_before(&at, statements, GSI_SAME_STMT);
}

} // namespace

std::vector<tree> add_stays(const function_plan &plan, const char *visit_symbol)
{
    std::vector<tree> stays(plan.improved.size());
    tree visit_function = declare_generated(
        visit_symbol, build_function_type_list(void_type_node, ptr_type_node, unsigned_type_node,
                                               ptr_type_node, long_integer_type_node, NULL_TREE));
    for (const marked_region &region : plan.regions) {
        zone z(plan, region);
        if (region.implied && !is_worth_guarding(z, plan))
            continue;
        for (int depth = 0; depth < deepest_helper && can_be_guarded(z) && inline_helpers(z);
             depth++)
            z = zone(plan, region);
        if (!can_be_guarded(z))
            continue;
        const std::set<tree> exposed = exposed_objects(plan);
        tree stay = stay_builder(z, exposed, visit_function, region.asked->start).build();
        for (const size_t index : region.pieces)
            if (z.contains(plan.improved[index].part.before))
                stays[index] = stay;
    }
    return stays;
}

} // namespace c2cuda
