/* arithmetic.h: what arithmetic.def needs, on the device and on the host. */
#ifndef GPUSIM_TEST_ARITHMETIC_H
#define GPUSIM_TEST_ARITHMETIC_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CALLED static __device__ __noinline__
#define INLINED static __device__
#else
#define CALLED static inline
#define INLINED static inline
#endif

typedef int8_t s8;
typedef uint8_t u8;
typedef int16_t s16;
typedef uint16_t u16;
typedef int32_t s32;
typedef uint32_t u32;
typedef int64_t s64;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

struct padded {
    s8 small;
    f64 large;
    u16 few[3];
};

INLINED bool is_extremum(const char *name)
{
    return name[0] == 'f' && name[1] == 'm' && name[2] != 'o';
}

CALLED void exchange(u32 *a, u32 *b)
{
    u32 old = *a;

    *a = *b;
    *b = old;
}

INLINED u32 shuffled_table(u32 a, u32 b, u32 c)
{
    u32 table[16];

    for (u32 i = 0; i < 16; i++)
        table[i] = a * i + b;
    exchange(&table[a % 16], &table[b % 16]);
    if (c & 16)
        exchange(&table[0], &table[c % 16]);
    return table[c % 16] - table[a % 16];
}

INLINED u32 dispatch(u32 a, u32 b, u32 c)
{
    switch (a % 7) {
    case 0:
        return b + c;
    case 1:
        return b / (c | 1);
    case 2:
        return b * c;
    case 3:
        return b % (c | 2);
    case 5:
        return b >> c % 32;
    default:
        return a;
    }
}

CALLED u32 collatz_steps(u64 n)
{
    u32 steps = 0;

    for (; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

CALLED struct padded scaled(struct padded value, u32 index)
{
    value.large *= value.small;
    value.few[index % 3] += 5;
    return value;
}

INLINED f64 through_structure(u32 a, u32 b, u32 c)
{
    struct padded value = {(s8)a, (f64)b, {(u16)a, (u16)b, (u16)c}};

    value = scaled(value, c);
    return value.large + value.few[0] - value.few[2];
}

#endif
