/* lift-call.cc: the choice of what a call becomes, and inlining. */
#include "plugin/lifter.h"

#include <calls.h>
#include <tree-dfa.h>

#include "plugin/call-graph.h"
#include "plugin/system.h"

namespace c2cuda
{
namespace
{

/* A builtin that stands for something other than a call that the user wrote, or null. */
const char *construct_behind(const gcall *call)
{
    if (gimple_call_internal_p(call))
        return "an operation that only GCC can expand";
    tree decl = gimple_call_fndecl(call);
    if (!decl || !fndecl_built_in_p(decl, BUILT_IN_NORMAL))
        return nullptr;
    const built_in_function code = DECL_FUNCTION_CODE(decl);
    if (code == BUILT_IN_ALLOCA)
        return "'alloca'";
    if (ALLOCA_FUNCTION_CODE_P(code) || code == BUILT_IN_STACK_SAVE ||
        code == BUILT_IN_STACK_RESTORE)
        return "a variable-length array whose scope goes on after it";
    const std::string name = function_name(decl);
    return starts_with(name, "__atomic_") || starts_with(name, "__sync_") ? "an atomic operation"
                                                                          : nullptr;
}

/* A definition without a prototype takes its narrow arguments in promoted types. */
bool arguments_match(const gcall *call, tree callee)
{
    const auto match = [](tree wanted, tree given) {
        return useless_type_conversion_p(wanted, given) ||
               (INTEGRAL_TYPE_P(wanted) && INTEGRAL_TYPE_P(given)) ||
               (SCALAR_FLOAT_TYPE_P(wanted) && SCALAR_FLOAT_TYPE_P(given));
    };
    unsigned i = 0;
    for (tree parm = DECL_ARGUMENTS(callee); parm; parm = DECL_CHAIN(parm), i++)
        if (i == gimple_call_num_args(call) ||
            !match(TREE_TYPE(parm), TREE_TYPE(gimple_call_arg(call, i))))
            return false;
    tree result = gimple_call_lhs(call);
    return i == gimple_call_num_args(call) &&
           (!result || useless_type_conversion_p(TREE_TYPE(result), TREE_TYPE(TREE_TYPE(callee))));
}

/* Is CALL one of FUN to itself, after which it only returns what the call gave? */
bool is_self_tail_call(const gcall *call, const function *fun)
{
    basic_block bb = gimple_bb(call);
    if (!bb || !gimple_call_fndecl(call) || body_of(gimple_call_fndecl(call)) != fun)
        return false;
    tree result = gimple_call_lhs(call);
    gimple_stmt_iterator at = gsi_for_stmt(const_cast<gcall *>(call));
    gsi_next_nondebug(&at);
    for (int steps = 0; steps < n_basic_blocks_for_fn(fun); steps++) {
        for (; !gsi_end_p(at); gsi_next_nondebug(&at)) {
            gimple *stmt = gsi_stmt(at);
            if (const greturn *last = dyn_cast<greturn *>(stmt))
                return gimple_return_retval(last) == result;
            if (gimple_assign_ssa_name_copy_p(stmt) && gimple_assign_rhs1(stmt) == result)
                result = gimple_assign_lhs(stmt);
            else if (gimple_code(stmt) != GIMPLE_LABEL && gimple_code(stmt) != GIMPLE_PREDICT)
                return false;
        }
        if (!single_succ_p(bb))
            return false;
        edge e = single_succ_edge(bb);
        tree passed = result;
        for (gphi_iterator phis = gsi_start_phis(e->dest); !gsi_end_p(phis); gsi_next(&phis))
            if (PHI_ARG_DEF_FROM_EDGE(phis.phi(), e) == passed)
                result = gimple_phi_result(phis.phi());
        bb = e->dest;
        at = gsi_start_nondebug_bb(bb);
    }
    return false;
}

/* Has FUN only variables that are not in memory, so that one call's can serve the next? */
bool has_only_registers(function *fun)
{
    for (tree parm = DECL_ARGUMENTS(fun->decl); parm; parm = DECL_CHAIN(parm))
        if (!is_gimple_reg(parm))
            return false;
    unsigned i = 0;
    tree var = NULL_TREE;
    FOR_EACH_LOCAL_DECL (fun, i, var)
        if (!is_global_var(var) && !is_gimple_reg(var))
            return false;
    return true;
}

bool has_tail_calls(function *fun)
{
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, fun)
        for (gimple_stmt_iterator at = gsi_start_bb(bb); !gsi_end_p(at); gsi_next(&at))
            if (const gcall *call = dyn_cast<gcall *>(gsi_stmt(at));
                call && is_self_tail_call(call, fun))
                return has_only_registers(fun);
    return false;
}

/* The argument that the frame IN was given for the parameter whose first value NAME is, or null. */
tree argument_for(const frame *in, tree name)
{
    if (!SSA_NAME_IS_DEFAULT_DEF(name) || !in->caller || in->start)
        return NULL_TREE;
    unsigned i = 0;
    for (tree parm = DECL_ARGUMENTS(in->fun->decl); parm; parm = DECL_CHAIN(parm), i++)
        if (parm == SSA_NAME_VAR(name))
            return gimple_call_arg(in->call, i);
    return NULL_TREE;
}

} // namespace

