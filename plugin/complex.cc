/* The first operand is a + bi and the second c + di throughout.  The order of the roundings is part
   of the result, so no formula here may be rearranged. */
#include "plugin/complex.h"

namespace c2cuda
{
namespace
{

/* The values of flag_complex_method. */
enum method {
    LIMITED_RANGE,
    FORTRAN_RULES,
    FULL_RANGE
};

struct number {
    term re, im;
};

number saved(number z)
{
    return {saved(z.re), saved(z.im)};
}

void set(number variable, number value)
{
    set(variable.re, value.re);
    set(variable.im, value.im);
}

number from_parts(const cursor &at, const parts &z)
{
    return saved(number{{&at, z[0]}, {&at, z[1]}});
}

// clang-format off
number operator*(number z, term x) { return {z.re * x, z.im * x}; }
number operator/(number z, term x) { return {z.re / x, z.im / x}; }
term is_infinite(number z)         { return is_infinite(z.re) || is_infinite(z.im); }
term is_finite(number z)           { return is_finite(z.re) && is_finite(z.im); }
term is_lost(number z)             { return is_nan(z.re) && is_nan(z.im); }
// clang-format on

number choice(term condition, number if_true, number if_false)
{
    return {choice(condition, if_true.re, if_false.re), choice(condition, if_true.im, if_false.im)};
}

number plain_product(number z, number w)
{
    return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

number times_conjugate(number z, number w)
{
    return {z.re * w.re + z.im * w.im, z.im * w.re - z.re * w.im};
}

number plain_quotient(number z, number w)
{
    return times_conjugate(z, w) / saved(w.re * w.re + w.im * w.im);
}

/* Where an infinite Z points: its infinite parts as ones, and the others as zeroes. */
number direction(number z)
{
    const auto unit = [](term x) {
        return with_sign_of(x, choice(is_infinite(x), x.constant(1), x.constant(0)));
    };
    return {unit(z.re), unit(z.im)};
}

/* What stands for a factor Z of an infinite product. */
number tamed(number z)
{
    const auto known = [](term x) { return choice(is_nan(x), with_sign_of(x, x.constant(0)), x); };
    return saved(choice(saved(is_infinite(z)), direction(z), number{known(z.re), known(z.im)}));
}

/* Annex G of the C standard: an infinite factor, or an overflow, gives an infinite product. */
void rescue_product(number product, number z, number w)
{
    const term overflows = is_infinite(z * w.re) || is_infinite(z * w.im);
    only_if(is_infinite(z) || is_infinite(w) || overflows, [&] {
        const number first = tamed(z);
        set(product, plain_product(first, tamed(w)) * infinity(z.re));
    });
}

/* Annex G again, for a zero divisor and for one infinite operand.  The cases are disjoint. */
void rescue_quotient(number quotient, number z, number w)
{
    const term by_zero = saved(is_zero(w.re) && is_zero(w.im));
    only_if(by_zero, [&] { set(quotient, z * with_sign_of(w.re, infinity(w.re))); });
    only_if(!by_zero && is_infinite(z) && is_finite(w),
            [&] { set(quotient, times_conjugate(saved(direction(z)), w) * infinity(w.re)); });
    only_if(is_infinite(w) && is_finite(z),
            [&] { set(quotient, times_conjugate(z, saved(direction(w))) * w.re.constant(0)); });
}

struct limits {
    long double least, greatest, epsilon;
};

limits limits_of(term x)
{
    return x.e->type == ir::TYPE_F64 ? limits{DBL_MIN, DBL_MAX, DBL_EPSILON}
                                     : limits{LDBL_MIN, LDBL_MAX, LDBL_EPSILON};
}

/* Multiply Z and W by powers of two that keep Smith's method clear of overflow and underflow. */
void rescale(number z, number w, term is_steep)
{
    const limits range = limits_of(z.re);
    const long double huge = range.greatest / 2, large = huge * range.epsilon;
    const term major = choice(is_steep, w.im, w.re);
    const auto scale = [&](long double factor) {
        set(z, z * major.constant(factor));
        set(w, w * major.constant(factor));
    };
    only_if(magnitude(major).with(ir::OP_GREATER_EQUAL, major.constant(huge)), [&] { scale(0.5); });

    const term has_tiny_part = (is_below(z.re, range.least) && is_below(z.im, large)) ||
                               (is_below(z.im, range.least) && is_below(z.re, large));
    only_if(is_below(major, range.epsilon) || (has_tiny_part && is_below(major, large)),
            [&] { scale(1 / range.epsilon); });
}

/* Smith's method divides through by the major part of W, which is the imaginary one if IS_STEEP.
   The careful form does not multiply by a ratio that has lost its digits. */
number smith_quotient(number z, number w, term is_steep, bool is_careful)
{
    const term major = saved(choice(is_steep, w.im, w.re));
    const term minor = saved(choice(is_steep, w.re, w.im));
    const term ratio = saved(minor / major);
    const number small = saved(z * ratio);
    if (is_careful)
        only_if(!(ratio.constant(limits_of(ratio).least) < magnitude(ratio)),
                [&] { set(small, z / major * minor); });
    const number steep = {small.re + z.im, small.im - z.re};
    const number flat = {small.im + z.re, z.im - small.re};
    return choice(is_steep, steep, flat) / saved(minor * ratio + major);
}

/* Z and W are variables, and may be rescaled. */
number first_quotient(number z, number w)
{
    const ir::type type = z.re.e->type;
    const auto as = [](ir::type wanted, number x) {
        return number{x.re.as(wanted), x.im.as(wanted)};
    };
    if (flag_complex_method == LIMITED_RANGE)
        return plain_quotient(z, w);
    if (has_full_complex_range() && type == ir::TYPE_F32)
        return as(type, plain_quotient(as(ir::TYPE_F64, z), as(ir::TYPE_F64, w)));

    const term is_steep = saved(magnitude(w.re) < magnitude(w.im));
    if (has_full_complex_range())
        rescale(z, w, is_steep);
    return smith_quotient(z, w, is_steep, has_full_complex_range());
}

/* The GNU C library's steps, for finite parts.  A large real part is taken in up to three goes. */
number finite_exponential(number z)
{
    const bool is_double = z.re.e->type == ir::TYPE_F64;
    const term step = z.re.constant(is_double ? 709 : 88), rest = saved(z.re);
    const number turn = saved(number{called("cos", {z.im}), called("sin", {z.im})});
    for (int i = 0; i < 2; i++)
        only_if(step < rest, [&] {
            set(rest, rest - step);
            set(turn, turn * saved(called("exp", {step})));
        });
    const term size = saved(rest.constant(is_double ? DBL_MAX : FLT_MAX));
    only_if(!(step < rest), [&] { set(size, called("exp", {rest})); });
    return turn * size;
}

/* Annex G, for a Z with a part that is not finite. */
number special_exponential(number z)
{
    const term nan = z.re.constant(__builtin_nanl("")), zero = z.re.constant(0);
    const number found = saved(number{nan, choice(is_zero(z.im), z.im, nan)});
    only_if(is_infinite(z.re), [&] {
        const term size = saved(choice(z.re < zero, zero, infinity(zero)));
        set(found, number{size, choice(z.re < zero, with_sign_of(z.im, zero), nan)});
        only_if(is_finite(z.im), [&] {
            set(found.re, with_sign_of(called("cos", {z.im}), size));
            set(found.im, choice(is_zero(z.im), z.im, with_sign_of(called("sin", {z.im}), size)));
        });
    });
    return found;
}

} // namespace

bool has_full_complex_range()
{
    return flag_complex_method == FULL_RANGE;
}

parts complex_product(cursor at, const parts &left, const parts &right)
{
    const number z = from_parts(at, left), w = from_parts(at, right);
    const number product = saved(plain_product(z, w));
    if (has_full_complex_range())
        only_if(is_lost(product), [&] { rescue_product(product, z, w); });
    return {product.re.e, product.im.e};
}

parts complex_quotient(cursor at, const parts &dividend, const parts &divisor)
{
    const number z = from_parts(at, dividend), w = from_parts(at, divisor);
    const number quotient = saved(first_quotient(z, w));
    if (has_full_complex_range())
        only_if(is_lost(quotient), [&] { rescue_quotient(quotient, z, w); });
    return {quotient.re.e, quotient.im.e};
}

parts complex_exponential(cursor at, const parts &power)
{
    const number z = from_parts(at, power), found = saved(z);
    const term is_usual = saved(is_finite(z));
    only_if(is_usual, [&] { set(found, finite_exponential(z)); });
    only_if(!is_usual, [&] { set(found, special_exponential(z)); });
    return {found.re.e, found.im.e};
}

} // namespace c2cuda
