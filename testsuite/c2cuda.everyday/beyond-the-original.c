// What an entry or a thread evaluates where the original would not must neither trap nor run on.
// { dg-levels -O0 -O2 } { dg-targets cpu } { dg-status 3 } { dg-prune-output "no loop in this region" }
#include <limits.h>

#include "../c2cuda.cases/check.h"

enum { N = 5000 };

static void guarded_start(int n, int w, const int *use, int *c, const int *z)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        int k = 0, s = 0;
        if (use[i])
            k = i * (w / (i - 3));
        for (int j = 0; j < 4; j++) {
            s += z[k];
            if (s & 1)
                k++;
        }
        c[i] = s + k;
    }
#pragma kernel_end
    SHOW(c, n);
}

// A count means nothing unless its state is positive, which only the loop can test.
static void unused_bounds(int n, const int *a, const int *count, int *state)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-missed "range of .* is not known" }
        if (state[i] > 0)
            for (int j = 0; j < count[i]; j++)
                state[i] = state[i] / 2 + a[a[(i + j) % n]];
#pragma kernel_end
    SHOW(state, n);
}

// Only an iteration after the failure would follow the cycle.
static void list_after_failure(int n, const int *head, const int *next, int *length)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "range of .* is not known" }
        if (head[i] < 0)
            exit(4);
        for (int k = head[i]; k >= 0; k = next[k])
            length[i]++;
    }
#pragma kernel_end
}

// Only those would divide by zero, or never come down to 1.
static void zeroes_after_failure(int n, const int *a, int *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        if (a[i] < 0) {
            printf("the end is at %d\n", i);
            exit(3);
        }
        c[i] = 1000 % a[i];
        for (unsigned x = a[i] * 77031; x != 1; c[i]++)
            x = x & 1 ? 3 * x + 1 : x / 2;
    }
#pragma kernel_end
}

int main(void)
{
    int *use = new_ints(N, 1, 1), *count = new_ints(N, 3, 3), *state = new_ints(N, 0, 1);
    int *a = new_ints(N, 0, N - 1), *c = new_ints(N, 0, 0), next[] = {0, -1};
    use[0] = use[1] = use[2] = use[3] = 0;
    guarded_start(100, runtime(80), use, c, a);
    for (int i = 0; i < N; i++)
        count[i] = state[i] ? 3 : INT_MAX;
    unused_bounds(N, a, count, state);

    for (int i = 0; i < N; i++)
        a[i] = i < 1500 ? 1 : i == 1500 ? -1 : 0;
    list_after_failure(1500, a, next, c);
    zeroes_after_failure(N, a, c);
}

// { dg-parallel in=guarded_start } { dg-parallel in=zeroes_after_failure }
