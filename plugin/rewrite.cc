#include "plugin/rewrite.h"

#include <gimplify-me.h>
#include <gimplify.h>
#include <tree-into-ssa.h>
#include <tree-pass.h>

#include "plugin/small-calls.h"

namespace c2cuda
{
namespace
{

constexpr unsigned block_alignment = 16;

location_t location_of(const lifted_piece &lifted)
{
    return static_cast<location_t>(lifted.region->location.handle);
}

void append(basic_block bb, gimple *stmt, const lifted_piece &lifted)
{
    gimple_set_location(stmt, location_of(lifted));
    /* An input that the original reads only on some paths may be uninitialised on the others. */
    suppress_warning(stmt);
    gimple_stmt_iterator at = gsi_last_bb(bb);
    gsi_insert_after(&at, stmt, GSI_NEW_STMT);
}

/* Return a new SSA name that is given VALUE at the end of BB. */
tree computed(basic_block bb, tree value, const lifted_piece &lifted)
{
    tree name = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(value)));
    append(bb, gimple_build_assign(name, value), lifted);
    return name;
}

tree new_argument_block(const ir::region &r)
{
    tree type = build_array_type_nelts(uint64_type_node, r.argument_bytes / sizeof(uint64_t) + 1);
    tree block = create_tmp_var(type, "c2cuda_arguments");
    SET_DECL_ALIGN(block, block_alignment * BITS_PER_UNIT);
    DECL_USER_ALIGN(block) = 1;
    TREE_ADDRESSABLE(block) = 1;
    return block;
}

/* The offset's type makes it an access that may alias anything. */
tree slot_in(tree block, tree type, const ir::var *var)
{
    return build2(MEM_REF, TYPE_MAIN_VARIANT(type), build_fold_addr_expr(block),
                  build_int_cst(build_pointer_type(char_type_node), var->slot));
}

/* Return an operand for the expression VALUE, which is computed at the end of BB. */
tree operand_for(basic_block bb, tree value, const lifted_piece &lifted)
{
    gimple_seq steps = nullptr;
    value = force_gimple_operand(unshare_expr(value), &steps, true, NULL_TREE);
    for (gimple_stmt_iterator at = gsi_start(steps); !gsi_end_p(at);) {
        gimple *step = gsi_stmt(at);
        gsi_remove(&at, false);
        append(bb, step, lifted);
    }
    return value;
}

/* Store the inputs and make the call, at the end of BB.  Return its result. */
tree add_call(const lifted_piece &lifted, basic_block bb, tree block, tree stay)
{
    for (const binding &input : lifted.inputs) {
        tree value = operand_for(bb, input.as_input(), lifted);
        append(bb, gimple_build_assign(slot_in(block, TREE_TYPE(value), input.var), value), lifted);
    }

    tree type =
        build_function_type_list(integer_type_node, ptr_type_node, ptr_type_node, NULL_TREE);
    gcall *call = gimple_build_call(declare_generated(lifted.region->symbol, type), 2,
                                    build_fold_addr_expr(block),
                                    stay ? build_fold_addr_expr(stay) : null_pointer_node);
    gimple_call_set_lhs(call, make_ssa_name(integer_type_node));
    append(bb, call, lifted);
    return gimple_call_lhs(call);
}

/* Add the call, unless it is small.  Return its outcome, and the block that ends with that. */
std::pair<tree, basic_block> add_outcome(const lifted_piece &lifted, tree block, tree stay)
{
    basic_block before = lifted.part.before;
    tree test = small_call_test(lifted, stay);
    if (!test)
        return {add_call(lifted, before, block, stay), before};

    tree is_small = operand_for(before, test, lifted);
    gcond *is_large =
        gimple_build_cond(EQ_EXPR, is_small, boolean_false_node, NULL_TREE, NULL_TREE);
    gimple_set_location(is_large, location_of(lifted));
    suppress_warning(is_large);
    basic_block large = insert_cond_bb(before, gsi_stmt(gsi_last_bb(before)), is_large,
                                       profile_probability::even());
    tree result = add_call(lifted, large, block, stay);

    basic_block join = single_succ(large);
    tree outcome = make_ssa_name(integer_type_node);
    gphi *phi = create_phi_node(outcome, join);
    for (edge e : join->preds)
        add_phi_arg(
            phi, e->src == large ? result : build_int_cst(integer_type_node, ir::C2CUDA_ORIGINAL),
            e, UNKNOWN_LOCATION);
    return {outcome, join};
}

gcond *test_for(tree outcome, ir::c2cuda_outcome wanted)
{
    return gimple_build_cond(EQ_EXPR, outcome, build_int_cst(integer_type_node, wanted), NULL_TREE,
                             NULL_TREE);
}

/* Go round the piece if OUTCOME allows.  Return the edge by which that way joins it again. */
edge add_bypass(const lifted_piece &lifted, basic_block before, tree outcome)
{
    append(before, test_for(outcome, ir::C2CUDA_DONE), lifted);
    edge original = single_succ_edge(before);
    original->flags = (original->flags & ~EDGE_FALLTHRU) | EDGE_FALSE_VALUE;

    basic_block bypass = create_empty_bb(before);
    bypass->count = before->count.apply_probability(profile_probability::even());
    add_bb_to_loop(bypass, before->loop_father);
    make_edge(before, bypass, EDGE_TRUE_VALUE)->probability = profile_probability::even();
    original->probability = profile_probability::even();
    return make_single_succ_edge(bypass, lifted.part.after, EDGE_FALLTHRU);
}

