/* SPDX-License-Identifier: MIT-0 */
/* verify-value.h: the values of a replay, each with a bound on what rounding may do to it. */
#ifndef C2CUDA_RUNTIME_VERIFY_VALUE_H
#define C2CUDA_RUNTIME_VERIFY_VALUE_H

#include <stdbool.h>

#include "runtime/abi.h"
#include "runtime/script.h"

enum {
    LARGEST_VALUE = 16
};

/* All zeroes for a value that every permitted evaluation gives the same bits. */
struct slack {
    /* How far apart two such evaluations can be.  Infinite if nothing is known, which is all that
       an integer has besides 0. */
    double error;
    double mass;     /* Of a sum that may be regrouped: that of its terms' magnitudes. */
    int depth;       /* How many additions its first term has been through. */
    bool regroups;   /* It is such a sum, or such a product. */
    bool is_product; /* An addition may take it before it is rounded. */
};

struct value {
    long double wide;
    union {
        long integer; /* Extended as its type says. */
        double real;  /* Also a float. */
    };
    struct slack slack;
};

static inline int script_size(int type)
{
    return type & SCRIPT_SIZE;
}

/* For B > 0. */
static inline long floor_divide(long a, long b)
{
    return a / b - (a % b < 0);
}

/* How many of the bytes of TYPE are not padding. */
int value_bytes(int type);

/* BYTES need not be aligned.  The value is exact. */
struct value value_read(int type, const void *bytes);
/* Store value_bytes of them. */
void value_write(int type, const struct value *value, void *bytes);

long double value_real(int type, const struct value *value);
struct value value_of_real(int type, long double real);
/* For a real TYPE. */
double value_magnitude(int type, const struct value *value);
double value_epsilon(int type);

/* Set TO, which may be an operand, by the operation STEP.  Return false if that would trap. */
bool value_compute(const struct c2cuda_step *step, const struct value *left,
                   const struct value *right, struct value *to);

/* Call FUNCTION of libm, as STEP does.  IS_VENDORS: a device's library may stand in for it. */
struct value value_call(const struct c2cuda_step *step, void (*function)(void),
                        const struct value *arguments, int count, bool is_vendors);

#endif
