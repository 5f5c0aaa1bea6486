/* A region of each kind that a port spells differently.  port.exp has each function called in the
   place of its region. */
#include <limits.h>
#include <math.h>
#include <stdbool.h>

#include "../c2cuda.cases/check.h"
#include "../c2cuda.everyday/fence.h"

struct particle {
    float mass;
    char kind;
    struct {
        double x, y;
    } at;
    short tags[2];
};

struct grid {
    int rows, columns;
    long total;
    double *cells;
};

struct node {
    int degree, *edges;
};

static double square(double x)
{
    return x * x;
}

static int ancestors(int n)
{
    return n < 2 ? 1 : ancestors(n / 2) + ancestors(n / 3);
}

static void product(int m, int n, int p, double a[m][p], double b[p][n], double c[m][n])
{
#pragma kernel_start
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
#pragma kernel_end
}

/* The names are reserved in C++, in CUDA and by the helpers. */
static void shift(size_t class, int new, const int *threadIdx, int *MIN)
{
#pragma kernel_start
    for (size_t this = 0; this < class; this ++)
        MIN[this] = threadIdx[this] < new ? threadIdx[this] : new;
#pragma kernel_end
}

static int relax(int n, double *u, double *v, double tolerance)
{
    int steps = 0;
    double change = 1;
#pragma kernel_start
    while (change > tolerance) {
        for (int i = 1; i < n - 1; i++)
            v[i] = 0.25 * (u[i - 1] + u[i + 1]);
        v[0] = v[1];
        change = 0;
        for (int i = 0; i < n - 1; i++) {
            if (fabs(v[i] - u[i]) > change)
                change = fabs(v[i] - u[i]);
            u[i] = v[i];
        }
        steps++;
    }
#pragma kernel_end
    return steps;
}

static void move(int n, struct particle *p)
{
#pragma kernel_start
    for (int i = n - 1; i >= 0; i--) {
        p[i].at.x += square(p[i].at.y) / p[i].mass;
        p[i].tags[1] = (short)(p[i].tags[0] * p[i].kind);
    }
#pragma kernel_end
}

struct cloud {
    int count;
    struct particle *points;
};

static void weigh(const struct cloud *c)
{
#pragma kernel_start
    for (int i = 0; i < c->count; i++)
        c->points[i].mass += (float)c->points[i].at.x;
#pragma kernel_end
}

static void tally(struct grid *g)
{
#pragma kernel_start
    for (int i = 0; i < g->rows; i++)
        for (int j = 0; j < g->columns; j++)
            g->total += g->cells[i * g->columns + j] > 0;
#pragma kernel_end
}

static int scale = 3;

static int scaled_rows(const struct grid *g)
{
    return scale * g->rows;
}

static int columns_of(const struct grid *g)
{
    return g->columns;
}

/* The callees' names mean other things here. */
static void fill(int n, const struct grid *g, int scale, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[i] = i + columns_of(g + 1);
#pragma kernel_end
    a[0] = scale;
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[i] += scaled_rows(g);
#pragma kernel_end
}

static void lower_triangle(int n, double **a, double **b)
{
#pragma kernel_start
    for (int i = 1; i < n; i++)
        for (int j = 0; j < i; j++)
            a[i][j] += b[i - 1][j];
#pragma kernel_end
}

static void sum_edges(int n, const struct node *nodes, int *sums)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int k = 0; k < nodes[i].degree; k++)
            sums[i] += nodes[i].edges[k];
#pragma kernel_end
}

static void choose(int n, const int *a)
{
    int low = 1000, first = -1, high = -1000, last = -1, least = 1000;
    bool any = false;
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (a[i] < low) {
            low = a[i];
            first = i;
        }
    for (int i = 0; i < n; i++) {
        if (a[i] >= high) {
            high = a[i];
            last = i;
        }
        any = any || a[i] == 3;
    }
    for (int i = 0; i < n; i++)
        least = a[i] < least ? a[i] : least;
#pragma kernel_end
    printf("%d %d %d %d %d %d\n", low, first, high, last, any, least);
}

static void count(int n, const int *keys, int *counts, unsigned char *capped)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        counts[keys[i]]++;
        if (capped[keys[i]] < 60)
            capped[keys[i]]++;
    }
#pragma kernel_end
}

static void scatter(int n, const int *to, const double *from, double *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        out[to[i]] = from[i];
#pragma kernel_end
}

/* OUT is only as long as is needed. */
static void mark(int n, const int *a, int *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (a[i] > 0)
            out[i] = a[i];
#pragma kernel_end
}

/* AT is where the copies start, and changes before they come back. */
static long append(int n, const int *a, int *out, long at)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        out[at + i] = a[i];
    while (at % 7 != 0 && out[0] != 11)
        at++;
#pragma kernel_end
    return at;
}

static void paths(int n, int *t)
{
#pragma kernel_start
    for (int i = n - 2; i >= 0; i--)
        for (int j = 1; j < n; j++)
            t[i * n + j] = (t[i * n + j - 1] + t[(i + 1) * n + j]) % 1000;
#pragma kernel_end
}

