/* SPDX-License-Identifier: MIT-0 */
/* verify-value.c: arithmetic with a running bound on its rounding.

   An operation on exact operands is exact unless it takes a liberty.  Any other adds one unit in
   the last place to the errors that it passes on: half of one for each of two evaluations. */
#include "runtime/verify-value.h"

#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    LIBRARY_UNITS = 16, /* What OpenCL allows its worst function. */
    QUOTIENT_UNITS = 4  /* GCC may refine an estimate of a reciprocal or of a root. */
};

static bool is_wide(int type)
{
    return script_size(type) > (int)sizeof(double);
}

static bool is_float(int type)
{
    return script_size(type) == sizeof(float);
}

int value_bytes(int type)
{
    const int extended_digits = 64, extended_bytes = 10;

    return is_wide(type) && LDBL_MANT_DIG == extended_digits ? extended_bytes : script_size(type);
}

static long wrapped(int type, unsigned long bits)
{
    const int spare = 64 - CHAR_BIT * script_size(type);

    return type & SCRIPT_SIGNED ? (long)(bits << spare) >> spare : (long)(bits << spare >> spare);
}

#define READ(T, bytes) (*(T *)memcpy(&(T){0}, bytes, sizeof(T)))
#define WRITE(T, bytes, value) memcpy(bytes, &(T){(T)(value)}, sizeof(T))

struct value value_read(int type, const void *bytes)
{
    const int size = script_size(type);
    struct value value = {0};

    if (is_wide(type))
        memcpy(&value.wide, bytes, (size_t)value_bytes(type));
    else if (size == sizeof(long))
        value.integer = READ(long, bytes);
    else if (type & SCRIPT_REAL)
        value.real = READ(float, bytes);
    else
        value.integer = wrapped(type, size == 1   ? READ(unsigned char, bytes)
                                      : size == 2 ? READ(unsigned short, bytes)
                                                  : READ(unsigned, bytes));
    return value;
}

void value_write(int type, const struct value *value, void *bytes)
{
    const int size = script_size(type);

    if (is_wide(type))
        memcpy(bytes, &value->wide, (size_t)value_bytes(type));
    else if (size == sizeof(long))
        WRITE(long, bytes, value->integer);
    else if (type & SCRIPT_REAL)
        WRITE(float, bytes, value->real);
    else if (size == 1)
        WRITE(unsigned char, bytes, value->integer);
    else if (size == 2)
        WRITE(unsigned short, bytes, value->integer);
    else
        WRITE(unsigned, bytes, value->integer);
}

long double value_real(int type, const struct value *value)
{
    if (type & SCRIPT_REAL)
        return is_wide(type) ? value->wide : value->real;
    return type & SCRIPT_SIGNED ? (long double)value->integer
                                : (long double)(unsigned long)value->integer;
}

struct value value_of_real(int type, long double real)
{
    struct value value = {0};

    if (is_wide(type))
        value.wide = real;
    else if (type & SCRIPT_REAL)
        value.real = is_float(type) ? (float)real : (double)real;
    else if (type & SCRIPT_BOOL)
        value.integer = real != 0;
    else
        value.integer = wrapped(type, real < 0 ? (unsigned long)(long)real : (unsigned long)real);
    return value;
}

double value_magnitude(int type, const struct value *value)
{
    return fabs(is_wide(type) ? (double)value->wide : value->real);
}

double value_epsilon(int type)
{
    return is_wide(type) ? LDBL_EPSILON : is_float(type) ? FLT_EPSILON : DBL_EPSILON;
}

/* At least one unit in the last place of a number of this SIZE, or two if rounding is directed.
   Numbers that are not normal may be flushed. */
static double unit(int type, double size)
{
    static volatile const float one = 1, little = 0x1p-30f;
    const bool is_nearest = one + little == one - little;

    return (is_nearest ? 1 : 2) * value_epsilon(type) * size + (is_float(type) ? FLT_MIN : DBL_MIN);
}

/* Nothing is known of a value that may have overflowed. */
static void settle(int type, struct value *value)
{
    const double largest = is_float(type) ? FLT_MAX : DBL_MAX;

    if (value->slack.error != 0 && !(value_magnitude(type, value) + value->slack.error <= largest))
        value->slack.error = INFINITY;
}

static bool compares(int op)
{
    return op >= SCRIPT_LESS;
}

