// Products and quotients of complex numbers made of awkward parts, and of random ones.
#include <complex.h>
#include <float.h>
#include <math.h>

#include "../c2cuda.cases/check.h"

enum {
    AWKWARD = 12,
    COMBINATIONS = AWKWARD * AWKWARD * AWKWARD * AWKWARD,
    N = COMBINATIONS + 20000
};

// The sign and payload of a NaN are not kept.
static uint64_t hash_real(uint64_t hash, long double x)
{
    char text[64];
    return hash_more(hash, text, snprintf(text, sizeof text, "%La", isnan(x) ? NAN : x));
}

// Exponents cluster at the two ends of the range, at zero, and at the edges of the scaled division.
static long double random_part(int least, int greatest, int digits)
{
    const int centres[] = {least - digits, least, -digits, 0, greatest - digits, greatest};
    const int centre = centres[random_int(0, 5)];
    const int exponent = centre + random_int(-3, 2);
    return ldexpl(random_double(), exponent);
}

#define DEFINE_TEST(name, real, LIMIT)                                                             \
    static void name(void)                                                                         \
    {                                                                                              \
        static const real awkward[AWKWARD] = {                                                     \
            0,           -0.0,         1,        -3,        LIMIT##_TRUE_MIN, -LIMIT##_MIN,        \
            LIMIT##_MAX, -LIMIT##_MAX / 2, INFINITY, -INFINITY, NAN,          LIMIT##_EPSILON};    \
        static real complex z[N], w[N], product[N], quotient[N];                                   \
        for (int i = 0; i < N; i++) {                                                              \
            real *const part[] = {(real *)&z[i], (real *)&z[i] + 1, (real *)&w[i],                 \
                                  (real *)&w[i] + 1};                                              \
            for (int k = 0, digits = i; k < 4; k++, digits /= AWKWARD)                             \
                *part[k] = i < COMBINATIONS                                                        \
                               ? awkward[digits % AWKWARD]                                         \
                               : random_part(LIMIT##_MIN_EXP, LIMIT##_MAX_EXP, LIMIT##_MANT_DIG);  \
        }                                                                                          \
        _Pragma("kernel_start") for (int i = 0; i < N; i++)                                        \
        {                                                                                          \
            product[i] = z[i] * w[i];                                                              \
            quotient[i] = z[i] / w[i];                                                             \
        }                                                                                          \
        _Pragma("kernel_end") uint64_t products = 0, quotients = 0;                                \
        for (int i = 0; i < N; i++) {                                                              \
            products = hash_real(hash_real(products, creall(product[i])), cimagl(product[i]));     \
            quotients = hash_real(hash_real(quotients, creall(quotient[i])), cimagl(quotient[i])); \
        }                                                                                          \
        show_hash(#real " products", products);                                                    \
        show_hash(#real " quotients", quotients);                                                  \
    }

DEFINE_TEST(in_float, float, FLT)
DEFINE_TEST(in_double, double, DBL)
DEFINE_TEST(in_long_double, long double, LDBL)

int main(void)
{
    in_float();
    in_double();
    in_long_double();
}
