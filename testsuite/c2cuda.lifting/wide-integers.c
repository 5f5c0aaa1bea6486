/* 128-bit integers are pairs of words. */
/* { dg-levels -O0 -O2 } { dg-parallel } */
#include <stdint.h>

#include "../c2cuda.cases/check.h"

enum { N = 400 };
typedef unsigned __int128 wide;
static wide states[N];
static uint64_t out[N][3];

static uint64_t mix(uint64_t a, uint64_t b)
{
    const wide product = (wide)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static wide step(wide state, wide increment)
{
    return state * ((wide)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645) + increment;
}

static void advance(wide increment)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        const wide x = states[i] = step(states[i] - i, increment);
        const __int128 y = (__int128)(long)x * (200 - i);
        out[i][0] += mix(x, ~x >> 100) + (long)(y >> 70) + (long)(-y >> 3);
        out[i][1] += (x << 7 ^ x << 90) >> 60;
        out[i][2] += (y < 0) + 2 * (x >= increment) + 4 * (y == 0) + (y > (long)x ? 8 : 0);
    }
#pragma kernel_end
}

int main(void)
{
    advance(runtime(1));
    advance((wide)runtime(77) << 120 | 12345);
    SHOW(states, N);
    SHOW(out, N);
}
