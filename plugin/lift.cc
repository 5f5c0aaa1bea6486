/* lift.cc: blocks, edges and the statements that steer them. */
#include "plugin/lifter.h"

#include "plugin/layout.h"
#include "plugin/piece.h"
#include "plugin/verdict.h"

namespace c2cuda
{
namespace
{

/* START and the blocks that it leads to. */
std::vector<basic_block> blocks_from(basic_block start)
{
    std::vector<basic_block> found = {start};
    std::set<basic_block> seen = {start};
    for (size_t i = 0; i < found.size(); i++)
        for (edge e : found[i]->succs)
            if (seen.insert(e->dest).second)
                found.push_back(e->dest);
    return found;
}

int unroll_count(basic_block bb)
{
    const class loop *loop = bb->loop_father;
    if (!loop || loop->header != bb)
        return 0;
    return loop->unroll == USHRT_MAX ? int{ir::UNROLL_FULLY} : loop->unroll;
}

/* Take back all that an attempt to lift has added to LIFTED. */
void start_again(lifted_piece &lifted)
{
    ir::region *r = lifted.region;
    r->vars.count = r->blocks.count = r->regrouped.count = r->argument_bytes = 0;
    r->refusal = nullptr;
    lifted.inputs.clear();
    lifted.outputs.clear();
    lifted.implied_loops.clear();
    lifted.hidden_state.clear();
}

bool is_used(tree name, const piece &part, bool is_inside)
{
    imm_use_iterator uses;
    use_operand_p use = nullptr;
    bool is_found = false;
    FOR_EACH_IMM_USE_FAST (use, uses, name)
        is_found |= !is_gimple_debug(USE_STMT(use)) && part.contains(USE_STMT(use)) == is_inside;
    return is_found;
}

} // namespace

bool is_used_inside(tree name, const piece &part)
{
    return is_used(name, part, true);
}

bool is_used_outside(tree name, const piece &part)
{
    return is_used(name, part, false);
}

lifter::lifter(lifted_piece &lifted, const clauses &given, const std::vector<lifted_piece> &earlier,
               choices &chosen)
    : lifted(lifted), part(lifted.part), given(given), earlier(earlier), chosen(chosen),
      r(lifted.region), where(r->location)
{
}

bool lifter::run()
{
    block = block_new(r);
    outermost.fun = cfun;
    outermost.blocks[part.after] = outermost.exit = block_new(r);
    for (basic_block bb : part.blocks)
        join_webs(bb);
    lift_graph(single_succ_edge(part.before), part.blocks, part.after);
    bind_outputs();
    check_invocations();
    return !r->refusal && check_flow(r);
}

ir::expr *lifter::give_up(ir::why why, const std::string &cause)
{
    if (!r->refusal && why != ir::WHY_FLAGS)
        make_a_callee_opaque(why);
    refuse(r, why, where, "%s", cause.c_str());
    return expr_index(r, 0);
}

ir::expr *lifter::unsupported(const std::string &what)
{
    return give_up(ir::WHY_UNSUPPORTED, "it uses " + what);
}

void lifter::move_to(location_t place)
{
    where = to_ir(place);
    where.call = here->site;
}

void lifter::emit(ir::expr *target, ir::expr *value)
{
    if (r->refusal)
        return;
    block_append(block, stmt_assign(r, where, target, expr_convert(r, target->type, value)));
    if (target->op != ir::OP_LOAD)
        return;
    stores.push_back({target, assigned});
    if (tree whole = assigned ? get_base_address(assigned) : NULL_TREE;
        whole && TREE_CODE(whole) == MEM_REF)
        block->last->layout = layout_of(r, TREE_TYPE(whole), true);
}

/* A new variable that holds VALUE. */
ir::expr *lifter::held(ir::expr *value)
{
    ir::expr *variable = expr_var(r, var_new(r, ir::VAR_LOCAL, value->type, nullptr));
    emit(variable, value);
    return variable;
}

/* Lift ALL the blocks of the current frame, which the current block enters by ENTRY and which lead
   to END unless they fail. */
void lifter::lift_graph(edge entry, const std::vector<basic_block> &all, basic_block end)
{
    const std::vector<basic_block> blocks = blocks_that_run(entry, all);
    here->returning = blocks_leading_to({end}, {entry->src});
    find_allocations(blocks, end);
    for (basic_block bb : blocks)
        if (here->returning.count(bb))
            here->blocks[bb] = block_new(r);
    block->next[0] = destination(entry);
    for (basic_block bb : blocks)
        if (!r->refusal && here->returning.count(bb))
            lift_block(bb);
}

void lifter::lift_block(basic_block bb)
{
    block = here->blocks.at(bb);
    block->unroll = unroll_count(bb);
    gimple *last = nullptr;
    for (gimple_stmt_iterator at = gsi_start_nondebug_bb(bb); !gsi_end_p(at) && !r->refusal;
         gsi_next_nondebug(&at)) {
        last = gsi_stmt(at);
        if (gimple_has_location(last))
            move_to(gimple_location(last));
        if (++lifted_statements > ir::MAX_LIFTED_STATEMENTS)
            give_up(ir::WHY_TOO_COMPLEX, "it has more than " +
                                             std::to_string(ir::MAX_LIFTED_STATEMENTS) +
                                             " operations, with the functions that it calls");
        assigned = is_gimple_assign(last) ? gimple_assign_lhs(last) : NULL_TREE;
        lift_statement(last);
    }

    if (r->refusal || (last && is_ctrl_stmt(last)))
        return;
    if (EDGE_COUNT(bb->succs) == 0)
        block->next[0] = here->resume;
    else if (!single_succ_p(bb))
        give_up(ir::WHY_JUMP, "an exception or a 'longjmp' can leave it");
    else
        block->next[0] = destination(single_succ_edge(bb));
}

void lifter::lift_statement(gimple *stmt)
{
    switch (gimple_code(stmt)) {
    case GIMPLE_LABEL:
    case GIMPLE_NOP:
    case GIMPLE_PREDICT:
        break;
    case GIMPLE_ASSIGN:
        return lift_assignment(as_a<gassign *>(stmt));
    case GIMPLE_CALL:
        return lift_call(as_a<gcall *>(stmt));
    case GIMPLE_SWITCH:
        return lift_switch(as_a<gswitch *>(stmt));
    case GIMPLE_RETURN:
        return lift_return(as_a<greturn *>(stmt));
    case GIMPLE_COND: {
        if (edge only = only_way_out(gimple_bb(stmt))) {
            block->next[0] = destination(only);
            break;
        }
        edge if_true = nullptr, if_false = nullptr;
        extract_true_false_edges_from_block(gimple_bb(stmt), &if_true, &if_false);
        ir::expr *test =
            operands_compared(gimple_cond_code(stmt), gimple_cond_lhs(stmt), gimple_cond_rhs(stmt));
        ir::block *taken = destination(if_true);
        return branch(test, taken, destination(if_false));
    }
    case GIMPLE_ASM:
        unsupported("an 'asm' statement");
        break;
    case GIMPLE_GOTO:
        give_up(ir::WHY_JUMP, "it has a computed 'goto'");
        break;
    default:
        unsupported("exception handling or a transaction");
    }
}

void lifter::lift_switch(gswitch *stmt)
{
    ir::expr *index = value(gimple_switch_index(stmt));
    const auto compared = [&](ir::op op, tree bound) {
        return expr_binary(r, op, index, expr_convert(r, index->type, value(bound)));
    };
    for (unsigned i = 1; i < gimple_switch_num_labels(stmt); i++) {
        tree label = gimple_switch_label(stmt, i);
        ir::expr *matches =
            compared(CASE_HIGH(label) ? ir::OP_GREATER_EQUAL : ir::OP_EQUAL, CASE_LOW(label));
        if (CASE_HIGH(label))
            matches =
                expr_binary(r, ir::OP_AND, matches, compared(ir::OP_LESS_EQUAL, CASE_HIGH(label)));
        ir::block *next_test = block_new(r);
        branch(matches, destination(gimple_switch_edge(here->fun, stmt, i)), next_test);
        block = next_test;
    }
    block->next[0] = destination(gimple_switch_default_edge(here->fun, stmt));
}

void lifter::branch(ir::expr *condition, ir::block *if_true, ir::block *if_false)
{
    block->condition = condition;
    block->location = where;
    block->next[0] = if_true;
    block->next[1] = if_false;
}

/* The block that stands for E. */
ir::block *lifter::destination(edge e)
{
    if (e->flags & EDGE_COMPLEX)
        give_up(ir::WHY_JUMP, "an exception, a 'longjmp' or a computed 'goto' can leave it");
    if (!here->edges.count(e)) {
        const bool fails = here->returning.count(e->src) && !here->returning.count(e->dest);
        ir::block *const made = fails ? failure_path(e) : with_phi_copies(e);
        here->edges[e] = made;
    }
    return here->edges[e];
}

/* Lift what follows E, which never returns, so that it goes on to what runs if E is not taken.
   Each such edge gets a copy, since each goes on to another place. */
ir::block *lifter::failure_path(edge e)
{
    here->resume = here->exit;
    for (edge other : e->src->succs)
        if (here->returning.count(other->dest))
            here->resume = destination(other);

    const std::vector<basic_block> blocks = blocks_from(e->dest);
    for (basic_block bb : blocks) {
        here->blocks[bb] = block_new(r);
        for (edge inner : bb->succs)
            here->edges.erase(inner);
    }
    ir::block *const source = block, *const first = with_phi_copies(e);
    const ir::location branch_site = where;
    for (basic_block bb : blocks)
        if (!r->refusal)
            lift_block(bb);
    block = source;
    where = branch_site;
    return first;
}

/* The end of E, or a block that first gives its PHIs the values that are not in their webs.  Those
   are constant in the piece, so the order of the copies does not matter. */
ir::block *lifter::with_phi_copies(edge e)
{
    ir::block *const end = here->blocks.at(e->dest);
    ir::block *const source = block;
    block = end;
    for (gphi_iterator at = gsi_start_phis(e->dest); !gsi_end_p(at); gsi_next(&at)) {
        tree result = gimple_phi_result(at.phi());
        tree argument = PHI_ARG_DEF_FROM_EDGE(at.phi(), e);
        if (virtual_operand_p(result) || is_inside(argument))
            continue;
        if (block == end) {
            block = block_new(r);
            block->next[0] = end;
        }
        const ir::stmt *const earlier_copy = block->last;
        assign_parts(result, load_parts(argument));
        for (ir::stmt *copy = earlier_copy ? earlier_copy->next : block->first; copy;
             copy = copy->next)
            copy->is_undefined = TREE_CODE(argument) == SSA_NAME && is_undefined(argument);
    }
    ir::block *const first = block;
    block = source;
    return first;
}

void lifter::bind_outputs()
{
    for (basic_block bb : part.blocks) {
        for (gphi_iterator at = gsi_start_phis(bb); !gsi_end_p(at); gsi_next(&at))
            bind_output(gimple_phi_result(at.phi()));
        for (gimple_stmt_iterator at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at))
            bind_output(gimple_get_lhs(gsi_stmt(at)));
    }
}

