/* float.c: floating-point instructions and conversions.

   The host computes them, in the rounding mode that the executor has set.  Floats are held as
   doubles: for + - * / and sqrt, rounding to double and then to float equals rounding once. */
#include "testsuite/gpusim/machine/operation.h"

#include <float.h>
#include <math.h>

enum {
    FLOAT_INFINITY = 0x7f800000,
    FLOAT_NAN = 0x7fffffff /* The only one that a device computes. */
};

union single {
    float number;
    uint32_t bits;
};

union dual {
    double number;
    uint64_t bits;
};

static inline double as_double(uint64_t bits)
{
    return (union dual){.bits = bits}.number;
}

static inline uint64_t double_bits(double number)
{
    return (union dual){.number = number}.bits;
}

static inline float as_float(uint64_t bits)
{
    return (union single){.bits = (uint32_t)bits}.number;
}

static inline uint32_t float_bits(float number)
{
    uint32_t bits = (union single){.number = number}.bits;

    return (bits & INT32_MAX) > FLOAT_INFINITY ? FLOAT_NAN : bits;
}

static inline double flushed(double number, double least)
{
    return fabs(number) < least ? copysign(0, number) : number;
}

static inline double input(const struct mode *mode, uint64_t bits)
{
    if (mode->source.bits == 64)
        return as_double(bits);
    double number = as_float(bits);
    return mode->flush ? flushed(number, FLT_MIN) : number;
}

static inline uint64_t output(const struct mode *mode, double number)
{
    if (mode->saturate)
        number = number > 0 ? fmin(number, 1) : 0;
    if (mode->type.bits == 64)
        return double_bits(number);
    float rounded = (float)number;
    return float_bits(mode->flush ? (float)flushed(rounded, FLT_MIN) : rounded);
}

uint64_t float_sum(const struct mode *mode, uint64_t a, uint64_t b)
{
    return output(mode, input(mode, a) + input(mode, b));
}

static inline double fused(const struct mode *mode, double a, double b, double c)
{
    return mode->type.bits == 64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
}

/* A NaN loses to a number, and -0 is less than +0. */
static inline double extreme(double a, double b, bool least)
{
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    return (a == b ? signbit(a) != 0 : a < b) == least ? a : b;
}

static inline double reciprocal_root(double a)
{
    return 1 / sqrt(a);
}

static inline double inverse(double a)
{
    return 1 / a;
}

/* On doubles, the flushing approximations read and write only the upper 32 bits. */
static uint64_t approximate(const struct mode *mode, uint64_t a, double function(double))
{
    const uint64_t upper = ~(uint64_t)UINT32_MAX;

    if (mode->type.bits == 32 || !mode->flush)
        return output(mode, function(input(mode, a)));
    if (isnan(as_double(a)))
        return (uint64_t)FLOAT_NAN << 32;
    return double_bits(flushed(function(flushed(as_double(a & upper), DBL_MIN)), DBL_MIN)) & upper;
}

/* The device multiplies by a reciprocal, which underflows for the largest divisors. */
static inline double fast_quotient(double a, double b)
{
    return fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b;
}

static inline bool satisfies(const struct mode *mode, double a, double b)
{
    unsigned outcome = (a < b) * LESS | (a == b) * EQUAL | (a > b) * GREATER;

    return mode->comparison & (outcome ? outcome : UNORDERED);
}

static inline bool is_subnormal(const struct mode *mode, double a)
{
    return a != 0 && fabs(a) < (mode->type.bits == 64 ? DBL_MIN : FLT_MIN);
}

static inline uint64_t sign_bit(const struct mode *mode)
{
    return 1ULL << (mode->type.bits - 1);
}

/* Conversions to integers saturate. */
static uint64_t to_integer(const struct mode *mode, double number)
{
    const struct type *type = &mode->type;

    if (isnan(number))
        return type->bits == 64 || mode->source.bits == 64 ? extend(type, sign_bit(mode)) : 0;
    if (number <= -(double)type->sign)
        return -type->sign;
    if (number >= (double)sign_bit(mode) * (type->sign ? 1 : 2))
        return type->mask - type->sign;
    return type->sign ? (uint64_t)(int64_t)number : (uint64_t)number;
}

/* A 64-bit integer must not pass through a double on its way to a float. */
static double from_integer(const struct mode *mode, uint64_t a)
{
    if (a == 0)
        return 0;
    if (mode->type.bits == 32)
        return mode->source.sign ? (float)(int64_t)a : (float)a;
    return mode->source.sign ? (double)(int64_t)a : (double)a;
}

static inline double integral(enum rounding rounding, double number)
{
    switch (rounding) {
    case ROUND_ZERO:
        return trunc(number);
    case ROUND_DOWN:
        return floor(number);
    case ROUND_UP:
        return ceil(number);
    default:
        return rint(number);
    }
}

static inline uint64_t converted(const struct mode *mode, uint64_t a)
{
    if (mode->source.kind == TYPE_INTEGER)
        return output(mode, from_integer(mode, extend(&mode->source, a)));
    double number = mode->to_integral ? integral(mode->rounding, input(mode, a)) : input(mode, a);
    return mode->type.kind == TYPE_INTEGER ? to_integer(mode, number) : output(mode, number);
}

#define A input(mode, a)
#define B input(mode, b)
#define C input(mode, c)