static void table(int n, int *t)
{
#pragma kernel_start
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n - 1; j++)
            t[i * n + j] = (t[i * n + j - 1] + t[(i - 1) * n + j + 1]) % 1000;
#pragma kernel_end
}

/* Each of these would overflow without its cast. */
static void widen(int n, const int *a, const int *b, long *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        out[3 * i] = (long)a[i] - 1;
        out[3 * i + 1] = (long)a[i] / b[i];
        out[3 * i + 2] = (long)a[i] % b[i];
    }
#pragma kernel_end
}

/* A remainder decides where the arrays end. */
static void trim(int n, int k, const int *a, int *out)
{
#pragma kernel_start
    for (int i = 0; i < n - k % 4; i++)
        out[i] = a[i + k % 4];
#pragma kernel_end
}

/* The greatest subscripts never come together, and would name an element beyond the array. */
static void slant(int m, int n, const int *a, int *out)
{
#pragma kernel_start
    for (int i = 0; i < m - 1; i++)
        for (int j = 0; j < n; j++)
            out[i * n + j] = a[i * n + j + 1] + a[(i + 1) * n + j];
#pragma kernel_end
}

static void recurse(int n, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[i] = ancestors(i);
#pragma kernel_end
}

static void report(int n, int *a)
{
#pragma kernel_start
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < n; i++)
            a[i] += step;
        a[0] = printf("step %d\n", step);
    }
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (a[i] == 3)
            printf("%d\n", i);
#pragma kernel_end
}

static void test_arrays(int n)
{
    double *a = new_doubles(n * n), *b = new_doubles(n * n), *c = new_doubles(n * n);
    product(n, n - 1, 5, (void *)a, (void *)b, (void *)c);
    product(n, 0, 5, (void *)a, (void *)b, (void *)c);
    product(5, 5, 5, (void *)a, (void *)b, (void *)(a + 3));
    printf("%d\n", relax(n * n, a, b, 0.01));
    struct grid g = {n, n - 2, 7, c};
    tally(&g);
    printf("%ld\n", g.total);

    int *to = new_ints(n, 0, 3);
    scatter(n, to, a, c);
    for (int i = 0; i < n; i++)
        to[i] = 2 * (n - i);
    scatter(n, to, b, c);
    SHOW(a, n * n);
    SHOW(c, n * n);
}

static void test_structures(int n)
{
    struct particle *p = allocate(n * sizeof *p);
    double **a = allocate(n * sizeof *a), **b = allocate(n * sizeof *b);
    struct node *nodes = allocate(n * sizeof *nodes);
    int *sums = new_ints(n, 0, 9);
    for (int i = 0; i < n; i++) {
        p[i].mass = (float)i + 1;
        p[i].kind = (char)(i % 5);
        p[i].at.y = random_double();
        p[i].tags[0] = (short)i;
        a[i] = new_doubles(i + 1);
        b[i] = new_doubles(i + 1);
        nodes[i] = (struct node){i % 4, i % 4 ? new_ints(i % 4, 0, 99) : NULL};
    }
    move(n, p);
    weigh(&(struct cloud){n, p});
    lower_triangle(n, a, b);
    lower_triangle(n, a, a);
    scale++;
    fill(n, (struct grid[]){{.rows = 2, .columns = 5}, {.columns = 7}}, 9, sums);
    sum_edges(n, nodes, sums);
    SHOW(p, n);
    SHOW(sums, n);
    for (int i = 0; i < n; i++)
        SHOW(a[i], i + 1);
}

static void test_integers(int n)
{
    int *a = new_ints(n * n, -9, 9), *keys = new_ints(n * n, 1, 21), *counts = new_ints(22, 0, 9);
    unsigned char *capped = new_bytes(22);
    choose(n * n, a);
    choose(0, a);
    count(n * n, keys, counts, capped);
    shift(n * n, 4, a, keys);
    table(n, a);
    SHOW(a, n * n);
    int *t = new_ints(4 * n * n, 0, 9), *out = allocate_fenced(n * sizeof *out);
    paths(2 * n, t);
    SHOW(t, 4 * n * n);
    for (int i = n; i < n * n; i++)
        a[i] = 0;
    mark(n, a, out);
    mark(n * n, a, out);
    SHOW(out, n);
    printf("%ld\n", append(n, a, keys, 3));
    recurse(n, a);
    report(n, a);
    SHOW(a, n);
    SHOW(keys, n * n);
    SHOW(counts, 22);
    SHOW(capped, 22);
}

static void test_extremes(int n)
{
    int *a = new_ints(n, -9, 9), *b = new_ints(n, -9, -1);
    long *out = allocate(3 * n * sizeof *out);
    a[1] = INT_MIN;
    b[1] = -1;
    widen(n, a, b, out);
    SHOW(out, 3 * n);
    int *trimmed = allocate_fenced((n - 3) * sizeof *trimmed);
    trim(n, 7, a, trimmed);
    SHOW(trimmed, n - 3);
    slant(3, 5, a, b);
    slant(2, (n - 3) / 2, trimmed, b + 10);
    SHOW(b, n);
}

int main(void)
{
    const int n = (int)runtime(37);
    test_arrays(n);
    test_structures(n);
    test_integers(n);
    test_extremes(n);
    return 0;
}