void lifter::bind_output(tree name)
{
    if (r->refusal || !name || TREE_CODE(name) != SSA_NAME || virtual_operand_p(name) ||
        !is_used_outside(name, part))
        return;
    if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name)) {
        give_up(ir::WHY_JUMP, "it sets " + quoted_name(name) +
                                  ", which lives across a 'setjmp' or a computed 'goto'");
        return;
    }
    if (is_narrow(TREE_TYPE(name)))
        unsupported("a variable that has the type of a bit-field");
    if (is_wide(name))
        unsupported("a 128-bit integer whose value is needed afterwards");
    const binding output = {name, local(name), is_complex(name) ? local(name, 1) : nullptr};
    for (ir::var *var : {output.var, output.imaginary})
        if (var && var->slot < 0)
            region_add_slot(r, var);
    lifted.outputs.push_back(output);
}

tree binding::as_input() const
{
    if (!var->is_object)
        return value;
    mark_addressable(value);
    return build_fold_addr_expr(value);
}

bool lift(lifted_piece &lifted, const clauses &given, const std::vector<lifted_piece> &earlier)
{
    ir::region *r = lifted.region;
    ir::remark *first = nullptr;
    choices chosen;
    for (size_t known = 0; !lifter(lifted, given, earlier, chosen).run(); known = chosen.count()) {
        first = first ? first : r->refusal;
        if (chosen.count() > known) {
            start_again(lifted);
            continue;
        }
        /* To a user, a function of the file is called only if it is recursive. */
        if (r->refusal->why == ir::WHY_PURE_CALL && first->why == ir::WHY_UNSUPPORTED)
            r->refusal = first;
        return false;
    }
    return true;
}

} // namespace c2cuda