bool is_function_address(tree value)
{
    return value && TREE_CODE(value) == ADDR_EXPR &&
           TREE_CODE(TREE_OPERAND(value, 0)) == FUNCTION_DECL;
}

tree propagated_constant(const frame *in, tree operand)
{
    if (CONSTANT_CLASS_P(operand) || is_function_address(operand))
        return operand;
    if (TREE_CODE(operand) != SSA_NAME)
        return constant_at(operand);

    tree source = NULL_TREE;
    const gimple *definition = SSA_NAME_DEF_STMT(operand);
    if (gimple_assign_single_p(definition) || gimple_assign_cast_p(definition) ||
        (is_gimple_assign(definition) && gimple_assign_rhs_code(definition) == FLOAT_EXPR))
        source = propagated_constant(in, gimple_assign_rhs1(definition));
    else if (tree argument = argument_for(in, operand))
        source = propagated_constant(in->caller, argument);
    if (is_function_address(source))
        return POINTER_TYPE_P(TREE_TYPE(operand)) ? source : NULL_TREE;
    const bool is_number =
        source && (TREE_CODE(source) == INTEGER_CST || TREE_CODE(source) == REAL_CST);
    return is_number &&
                   SCALAR_FLOAT_TYPE_P(TREE_TYPE(operand)) >= SCALAR_FLOAT_TYPE_P(TREE_TYPE(source))
               ? fold_convert(TREE_TYPE(operand), source)
               : NULL_TREE;
}

void lifter::lift_call(gcall *call)
{
    if (lift_allocation(call) || lift_builtin(call))
        return;
    if (const library_function *function = library_function_of(call))
        lift_library_call(call, *function);
    else if (const char *construct = construct_behind(call))
        unsupported(construct);
    else if (tree callee = gimple_call_fndecl(call))
        lift_direct_call(call, callee);
    else
        lift_indirect_call(call);
}

/* The callee is known if an inlined function was passed its address. */
void lifter::lift_indirect_call(const gcall *call)
{
    tree address = propagated_constant(here, gimple_call_fn(call));
    if (!is_function_address(address)) {
        give_up(ir::WHY_CALL, "it calls a function through a pointer");
        return;
    }
    auto_vec<tree> arguments;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        arguments.safe_push(gimple_call_arg(call, i));
    gcall *direct = gimple_build_call_vec(address, arguments);
    gimple_set_op(direct, 0, gimple_call_lhs(call)); /* The name keeps its real definition. */
    lift_call(direct);
}

void lifter::lift_direct_call(const gcall *call, tree callee)
{
    function *body = body_of(callee);
    const std::string obstacle = inlining_obstacle(call, callee);
    if (obstacle.empty() && !chosen.opaque.count(body)) {
        if (here->start && is_self_tail_call(call, here->fun))
            return lift_tail_call(call);
        for (const frame *active = here; active; active = active->caller)
            if (active->fun == body)
                return refuse_recursion(callee);
        return lift_inline(call, body);
    }

    const behaviour does = behaviour_of(callee);
    const std::string subject = "it calls '" + function_name(callee) + "', ";
    if (does.effect.empty() && can_be_invoked(call, callee))
        lift_pure_call(call, callee, does.loads);
    else if (const ir::why why = library_state_of(callee); why != ir::WHY_NONE)
        give_up(why, subject + "which keeps state from one call to the next");
    else if (flags_from_decl_or_type(callee) & ECF_NORETURN)
        give_up(ir::WHY_JUMP, subject + "which does not return");
    else if (function_name(callee) == "__errno_location")
        unsupported("'errno', of which each thread has its own");
    else if (!body && (flags_from_decl_or_type(callee) & (ECF_CONST | ECF_PURE)) &&
             gimple_call_num_args(call) == 0)
        give_up(ir::WHY_CALL, subject + "whose result may differ between threads");
    else if (DECL_IS_UNDECLARED_BUILTIN(callee) && does.effect.empty())
        unsupported("the builtin '" + function_name(callee) + "'");
    else if (does.effect.empty() && !body)
        give_up(ir::WHY_CALL, subject + "whose arguments and result are not all scalars");
    else
        give_up(ir::WHY_CALL, subject + (obstacle.empty() ? "which cannot be inlined" : obstacle));
}

/* A clause about CALLEE that says why CALL cannot be inlined, or "". */
std::string lifter::inlining_obstacle(const gcall *call, tree callee) const
{
    const function *body = body_of(callee);
    if (!body)
        return DECL_EXTERNAL(callee)
                   ? "which is not defined in this file"
                   : "which another definition may replace, as it is weak or exported";
    if (stdarg_p(TREE_TYPE(body->decl)))
        return "which takes a variable number of arguments";
    if (gimple_call_chain(call) || DECL_STATIC_CHAIN(body->decl))
        return "which is a nested function";
    if (!arguments_match(call, body->decl))
        return "whose definition has other types than the call";
    if (opts_for_fn(body->decl) != opts_for_fn(cfun->decl) ||
        target_opts_for_fn(body->decl) != target_opts_for_fn(cfun->decl))
        return "which is compiled with other options";
    return "";
}

