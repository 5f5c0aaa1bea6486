/* Each kind of result is spoilt once, and must be named as the source would name it. */
#include <assert.h>
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "saboteur.h"

enum {
    N = 40
};

struct particle {
    char kind;
    double x, velocity[3];
};

struct flags {
    unsigned low : 3;
    int middle : 7;
    unsigned high : 4;
};

struct image {
    int width;
    short pixels[N];
    float *weights;
};

struct node {
    int degree, *edges;
};

static double c[N][N], flat[N * N], x[N];
static int keys[N], counts[N], total;

static void declared(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) {
        double *row = c[i];
        row[0] = -1;
        for (int j = 1; j < N; j++)
            row[j] = i + 0.25 * j;
        //! error: 'c[3][17]' is 1.5 on TARGET, but 7.25 in the original loops
    }
#pragma kernel_end
}

static void flattened(int n, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = i == j ? -0.0 : x[j];
    //! error: 'a[82]' is 0 on TARGET, but -0 in the original loops
#pragma kernel_end
}

static void variable_rows(int n, int m, double a[n][m])
{
#pragma kernel_start
    for (int i = 0; i < n; i += 2)
        for (int j = 1; j < m - 1; j++)
            a[i][j] = 0.1 * j;
    //! error: 'a[4][1]' is 0.10000000000000002 on TARGET, but 0.10000000000000001 in the
    //!   original loops
#pragma kernel_end
}

__attribute__((noipa)) static double local_rows(int n, int m)
{
    double a[n][2 * m][m + 1];
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 2 * m; j++)
            for (int k = 0; k <= m; k++)
                a[i][j][k] = x[i + j + k];
    //! error: 'a[1][5][3]' is 0 on TARGET, but 9 in the original loops
#pragma kernel_end
    return a[1][5][3];
}

static void members(int n, struct particle *p)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        p[i].x = i;
        for (int k = 0; k < 3; k++)
            p[i].velocity[k] = k;
        //! error: 'p[5].velocity[2]' is nan on TARGET, but 2 in the original loops
    }
#pragma kernel_end
}

static void bit_fields(int n, struct flags *f)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        f[i].middle = -keys[i];
    //! error: 'f[9].middle' is -50 on TARGET, but -9 in the original loops
#pragma kernel_end
}

static void member_array(struct image *image)
{
#pragma kernel_start
    for (int i = 0; i < image->width; i++)
        image->pixels[i] = (short)-keys[i];
    //! error: 'image->pixels[6]' is -1 on TARGET, but -6 in the original loops
#pragma kernel_end
}

static void member_pointer(struct image *image)
{
#pragma kernel_start
    for (int i = 0; i < image->width; i++)
        image->weights[i] = (float)keys[i] / 10;
    //! error: 'image->weights[7]' is 0.100000001 on TARGET, but 0.699999988 in the original loops
#pragma kernel_end
}

static void complex_parts(int n, double complex *z)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        z[i] = CMPLX(1, x[i]);
    //! error: 'cimag(z[2])' is 9 on TARGET, but 2 in the original loops
#pragma kernel_end
}

static void row_table(int n, long **rows)
{
#pragma kernel_start
    for (int i = 1; i < n; i++)
        for (int j = 2; j < n; j++)
            rows[i][j] = i * 100 + j;
    //! error: 'rows[3][4]' is -1 on TARGET, but 304 in the original loops
#pragma kernel_end
}

static void nested_table(int n, int ***cube)
{
#pragma kernel_start
    for (int i = 1; i < 3; i++)
        for (int j = 1; j < 4; j++)
            for (int k = 0; k < n; k++)
                cube[i][j][k] = i + j + k;
    //! error: 'cube[2][2][5]' is 0 on TARGET, but 9 in the original loops
#pragma kernel_end
}

static void member_rows(int n, struct node *nodes)
{
#pragma kernel_start
    for (int i = 2; i < n; i++)
        for (int j = 0; j < 8; j++)
            nodes[i].edges[j] = j;
    //! error: 'nodes[3].edges[6]' is 0 on TARGET, but 6 in the original loops
#pragma kernel_end
}

static void other_arm(int n, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (keys[i] % 2)
            a[i] = 1;
        //! error: 'a[11]' is 2 on TARGET, but 1 in the original loops
        else
            a[i] = 2;
    }
#pragma kernel_end
}

static void stray_store(int n, int *a)
{
#pragma kernel_start
    //! error: 'a[12]' is 5 on TARGET, but 2 in the original loops
    for (int i = 0; i < n; i++)
        if (keys[i] % 2)
            a[i] = 5;
#pragma kernel_end
}

static void scatter(int n, int *a, const int *to)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[to[i]] = keys[i];
    //! error: 'a[36]' is 77 on TARGET, but 3 in the original loops
#pragma kernel_end
}

static long integer_sum(int n)
{
    long sum = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++)
        sum += keys[i];
    //! error: 'sum' is 779 on TARGET, but 780 in the original loops
#pragma kernel_end
    return sum;
}

static void global_sum(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        total += keys[i] > 4;
    //! error: 'total' is 34 on TARGET, but 35 in the original loops
#pragma kernel_end
}

