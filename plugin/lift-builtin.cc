/* lift-builtin.cc: the functions that GCC knows, in terms of the IR's operations. */
#include "plugin/lifter.h"

namespace c2cuda
{
namespace
{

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

} // namespace

const ir::math_function *math_function_of(const gcall *call)
{
    tree decl = builtin_decl_explicit(DECL_FUNCTION_CODE(gimple_call_fndecl(call)));
    tree type = TYPE_MAIN_VARIANT(gimple_call_return_type(call));
    if (!decl || !SCALAR_FLOAT_TYPE_P(type))
        return nullptr;
    std::string name = function_name(decl);
    if (type != double_type_node) {
        if (name.back() != (type == float_type_node ? 'f' : 'l'))
            return nullptr;
        name.pop_back();
    }
    return ir::math_function_find(name.c_str());
}

/* Return false, having added nothing, unless CALL is to a builtin that has an expansion. */
bool lifter::lift_builtin(gcall *call)
{
    tree result = gimple_call_lhs(call);
    if (gimple_call_internal_p(call, IFN_DEFERRED_INIT)) {
        clear(result); /* Zero will do for a pattern too: the value is indeterminate. */
        return true;
    }
    if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL))
        return false;
    switch (const built_in_function code = DECL_FUNCTION_CODE(gimple_call_fndecl(call))) {
    case BUILT_IN_PREFETCH:
    case BUILT_IN_UNREACHABLE:
        return true;
    case BUILT_IN_MEMSET:
    case BUILT_IN_MEMCPY:
        lift_block_call(call, code == BUILT_IN_MEMCPY);
        return true;
    default:
        break;
    }

    ir::expr *e = builtin(call);
    if (e && result)
        assign_parts(result, {e});
    else if (e) /* It may still set errno. */
        saved(e);
    return e != nullptr;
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
    sets_errno |= function->errors && r->options.sets_errno;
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

} // namespace c2cuda
