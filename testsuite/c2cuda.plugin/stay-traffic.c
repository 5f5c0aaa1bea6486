/* Arrays go to a device once and come back once, however many pieces run in between.  An array has
   24,000 bytes, and the bounds leave room for less than one more. */
/* { dg-levels -O0 -O2 } { dg-targets cuda } { dg-options "-g -Wall -Wextra -Werror -Wno-unknown-pragmas" } */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stay.h"

static double a[N], b[N];

static void swapped(double *from, double *to, int n)
{
    double change = 99;
#pragma kernel_start
    while (change > 0.4) {
        for (int i = 0; i < n; i++)
            to[i] = from[i] / 2 + 1;
        change = 0;
        for (int i = 0; i < n; i++)
            if (fabs(to[i] - from[i]) > change)
                change = fabs(to[i] - from[i]);
        change = sqrt(change);
        printf("%s %g\n", "residual", change);
        fflush(stdout);
        double *old = from;
        from = to;
        to = old;
    }
#pragma kernel_end
}
/* { dg-profile "calls == 12 && bytes_to_device < 48000 && bytes_from_device < 72000" in=swapped } */

static void one_element(double *x, int n)
{
    FILE *log = fopen("/dev/null", "w");
#pragma kernel_start
    for (int t = 0; t < STEPS; t++) {
        for (int i = 0; i < n; i++)
            x[i] = x[i] * 0.5 + t;
        x[rand() % n] += x[t];
        fprintf(log, "%g\n", x[n - 1]);
    }
#pragma kernel_end
    fclose(log);
}
/* { dg-profile "calls == 6 && bytes_to_device < 48000 && bytes_from_device < 48000" in=one_element } */

struct grid {
    double *now, *next;
    unsigned steps : 7;
};

static void exchange(double **p, double **q)
{
    double *old = *p;
    *p = *q;
    *q = old;
}

static void advance(struct grid *g)
{
    exchange(&g->now, &g->next);
    g->steps++;
}

static double probe(const struct grid *g, int i)
{
    return g->now[i];
}

static void relax(const double *from, double *to)
{
    for (int i = 0; i < N; i++)
        to[i] = from[N - 1 - i] + 1;
}

static void helpers(struct grid *g)
{
#pragma kernel_start
    while (probe(g, 0) < 12 && rand() >= 0) {
        relax(g->now, g->next);
        advance(g);
    }
#pragma kernel_end
    printf("%d\n", g->steps);
}
/* { dg-profile "calls == 5 && bytes_to_device < 48000 && bytes_from_device < 72000" in=helpers } */

static int counts[4];

static void copied(int n)
{
#pragma kernel_start
    for (int t = 0; t < STEPS; t++) {
        memcpy(b, a, n * sizeof *a);
        for (int i = 0; i < n; i++)
            a[i] = b[n - 1 - i] + counts[1];
        for (int k = 0; k < 4; k++)
            counts[k] += rand() % 3;
    }
#pragma kernel_end
}
/* { dg-profile "calls == 12 && bytes_to_device < 48000 && bytes_from_device < 72000" in=copied } */

int main(void)
{
    fill(a);
    swapped(a, b, N);
    show("swapped", a), show("swapped", b);
    fill(a);
    one_element(a, N);
    show("one_element", a);
    fill(a);
    helpers(&(struct grid){a, b, 0});
    show("helpers", a), show("helpers", b);
    fill(a);
    copied(N);
    show("copied", a), show("copied", b);
}
