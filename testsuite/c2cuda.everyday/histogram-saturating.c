// Bins that stop at a limit, however that is spelt, and from any starting value.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

#define HISTOGRAM(name, type, update) \
    static void name(int n, const int *key, const unsigned char *w, int cap) \
    { \
        type *h = new_bytes(BINS * sizeof *h); \
        for (int b = 0; b < BINS; b += 2) \
            h[b] = b; \
        _Pragma("kernel_start") \
        for (int i = 0; i < n; i++) { \
            int b = key[i]; \
            update; \
        } \
        _Pragma("kernel_end") \
        SHOW(h, BINS); \
    }

enum { BINS = 64 };

HISTOGRAM(below, unsigned char, if (h[b] < 255) h[b]++) // { dg-optimized "reduction into 'h'" }
HISTOGRAM(unequal, unsigned char, if (h[b] != 255) ++h[b]) // { dg-optimized "reduction into 'h'" }
HISTOGRAM(given, signed char, if (w[i] > 9 && h[b] < cap) h[b] += 1) // { dg-optimized "reduction into 'h'" }
HISTOGRAM(least, short, h[b] = MIN(h[b] + 3, 500)) // { dg-optimized "reduction into 'h'" }
HISTOGRAM(truth, unsigned short, h[b] += h[b] < 90) // { dg-optimized "reduction into 'h'" }
HISTOGRAM(forced, int, h[b] = h[b] >= 70 ? 70 : h[b] + 1) // { dg-optimized "reduction into 'h'" }
HISTOGRAM(weighted, unsigned short, int v = h[b] + w[i]; h[b] = v > 65535 ? 65535 : v) // { dg-optimized "reduction into 'h'" }

// The order of these updates matters.
HISTOGRAM(overshoots, unsigned char, if (h[b] < 200) h[b] += w[i]) // { dg-bogus "reduction" }
HISTOGRAM(both_ways, short, h[b] = MIN(h[b] + (w[i] - 100), 500)) // { dg-bogus "reduction" }
HISTOGRAM(skips, unsigned char, if (h[b] != 100) h[b] += 2) // { dg-bogus "reduction" }
HISTOGRAM(mixed, unsigned, h[b] += w[i]; h[key[n - 1 - i]] ^= i) // { dg-bogus "reduction" }
HISTOGRAM(scaled, unsigned, h[b] = h[b] * 3 + w[i]) // { dg-bogus "reduction" }
HISTOGRAM(wraps, unsigned char, h[b] = h[b] < (size_t)cap - 2 ? h[b] + 2 : (size_t)cap) // { dg-bogus "reduction" }

int main(void)
{
    int n = runtime(9001);
    int *key = new_ints(n, 0, BINS - 2);
    unsigned char *w = new_bytes(n);
    for (int i = 0; i < n; i++)
        key[i] = i % 3 ? key[i] * key[i] / BINS : 4;
    below(n, key, w, 0); unequal(n, key, w, 0); least(n, key, w, 0); truth(n, key, w, 0);
    given(n, key, w, 100); given(n, key, w, 300);
    forced(n, key, w, 0); weighted(n, key, w, 0);
    overshoots(n, key, w, 0); both_ways(n, key, w, 0); skips(n, key, w, 0);
    mixed(n, key, w, 0); scaled(n, key, w, 0); wraps(n, key, w, 1);
}

// { dg-profile "calls == 7" } { dg-parallel in=below } { dg-reason "limit of .h. is outside its type" }
// { dg-reason "two iterations reach one element of .h." }
