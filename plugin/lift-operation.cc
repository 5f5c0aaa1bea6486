/* lift-operation.cc: GIMPLE's operators, in terms of the IR's. */
#include "plugin/lifter.h"

namespace c2cuda
{
namespace
{

constexpr std::pair<tree_code, ir::op> binary_operators[] = {
    {PLUS_EXPR, ir::OP_ADD},
    {MINUS_EXPR, ir::OP_SUBTRACT},
    {MULT_EXPR, ir::OP_MULTIPLY},
    {RDIV_EXPR, ir::OP_DIVIDE},
    {TRUNC_DIV_EXPR, ir::OP_DIVIDE},
    {TRUNC_MOD_EXPR, ir::OP_REMAINDER},
    {MIN_EXPR, ir::OP_MIN},
    {MAX_EXPR, ir::OP_MAX},
    {BIT_AND_EXPR, ir::OP_BIT_AND},
    {BIT_IOR_EXPR, ir::OP_BIT_OR},
    {BIT_XOR_EXPR, ir::OP_BIT_XOR},
    {LSHIFT_EXPR, ir::OP_SHIFT_LEFT},
    {RSHIFT_EXPR, ir::OP_SHIFT_RIGHT},
};

constexpr std::pair<tree_code, ir::op> ordered_comparisons[] = {
    {LT_EXPR, ir::OP_LESS},          {LE_EXPR, ir::OP_LESS_EQUAL}, {GT_EXPR, ir::OP_GREATER},
    {GE_EXPR, ir::OP_GREATER_EQUAL}, {EQ_EXPR, ir::OP_EQUAL},      {NE_EXPR, ir::OP_NOT_EQUAL},
};

/* Each comparison that holds for a NaN, and the one that it denies. */
constexpr std::pair<tree_code, tree_code> denied_comparisons[] = {
    {UNLT_EXPR, GE_EXPR}, {UNLE_EXPR, GT_EXPR},   {UNGT_EXPR, LE_EXPR},
    {UNGE_EXPR, LT_EXPR}, {UNEQ_EXPR, LTGT_EXPR}, {UNORDERED_EXPR, ORDERED_EXPR},
};

template <typename Value, size_t count>
const Value *look_up(const std::pair<tree_code, Value> (&table)[count], tree_code code)
{
    for (const auto &[key, value] : table)
        if (key == code)
            return &value;
    return nullptr;
}

ir::expr *as_unsigned(ir::region *r, ir::expr *e)
{
    return expr_convert(r, ir::type_integer(type_size(e->type), false), e);
}

bool is_signed_and_wraps(tree type)
{
    return INTEGRAL_TYPE_P(type) && !TYPE_UNSIGNED(type) && TYPE_OVERFLOW_WRAPS(type);
}

/* Return E / DIVISOR if E is a product with a constant factor that DIVISOR divides, or null. */
ir::expr *without_factor(ir::region *r, ir::expr *e, int64_t divisor)
{
    if (e->op == ir::OP_INTEGER && e->integer >= 0 && e->integer % divisor == 0)
        return expr_integer(r, e->type, e->integer / divisor);
    for (int i = 0; e->op == ir::OP_MULTIPLY && i < 2; i++)
        if (ir::expr *smaller = without_factor(r, e->args[i], divisor))
            return expr_binary(r, ir::OP_MULTIPLY, e->args[1 - i], smaller);
    return nullptr;
}

} // namespace

/* TYPE is that of the result. */
ir::expr *lifter::operation(tree_code code, tree type, const std::vector<ir::expr *> &operands)
{
    const ir::type result = holder_of(type);
    if (r->refusal)
        return zero(result);
    if (is_narrow(type))
        return narrow_operation(code, type, operands);
    if (TREE_CODE_CLASS(code) == tcc_comparison)
        return expr_convert(r, result, comparison(code, operands[0], operands[1]));
    if (const ir::op *op = look_up(binary_operators, code))
        return arithmetic(*op, type, operands[0], operands[1]);

    const auto as_offset = [&](int i) { return expr_convert(r, ir::TYPE_I64, operands[i]); };
    switch (code) {
    case NOP_EXPR:
    case CONVERT_EXPR:
    case FLOAT_EXPR:
    case FIX_TRUNC_EXPR:
    case PAREN_EXPR:
        return conversion(result, operands[0]);
    case NEGATE_EXPR:
        return negation(type, operands[0]);
    case ABS_EXPR:
    case ABSU_EXPR:
        return magnitude(type, operands[0]);
    case BIT_NOT_EXPR:
        return expr_unary(r, ir::OP_COMPLEMENT, operands[0]);
    case POINTER_PLUS_EXPR:
        return expr_binary(r, ir::OP_ADD, operands[0], as_offset(1));
    case POINTER_DIFF_EXPR:
        return expr_binary(r, ir::OP_SUBTRACT, as_offset(0), as_offset(1));
    case EXACT_DIV_EXPR:
        return exact_quotient(operands[0], operands[1]);
    case LROTATE_EXPR:
    case RROTATE_EXPR:
        return rotation(code == LROTATE_EXPR, operands[0], operands[1]);
    case COND_EXPR:
        return expr_select(r, operands[0], operands[1], operands[2]);
    default:
        return unsupported(std::string("the operation that GCC calls '") +
                           get_tree_code_name(code) + "'");
    }
}

/* GIMPLE converts to a truth value as to any narrow type: by keeping the low bit. */
ir::expr *lifter::conversion(ir::type type, ir::expr *operand)
{
    if (type != ir::TYPE_BOOL || operand->type == ir::TYPE_BOOL)
        return expr_convert(r, type, operand);
    ir::expr *low_bit = expr_binary(r, ir::OP_BIT_AND, expr_convert(r, ir::TYPE_U8, operand),
                                    expr_integer(r, ir::TYPE_U8, 1));
    return expr_binary(r, ir::OP_NOT_EQUAL, low_bit, zero(ir::TYPE_U8));
}

ir::expr *lifter::comparison(tree_code code, ir::expr *left, ir::expr *right)
{
    if (const ir::op *op = look_up(ordered_comparisons, code))
        return expr_binary(r, *op, left, expr_convert(r, left->type, right));
    if (code == ORDERED_EXPR)
        return expr_binary(r, ir::OP_AND, comparison(EQ_EXPR, left, left),
                           comparison(EQ_EXPR, right, right));
    if (code == LTGT_EXPR)
        return expr_binary(r, ir::OP_OR, comparison(LT_EXPR, left, right),
                           comparison(GT_EXPR, left, right));
    if (const tree_code *denied = look_up(denied_comparisons, code))
        return expr_unary(r, ir::OP_NOT, comparison(*denied, left, right));
    return unsupported("a comparison that is not known to c2cuda");
}

/* The IR has no arithmetic on pointers or truth values, and none that is signed and wraps. */
ir::expr *lifter::arithmetic(ir::op op, tree type, ir::expr *left, ir::expr *right)
{
    const ir::type result = type_of(type);
    if (result == ir::TYPE_BOOL && op == ir::OP_BIT_XOR)
        return expr_binary(r, ir::OP_NOT_EQUAL, left, right);
    const bool can_overflow = op == ir::OP_ADD || op == ir::OP_SUBTRACT || op == ir::OP_MULTIPLY;
    const bool is_logical = op == ir::OP_BIT_AND || op == ir::OP_BIT_OR;
    if (result == ir::TYPE_POINTER || (result == ir::TYPE_BOOL && !is_logical) ||
        (can_overflow && is_signed_and_wraps(type)))
        return conversion(result, expr_binary(r, op, as_unsigned(r, left), as_unsigned(r, right)));
    return expr_binary(r, op, left, right);
}

ir::expr *lifter::negation(tree type, ir::expr *operand)
{
    if (operand->type == ir::TYPE_BOOL)
        return operand;
    ir::expr *negated =
        expr_unary(r, ir::OP_NEGATE, is_signed_and_wraps(type) ? as_unsigned(r, operand) : operand);
    return expr_convert(r, operand->type, negated);
}

ir::expr *lifter::magnitude(tree type, ir::expr *operand)
{
    if (!INTEGRAL_TYPE_P(type) || !TYPE_OVERFLOW_WRAPS(type))
        return expr_unary(r, ir::OP_ABS, operand);
    ir::expr *bits = as_unsigned(r, operand);
    ir::expr *is_negative = expr_binary(r, ir::OP_LESS, operand, zero(operand->type));
    return expr_convert(r, type_of(type),
                        expr_select(r, is_negative, expr_unary(r, ir::OP_NEGATE, bits), bits));
}

ir::expr *lifter::rotation(bool is_left, ir::expr *bits, ir::expr *count)
{
    ir::expr *mask = expr_integer(r, ir::TYPE_U32, type_bits(bits->type) - 1);
    const auto shifted = [&](bool goes_left, ir::expr *distance) {
        return expr_binary(r, goes_left ? ir::OP_SHIFT_LEFT : ir::OP_SHIFT_RIGHT,
                           as_unsigned(r, bits), expr_binary(r, ir::OP_BIT_AND, distance, mask));
    };
    ir::expr *forward = expr_convert(r, ir::TYPE_U32, count);
    ir::expr *both = expr_binary(r, ir::OP_BIT_OR, shifted(is_left, forward),
                                 shifted(!is_left, expr_unary(r, ir::OP_NEGATE, forward)));
    return expr_convert(r, bits->type, both);
}

/* Only sizes and pointer differences are divided exactly, and those do not wrap. */
ir::expr *lifter::exact_quotient(ir::expr *dividend, ir::expr *divisor)
{
    if (divisor->op == ir::OP_INTEGER && divisor->integer > 0)
        if (ir::expr *quotient = without_factor(r, dividend, divisor->integer))
            return quotient;
    return expr_binary(r, ir::OP_DIVIDE, dividend, divisor);
}

} // namespace c2cuda
