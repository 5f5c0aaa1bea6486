// Arrays that merely touch, or that are only read, pass the entry check; one shared byte fails.
#include "../c2cuda.cases/check.h"

static void add(int n, char *c, const char *a, const char *b)
{
#pragma kernel_start
    // { dg-optimized "'i' runs in parallel unless 'c' overlaps '.' or 'c' overlaps '.'$" .+1 }
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(500);
    char *p = new_bytes(4 * n), *other = new_bytes(n);
    add(n, p + n, p, p + 2 * n);
    add(n, p, other, other);
    SHOW(p, 4 * n);
    add(n, p + n - 1, p, other);
    add(n, p, other, p + n - 1);
    SHOW(p, 4 * n);
}

// { dg-parallel } { dg-profile "calls == 2 && serial == 2" }
// { dg-reason "^'c' overlaps 'a'$" } { dg-reason "^'c' overlaps 'b'$" }
