// The cheapest test that can separate two accesses does.
// { dg-options -fplugin-arg-c2cuda-dump=loops } { dg-targets cpu }
#include "../c2cuda.cases/check.h"

// An even subscript is never an odd one.
// { dg-scan compiler {by_gcd, [^\n]*\n[^\n]*independent\n[^\n]*gcd 2, banerjee 1, isl 0} }
static void by_gcd(int n, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        a[2 * i] = a[2 * i + 3] + 1;
#pragma kernel_end
}

// The constant bounds keep the halves apart.
// { dg-scan compiler {by_banerjee, [^\n]*\n[^\n]*independent\n[^\n]*gcd 0, banerjee 3, isl 0} }
static void by_banerjee(int *a)
{
#pragma kernel_start
    for (int i = 0; i < 100; i++) // { dg-optimized "'i' runs in parallel$" }
        a[i] = a[i + 100] * 3;
#pragma kernel_end
}

// So does a bound that is only a symbol.
// { dg-scan compiler {by_isl, [^\n]*\n[^\n]*independent\n[^\n]*gcd 0, banerjee 1, isl 2} }
static void by_isl(int n, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        a[i] = a[2 * n - 1 - i] - 7;
#pragma kernel_end
}

// With one more iteration, the halves share an element.
static void by_none(int *a)
{
#pragma kernel_start // { dg-warning "no loop in this region was improved" }
    for (int i = 0; i <= 100; i++) // { dg-missed {'a\[i\]' overwrites what 'a\[i\+100\]' read} }
        a[i] = a[i + 100] * 3;
#pragma kernel_end
}

int main(void)
{
    int *a = new_ints(400, -99, 99);
    by_gcd(runtime(150), a);
    by_banerjee(a);
    by_isl(runtime(200), a);
    by_none(a);
    SHOW(a, 400);
}

// { dg-profile "calls == 3 && parallel_launches == 3" }