/* Define the handler NAME, with short ways for the usual modes. */
#define ARITHMETIC(name, operator)                                                                 \
    LANEWISE(name##_doubles, double_bits(as_double(a) operator as_double(b)))                      \
    LANEWISE(name##_floats, float_bits(as_float(a) operator as_float(b)))                          \
    LANEWISE(name##_adjusting, output(mode, A operator B))                                         \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)              \
    {                                                                                              \
        if (in->mode.flush || in->mode.saturate)                                                   \
            name##_adjusting(warp, in, lanes);                                                     \
        else                                                                                       \
            (in->mode.type.bits == 64 ? name##_doubles : name##_floats)(warp, in, lanes);          \
    }
ARITHMETIC(add, +)
ARITHMETIC(subtract, -)
ARITHMETIC(multiply, *)
LANEWISE(multiply_add, output(mode, fused(mode, A, B, C)))
LANEWISE(divide, output(mode, A / B))
LANEWISE(divide_fast, output(mode, fast_quotient(A, B)))
LANEWISE(reciprocal, output(mode, 1 / A))
LANEWISE(reciprocal_fast, approximate(mode, a, inverse))
LANEWISE(root, output(mode, sqrt(A)))
LANEWISE(reciprocal_root_fast, approximate(mode, a, reciprocal_root))
LANEWISE(sine, output(mode, sin(A)))
LANEWISE(cosine, output(mode, cos(A)))
LANEWISE(hyperbolic_tangent, output(mode, tanh(A)))
LANEWISE(logarithm, output(mode, log2(A)))
LANEWISE(exponential, output(mode, exp2(A)))
LANEWISE(negate, output(mode, -A))
LANEWISE(absolute, output(mode, fabs(A)))
LANEWISE(copy_sign, (a & sign_bit(mode)) | (b & ~sign_bit(mode)))
LANEWISE(minimum, output(mode, extreme(A, B, true)))
LANEWISE(maximum, output(mode, extreme(A, B, false)))
LANEWISE(compare, satisfies(mode, A, B))
LANEWISE(compare_and, satisfies(mode, A, B) & c)
LANEWISE(compare_or, satisfies(mode, A, B) | c)
LANEWISE(compare_xor, satisfies(mode, A, B) ^ c)
LANEWISE(test_finite, isfinite(A) != 0)
LANEWISE(test_infinite, isinf(A) != 0)
LANEWISE(test_number, !isnan(A))
LANEWISE(test_nan, isnan(A) != 0)
LANEWISE(test_normal, isfinite(A) && !is_subnormal(mode, A))
LANEWISE(test_subnormal, is_subnormal(mode, A))
LANEWISE(convert_float, converted(mode, a))
#undef A
#undef B
#undef C

static void convert(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    bool has_float = (in->mode.type.kind | in->mode.source.kind) & TYPE_FLOAT;

    (has_float ? convert_float : convert_integer)(warp, in, lanes);
}

const struct operation float_operations[] = {
    {"add", TYPE_FLOAT, 3, add, FLOW_NEXT},
    {"sub", TYPE_FLOAT, 3, subtract, FLOW_NEXT},
    {"mul", TYPE_FLOAT, 3, multiply, FLOW_NEXT},
    {"fma", TYPE_FLOAT, 4, multiply_add, FLOW_NEXT},
    {"mad", TYPE_FLOAT, 4, multiply_add, FLOW_NEXT},
    {"div", TYPE_FLOAT, 3, divide, FLOW_NEXT},
    {"div.full", TYPE_FLOAT, 3, divide, FLOW_NEXT},
    {"div.approx", TYPE_FLOAT, 3, divide_fast, FLOW_NEXT},
    {"rcp", TYPE_FLOAT, 2, reciprocal, FLOW_NEXT},
    {"rcp.approx", TYPE_FLOAT, 2, reciprocal_fast, FLOW_NEXT},
    {"sqrt", TYPE_FLOAT, 2, root, FLOW_NEXT},
    {"sqrt.approx", TYPE_FLOAT, 2, root, FLOW_NEXT},
    {"rsqrt.approx", TYPE_FLOAT, 2, reciprocal_root_fast, FLOW_NEXT},
    {"sin.approx", TYPE_FLOAT, 2, sine, FLOW_NEXT},
    {"cos.approx", TYPE_FLOAT, 2, cosine, FLOW_NEXT},
    {"tanh.approx", TYPE_FLOAT, 2, hyperbolic_tangent, FLOW_NEXT},
    {"lg2.approx", TYPE_FLOAT, 2, logarithm, FLOW_NEXT},
    {"ex2.approx", TYPE_FLOAT, 2, exponential, FLOW_NEXT},
    {"neg", TYPE_FLOAT, 2, negate, FLOW_NEXT},
    {"abs", TYPE_FLOAT, 2, absolute, FLOW_NEXT},
    {"copysign", TYPE_FLOAT, 3, copy_sign, FLOW_NEXT},
    {"min", TYPE_FLOAT, 3, minimum, FLOW_NEXT},
    {"max", TYPE_FLOAT, 3, maximum, FLOW_NEXT},
    {"setp", TYPE_FLOAT, 3, compare, FLOW_NEXT},
    {"setp.and", TYPE_FLOAT, 4, compare_and, FLOW_NEXT},
    {"setp.or", TYPE_FLOAT, 4, compare_or, FLOW_NEXT},
    {"setp.xor", TYPE_FLOAT, 4, compare_xor, FLOW_NEXT},
    {"testp.finite", TYPE_FLOAT, 2, test_finite, FLOW_NEXT},
    {"testp.infinite", TYPE_FLOAT, 2, test_infinite, FLOW_NEXT},
    {"testp.number", TYPE_FLOAT, 2, test_number, FLOW_NEXT},
    {"testp.notanumber", TYPE_FLOAT, 2, test_nan, FLOW_NEXT},
    {"testp.normal", TYPE_FLOAT, 2, test_normal, FLOW_NEXT},
    {"testp.subnormal", TYPE_FLOAT, 2, test_subnormal, FLOW_NEXT},
    {"cvt", TYPE_ANY, 2, convert, FLOW_NEXT},
    {0},
};