static bool holds(int op, bool is_less, bool is_equal, bool is_greater)
{
    switch (op) {
    case SCRIPT_LESS:
        return is_less;
    case SCRIPT_LESS_EQUAL:
        return is_less || is_equal;
    case SCRIPT_GREATER:
        return is_greater;
    case SCRIPT_GREATER_EQUAL:
        return is_greater || is_equal;
    default:
        return is_equal == (op == SCRIPT_EQUAL);
    }
}

static unsigned long quotient(int op, bool is_signed, long a, long b)
{
    if (!is_signed)
        return op == SCRIPT_REMAINDER ? (unsigned long)a % (unsigned long)b
                                      : (unsigned long)a / (unsigned long)b;
    if (b == -1)
        return op == SCRIPT_REMAINDER ? 0 : -(unsigned long)a;
    return (unsigned long)(op == SCRIPT_REMAINDER ? a % b
                           : op == SCRIPT_DIVIDE  ? a / b
                                                  : floor_divide(a, b));
}

static unsigned long integer_result(const struct c2cuda_step *step, unsigned long a,
                                    unsigned long b)
{
    const bool is_signed = step->from & SCRIPT_SIGNED;
    const bool is_less = is_signed ? (long)a < (long)b : a < b;

    switch (step->op) {
    case SCRIPT_CONVERT:
        return step->type & SCRIPT_BOOL ? a != 0 : a;
    case SCRIPT_NEGATE:
        return -a;
    case SCRIPT_COMPLEMENT:
        return ~a;
    case SCRIPT_NOT:
        return !a;
    case SCRIPT_ABS:
        return is_signed && (long)a < 0 ? -a : a;
    case SCRIPT_ADD:
        return a + b;
    case SCRIPT_SUBTRACT:
        return a - b;
    case SCRIPT_MULTIPLY:
        return a * b;
    case SCRIPT_DIVIDE:
    case SCRIPT_REMAINDER:
    case SCRIPT_FLOOR_DIVIDE:
        return quotient(step->op, is_signed, (long)a, (long)b);
    case SCRIPT_MIN:
        return is_less ? a : b;
    case SCRIPT_MAX:
        return is_less ? b : a;
    case SCRIPT_AND:
        return a & b;
    case SCRIPT_OR:
        return a | b;
    case SCRIPT_XOR:
        return a ^ b;
    case SCRIPT_SHIFT_LEFT:
        return a << b % 64;
    case SCRIPT_SHIFT_RIGHT:
        return is_signed ? (unsigned long)((long)a >> b % 64) : a >> b % 64;
    default:
        return holds(step->op, is_less, a == b, !is_less && a != b);
    }
}

#define ARITHMETIC(op, a, b)                                                                       \
    ((op) == SCRIPT_ADD        ? (a) + (b)                                                         \
     : (op) == SCRIPT_SUBTRACT ? (a) - (b)                                                         \
     : (op) == SCRIPT_MULTIPLY ? (a) * (b)                                                         \
                               : (a) / (b))

static double mass_of(int type, const struct value *value)
{
    return value->slack.depth ? value->slack.mass
                              : value_magnitude(type, value) + value->slack.error;
}

/* However n terms are grouped, two sums differ by at most n - 1 units of their mass. */
static void bound_regrouped_sum(int type, const struct value *a, const struct value *b,
                                struct slack *sum)
{
    const double left = mass_of(type, a), right = mass_of(type, b);
    const int deepest = a->slack.depth > b->slack.depth ? a->slack.depth : b->slack.depth;

    sum->depth = deepest + (deepest < INT_MAX);
    sum->mass = left + right;
    sum->error += unit(type, (double)(sum->depth - a->slack.depth) * left +
                                 (double)(sum->depth - b->slack.depth) * right);
}

static void bound_sum(int type, const struct value *a, const struct value *b, struct value *sum)
{
    sum->slack.error = a->slack.error + b->slack.error +
                       (a->slack.is_product ? unit(type, value_magnitude(type, a)) : 0) +
                       (b->slack.is_product ? unit(type, value_magnitude(type, b)) : 0);
    if (sum->slack.regroups)
        bound_regrouped_sum(type, a, b, &sum->slack);
    else if (sum->slack.error != 0)
        sum->slack.error += unit(type, value_magnitude(type, sum) + sum->slack.error);
}

static bool is_rounded_product(int type, const struct value *a, const struct value *b,
                               const struct value *product)
{
    if (is_float(type))
        return a->real * b->real != product->real;
    return is_wide(type) || fabs(product->real) < DBL_MIN / DBL_EPSILON
               ? value_magnitude(type, a) != 0 && value_magnitude(type, b) != 0
               : fma(a->real, b->real, -product->real) != 0;
}

