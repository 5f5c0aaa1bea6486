/* integer.c: instructions on integers, bits and predicates. */
#include "testsuite/gpusim/machine/operation.h"

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

static inline wide widen(const struct type *type, uint64_t a)
{
    return type->sign ? (wide)(int64_t)extend(type, a) : (wide)(a & type->mask);
}

static inline uint64_t clamp(const struct type *type, wide value)
{
    wide least = -(wide)type->sign, most = type->mask - type->sign;

    if (value < least)
        return (uint64_t)least;
    return (uint64_t)(value > most ? most : value);
}

static inline uint64_t high_product(const struct type *type, uint64_t a, uint64_t b)
{
    return (uint64_t)((unsigned_wide)widen(type, a) * (unsigned_wide)widen(type, b) >> type->bits);
}

static inline uint64_t product_24(const struct type *type, uint64_t a, uint64_t b)
{
    const struct type narrow = {TYPE_INTEGER, 24, 0xffffff, type->sign ? 0x800000 : 0};

    return extend(&narrow, a) * extend(&narrow, b);
}

/* Division by zero does not trap on a device, and its result is unspecified. */
static inline uint64_t quotient(const struct type *type, uint64_t a, uint64_t b)
{
    a = extend(type, a);
    b = extend(type, b);
    if (b == 0)
        return UINT64_MAX;
    if (!type->sign)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static inline uint64_t shifted_right(const struct type *type, uint64_t a, uint32_t count)
{
    if (type->sign)
        return (uint64_t)((int64_t)extend(type, a) >> (count < 64 ? count : 63));
    return count < 64 ? (a & type->mask) >> count : 0;
}

static inline uint64_t joined(uint64_t low, uint64_t high)
{
    return (uint32_t)low | high << 32;
}

static inline unsigned at_most_32(uint64_t count)
{
    return (uint32_t)count < 32 ? (uint32_t)count : 32;
}

static inline uint64_t low_ones(unsigned count)
{
    return count < 64 ? (1ULL << count) - 1 : UINT64_MAX;
}

static inline unsigned bit_length(uint64_t a)
{
    return a ? 64 - (unsigned)__builtin_clzll(a) : 0;
}

/* Return the position of the highest bit that is not a sign bit, or all ones. */
static inline uint32_t highest_bit(const struct type *type, uint64_t a)
{
    return bit_length((a & type->sign ? ~a : a) & type->mask) - 1;
}

static inline uint32_t normalising_shift(const struct type *type, uint64_t a)
{
    uint32_t position = highest_bit(type, a);

    return position == UINT32_MAX ? position : type->bits - 1 - position;
}

static uint64_t reversed(const struct type *type, uint64_t a)
{
    uint64_t result = 0;

    for (unsigned i = 0; i < type->bits; i++)
        result = result << 1 | (a >> i & 1);
    return result;
}

static uint64_t bit_field(const struct type *type, uint64_t a, unsigned start, unsigned length)
{
    uint64_t field = shifted_right(type, a, start) & low_ones(length);

    if (type->sign && length > 0 && length < 64 && field >> (length - 1))
        field |= ~low_ones(length);
    return field;
}

static uint64_t permuted(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;

    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = selectors >> 4 * i & 15;
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        if (selector & 8)
            byte = byte & 0x80 ? 0xff : 0;
        result |= byte << 8 * i;
    }
    return result;
}

static inline uint64_t satisfies(const struct mode *mode, uint64_t a, uint64_t b)
{
    uint64_t less = integer_less(&mode->source, a, b), greater = integer_less(&mode->source, b, a);

    return (uint64_t)mode->comparison >> (1 + greater - less) & 1;
}

/* Return the sum of the products of the pieces of A, each WIDTH bits, with the bytes of B. */
static uint64_t dot_product(const struct mode *mode, uint64_t a, uint64_t b, unsigned width)
{
    uint64_t sum = 0;

    for (unsigned i = 0; i < 32 / width; i++)
        sum += bit_field(&mode->type, a, i * width, width) * bit_field(&mode->source, b, i * 8, 8);
    return sum;
}

