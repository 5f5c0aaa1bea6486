// expect: same, heavy
// The loop runs more than 2^31 times, so a 32-bit counter, chunk size or grid index loses iterations.
#include "check.h"

int main(void)
{
    int64_t n = runtime((1LL << 31) + 12345), last = -1;
    uint64_t step = random_bits() | 1, sum = random_bits();

    // An optimising build replaces this loop by its closed form; -O0 takes seconds.
#pragma kernel_start
    for (int64_t i = 0; i < n; i++) {
        sum += step;
        last = i;
    }
#pragma kernel_end

    show_hash("sum", sum);
    printf("last=%lld\n", (long long)last);
    return 0;
}

// { dg-targets cpu }