static void bound_product(const struct c2cuda_step *step, const struct value *a,
                          const struct value *b, struct value *result)
{
    const int type = step->type;
    const double size = value_magnitude(type, result),
                 divisor = value_magnitude(type, b) - b->slack.error;
    struct slack *slack = &result->slack;

    if (a->slack.error == 0 && b->slack.error == 0 && !slack->regroups) {
        slack->is_product = step->flags & SCRIPT_FUSES && is_rounded_product(type, a, b, result);
        return;
    }
    if (step->op == SCRIPT_MULTIPLY)
        slack->error = value_magnitude(type, a) * b->slack.error +
                       (value_magnitude(type, b) + b->slack.error) * a->slack.error;
    else
        slack->error = divisor > 0 ? (a->slack.error + size * b->slack.error) / divisor : INFINITY;
    const bool is_estimate = step->op == SCRIPT_DIVIDE && step->flags & SCRIPT_LOOSE;
    slack->error += (is_estimate ? QUOTIENT_UNITS : 1) * unit(type, size + slack->error);
    slack->is_product = step->flags & SCRIPT_FUSES;
}

static struct value arithmetic(const struct c2cuda_step *step, const struct value *a,
                               const struct value *b)
{
    struct value result = {.slack.regroups = a->slack.regroups || b->slack.regroups ||
                                             step->flags & SCRIPT_LOOSE};

    if (is_wide(step->type))
        result.wide = ARITHMETIC(step->op, a->wide, b->wide);
    else if (is_float(step->type))
        result.real = ARITHMETIC(step->op, (float)a->real, (float)b->real);
    else
        result.real = ARITHMETIC(step->op, a->real, b->real);
    if (step->op == SCRIPT_ADD || step->op == SCRIPT_SUBTRACT)
        bound_sum(step->type, a, b, &result);
    else
        bound_product(step, a, b, &result);
    settle(step->type, &result);
    return result;
}

static struct value comparison(const struct c2cuda_step *step, const struct value *a,
                               const struct value *b)
{
    const long double x = value_real(step->from, a), y = value_real(step->from, b);
    const double error = a->slack.error + b->slack.error;
    const bool is_open = error != 0 && !(fabsl(x - y) > error);

    return (struct value){.integer = holds(step->op, x<y, x == y, x> y),
                          .slack.error = is_open ? INFINITY : 0};
}

static struct value extreme(const struct c2cuda_step *step, const struct value *a,
                            const struct value *b)
{
    const long double x = value_real(step->type, a), y = value_real(step->type, b);
    struct value result = (step->op == SCRIPT_MIN ? x < y : x > y) ? *a : *b;

    if (!(fabsl(x - y) > a->slack.error + b->slack.error))
        result.slack.error = fmax(a->slack.error, b->slack.error);
    return result;
}

/* It is exact if the whole interval gives one integer. */
static struct value truncation(const struct c2cuda_step *step, const struct value *a)
{
    const long double x = value_real(step->from, a);
    const double error = a->slack.error;
    struct value result = value_of_real(step->type, x);

    if (error != 0 &&
        (step->type & SCRIPT_BOOL ? !(fabsl(x) > error) : truncl(x - error) != truncl(x + error)))
        result.slack.error = INFINITY;
    return result;
}

static struct value conversion(const struct c2cuda_step *step, const struct value *a)
{
    const bool is_loose = step->flags & SCRIPT_LOOSE;

    if (!(step->type & SCRIPT_REAL))
        return truncation(step, a);
    struct value result = value_of_real(step->type, value_real(step->from, a));
    const bool may_round =
        !(step->from & SCRIPT_REAL) || script_size(step->type) < script_size(step->from);
    result.slack = a->slack;
    if (may_round && (a->slack.error != 0 || is_loose))
        result.slack.error += unit(step->type, mass_of(step->type, &result));
    settle(step->type, &result);
    return result;
}

static struct value reinterpretation(const struct c2cuda_step *step, const struct value *a)
{
    char bytes[LARGEST_VALUE];

    value_write(step->from, a, bytes);
    struct value result = value_read(step->type, bytes);
    result.slack.error = a->slack.error != 0 ? INFINITY : 0;
    return result;
}

static struct value with_other_sign(const struct c2cuda_step *step, const struct value *a)
{
    struct value result = *a;

    if (is_wide(step->type))
        result.wide = step->op == SCRIPT_ABS ? fabsl(a->wide) : -a->wide;
    else
        result.real = step->op == SCRIPT_ABS ? fabs(a->real) : -a->real;
    return result;
}

