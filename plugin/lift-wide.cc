/* lift-wide.cc: 128-bit integers, as a low and a high word.  Division is left out, since no
   expansion of it comes near the processor's own. */
#include "plugin/lifter.h"

#include "plugin/formulas.h"

namespace c2cuda
{
namespace
{

constexpr int word_bits = 64;

struct wide {
    term low, high;
};

wide operator+(wide a, wide b)
{
    const term low = saved(a.low + b.low);
    return {low, a.high + b.high + (low < a.low).as(ir::TYPE_U64)};
}

wide operator-(wide a, wide b)
{
    return {a.low - b.low, a.high - b.high - (a.low < b.low).as(ir::TYPE_U64)};
}

wide operator*(wide a, wide b)
{
    return {a.low * b.low, upper_product(a.low, b.low) + a.high * b.low + a.low * b.high};
}

wide shifted_left(wide a, int count)
{
    if (count >= word_bits)
        return {a.low.constant(0), a.low << (count - word_bits)};
    return {a.low << count, (a.high << count) | (a.low >> 1 >> (word_bits - 1 - count))};
}

/* HIGH is the high word in the sign of the whole. */
wide shifted_right(term low, term high, int count)
{
    if (count >= word_bits)
        return {(high >> (count - word_bits)).as(ir::TYPE_U64), extension(high)};
    return {(low >> count) | (high.as(ir::TYPE_U64) << 1 << (word_bits - 1 - count)),
            (high >> count).as(ir::TYPE_U64)};
}

std::optional<wide> combined(tree_code code, wide a, wide b)
{
    const auto bitwise = [&](ir::op op) {
        return wide{a.low.with(op, b.low), a.high.with(op, b.high)};
    };
    // clang-format off
    switch (code) {
    case PLUS_EXPR:    return a + b;
    case MINUS_EXPR:   return a - b;
    case MULT_EXPR:    return a * b;
    case NEGATE_EXPR:  return wide{a.low.constant(0), a.low.constant(0)} - a;
    case BIT_NOT_EXPR: return wide{~a.low, ~a.high};
    case BIT_AND_EXPR: return bitwise(ir::OP_BIT_AND);
    case BIT_IOR_EXPR: return bitwise(ir::OP_BIT_OR);
    case BIT_XOR_EXPR: return bitwise(ir::OP_BIT_XOR);
    default:           return std::nullopt;
    }
    // clang-format on
}

ir::type high_type(tree value)
{
    return TYPE_UNSIGNED(TREE_TYPE(value)) ? ir::TYPE_U64 : ir::TYPE_I64;
}

} // namespace

bool is_wide(tree value)
{
    return TREE_CODE(TREE_TYPE(value)) == INTEGER_TYPE && TREE_TYPE(value) != bitsizetype &&
           TYPE_PRECISION(TREE_TYPE(value)) == 2 * word_bits && !BYTES_BIG_ENDIAN;
}

tree word_of(tree value, int index)
{
    return fold_convert(uint64_type_node,
                        fold_build2(RSHIFT_EXPR, TREE_TYPE(value), value,
                                    build_int_cst(integer_type_node, index * word_bits)));
}

/* The result of STMT, which is wide or has a wide first operand, and is not a comparison. */
parts lifter::wide_operation(const gassign *stmt)
{
    const cursor at = {r, block, where};
    const tree_code code = gimple_assign_rhs_code(stmt);
    tree target = gimple_assign_lhs(stmt), first = gimple_assign_rhs1(stmt);
    tree second = gimple_num_ops(stmt) > 2 ? gimple_assign_rhs2(stmt) : first;
    const auto operand = [&](tree given) {
        const parts words = load_parts(given);
        const term low = {&at, words[0]};
        return is_wide(given) ? wide{low, {&at, words[1]}}
                              : wide{low.as(ir::TYPE_U64), extension(low)};
    };

    const wide a = operand(first);
    const int count = tree_fits_uhwi_p(second) ? static_cast<int>(tree_to_uhwi(second) % 128) : -1;
    std::optional<wide> result;
    if (gimple_assign_single_p(stmt) || CONVERT_EXPR_CODE_P(code))
        result = a;
    else if (code == LSHIFT_EXPR && count >= 0)
        result = shifted_left(a, count);
    else if (code == RSHIFT_EXPR && count >= 0)
        result = shifted_right(a.low, a.high.as(high_type(first)), count);
    else
        result = combined(code, a, operand(second));
    if (!result) {
        unsupported("a 128-bit integer in a division, a shift by a variable, or the like");
        return zero_parts(target);
    }
    if (!is_wide(target))
        return {operation(NOP_EXPR, TREE_TYPE(target), {result->low.e})};
    return {held(result->low.e), held(result->high.e)};
}

ir::expr *lifter::wide_comparison(tree_code code, tree left, tree right)
{
    const parts a = load_parts(left), b = load_parts(right);
    const auto high = [&](const parts &words) {
        return expr_convert(r, high_type(left), words[1]);
    };
    return expr_select(r, comparison(EQ_EXPR, a[1], b[1]), comparison(code, a[0], b[0]),
                       comparison(code, high(a), high(b)));
}

} // namespace c2cuda
