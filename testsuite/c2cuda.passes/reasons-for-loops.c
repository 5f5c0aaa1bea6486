// Each reason for which one loop stays sequential while the loop around it is parallel.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

static void scalar(int n, unsigned a[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        unsigned state = i;
        // { dg-note "assign the variable in each iteration" .+2 }
        // { dg-missed {'state' carries a value from one iteration to the next \[scalar\]} .+1 }
        for (int j = 0; j < n; j++)
            a[i][j] = state = state * 5 + a[i][j];
    }
#pragma kernel_end
}

static void float_order(int n, double a[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        double s = 0;
        // { dg-missed {the sum into 's' would change its rounding \[float-order\]} .+1 }
        for (int j = 0; j < n; j++)
            s += a[i][j];
        a[i][0] = s;
    }
#pragma kernel_end
}

static void uncounted(int n, unsigned *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        unsigned x = a[i];
        while (x > 9) // { dg-missed {iterations is not known when it starts \[uncounted\]} }
            x = x / 10 + x % 10;
        a[i] = x;
    }
#pragma kernel_end
}

static void early_end(int n, unsigned a[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        for (int j = 0; j < n; j++) { // { dg-missed {can end it early \[uncounted\]} }
            if (a[i][j] == 9)
                break;
            a[i][j] += j;
        }
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(40);
    unsigned *a = new_bytes(n * n * sizeof *a);
    double *b = new_doubles(n * n);
    scalar(n, (void *)a);
    SHOW(a, n * n);
    uncounted(n * n, a);
    early_end(n, (void *)a);
    float_order(n, (void *)b);
    SHOW(a, n * n);
    SHOW(b, n * n);
}

// { dg-profile "calls == 4 && parallel_launches >= 4" }
