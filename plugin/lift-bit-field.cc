/* lift-bit-field.cc: bit-fields, by way of exactly the bytes that hold them.  Fields that share a
   byte therefore conflict. */
#include "plugin/lifter.h"

namespace c2cuda
{
namespace
{

ir::expr *shifted(ir::region *r, ir::op op, ir::expr *bits, int count)
{
    return count ? expr_binary(r, op, bits, expr_integer(r, ir::TYPE_I32, count)) : bits;
}

ir::expr *masked(ir::region *r, ir::expr *bits, uint64_t mask)
{
    return expr_binary(r, ir::OP_BIT_AND, bits,
                       expr_integer(r, bits->type, static_cast<int64_t>(mask)));
}

int first_bit(tree reference)
{
    return static_cast<int>(int_bit_position(TREE_OPERAND(reference, 1)) % BITS_PER_UNIT);
}

} // namespace

bool is_bit_field(tree reference)
{
    return TREE_CODE(reference) == COMPONENT_REF &&
           DECL_BIT_FIELD_TYPE(TREE_OPERAND(reference, 1)) &&
           (DECL_BIT_FIELD(TREE_OPERAND(reference, 1)) || is_narrow(TREE_TYPE(reference)));
}

bool is_narrow(tree type)
{
    const unsigned bits = INTEGRAL_TYPE_P(type) ? TYPE_PRECISION(type) : 64;
    return bits < 64 && bits != int_size_in_bytes(type) * BITS_PER_UNIT &&
           !(bits == 1 && TYPE_UNSIGNED(type));
}

/* The type of a variable that holds a value of TYPE.  A narrow one is kept extended. */
ir::type lifter::holder_of(tree type)
{
    return is_narrow(type)
               ? ir::type_integer(static_cast<int>(int_size_in_bytes(type)), !TYPE_UNSIGNED(type))
               : type_of(type);
}

/* The low bits of the integer BITS, as a value of TYPE. */
ir::expr *lifter::narrowed(tree type, ir::expr *bits)
{
    const int spare = 64 - static_cast<int>(TYPE_PRECISION(type));
    ir::expr *top = shifted(r, ir::OP_SHIFT_LEFT, expr_convert(r, ir::TYPE_U64, bits), spare);
    ir::expr *extended =
        shifted(r, ir::OP_SHIFT_RIGHT,
                TYPE_UNSIGNED(type) ? top : expr_convert(r, ir::TYPE_I64, top), spare);
    return conversion(holder_of(type), extended);
}

/* The bytes that hold some of the bit-field REFERENCE, lowest first.  None if it is refused. */
std::vector<ir::expr *> lifter::bytes_of(tree reference)
{
    tree whole = TREE_OPERAND(reference, 0), field = TREE_OPERAND(reference, 1);
    const int width = static_cast<int>(TYPE_PRECISION(TREE_TYPE(reference)));
    if (TREE_THIS_VOLATILE(reference))
        give_up(ir::WHY_VOLATILE, "it accesses " + quoted_name(field) + ", which is volatile");
    if (BYTES_BIG_ENDIAN || reverse_storage_order_for_component_p(reference) ||
        !tree_fits_shwi_p(DECL_FIELD_OFFSET(field)) || first_bit(reference) + width > 64)
        unsupported("the bit-field " + quoted_name(field));
    const place start = place_of(whole);

    std::vector<ir::expr *> bytes;
    for (int i = 0; !r->refusal && i * BITS_PER_UNIT < first_bit(reference) + width; i++)
        bytes.push_back(
            expr_load(r, ir::TYPE_U8,
                      part_of(start, int_bit_position(field) / BITS_PER_UNIT + i, field).address));
    return bytes;
}

ir::expr *lifter::load_bit_field(tree reference)
{
    ir::expr *bits = zero(ir::TYPE_U64);
    int position = 0;
    for (ir::expr *byte : bytes_of(reference)) {
        bits = expr_binary(
            r, ir::OP_BIT_OR, bits,
            shifted(r, ir::OP_SHIFT_LEFT, expr_convert(r, ir::TYPE_U64, byte), position));
        position += BITS_PER_UNIT;
    }
    if (r->refusal)
        return bits;
    return narrowed(TREE_TYPE(reference),
                    shifted(r, ir::OP_SHIFT_RIGHT, bits, first_bit(reference)));
}

/* VALUE does not read memory. */
void lifter::store_bit_field(tree reference, ir::expr *value)
{
    const std::vector<ir::expr *> bytes = bytes_of(reference);
    if (r->refusal)
        return;
    uint64_t mask = UINT64_MAX >> (64 - TYPE_PRECISION(TREE_TYPE(reference)))
                                      << first_bit(reference);
    ir::expr *bits =
        shifted(r, ir::OP_SHIFT_LEFT, expr_convert(r, ir::TYPE_U64, value), first_bit(reference));
    int position = 0;
    for (ir::expr *byte : bytes) {
        ir::expr *fresh =
            expr_convert(r, ir::TYPE_U8, shifted(r, ir::OP_SHIFT_RIGHT, bits, position));
        const uint8_t own = mask >> position;
        emit(byte, own == UINT8_MAX
                       ? fresh
                       : expr_binary(r, ir::OP_BIT_OR, masked(r, byte, own ^ UINT8_MAX),
                                     masked(r, fresh, own)));
        position += BITS_PER_UNIT;
    }
}

/* The IR has no arithmetic in a narrow type, but a wider one gives the same low bits. */
ir::expr *lifter::narrow_operation(tree_code code, tree type,
                                   const std::vector<ir::expr *> &operands)
{
    const bool keeps_low_bits = CONVERT_EXPR_CODE_P(code) || code == PLUS_EXPR ||
                                code == MINUS_EXPR || code == MULT_EXPR || code == BIT_AND_EXPR ||
                                code == BIT_IOR_EXPR || code == BIT_XOR_EXPR ||
                                code == BIT_NOT_EXPR || code == NEGATE_EXPR || code == LSHIFT_EXPR;
    const bool keeps_value = code == RSHIFT_EXPR || code == TRUNC_DIV_EXPR ||
                             code == TRUNC_MOD_EXPR || code == MIN_EXPR || code == MAX_EXPR ||
                             code == ABS_EXPR || code == FIX_TRUNC_EXPR;
    if (!keeps_low_bits && !keeps_value)
        return unsupported("an operation in the type of a bit-field");
    tree word = keeps_low_bits ? uint64_type_node : long_long_integer_type_node;
    std::vector<ir::expr *> wide(operands.size());
    std::transform(operands.begin(), operands.end(), wide.begin(),
                   [&](ir::expr *e) { return expr_convert(r, type_of(word), e); });
    return narrowed(type, operation(code, word, wide));
}

} // namespace c2cuda