void lifter::refuse_recursion(tree callee)
{
    const behaviour does = behaviour_of(callee);
    give_up(
        does.why == ir::WHY_NONE ? ir::WHY_RECURSION : does.why,
        "it calls '" + function_name(callee) + "', which is recursive and " +
            (does.effect.empty() ? "takes or gives something other than scalars" : does.effect));
}

/* What cannot be lifted need not be, if it is inside a function that can be called as it is.  That
   is the innermost such function, or the outermost if there is just too much to lift. */
void lifter::make_a_callee_opaque(ir::why why)
{
    function *found = nullptr;
    for (const frame *active = here; active->caller && (!found || why == ir::WHY_TOO_COMPLEX);
         active = active->caller)
        if (can_be_invoked(active->call, active->fun->decl) &&
            behaviour_of(active->fun->decl).effect.empty())
            found = active->fun;
    if (found)
        chosen.opaque.insert(found);
}

void lifter::lift_inline(const gcall *call, function *callee)
{
    frame inner;
    inner.fun = callee;
    inner.caller = here;
    inner.call = call;
    inner.exit = block_new(r);
    tree result = gimple_call_lhs(call);
    if (result && AGGREGATE_TYPE_P(TREE_TYPE(result)))
        inner.aggregate_result = place_of(result);
    else if (result)
        for (const ir::expr *like : zero_parts(result))
            inner.result.push_back(expr_var(r, var_new(r, ir::VAR_LOCAL, like->type, nullptr)));

    const ir::location call_site = where;
    auto *site = NEW(r->arena, ir::call_site);
    *site = {arena_printf(r->arena, "%s", function_name(callee->decl).c_str()), where.line,
             here->site};
    where.call = inner.site = site;
    here = &inner;
    std::vector<basic_block> blocks;
    basic_block bb = nullptr;
    FOR_EACH_BB_FN (bb, callee) {
        blocks.push_back(bb);
        join_webs(bb);
    }
    unsigned i = 0;
    for (tree parm = DECL_ARGUMENTS(callee->decl); parm; parm = DECL_CHAIN(parm))
        pass_argument(inner, parm, gimple_call_arg(call, i++));

    if (has_tail_calls(callee)) {
        inner.start = block->next[0] = block_new(r);
        block = inner.start;
    }
    lift_graph(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(callee)), blocks,
               EXIT_BLOCK_PTR_FOR_FN(callee));
    here = inner.caller;
    block = inner.exit;
    where = call_site;
    where.call = site;
    for (const binding &object : inner.storage)
        forget(object.var);
    where = call_site;
    if (!inner.result.empty())
        assign_parts(result, inner.result);
}

/* ARGUMENT is read in the caller's frame, and CALLEE is the current one afterwards. */
void lifter::pass_argument(frame &callee, tree parameter, tree argument)
{
    here = callee.caller;
    if (AGGREGATE_TYPE_P(TREE_TYPE(parameter))) {
        const place from = place_of(argument);
        here = &callee;
        return copy(place_of(parameter), from, TREE_TYPE(parameter));
    }
    tree target = is_gimple_reg(parameter) ? ssa_default_def(callee.fun, parameter) : parameter;
    const parts given_value = target ? load_parts(argument) : parts();
    here = &callee;
    if (target)
        assign_parts(target, given_value);
}

/* Give the parameters their next values, and go round.  What follows the call is never reached. */
void lifter::lift_tail_call(const gcall *call)
{
    std::vector<std::pair<tree, parts>> next;
    unsigned i = 0;
    for (tree parm = DECL_ARGUMENTS(here->fun->decl); parm; parm = DECL_CHAIN(parm), i++)
        if (tree name = ssa_default_def(here->fun, parm)) {
            next.emplace_back(name, load_parts(gimple_call_arg(call, i)));
            for (ir::expr *&value : next.back().second)
                value = held(value);
        }
    for (const auto &[name, values] : next)
        assign_parts(name, values);
    block->next[0] = here->start;
    block = block_new(r);
}

void lifter::lift_return(const greturn *stmt)
{
    tree returned = gimple_return_retval(stmt);
    if (!here->result.empty()) {
        const parts values =
            returned ? load_parts(returned) : zero_parts(gimple_call_lhs(here->call));
        for (size_t i = 0; i < values.size(); i++)
            emit(here->result[i], values[i]);
    } else if (here->aggregate_result && returned) {
        assigned = gimple_call_lhs(here->call);
        copy(*here->aggregate_result, place_of(returned), TREE_TYPE(returned));
    }
    block->next[0] = here->exit;
}

} // namespace c2cuda