#define TYPE (&mode->type)
LANEWISE(move, a)
LANEWISE(pack_2, (a & low_ones(TYPE->bits / 2)) | b << TYPE->bits / 2)
LANEWISE(choose, c & 1 ? a : b)
LANEWISE(add, a + b)
LANEWISE(add_saturating, clamp(TYPE, widen(TYPE, a) + widen(TYPE, b)))
LANEWISE(subtract, a - b)
LANEWISE(subtract_saturating, clamp(TYPE, widen(TYPE, a) - widen(TYPE, b)))
LANEWISE(multiply_add, (a * b) + c)
LANEWISE(multiply_add_high, high_product(TYPE, a, b) + c)
LANEWISE(multiply_add_wide, (extend(TYPE, a) * extend(TYPE, b)) + c)
LANEWISE(multiply_add_24, product_24(TYPE, a, b) + c)
LANEWISE(divide, quotient(TYPE, a, b))
LANEWISE(modulo, a - (quotient(TYPE, a, b) * b))
LANEWISE(negate, -a)
LANEWISE(absolute, (a & TYPE->sign) ? -a : a)
LANEWISE(add_distance, c + (integer_less(TYPE, a, b) ? b - a : a - b))
LANEWISE(minimum, integer_less(TYPE, a, b) ? a : b)
LANEWISE(maximum, integer_less(TYPE, a, b) ? b : a)
LANEWISE(bit_and, (a & b))
LANEWISE(bit_or, a | b)
LANEWISE(bit_xor, a ^ b)
LANEWISE(bit_not, ~a)
LANEWISE(is_zero, (a & TYPE->mask) == 0)
LANEWISE(shift_left, (uint32_t)b < 64 ? a << (uint32_t)b : 0)
LANEWISE(shift_right, shifted_right(TYPE, a, (uint32_t)b))
LANEWISE(funnel_left_wrap, joined(a, b) << (c & 31) >> 32)
LANEWISE(funnel_left_clamp, joined(a, b) << at_most_32(c) >> 32)
LANEWISE(funnel_right_wrap, joined(a, b) >> (c & 31))
LANEWISE(funnel_right_clamp, joined(a, b) >> at_most_32(c))
LANEWISE(count_ones, (uint64_t)__builtin_popcountll(a & TYPE->mask))
LANEWISE(count_leading_zeros, TYPE->bits - bit_length(a & TYPE->mask))
LANEWISE(find_bit, highest_bit(TYPE, a))
LANEWISE(find_shift, normalising_shift(TYPE, a))
LANEWISE(reverse, reversed(TYPE, a))
LANEWISE(extract_field, bit_field(TYPE, a, b & 0xff, c & 0xff))
LANEWISE(permute, permuted(joined(a, b), c))
LANEWISE(dot_4, c + dot_product(mode, a, b, 8))
LANEWISE(dot_2_low, c + dot_product(mode, a, b, 16))
LANEWISE(dot_2_high, c + dot_product(mode, a, b >> 16, 16))
LANEWISE(compare, satisfies(mode, a, b))
LANEWISE(compare_and, satisfies(mode, a, b) & c)
LANEWISE(compare_or, satisfies(mode, a, b) | c)
LANEWISE(compare_xor, satisfies(mode, a, b) ^ c)
LANEWISE(resize, extend(TYPE, extend(&mode->source, a)))
LANEWISE(resize_saturating, clamp(TYPE, widen(&mode->source, a)))
#undef TYPE

void convert_integer(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (in->mode.saturate ? resize_saturating : resize)(warp, in, lanes);
}

static void pack_4(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    unsigned width = in->mode.type.bits / 4;

    FOR_EACH_LANE (lane, lanes) {
        uint64_t whole = 0;
        for (unsigned i = 0; i < 4; i++)
            whole |= (operand(warp, in, i + 1)[lane] & low_ones(width)) << i * width;
        operand(warp, in, 0)[lane] = whole;
    }
}

static void unpack(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    unsigned count = in->operand_count - 1, width = in->mode.type.bits / count;

    FOR_EACH_LANE (lane, lanes) {
        uint64_t whole = operand(warp, in, count)[lane];
        for (unsigned i = 0; i < count; i++)
            operand(warp, in, i)[lane] = whole >> i * width;
    }
}

static void insert_field(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    FOR_EACH_LANE (lane, lanes) {
        unsigned start = operand(warp, in, 3)[lane] & 0xff;
        uint64_t result = operand(warp, in, 2)[lane];
        if (start < 64) {
            uint64_t field = low_ones(operand(warp, in, 4)[lane] & 0xff) << start;
            result = (result & ~field) | (operand(warp, in, 1)[lane] << start & field);
        }
        operand(warp, in, 0)[lane] = result;
    }
}

