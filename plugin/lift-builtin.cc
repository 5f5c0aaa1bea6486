/* lift-builtin.cc: the functions that GCC knows, in terms of the IR's operations. */
#include "plugin/lifter.h"

#include "plugin/formulas.h"

/* The labels of a builtin's versions for each type. */
// clang-format off
#define ANY_REAL(name)  CFN_BUILT_IN_##name: case CFN_BUILT_IN_##name##F: case CFN_BUILT_IN_##name##L
#define ANY_WIDTH(name) CFN_BUILT_IN_##name: case CFN_BUILT_IN_##name##L: case CFN_BUILT_IN_##name##LL
// clang-format on

namespace c2cuda
{
namespace
{

/* Does only its sign matter, or with IS_FLAG only whether it is zero?  NAME is null for a result
   that is not used at all. */
bool is_only_compared_with_zero(tree name, bool is_flag)
{
    if (!name || TREE_CODE(name) != SSA_NAME)
        return !name;
    const auto tests = [&](tree_code code, tree other) {
        return (is_flag ? code == EQ_EXPR || code == NE_EXPR
                        : TREE_CODE_CLASS(code) == tcc_comparison) &&
               integer_zerop(other);
    };
    const auto is_test = [&](gimple *user) {
        if (gimple_code(user) == GIMPLE_COND)
            return tests(gimple_cond_code(user), gimple_cond_rhs(user));
        if (gimple_assign_ssa_name_copy_p(user))
            return is_only_compared_with_zero(gimple_assign_lhs(user), is_flag);
        return is_gimple_debug(user) ||
               (is_gimple_assign(user) &&
                tests(gimple_assign_rhs_code(user), gimple_assign_rhs2(user)));
    };
    imm_use_iterator uses;
    use_operand_p use = nullptr;
    bool are_all_tests = true;
    FOR_EACH_IMM_USE_FAST (use, uses, name)
        are_all_tests &= is_test(USE_STMT(use));
    return are_all_tests;
}

/* Is the first argument of CALL made of floats or doubles, whose bits the IR can take apart? */
bool has_ieee_argument(const gcall *call)
{
    tree type = TYPE_MAIN_VARIANT(part_type(gimple_call_arg(call, 0)));
    return type == float_type_node || type == double_type_node;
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
    switch (const combined_fn code = gimple_call_combined_fn(call)) {
    case CFN_LAST:
        return locates_character_table(call) || lift_plain_library_call(call);
    case CFN_DEFERRED_INIT:
        clear(result); /* Zero will do for a pattern too: the value is indeterminate. */
        return true;
    case CFN_BUILT_IN_PREFETCH:
    case CFN_BUILT_IN_UNREACHABLE:
        return true;
    case CFN_BUILT_IN_MEMSET:
    case CFN_BUILT_IN_MEMCPY:
        lift_block_call(call, code == CFN_BUILT_IN_MEMCPY);
        return true;
    case CFN_BUILT_IN_MEMMOVE:
        lift_memmove(call);
        return true;
    default:
        break;
    }

    const parts values = builtin(call);
    if (result && !values.empty())
        assign_parts(result, values);
    else if (!values.empty()) /* It may still set errno. */
        held(values[0]);
    return !values.empty();
}

/* The value of a call to a builtin.  None if it has no expansion. */
parts lifter::builtin(const gcall *call)
{
    const auto argument = [&] { return load(gimple_call_arg(call, 0)); };
    const auto unless_null = [](ir::expr *e) { return e ? parts{e} : parts(); };
    switch (gimple_call_combined_fn(call)) {
    case CFN_BUILT_IN_EXPECT:
    case CFN_BUILT_IN_EXPECT_WITH_PROBABILITY:
    case CFN_BUILT_IN_ASSUME_ALIGNED:
        return {argument()};
    case CFN_BUILT_IN_CONSTANT_P:
        return {zero(ir::TYPE_I32)};
    case CFN_BUILT_IN_ABS:
    case CFN_BUILT_IN_LABS:
    case CFN_BUILT_IN_LLABS:
    case CFN_BUILT_IN_IMAXABS:
    case ANY_REAL(FABS):
        return {magnitude(gimple_call_return_type(call), argument())};
    case CFN_BUILT_IN_TOUPPER:
        return unless_null(changed_case("__ctype_toupper_loc", argument()));
    case CFN_BUILT_IN_TOLOWER:
        return unless_null(changed_case("__ctype_tolower_loc", argument()));
    case CFN_BUILT_IN_MEMCMP:
        return unless_null(is_only_compared_with_zero(gimple_call_lhs(call), false)
                               ? compared_bytes(call)
                               : nullptr);
    case CFN_ADD_OVERFLOW:
    case CFN_SUB_OVERFLOW:
    case CFN_MUL_OVERFLOW:
        return checked_arithmetic(call);
    default:
        break;
    }
    if (gimple_call_internal_p(call) || gimple_call_num_args(call) == 0)
        return {};
    tree first = gimple_call_arg(call, 0);
    if (is_complex(first))
        return complex_builtin(call);
    if (POINTER_TYPE_P(TREE_TYPE(first)))
        return string_builtin(call);
    if (!SCALAR_FLOAT_TYPE_P(TREE_TYPE(first)))
        return bit_builtin(call);
    if (ir::expr *e = math_call(call))
        return {e};
    const parts kind = classification(call);
    return kind.empty() ? real_builtin(call) : kind;
}

parts lifter::bit_builtin(const gcall *call)
{
    const cursor at = {r, block, where};
    const auto with = [&](term (*formula)(term)) {
        ir::expr *bits = load(gimple_call_arg(call, 0));
        const term word = term{&at, bits}.as(ir::type_integer(type_size(bits->type), false));
        return parts{formula(saved(word)).e};
    };
    switch (gimple_call_combined_fn(call)) {
    case ANY_WIDTH(POPCOUNT):
        return with(count_of_ones);
    case ANY_WIDTH(PARITY):
        return with([](term x) { return count_of_ones(x) & x.constant(1); });
    case ANY_WIDTH(CLZ):
        return with(leading_zeroes);
    case ANY_WIDTH(CTZ):
        return with(trailing_zeroes);
    case ANY_WIDTH(FFS):
        return with(
            [](term x) { return choice(is_zero(x), x, trailing_zeroes(x) + x.constant(1)); });
    case CFN_BUILT_IN_BSWAP16: /* Its argument has been promoted. */
        return with([](term x) { return swapped_bytes(x.as(ir::TYPE_U16)); });
    case CFN_BUILT_IN_BSWAP32:
    case CFN_BUILT_IN_BSWAP64:
        return with(swapped_bytes);
    default:
        return {};
    }
}

/* Which nonzero value isinf and signbit give depends on the instructions that GCC picks. */
parts lifter::classification(const gcall *call)
{
    const cursor at = {r, block, where};
    const auto x = [&] { return term{&at, load(gimple_call_arg(call, 0))}; };
    const auto as_flag = [&](term truth) {
        if (!is_only_compared_with_zero(gimple_call_lhs(call), true))
            unsupported("the value of '" + function_name(gimple_call_fndecl(call)) +
                        "', and not just whether it is zero");
        return parts{truth.e};
    };
    switch (gimple_call_combined_fn(call)) {
    case CFN_BUILT_IN_ISNAN:
        return {is_nan(x()).e};
    case CFN_BUILT_IN_ISFINITE:
    case ANY_REAL(FINITE):
        return {is_finite(x()).e};
    case CFN_BUILT_IN_ISINF:
        return as_flag(is_infinite(x()));
    case ANY_REAL(SIGNBIT):
        return as_flag(with_sign_of(x(), x().constant(1)) < x().constant(0));
    default:
        return {};
    }
}

/* The functions of a real number that are not in libm.def. */
parts lifter::real_builtin(const gcall *call)
{
    const cursor at = {r, block, where};
    const auto argument = [&](unsigned i) { return term{&at, load(gimple_call_arg(call, i))}; };
    const auto with_second = [&](std::pair<term, term> both) {
        ir::expr *first = held(both.first.e);
        store_through(gimple_call_arg(call, 1), both.second.e);
        return parts{first};
    };
    switch (gimple_call_combined_fn(call)) {
    case ANY_REAL(LROUND):
    case ANY_REAL(LLROUND):
        return {as_long(called("round", {argument(0)})).e};
    case ANY_REAL(LRINT):
    case ANY_REAL(LLRINT):
        return {as_long(called("rint", {argument(0)})).e};
    case ANY_REAL(LDEXP):
    case ANY_REAL(SCALBN):
        return has_ieee_argument(call) ? parts{scaled(argument(0), argument(1)).e} : parts();
    case ANY_REAL(FREXP):
        return has_ieee_argument(call) ? with_second(fraction_and_exponent(argument(0))) : parts();
    case ANY_REAL(MODF):
        return with_second(fraction_and_whole(argument(0)));
    case ANY_REAL(SINCOS):
        store_through(gimple_call_arg(call, 1), called("sin", {argument(0)}).e);
        store_through(gimple_call_arg(call, 2), called("cos", {argument(0)}).e);
        return {zero(ir::TYPE_I32)};
    case ANY_REAL(CEXPI):
        /* What GCC makes of sincos. */
        return {called("cos", {argument(0)}).e, called("sin", {argument(0)}).e};
    default:
        return {};
    }
}

parts lifter::complex_builtin(const gcall *call)
{
    const cursor at = {r, block, where};
    const auto of_parts = [&](const char *function, int first) {
        const parts z = load_parts(gimple_call_arg(call, 0));
        return parts{called(function, {{&at, z[first]}, {&at, z[1 - first]}}).e};
    };
    switch (gimple_call_combined_fn(call)) {
    case ANY_REAL(CABS):
        return of_parts("hypot", 0);
    case ANY_REAL(CARG):
        return of_parts("atan2", 1);
    case ANY_REAL(CEXP):
        return has_ieee_argument(call) && is_gnu_library
                   ? complex_exponential(at, load_parts(gimple_call_arg(call, 0)))
                   : parts();
    default:
        return {};
    }
}

/* The wrapped result of __builtin_add_overflow or its like, and whether it overflowed. */
parts lifter::checked_arithmetic(const gcall *call)
{
    tree result = gimple_call_lhs(call);
    const cursor at = {r, block, where};
    const term left = {&at, load(gimple_call_arg(call, 0))};
    const term right = {&at, load(gimple_call_arg(call, 1))};
    const ir::type type = result ? type_of(part_type(result)) : ir::TYPE_I64;
    const ir::op op = gimple_call_internal_p(call, IFN_ADD_OVERFLOW)   ? ir::OP_ADD
                      : gimple_call_internal_p(call, IFN_SUB_OVERFLOW) ? ir::OP_SUBTRACT
                                                                       : ir::OP_MULTIPLY;
    const auto [wrapped, overflows] = with_overflow(op, type, left, right);
    return {wrapped.e, overflows.e};
}

/* Like lift_builtin, for the functions that GCC does not know. */
bool lifter::lift_plain_library_call(const gcall *call)
{
    tree callee = gimple_call_fndecl(call), result = gimple_call_lhs(call);
    const std::string name = callee && is_library_function(callee) ? function_name(callee) : "";
    const cursor at = {r, block, where};
    const auto argument = [&](unsigned i) { return term{&at, load(gimple_call_arg(call, i))}; };
    if (name == "rand_r" && is_gnu_library) {
        const term seed = {&at, held(expr_load(r, ir::TYPE_U32, argument(0).e))};
        const term number = next_random(seed);
        store_through(gimple_call_arg(call, 0), seed.e);
        if (result)
            assign_parts(result, {number.e});
        return true;
    }
    if (!result || (name != "div" && name != "ldiv" && name != "lldiv"))
        return false;
    for (tree field = TYPE_FIELDS(TREE_TYPE(result)); field; field = DECL_CHAIN(field)) {
        const ir::op op = id_equal(DECL_NAME(field), "quot") ? ir::OP_DIVIDE : ir::OP_REMAINDER;
        write(part_of(place_of(result), int_byte_position(field), field), TREE_TYPE(field),
              argument(0).with(op, argument(1)).e);
    }
    return true;
}

void lifter::store_through(tree pointer, ir::expr *value)
{
    emit(expr_load(r, value->type, this->value(pointer)), value);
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

} // namespace c2cuda