static struct value real_result(const struct c2cuda_step *step, const struct value *a,
                                const struct value *b)
{
    switch (step->op) {
    case SCRIPT_CONVERT:
        return conversion(step, a);
    case SCRIPT_BITCAST:
        return reinterpretation(step, a);
    case SCRIPT_NEGATE:
    case SCRIPT_ABS:
        return with_other_sign(step, a);
    case SCRIPT_MIN:
    case SCRIPT_MAX:
        return extreme(step, a, b);
    default:
        return compares(step->op) ? comparison(step, a, b) : arithmetic(step, a, b);
    }
}

bool value_compute(const struct c2cuda_step *step, const struct value *left,
                   const struct value *right, struct value *to)
{
    if ((step->type | step->from) & SCRIPT_REAL || step->op == SCRIPT_BITCAST) {
        *to = real_result(step, left, right);
        return true;
    }
    if (step->op >= SCRIPT_DIVIDE && step->op <= SCRIPT_FLOOR_DIVIDE && !right->integer)
        return false;
    to->integer = wrapped(step->type, integer_result(step, (unsigned long)left->integer,
                                                     (unsigned long)right->integer));
    to->slack = (struct slack){.error = left->slack.error + right->slack.error};
    return true;
}

#define CALL(T, function, count, x)                                                                \
    ((count) == 1   ? ((T(*)(T))(function))((T)(x)[0])                                             \
     : (count) == 2 ? ((T(*)(T, T))(function))((T)(x)[0], (T)(x)[1])                               \
                    : ((T(*)(T, T, T))(function))((T)(x)[0], (T)(x)[1], (T)(x)[2]))

static long double applied(int type, void (*function)(void), int count, const long double *x)
{
    return is_wide(type)    ? CALL(long double, function, count, x)
           : is_float(type) ? CALL(float, function, count, x)
                            : CALL(double, function, count, x);
}

/* How far RESULT moves as argument I of X goes across ERROR either way.  The ends of so wide an
   interval alone would miss the turns of a periodic function. */
static double sensitivity(int type, void (*function)(void), int count, long double *x, int i,
                          double error, long double result)
{
    const long double middle = x[i];
    const double reach = error + unit(type, (double)fabsl(middle));
    const int probes = reach > 0x1p-10 ? 7 : 1;
    double farthest = 0;

    for (int k = -probes; k <= probes && isfinite(farthest); k++) {
        x[i] = middle + (long double)reach * k / probes;
        const double distance = k ? (double)fabsl(applied(type, function, count, x) - result) : 0;
        farthest = isnan(distance) ? INFINITY : fmax(farthest, distance);
    }
    x[i] = middle;
    return farthest;
}

/* GCC may take a power by way of its logarithm. */
static double own_units(const struct c2cuda_step *step, double size, bool is_vendors)
{
    const bool is_inexact = step->flags & SCRIPT_VENDOR;

    if (step->flags & SCRIPT_LOOSE)
        return is_inexact ? LIBRARY_UNITS + (size > 0 ? fabs(log(size)) : 0) : QUOTIENT_UNITS;
    return is_inexact && is_vendors ? LIBRARY_UNITS : 0;
}

struct value value_call(const struct c2cuda_step *step, void (*function)(void),
                        const struct value *arguments, int count, bool is_vendors)
{
    const int type = step->type;
    const bool is_rewritten = step->flags & SCRIPT_LOOSE && step->flags & SCRIPT_VENDOR;
    long double x[3] = {0};
    bool is_exact = true;

    for (int i = 0; i < count; i++)
        x[i] = value_real(type, &arguments[i]);
    const long double real = applied(type, function, count, x);
    struct value result = value_of_real(type, real);
    for (int i = 0; i < count; i++) {
        const double error = arguments[i].slack.error;

        is_exact &= error == 0;
        if (error != 0 || is_rewritten)
            result.slack.error += sensitivity(type, function, count, x, i, error, real);
    }

    const double size = value_magnitude(type, &result);
    const double units = own_units(step, size, is_vendors) + (is_exact ? 0 : 2);
    if (units > 0 && (isfinite(real) || !is_exact))
        result.slack.error += units * unit(type, size);
    if (step->flags & SCRIPT_ANY_ZERO && x[0] == 0 && x[1] == 0 && signbit(x[0]) != signbit(x[1]))
        result.slack.error += DBL_MIN;
    result.slack.is_product = step->flags & SCRIPT_FUSES;
    settle(type, &result);
    return result;
}
