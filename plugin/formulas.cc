#include "plugin/formulas.h"

namespace c2cuda
{
namespace
{

struct real_format {
    ir::type word;
    int fraction_bits, bias;
};

real_format format_of(term x)
{
    return x.e->type == ir::TYPE_F64 ? real_format{ir::TYPE_U64, DBL_MANT_DIG - 1, DBL_MAX_EXP - 1}
                                     : real_format{ir::TYPE_U32, FLT_MANT_DIG - 1, FLT_MAX_EXP - 1};
}

term same_bits(ir::type type, term x)
{
    return {x.at, expr_bitcast(x.at->r, type, x.e)};
}

term power_of_two(term like, int exponent)
{
    return like.constant(__builtin_ldexpl(1, exponent));
}

/* The upper word of LEFT OP RIGHT in 128 bits, whose lower word is LOW. */
term upper_word(ir::op op, term left, term right, term low)
{
    const term a = saved(left.as(ir::TYPE_U64)), b = saved(right.as(ir::TYPE_U64));
    if (op == ir::OP_ADD)
        return extension(left) + extension(right) + (low < a).as(ir::TYPE_U64);
    if (op == ir::OP_SUBTRACT)
        return extension(left) - extension(right) - (a < b).as(ir::TYPE_U64);
    return upper_product(a, b) + extension(left) * b + extension(right) * a;
}

} // namespace

/* In the form that compilers know, and turn into one instruction. */
term count_of_ones(term word)
{
    const term twos = word.pattern(0x3333333333333333);
    const term pairs = saved(word - ((word >> 1) & word.pattern(0x5555555555555555)));
    const term nibbles = saved((pairs & twos) + ((pairs >> 2) & twos));
    const term bytes = (nibbles + (nibbles >> 4)) & word.pattern(0x0f0f0f0f0f0f0f0f);
    return (bytes * word.pattern(0x0101010101010101)) >> (type_bits(word.e->type) - 8);
}

term leading_zeroes(term word)
{
    for (int distance = 1; distance < type_bits(word.e->type); distance *= 2)
        word = saved(word | (word >> distance));
    return count_of_ones(saved(~word));
}

term trailing_zeroes(term word)
{
    return count_of_ones(saved(~word & (word - word.constant(1))));
}

term swapped_bytes(term word)
{
    const int width = type_bits(word.e->type);
    term swapped = word >> (width - 8);
    for (int bit = 0; bit < width - 8; bit += 8)
        swapped = swapped | (((word >> bit) & word.constant(UINT8_MAX)) << (width - 8 - bit));
    return swapped;
}

term extension(term x)
{
    const term wide = x.as(ir::TYPE_I64);
    return (type_is_signed(x.e->type) ? wide >> 63 : wide.constant(0)).as(ir::TYPE_U64);
}

term upper_product(term a, term b)
{
    const term mask = a.pattern(UINT32_MAX);
    const term first = saved((a >> 32) * (b & mask) + ((a & mask) * (b & mask) >> 32));
    const term second = saved((a & mask) * (b >> 32) + (first & mask));
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

term next_random(term seed)
{
    term number = seed.constant(0);
    for (const int bits : {11, 10, 10}) {
        set(seed, seed * seed.constant(1103515245) + seed.constant(12345));
        number = saved((number << bits) | ((seed >> 16) & seed.constant((1 << bits) - 1)));
    }
    return number;
}

std::pair<term, term> with_overflow(ir::op op, ir::type type, term left, term right)
{
    const term low = saved(left.as(ir::TYPE_U64).with(op, right.as(ir::TYPE_U64)));
    const term wrapped = saved(low.as(type));
    const term is_cut = wrapped.as(ir::TYPE_U64) != low;
    if (std::max({type_size(type), type_size(left.e->type), type_size(right.e->type)}) < 8)
        return {wrapped, is_cut};
    return {wrapped, is_cut || upper_word(op, left, right, low) != extension(wrapped)};
}

/* Out of range, x86 gives the least value, where other processors and GPUs give the nearest. */
term as_long(term x)
{
    const term whole = saved(x), converted = whole.as(ir::TYPE_I64);
    if (!x.at->r->options.is_x86)
        return converted;
    return choice(is_below(whole, 0x1p63L), converted, converted.pattern(uint64_t{1} << 63));
}

std::pair<term, term> fraction_and_whole(term x)
{
    const term whole = saved(called("trunc", {x}));
    return {with_sign_of(x, choice(is_infinite(x), x.constant(0), x - whole)), whole};
}

std::pair<term, term> fraction_and_exponent(term x)
{
    const auto [word, fraction_bits, bias] = format_of(x);
    const term is_tiny = saved(magnitude(x) < power_of_two(x, 1 - bias));
    const term bits =
        saved(same_bits(word, choice(is_tiny, x * power_of_two(x, fraction_bits), x)));
    const term field = bits.constant(2 * bias + 1);
    const term fraction =
        (bits & ~(field << fraction_bits)) | (bits.constant(bias - 1) << fraction_bits);
    const term stored = ((bits >> fraction_bits) & field).as(ir::TYPE_I32);
    const term exponent = stored - choice(is_tiny, stored.constant(bias - 1 + fraction_bits),
                                          stored.constant(bias - 1));
    const term is_usual = saved(is_finite(x) && !is_zero(x));
    return {choice(is_usual, same_bits(x.e->type, fraction), x),
            choice(is_usual, exponent, exponent.constant(0))};
}

/* A far exponent takes three steps.  Those that go down stop short of the subnormal numbers, so
   that only the last one rounds. */
term scaled(term x, term exponent)
{
    const real_format format = format_of(x);
    const term y = saved(x), n = saved(exponent);
    const term highest = n.constant(format.bias), lowest = n.constant(1 - format.bias);
    const auto step_if = [&](term is_far, int step) {
        only_if(is_far, [&] {
            set(y, y * power_of_two(x, step));
            set(n, n - n.constant(step));
        });
    };
    for (int i = 0; i < 2; i++) {
        step_if(highest < n, format.bias);
        step_if(n < lowest, 2 - format.bias + format.fraction_bits);
    }
    const term field = n.with(ir::OP_MAX, lowest).with(ir::OP_MIN, highest) + highest;
    set(y, y * same_bits(x.e->type, field.as(format.word) << format.fraction_bits));

    /* An exp that overflows is how the IR says that errno becomes ERANGE. */
    if (x.at->r->options.sets_errno)
        only_if(is_finite(x) && !is_zero(x) && (is_infinite(y) || is_zero(y)),
                [&] { saved(called("exp", {x.constant(FLT_MAX)})); });
    return y;
}

} // namespace c2cuda
