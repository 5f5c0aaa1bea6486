// Rows that the members of an array of structures point to.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"

struct node {
    int degree;
    int *edges;
    double rank, *history;
};

static void spread(int n, const struct node *g, double *next)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless 'next' overlaps" }
        double sum = 0;
        for (int k = 0; k < g[i].degree; k++)
            sum += g[g[i].edges[k]].rank;
        next[i] = 0.15 + 0.85 * sum;
    }
#pragma kernel_end
    SHOW(next, n);
}

static void record(int n, int m, struct node *g)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-optimized "'i' runs in parallel .*'g...history'" }
        struct node *self = &g[i];
        for (int t = 0; t < m; t++)
            self->history[t] += self->rank * g[i - 1].edges[t];
        self->rank = self->history[0];
    }
#pragma kernel_end
    for (int i = 0; i < n; i += 50)
        SHOW(g[i].history, m);
}

static void relink(int n, struct node *g)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-missed "may change 'g...edges' .pointer." }
        g[i].edges = g[i - 1].edges;
        g[i].degree = g[i].edges[0];
    }
#pragma kernel_end
    printf("%d\n", g[n - 1].degree);
}

int main(void)
{
    int n = runtime(700), m = runtime(5);
    double *next = new_doubles(n);
    struct node *g = allocate(n * sizeof *g);
    for (int i = 0; i < n; i++)
        g[i] = (struct node){i % (m + 1), new_ints(m, 0, n - 1), random_double(), new_doubles(m)};
    spread(n, g, next);
    record(n, m, g);
    spread(n, g, next);
    g[100].history = g[300].history;
    record(n, m, g);
    relink(n, g);
}

// { dg-profile "calls == 2" in=spread } { dg-profile "calls == 1 && serial == 1" in=record }
// { dg-reason "the rows of .g...history. overlap" }
// { dg-opencl pocl }