void replace_uses_after(const piece &part, tree name, tree replacement)
{
    imm_use_iterator uses;
    gimple *user = nullptr;
    FOR_EACH_IMM_USE_STMT (user, uses, name) {
        if (part.contains(user))
            continue;
        use_operand_p use = nullptr;
        FOR_EACH_IMM_USE_ON_STMT (use, uses)
            SET_USE(use, replacement);
        update_stmt(user);
    }
}

/* An expression for OUTPUT as BLOCK holds it.  What it needs is computed at the end of BB. */
tree final_value(const lifted_piece &lifted, const binding &output, tree block, basic_block bb)
{
    tree type = TREE_TYPE(output.value);
    if (!output.imaginary)
        return slot_in(block, type, output.var);
    tree real = computed(bb, slot_in(block, TREE_TYPE(type), output.var), lifted);
    tree imaginary = computed(bb, slot_in(block, TREE_TYPE(type), output.imaginary), lifted);
    return build2(COMPLEX_EXPR, type, real, imaginary);
}

void join_final_value(const lifted_piece &lifted, const binding &output, tree block, edge bypass)
{
    tree loaded = copy_ssa_name(output.value);
    tree value = final_value(lifted, output, block, bypass->src);
    append(bypass->src, gimple_build_assign(loaded, value), lifted);
    tree joined = copy_ssa_name(output.value);
    replace_uses_after(lifted.part, output.value, joined);

    gphi *phi = create_phi_node(joined, bypass->dest);
    for (edge e : bypass->dest->preds)
        add_phi_arg(phi, e == bypass ? loaded : output.value, e, UNKNOWN_LOCATION);
}

void store_final_value(const lifted_piece &lifted, const binding &output, tree block,
                       basic_block bb)
{
    const auto store = [&](const ir::var *var, tree value) {
        append(bb, gimple_build_assign(slot_in(block, TREE_TYPE(value), var), value), lifted);
    };
    if (!output.imaginary)
        return store(output.var, output.value);
    tree part = TREE_TYPE(TREE_TYPE(output.value));
    store(output.var, computed(bb, build1(REALPART_EXPR, part, output.value), lifted));
    store(output.imaginary, computed(bb, build1(IMAGPART_EXPR, part, output.value), lifted));
}

/* Tell the runtime when the original code of a watched call has ended. */
void add_finish(const lifted_piece &lifted, tree block, tree outcome, edge bypass)
{
    basic_block after = bypass->dest;
    basic_block end = split_edge(EDGE_PRED(after, EDGE_PRED(after, 0) == bypass));
    gimple *place = gimple_build_nop();
    append(end, place, lifted);
    gcond *test = test_for(outcome, ir::C2CUDA_WATCHED);
    gimple_set_location(test, location_of(lifted));
    basic_block bb = insert_cond_bb(end, place, test, profile_probability::very_unlikely());

    for (const binding &output : lifted.outputs)
        store_final_value(lifted, output, block, bb);
    tree finish =
        declare_generated((std::string(lifted.region->symbol) + "_finish").c_str(),
                          build_function_type_list(void_type_node, ptr_type_node, NULL_TREE));
    /* The probabilities here are guessed again later. */
    DECL_ATTRIBUTES(finish) = tree_cons(get_identifier("cold"), NULL_TREE, DECL_ATTRIBUTES(finish));
    append(bb, gimple_build_call(finish, 1, build_fold_addr_expr(block)), lifted);
}

/* Debug statements after PART may mention values that the bypass does not compute. */
void reset_debug_uses(const piece &part)
{
    const auto is_from_piece = [&](gimple *stmt) {
        ssa_op_iter operands;
        tree name = NULL_TREE;
        FOR_EACH_SSA_TREE_OPERAND (name, stmt, operands, SSA_OP_USE)
            if (part.contains(SSA_NAME_DEF_STMT(name)))
                return true;
        return false;
    };
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at)) {
            gimple *stmt = gsi_stmt(at);
            if (gimple_debug_bind_p(stmt) && !part.contains(bb) && is_from_piece(stmt)) {
                gimple_debug_bind_reset_value(stmt);
                update_stmt(stmt);
            }
        }
}

} // namespace

tree declare_generated(const char *symbol, tree type)
{
    tree decl = build_fn_decl(symbol, type);
    DECL_VISIBILITY(decl) = VISIBILITY_HIDDEN;
    DECL_VISIBILITY_SPECIFIED(decl) = 1;
    DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
    return decl;
}

void rewrite(const std::vector<lifted_piece> &pieces, const std::vector<tree> &stays)
{
    /* All the calls come first, since one's input may be another's final value. */
    std::vector<std::tuple<tree, tree, edge>> calls;
    for (size_t i = 0; i < pieces.size(); i++) {
        tree block = new_argument_block(*pieces[i].region);
        const auto [outcome, before] = add_outcome(pieces[i], block, stays[i]);
        calls.emplace_back(block, outcome, add_bypass(pieces[i], before, outcome));
    }

    for (size_t i = 0; i < pieces.size(); i++) {
        const auto [block, outcome, bypass] = calls[i];
        for (const binding &output : pieces[i].outputs)
            join_final_value(pieces[i], output, block, bypass);
        add_finish(pieces[i], block, outcome, bypass);
        append(bypass->dest, gimple_build_assign(block, build_clobber(TREE_TYPE(block))),
               pieces[i]);
        if (MAY_HAVE_DEBUG_BIND_STMTS)
            reset_debug_uses(pieces[i].part);
    }

    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    free_dominance_info(CDI_DOMINATORS);
    cgraph_edge::rebuild_edges();
}

} // namespace c2cuda