static void look_up_bits(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    FOR_EACH_LANE (lane, lanes) {
        uint64_t a = operand(warp, in, 1)[lane], b = operand(warp, in, 2)[lane];
        uint64_t c = operand(warp, in, 3)[lane], result = 0;
        for (unsigned i = 0; i < 8; i++)
            if (operand(warp, in, 4)[lane] >> i & 1)
                result |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
        operand(warp, in, 0)[lane] = result;
    }
}

enum carry_step {
    CARRY_IN = 1,
    CARRY_OUT = 2,
    SUBTRACTS = 4,
    LOW_PRODUCT = 8,
    HIGH_PRODUCT = 16
};

/* A subtraction adds the complement, so it sets the flag when it does not borrow.  nvcc's 128-bit
   division reads the flag that way with 'addc'. */
static void add_with_carry(struct warp *warp, const struct instruction *in, uint32_t lanes,
                           unsigned steps)
{
    const struct type *type = &in->mode.type;

    FOR_EACH_LANE (lane, lanes) {
        uint64_t a = operand(warp, in, 1)[lane], b = operand(warp, in, 2)[lane];
        if (steps & (LOW_PRODUCT | HIGH_PRODUCT)) {
            a = steps & LOW_PRODUCT ? a * b : high_product(type, a, b);
            b = operand(warp, in, 3)[lane];
        }
        unsigned_wide sum = steps & CARRY_IN ? warp->carry >> lane & 1 : (steps & SUBTRACTS) != 0;
        sum += (unsigned_wide)(a & type->mask) + ((steps & SUBTRACTS ? ~b : b) & type->mask);
        if (steps & CARRY_OUT)
            warp->carry = (warp->carry & ~(1U << lane)) | (uint32_t)(sum >> type->bits & 1) << lane;
        operand(warp, in, 0)[lane] = (uint64_t)sum;
    }
}

#define CARRYING(name, steps)                                                                      \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)              \
    {                                                                                              \
        add_with_carry(warp, in, lanes, steps);                                                    \
    }
CARRYING(add_first, CARRY_OUT)
CARRYING(add_middle, CARRY_IN | CARRY_OUT)
CARRYING(add_last, CARRY_IN)
CARRYING(subtract_first, SUBTRACTS | CARRY_OUT)
CARRYING(subtract_middle, SUBTRACTS | CARRY_IN | CARRY_OUT)
CARRYING(subtract_last, SUBTRACTS | CARRY_IN)
CARRYING(low_first, LOW_PRODUCT | CARRY_OUT)
CARRYING(low_middle, LOW_PRODUCT | CARRY_IN | CARRY_OUT)
CARRYING(low_last, LOW_PRODUCT | CARRY_IN)
CARRYING(high_first, HIGH_PRODUCT | CARRY_OUT)
CARRYING(high_middle, HIGH_PRODUCT | CARRY_IN | CARRY_OUT)
CARRYING(high_last, HIGH_PRODUCT | CARRY_IN)

