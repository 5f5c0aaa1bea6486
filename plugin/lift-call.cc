/* lift-call.cc: builtins that become expressions, and calls that are inlined. */
#include "plugin/lifter.h"

#include <tree-dfa.h>

#include "plugin/system.h"

namespace c2cuda
{
namespace
{

std::string without_builtin_prefix(tree decl)
{
    const std::string prefix = "__builtin_", name = IDENTIFIER_POINTER(DECL_NAME(decl));
    return starts_with(name, prefix) ? name.substr(prefix.size()) : name;
}

/* The entry of libm.def for CALL, a call to a builtin, or null. */
const ir::math_function *math_function_of(const gcall *call)
{
    tree decl = builtin_decl_explicit(DECL_FUNCTION_CODE(gimple_call_fndecl(call)));
    tree type = TYPE_MAIN_VARIANT(gimple_call_return_type(call));
    if (!decl || !SCALAR_FLOAT_TYPE_P(type))
        return nullptr;
    std::string name = without_builtin_prefix(decl);
    if (type != double_type_node) {
        if (name.back() != (type == float_type_node ? 'f' : 'l'))
            return nullptr;
        name.pop_back();
    }
    return ir::math_function_find(name.c_str());
}

/* The constant that GCC will find OPERAND, a value in the frame IN, to be.  Otherwise null. */
tree propagated_constant(const frame *in, tree operand)
{
    if (TREE_CODE(operand) != SSA_NAME)
        return CONSTANT_CLASS_P(operand) ? operand : constant_at(operand);

    tree source = NULL_TREE;
    const gimple *definition = SSA_NAME_DEF_STMT(operand);
    if (gimple_assign_single_p(definition) || gimple_assign_cast_p(definition) ||
        (is_gimple_assign(definition) && gimple_assign_rhs_code(definition) == FLOAT_EXPR)) {
        source = propagated_constant(in, gimple_assign_rhs1(definition));
    } else if (SSA_NAME_IS_DEFAULT_DEF(operand) && in->caller) {
        unsigned i = 0;
        for (tree parm = DECL_ARGUMENTS(in->fun->decl); parm; parm = DECL_CHAIN(parm), i++)
            if (parm == SSA_NAME_VAR(operand))
                source = propagated_constant(in->caller, gimple_call_arg(in->call, i));
    }
    const bool is_number =
        source && (TREE_CODE(source) == INTEGER_CST || TREE_CODE(source) == REAL_CST);
    return is_number &&
                   SCALAR_FLOAT_TYPE_P(TREE_TYPE(operand)) >= SCALAR_FLOAT_TYPE_P(TREE_TYPE(source))
               ? fold_convert(TREE_TYPE(operand), source)
               : NULL_TREE;
}

/* NAME is null for a result that is not used at all. */
bool is_only_compared_with_zero(tree name)
{
    if (!name)
        return true;
    use_operand_p use = nullptr;
    gimple *user = nullptr;
    if (TREE_CODE(name) != SSA_NAME || !single_imm_use(name, &use, &user))
        return false;
    const auto tests = [](tree_code code) { return code == EQ_EXPR || code == NE_EXPR; };
    if (gimple_code(user) == GIMPLE_COND)
        return tests(gimple_cond_code(user)) && integer_zerop(gimple_cond_rhs(user));
    return is_gimple_assign(user) && tests(gimple_assign_rhs_code(user)) &&
           integer_zerop(gimple_assign_rhs2(user));
}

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
        return "a variable-length array that is declared in it";
    const std::string name = without_builtin_prefix(decl);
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

cgraph_node *callee_of(const gcall *call, availability *available)
{
    return cgraph_node::get_create(gimple_call_fndecl(call))->ultimate_alias_target(available);
}

} // namespace

void lifter::lift_call(gcall *call)
{
    tree result = gimple_call_lhs(call);
    if (gimple_call_internal_p(call, IFN_DEFERRED_INIT))
        return clear(result); /* Zero will do for a pattern too: the value is indeterminate. */
    if (gimple_call_builtin_p(call, BUILT_IN_PREFETCH))
        return;
    if (gimple_call_builtin_p(call, BUILT_IN_MEMSET) ||
        gimple_call_builtin_p(call, BUILT_IN_MEMCPY))
        return lift_block_call(call, gimple_call_builtin_p(call, BUILT_IN_MEMCPY));

    if (ir::expr *e = gimple_call_builtin_p(call, BUILT_IN_NORMAL) ? builtin(call) : nullptr) {
        if (result)
            assign_parts(result, {e});
        else /* It may still set errno. */
            emit(expr_var(r, var_new(r, ir::VAR_LOCAL, e->type, nullptr)), e);
    } else if (const char *construct = construct_behind(call)) {
        unsupported(construct);
    } else if (!gimple_call_fndecl(call)) {
        give_up(ir::WHY_CALL, "it calls a function through a pointer");
    } else if (const std::string obstacle = inlining_obstacle(call); !obstacle.empty()) {
        give_up(ir::WHY_CALL,
                "it calls '" + without_builtin_prefix(gimple_call_fndecl(call)) + "', " + obstacle);
    } else {
        lift_inline(call, DECL_STRUCT_FUNCTION(callee_of(call, nullptr)->decl));
    }
}

/* The value of a call to a builtin, or null if it has no expression. */
ir::expr *lifter::builtin(const gcall *call)
{
    const auto argument = [&] { return load(gimple_call_arg(call, 0)); };
    const auto magnitude_is = [&](ir::op op) {
        ir::expr *size = expr_unary(r, ir::OP_ABS, argument());
        return expr_binary(r, op, size, expr_real(r, size->type, __builtin_infl()));
    };
    switch (DECL_FUNCTION_CODE(gimple_call_fndecl(call))) {
    case BUILT_IN_EXPECT:
    case BUILT_IN_EXPECT_WITH_PROBABILITY:
    case BUILT_IN_ASSUME_ALIGNED:
        return argument();
    case BUILT_IN_ABS:
    case BUILT_IN_LABS:
    case BUILT_IN_LLABS:
    case BUILT_IN_IMAXABS:
    case BUILT_IN_FABS:
    case BUILT_IN_FABSF:
    case BUILT_IN_FABSL:
        return magnitude(gimple_call_return_type(call), argument());
    case BUILT_IN_ISNAN:
        return comparison(NE_EXPR, argument(), argument());
    case BUILT_IN_ISFINITE:
        return magnitude_is(ir::OP_LESS);
    case BUILT_IN_ISINF:
        return is_only_compared_with_zero(gimple_call_lhs(call)) ? magnitude_is(ir::OP_EQUAL)
                                                                 : nullptr;
    case BUILT_IN_SIGNBIT:
    case BUILT_IN_SIGNBITF:
    case BUILT_IN_SIGNBITL:
        return sign_bit(call);
    default:
        return math_call(call);
    }
}

/* Which nonzero value it gives depends on the instructions that GCC picks. */
ir::expr *lifter::sign_bit(const gcall *call)
{
    if (!is_only_compared_with_zero(gimple_call_lhs(call)))
        return nullptr;
    ir::expr *number = load(gimple_call_arg(call, 0));
    ir::expr *const operands[] = {expr_real(r, number->type, 1), number};
    ir::expr *sign = expr_call(r, ir::math_function_find("copysign"), operands);
    return expr_binary(r, ir::OP_LESS, sign, zero(number->type));
}

ir::expr *lifter::math_call(const gcall *call)
{
    const ir::math_function *function = math_function_of(call);
    if (!function)
        return nullptr;
    if (ir::expr *power = strcmp(function->name, "pow") == 0 ? simple_power(call) : nullptr)
        return power;
    std::vector<ir::expr *> operands(function->arity);
    for (int i = 0; i < function->arity; i++)
        operands[i] = load(gimple_call_arg(call, i));
    return expr_call(r, function, operands.data());
}

/* What GCC's optimisers will turn a call to pow into, which can differ from libm in the last bit
   and in errno.  Null if they will leave it. */
ir::expr *lifter::simple_power(const gcall *call)
{
    tree constant = optimize ? propagated_constant(here, gimple_call_arg(call, 1)) : NULL_TREE;
    HOST_WIDE_INT exponent = 0;
    if (!constant || TREE_CODE(constant) != REAL_CST ||
        !real_isinteger(TREE_REAL_CST_PTR(constant), &exponent))
        return nullptr;

    ir::expr *base = load(gimple_call_arg(call, 0));
    ir::expr *one = expr_real(r, base->type, 1);
    switch (exponent) {
    case -1:
        return expr_binary(r, ir::OP_DIVIDE, one, base);
    case 0:
        return one;
    case 1:
        return base;
    case 2: /* The pass that does this one is not among those of -Og. */
        return optimize_debug ? nullptr : expr_binary(r, ir::OP_MULTIPLY, base, base);
    default:
        return nullptr;
    }
}

/* A clause about the callee that says why the direct CALL cannot be inlined, or "". */
std::string lifter::inlining_obstacle(const gcall *call) const
{
    availability available = AVAIL_NOT_AVAILABLE;
    cgraph_node *node = callee_of(call, &available);
    tree callee = node->decl;
    /* The C library's headers wrap some builtins in inline functions. */
    if (!node->has_gimple_body_p() || (fndecl_built_in_p(callee) && DECL_EXTERNAL(callee)) ||
        !gimple_in_ssa_p(DECL_STRUCT_FUNCTION(callee)))
        return "which is not defined in this file";
    if (available <= AVAIL_INTERPOSABLE)
        return "which another definition may replace, as it is weak or exported";
    if (stdarg_p(TREE_TYPE(callee)))
        return "which takes a variable number of arguments";
    if (gimple_call_chain(call) || DECL_STATIC_CHAIN(callee))
        return "which is a nested function";
    for (const frame *active = here; active; active = active->caller)
        if (active->fun->decl == callee)
            return "which is recursive";
    if (!arguments_match(call, callee))
        return "whose definition has other types than the call";
    if (opts_for_fn(callee) != opts_for_fn(cfun->decl) ||
        target_opts_for_fn(callee) != target_opts_for_fn(cfun->decl))
        return "which is compiled with other options";
    return "";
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

    const ir::location call_site = where;
    lift_graph(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(callee)), blocks);
    here = inner.caller;
    block = inner.exit;
    where = call_site;
    for (const binding &object : inner.storage)
        forget(object.var);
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

void lifter::lift_return(const greturn *stmt)
{
    tree returned = gimple_return_retval(stmt);
    if (!here->result.empty()) {
        const parts values =
            returned ? load_parts(returned) : zero_parts(gimple_call_lhs(here->call));
        for (size_t i = 0; i < values.size(); i++)
            emit(here->result[i], values[i]);
    } else if (here->aggregate_result && returned) {
        copy(*here->aggregate_result, place_of(returned), TREE_TYPE(returned));
    }
    block->next[0] = here->exit;
}

} // namespace c2cuda
