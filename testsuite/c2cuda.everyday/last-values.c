// Scalars that some iterations assign and use are private, and end with the last value assigned.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

#define CASE(name) static void name(int n, int m, double *out, const double *a)

static struct {
    double x, y;
} latest;

CASE(in_a_branch)
{
    double p = -1, q = -2;
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            if (a[i + j] > 0.5) {
                p = a[i + j] + out[i];
                q = p * j;
                out[i] = p - q;
            }
#pragma kernel_end
    printf("%a %a\n", p, q);
}

CASE(in_members)
{
#pragma kernel_start
    for (int i = n - 1; i >= 0; i--) { // { dg-optimized "'i' runs in parallel" }
        latest.y = out[i] * m;
        if (a[i] < 0)
            continue;
        latest.x = latest.y + a[i];
        out[i] = latest.x * latest.x;
    }
#pragma kernel_end
    SHOW(&latest, 1);
}

CASE(after_a_while)
{
    int steps = -1;
    double z = 7;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        z = a[i];
        for (steps = 0; steps < m && z < 1; steps++)
            z = z * z + 0.4;
        out[i] = steps;
    }
#pragma kernel_end
    printf("%d %a\n", steps, z);
}

CASE(read_when_not_assigned)
{
    double held = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'held' carries" }
        if (a[i] > 0)
            held = a[i] * m;
        out[i] = held;
    }
#pragma kernel_end
}

int main(void)
{
    static void (*const cases[])(int, int, double *, const double *) = {
        in_a_branch, in_members, after_a_while, read_when_not_assigned};
    static const int sizes[][2] = {{0, 3}, {1, 1}, {50, 0}, {300, 5}, {299, 2}};
    double *a = new_doubles(310), *out = new_doubles(300);
    for (int s = 0; s < 5; s++)
        for (int k = 0; k < 4; k++) {
            cases[k](sizes[s][0], sizes[s][1], out, a);
            SHOW(out, 300);
        }
}

// { dg-profile "regions == 3 && serial == 0" } { dg-prune-output "no loop in this region" }