/* A multiplication is a multiply-add whose absent last operand reads as zero. */
const struct operation integer_operations[] = {
    {"mov", TYPE_ANY, 2, move, FLOW_NEXT},
    {"mov", TYPE_INTEGER, 3, pack_2, FLOW_NEXT},
    {"mov", TYPE_INTEGER, 5, pack_4, FLOW_NEXT},
    {"mov.unpack", TYPE_INTEGER, 3, unpack, FLOW_NEXT},
    {"mov.unpack", TYPE_INTEGER, 5, unpack, FLOW_NEXT},
    {"selp", TYPE_ANY, 4, choose, FLOW_NEXT},
    {"add", TYPE_INTEGER, 3, add, FLOW_NEXT},
    {"add.sat", TYPE_INTEGER, 3, add_saturating, FLOW_NEXT},
    {"sub", TYPE_INTEGER, 3, subtract, FLOW_NEXT},
    {"sub.sat", TYPE_INTEGER, 3, subtract_saturating, FLOW_NEXT},
    {"mul.lo", TYPE_INTEGER, 3, multiply_add, FLOW_NEXT},
    {"mul.hi", TYPE_INTEGER, 3, multiply_add_high, FLOW_NEXT},
    {"mul.wide", TYPE_INTEGER, 3, multiply_add_wide, FLOW_NEXT},
    {"mul24.lo", TYPE_INTEGER, 3, multiply_add_24, FLOW_NEXT},
    {"mad.lo", TYPE_INTEGER, 4, multiply_add, FLOW_NEXT},
    {"mad.hi", TYPE_INTEGER, 4, multiply_add_high, FLOW_NEXT},
    {"mad.wide", TYPE_INTEGER, 4, multiply_add_wide, FLOW_NEXT},
    {"mad24.lo", TYPE_INTEGER, 4, multiply_add_24, FLOW_NEXT},
    {"div", TYPE_INTEGER, 3, divide, FLOW_NEXT},
    {"rem", TYPE_INTEGER, 3, modulo, FLOW_NEXT},
    {"neg", TYPE_INTEGER, 2, negate, FLOW_NEXT},
    {"abs", TYPE_INTEGER, 2, absolute, FLOW_NEXT},
    {"sad", TYPE_INTEGER, 4, add_distance, FLOW_NEXT},
    {"min", TYPE_INTEGER, 3, minimum, FLOW_NEXT},
    {"max", TYPE_INTEGER, 3, maximum, FLOW_NEXT},
    {"and", TYPE_ANY, 3, bit_and, FLOW_NEXT},
    {"or", TYPE_ANY, 3, bit_or, FLOW_NEXT},
    {"xor", TYPE_ANY, 3, bit_xor, FLOW_NEXT},
    {"not", TYPE_ANY, 2, bit_not, FLOW_NEXT},
    {"cnot", TYPE_INTEGER, 2, is_zero, FLOW_NEXT},
    {"lop3", TYPE_INTEGER, 5, look_up_bits, FLOW_NEXT},
    {"shl", TYPE_INTEGER, 3, shift_left, FLOW_NEXT},
    {"shr", TYPE_INTEGER, 3, shift_right, FLOW_NEXT},
    {"shf.l.wrap", TYPE_INTEGER, 4, funnel_left_wrap, FLOW_NEXT},
    {"shf.l.clamp", TYPE_INTEGER, 4, funnel_left_clamp, FLOW_NEXT},
    {"shf.r.wrap", TYPE_INTEGER, 4, funnel_right_wrap, FLOW_NEXT},
    {"shf.r.clamp", TYPE_INTEGER, 4, funnel_right_clamp, FLOW_NEXT},
    {"popc", TYPE_INTEGER, 2, count_ones, FLOW_NEXT},
    {"clz", TYPE_INTEGER, 2, count_leading_zeros, FLOW_NEXT},
    {"bfind", TYPE_INTEGER, 2, find_bit, FLOW_NEXT},
    {"bfind.shiftamt", TYPE_INTEGER, 2, find_shift, FLOW_NEXT},
    {"brev", TYPE_INTEGER, 2, reverse, FLOW_NEXT},
    {"bfe", TYPE_INTEGER, 4, extract_field, FLOW_NEXT},
    {"bfi", TYPE_INTEGER, 5, insert_field, FLOW_NEXT},
    {"prmt", TYPE_INTEGER, 4, permute, FLOW_NEXT},
    {"dp4a", TYPE_INTEGER, 4, dot_4, FLOW_NEXT},
    {"dp2a.lo", TYPE_INTEGER, 4, dot_2_low, FLOW_NEXT},
    {"dp2a.hi", TYPE_INTEGER, 4, dot_2_high, FLOW_NEXT},
    {"setp", TYPE_INTEGER, 3, compare, FLOW_NEXT},
    {"setp.and", TYPE_INTEGER, 4, compare_and, FLOW_NEXT},
    {"setp.or", TYPE_INTEGER, 4, compare_or, FLOW_NEXT},
    {"setp.xor", TYPE_INTEGER, 4, compare_xor, FLOW_NEXT},
    {"add.cc", TYPE_INTEGER, 3, add_first, FLOW_NEXT},
    {"addc.cc", TYPE_INTEGER, 3, add_middle, FLOW_NEXT},
    {"addc", TYPE_INTEGER, 3, add_last, FLOW_NEXT},
    {"sub.cc", TYPE_INTEGER, 3, subtract_first, FLOW_NEXT},
    {"subc.cc", TYPE_INTEGER, 3, subtract_middle, FLOW_NEXT},
    {"subc", TYPE_INTEGER, 3, subtract_last, FLOW_NEXT},
    {"mad.lo.cc", TYPE_INTEGER, 4, low_first, FLOW_NEXT},
    {"madc.lo.cc", TYPE_INTEGER, 4, low_middle, FLOW_NEXT},
    {"madc.lo", TYPE_INTEGER, 4, low_last, FLOW_NEXT},
    {"mad.hi.cc", TYPE_INTEGER, 4, high_first, FLOW_NEXT},
    {"madc.hi.cc", TYPE_INTEGER, 4, high_middle, FLOW_NEXT},
    {"madc.hi", TYPE_INTEGER, 4, high_last, FLOW_NEXT},
    {0},
};
