/* Which nests become regions, also beside and around marked ones. */
/* { dg-options "-fplugin-arg-c2cuda-regions=auto,scop -Wall -Wextra -Wno-unknown-pragmas -g" } */
/* { dg-targets cpu } */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N = 203
};
static double a[N][N], b[N][N], c[N][N];
static int numbers[N * N];

static void multiply(int n)
{
    for (int i = 0; i < n; i++) /* { dg-optimized "over 'i' runs in parallel" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
}
/* { dg-parallel in=multiply } { dg-profile "calls == 1" in=multiply } */

static void prints(int n, int *x)
{
    for (int step = 0; step < 3; step++) { /* { dg-missed {calls 'printf'.*\[unmarked\]} } */
        for (int i = 0; i < n; i++)        /* { dg-optimized "runs in parallel" } */
            x[i] += i ^ step;
        printf("%d\n", x[n / 2]);
    }
}
/* { dg-parallel in=prints } { dg-profile "calls == 3" in=prints } */

static int mixed(int n, int *x)
{
    int most = 0;
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < n; i++) /* { dg-optimized "reduction into 'most'" } */
            most = x[i] > most ? x[i] : most;
#pragma kernel_start
        for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
            x[i] = most - x[i];
#pragma kernel_end
    }
#pragma scop
    for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
        x[i] = most;
#pragma endscop
    return most;
}
/* { dg-profile "regions == 3 && calls == 5" in=mixed } */

/* The counters decide the first assertion, and the data the second. */
static void asserts(int n, int room, int *x)
{
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        assert(i < room);
        x[i] += 3 * i;
    }
    for (int i = 0; i < n; i++) { /* { dg-missed {end the program \[unmarked\]} } */
        assert(x[i] >= 0);
        x[i] /= 2;
    }
}
/* { dg-profile "regions == 1 && calls == 1" in=asserts } */

static double hopeless(int n, int *x, const int *y, double **rows, volatile int *port)
{
    double sum = 0;
    for (int i = 0; i < 100; i++) /* { dg-missed {too little work.*\[no-gain\]} } */
        x[i] *= 3;
    for (int i = 0; i < n; i++) /* { dg-missed "only copies or fills" } */
        x[i] = y[i];
    for (int i = 0; i < n; i++) /* { dg-missed "only copies or fills" } */
        for (int j = 0; j < n; j++)
            b[i][j] = 0;
    for (int i = 0; i < n; i++) /* { dg-missed "only copies or fills" } */
        ((_Complex double *)a)[i] = ((_Complex double *)c)[3 * i];
    for (int i = 0; i < n; i++) /* { dg-missed "checking its rows" } */
        rows[i][1] += 1;
    for (int i = 1; i < n; i++) /* { dg-missed {\[dependence\]} } */
        x[i] ^= x[i - 1] + 1;
    for (int i = 0; i < n; i++) /* { dg-missed {\[float-order\]} } */
        sum += 1.0 / (x[i] + 0.5);
    for (int i = 0; i < n && x[i] != 7; i++) /* { dg-missed {\[uncounted\]} } */
        x[i]++;
    for (int i = 0; i < n; i++) /* { dg-missed {\[volatile\]} } */
        x[i] += *port;
    return sum;
}
/* { dg-profile "regions == 0" in=hopeless } */

/* The marked loop lies on a way out of the unmarked one. */
static void gives_up(int n, int room, int *x)
{
    for (int i = 0; i < n; i++) { /* { dg-missed "end the program after other loops" } */
        if (i >= room) {
#pragma kernel_start
            for (int j = 0; j < room; j++)
                x[j] = -x[j];
#pragma kernel_end
            printf("%d\n", x[room - 1]);
            exit(0);
        }
        x[i] += 2;
    }
}
/* { dg-profile "regions == 1 && calls == 1" in=gives_up } */

int main(int argc, char **argv)
{
    (void)argv;
    const int n = N - argc;
    double *rows[N];
    volatile int port = 5;
    for (int i = 0; i < N; i++) {
        rows[i] = c[i];
        for (int j = 0; j < N; j++) {
            a[i][j] = rand() % 7 / 3.0;
            b[i][j] = rand() % 5 / 7.0;
        }
    }
    multiply(n);
    prints(n * n, numbers);
    printf("%d\n", mixed(n * n, numbers));
    asserts(n * n, N * N, numbers);
    printf("%a\n", hopeless(n, numbers, numbers + N, rows, &port));
    for (int i = 0; i < N; i++)
        printf("%a %a %d %d\n", c[i][1], c[i][i], numbers[i], numbers[i * N]);
    gives_up(n * n, 1000, numbers);
}
