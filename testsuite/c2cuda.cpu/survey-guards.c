// A subscript under a test of its counter is probed at the ends of the iterations that pass.
// { dg-targets cpu } { dg-options -fplugin-arg-c2cuda-dump=inspect }
// { dg-scan-not compiler {for i\.[0-9]+ from} }
// { dg-profile "calls == 2 && serial == 2" }
#include "../c2cuda.cases/check.h"

static void shift(int n, int steps, const int *by, int *out, const int *in)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++)
        for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
            if (i >= by[t])
                out[i] += in[i - by[t] + by[t + 1]];
            if (i + by[t] < n)
                out[i] ^= in[i + by[t] - by[t + 2]];
        }
#pragma kernel_end
}

int main(void)
{
    enum {
        N = 500
    };
    int *all = new_ints(4 * N, 0, 99), *in = all + N;
    // IN is read from -4 to N - 2, so OUT may end at -5 or start at N - 1.
    static const int by[] = {3, 2, 7};
    const int starts[] = {-4 - N, -3 - N, N - 1, N - 2};
    in += 4;
    for (int i = 0; i < 4; i++) {
        shift(N, 1, by, in + starts[i], in);
        SHOW(all, 4 * N);
    }
    return 0;
}
