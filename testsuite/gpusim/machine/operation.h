/* operation.h: the instruction set. */
#ifndef GPUSIM_OPERATION_H
#define GPUSIM_OPERATION_H

#include "testsuite/gpusim/machine/warp.h"

struct operation {
    const char *name;       /* The opcode, less the suffixes that struct mode holds. */
    enum type_kind kinds;   /* What its first type may be. */
    unsigned operand_count; /* Counting a vector of a load or store as one. */
    handler *run;
    enum flow flow;
};

/* Each table ends with a null name. */
extern const struct operation integer_operations[], float_operations[], memory_operations[],
    warp_operations[];

/* One lane's result, from its operands. */
typedef uint64_t lane_function(const struct mode *mode, uint64_t a, uint64_t b, uint64_t c);

static ALWAYS_INLINE void map_lanes(struct warp *warp, const struct instruction *in, uint32_t lanes,
                                    lane_function *function)
{
    const struct mode mode = in->mode;
    uint64_t *result = operand(warp, in, 0);
    const uint64_t *a = operand(warp, in, 1), *b = operand(warp, in, 2), *c = operand(warp, in, 3);

    if (lanes == UINT32_MAX) {
        /* RESULT may be an operand, but lanes do not mix. */
#pragma GCC ivdep
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            result[lane] = function(&mode, a[lane], b[lane], c[lane]);
        return;
    }
    FOR_EACH_LANE (lane, lanes)
        result[lane] = function(&mode, a[lane], b[lane], c[lane]);
}

/* Define the handler NAME, which gives each lane VALUE: an expression in mode, a, b and c. */
#define LANEWISE(name, value)                                                                      \
    static inline uint64_t name##_lane(const struct mode *mode, uint64_t a, uint64_t b,            \
                                       uint64_t c)                                                 \
    {                                                                                              \
        (void)mode, (void)a, (void)b, (void)c;                                                     \
        return (value);                                                                            \
    }                                                                                              \
    WIDE static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)         \
    {                                                                                              \
        map_lanes(warp, in, lanes, name##_lane);                                                   \
    }

/* Return the integer of TYPE in VALUE, extended to 64 bits. */
static inline uint64_t extend(const struct type *type, uint64_t value)
{
    return ((value & type->mask) ^ type->sign) - type->sign;
}

static inline bool integer_less(const struct type *type, uint64_t a, uint64_t b)
{
    return ((a & type->mask) ^ type->sign) < ((b & type->mask) ^ type->sign);
}

/* Return the sum of the floating-point numbers A and B. */
uint64_t float_sum(const struct mode *mode, uint64_t a, uint64_t b);

/* The handler of 'cvt' from one integer type to another. */
handler convert_integer;

#endif