/* The terms cancel, and one of them is lost. */
static double lost_term(int n, const double *terms)
{
    double sum = 0;
#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += terms[i];
    //! error: 'sum' is -0.125 on TARGET, but 0 in the original loops
    //! note: rounding explains a difference of at most 3.54e-07
#pragma kernel_end
    return sum;
}

/* What the clause permits the sum, it does not permit the array beside it. */
static double beside_sum(int n, double *a)
{
    double sum = 0;
#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < n; i++) {
        sum += x[i] / 7;
        a[i] = x[i] + 1;
        //! error: 'a[0]' is 1.0000000000000002 on TARGET, but 1 in the original loops
    }
#pragma kernel_end
    return sum;
}

static void error_number(int n, double *a)
{
#pragma kernel_start
    //! error: 'errno' is EDOM on TARGET, but 0 in the original loops
    for (int i = 0; i < n; i++)
        a[i] = sqrt(x[i]) > 100;
#pragma kernel_end
}

static void output(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        printf("%d %g\n", i, x[i]);
    //! error: after 3 calls that print, argument 3 of 'printf' is 8 on TARGET, but 3 in the
    //!   original loops
#pragma kernel_end
}

static void lost_output(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (keys[i] > n - 3)
            printf("late %d\n", i);
    //! error: after 1 calls that print, the calls on TARGET part from those of the original loops
#pragma kernel_end
}

static void false_failure(int n)
{
#pragma kernel_start
    //! error: after 0 calls that print, the calls on TARGET part from those of the original loops
    for (int i = 0; i < n; i++) {
        assert(keys[i] >= 0);
        counts[i] = 1;
    }
#pragma kernel_end
}

static void spoil_arrays(void)
{
    static struct particle p[N];
    static struct flags f[N];
    static float weights[N];
    static double complex z[N];
    struct image image = {N, {0}, weights};

    CORRUPT("c", 0, (3 * N + 17) * 8, double, 1.5);
    declared();
    CORRUPT("a", 0, 82 * 8, double, 0);
    flattened(N, flat);
    CORRUPT("a", 0, (4 * 30 + 1) * 8, double, nextafter(0.1, 1));
    variable_rows(N, 30, (void *)flat);
    MISLEAD(x[9], 0);
    printf("%g\n", local_rows(N / 10, N / 13));
    CORRUPT("p", 0, (char *)&p[5].velocity[2] - (char *)p, double, NAN);
    members(N, p);
    MISLEAD(keys[9], 50);
    bit_fields(N, f);
    MISLEAD(keys[6], 1);
    member_array(&image);
    MISLEAD(keys[7], 1);
    member_pointer(&image);
    MISLEAD(x[2], 9);
    complex_parts(N, z);
    printf("%g %g %g %d %d %g %g\n", c[3][17], flat[121], p[5].velocity[2], f[9].middle,
           image.pixels[6], weights[7], cimag(z[2]));
}

static void spoil_tables(void)
{
    long *rows[N];
    int *planes[3][4], **cube[3] = {planes[0], planes[1], planes[2]};
    struct node nodes[N];

    for (int i = 0; i < N; i++) {
        rows[i] = calloc(N, sizeof(long));
        nodes[i].edges = calloc(8, sizeof(int));
    }
    for (int i = 0; i < 12; i++)
        planes[i / 4][i % 4] = calloc(N, sizeof(int));
    CORRUPT("rows", 3, 4 * 8, long, -1);
    row_table(N, rows);
    CORRUPT("cube", 4, 5 * 4, int, 0);
    nested_table(N, cube);
    CORRUPT("nodes[].edges", 1, 6 * 4, int, 0);
    member_rows(N, nodes);
    printf("%ld %d %d\n", rows[3][4], cube[2][2][5], nodes[3].edges[6]);
}

static void spoil_choices(void)
{
    int to[N];

    for (int i = 0; i < N; i++)
        to[i] = N - 1 - i;
    MISLEAD(keys[11], 0);
    other_arm(N, counts);
    MISLEAD(keys[12], 1);
    stray_store(N, counts);
    printf("%d %d\n", counts[11], counts[12]);
    MISLEAD(keys[3], 77);
    scatter(N, counts, to);
}

static void spoil_scalars(void)
{
    double terms[N];

    for (int i = 0; i < N; i++)
        terms[i] = (i % 2 ? -1 : 1) * (i < 2 ? 0.125 : 0x1p20);
    /* A region speaks once, however many of its calls are wrong. */
    for (int call = 0; call < 3; call++) {
        if (call == 1)
            MISLEAD(keys[1], 0);
        printf("%ld\n", integer_sum(N));
    }
    MISLEAD(keys[20], 0);
    global_sum(N);
    MISLEAD(terms[0], 0);
    printf("%d %g\n", total, lost_term(N, terms));
    CORRUPT("a", 0, 0, double, nextafter(1, 2));
    printf("%a\n", beside_sum(N, flat));
    MISLEAD(x[1], -1);
    errno = 0;
    error_number(N, flat);
    printf("%d\n", errno);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = keys[i] = i;
    spoil_arrays();
    spoil_tables();
    spoil_choices();
    spoil_scalars();
    MISLEAD(x[3], 8);
    output(5);
    MISLEAD(keys[N - 1], 0);
    lost_output(N);
    MISLEAD(keys[8], -1);
    false_failure(N);
}
