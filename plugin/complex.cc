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

/* A real number or a truth value, with C's operators. */
struct term {
    const cursor *at;
    ir::expr *e;

    term with(ir::op op, term other) const
    {
        return {at, expr_binary(at->r, op, e, other.e)};
    }
    /* VALUE in the type of this one. */
    term constant(long double value) const
    {
        return {at, expr_real(at->r, e->type, value)};
    }
    term as(ir::type type) const
    {
        return {at, expr_convert(at->r, type, e)};
    }
};

// clang-format off
term operator+(term x, term y)  { return x.with(ir::OP_ADD, y); }
term operator-(term x, term y)  { return x.with(ir::OP_SUBTRACT, y); }
term operator*(term x, term y)  { return x.with(ir::OP_MULTIPLY, y); }
term operator/(term x, term y)  { return x.with(ir::OP_DIVIDE, y); }
term operator&&(term x, term y) { return x.with(ir::OP_AND, y); }
term operator||(term x, term y) { return x.with(ir::OP_OR, y); }
term operator<(term x, term y)  { return x.with(ir::OP_LESS, y); }
term operator!(term x)          { return {x.at, expr_unary(x.at->r, ir::OP_NOT, x.e)}; }
term magnitude(term x)          { return {x.at, expr_unary(x.at->r, ir::OP_ABS, x.e)}; }
term infinity(term like)        { return like.constant(__builtin_infl()); }
term is_below(term x, long double bound) { return magnitude(x) < x.constant(bound); }
term is_zero(term x)            { return x.with(ir::OP_EQUAL, x.constant(0)); }
term is_nan(term x)             { return x.with(ir::OP_NOT_EQUAL, x); }
term is_infinite(term x)        { return magnitude(x).with(ir::OP_EQUAL, infinity(x)); }
term is_finite(term x)          { return magnitude(x) < infinity(x); }
// clang-format on

term choice(term condition, term if_true, term if_false)
{
    return {condition.at, expr_select(condition.at->r, condition.e, if_true.e, if_false.e)};
}

term with_sign_of(term sign, term size)
{
    ir::expr *const operands[] = {size.e, sign.e};
    return {sign.at, expr_call(sign.at->r, ir::math_function_find("copysign"), operands)};
}

void set(term variable, term value)
{
    block_append(value.at->block, stmt_assign(value.at->r, value.at->where, variable.e, value.e));
}

/* A new variable that holds VALUE. */
term saved(term value)
{
    ir::region *r = value.at->r;
    const term variable = {value.at,
                           expr_var(r, var_new(r, ir::VAR_LOCAL, value.e->type, nullptr))};
    set(variable, value);
    return variable;
}

/* What BODY adds runs only if CONDITION holds. */
template <typename Body> void only_if(term condition, Body body)
{
    const cursor &at = *condition.at;
    ir::block *const test = at.block;
    test->condition = condition.e;
    test->location = at.where;
    test->next[0] = at.block = block_new(at.r);
    body();
    test->next[1] = at.block->next[0] = block_new(at.r);
    at.block = test->next[1];
}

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

} // namespace c2cuda
