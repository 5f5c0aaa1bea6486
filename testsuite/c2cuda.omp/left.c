/* What only a team of threads gets right stays OpenMP's, and says why. */
/* { dg-options "-fopenmp -Wall -Wextra -Werror -g -fplugin-arg-c2cuda-regions=omp" } */
/* { dg-targets cpu auto } { dg-profile "regions == 1 && parallel_launches == 1" } */
#include <omp.h>
#include <stdio.h>

enum { N = 3000 };

static int a[N], own;
#pragma omp threadprivate(own)

static void show(const char *name, int more)
{
    long digest = 0;
    for (int i = 0; i < N; i++)
        digest += (long)a[i] * (i % 13 + 1);
    printf("%s %ld %d\n", name, digest, more);
}

static int thread(void)
{
    return omp_get_thread_num();
}

static int twice(const int *value)
{
    return 2 * *value + omp_get_thread_num();
}

static void orphan(int by)
{
#pragma omp for
    for (int i = 0; i < N; i++)
        a[i] += by;
}

static void threads(void)
{
#pragma omp parallel for schedule(static) num_threads(3)
    for (int i = 0; i < N; i++) /* { dg-missed "'i' stays OpenMP's: 'threadprivate' variables might not outlast" } */
        a[i] = i;
#pragma omp parallel for schedule(static)
    for (int i = 0; i < N; i++) /* { dg-missed {'i' stays OpenMP's: it calls 'omp_get_thread_num' \[openmp\]} } */
        a[i] += twice(&i);
    show("threads", 0);

#pragma omp parallel
    own = 1 + thread();
#pragma omp parallel for schedule(static)
    for (int i = 0; i < N; i++) /* { dg-missed "it uses 'own', of which each thread has its own" } */
        a[i] = own;
    show("threadprivate", 0);

    int size = 0;
#pragma omp parallel
    {
#pragma omp single
        size = omp_get_num_threads();
#pragma omp for
        for (int i = 0; i < N; i++) /* { dg-missed "it calls 'omp_get_num_threads'" } */
            a[i] = size;
    }
    show("size", size);
}

static void exclusion(void)
{
    int total = 0, order = 0;
#pragma omp parallel for
    for (int i = 0; i < N; i++) { /* { dg-missed "an 'atomic' construct" } */
#pragma omp atomic
        total += i;
    }
#pragma omp parallel
    {
        int part = 1;
#pragma omp for
        for (int i = 0; i < N; i++) /* { dg-missed "a 'critical' construct" } */
            part += a[i];
#pragma omp critical
        total += part;
    }
#pragma omp parallel for ordered
    for (int i = 0; i < N; i++) { /* { dg-missed "'ordered' clause" } */
#pragma omp ordered
        order = (order * 3 + i) % 1009;
    }
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < N; i++) { /* { dg-missed "it can be cancelled" } */
            a[i] = 1;
#pragma omp cancel for if (i > N)
        }
    }
    show("exclusion", total + order);
}

static void nesting(void)
{
#pragma omp parallel for
    for (int i = 0; i < 30; i++) { /* { dg-missed "nested 'parallel' construct" } */
#pragma omp parallel for
        for (int j = 0; j < 100; j++) /* { dg-missed "'j' stays OpenMP's" } */
            a[i * 100 + j] = i - j;
    }
#pragma omp parallel
    {
        orphan(1);
#pragma omp for
        for (int i = 0; i < N; i++) /* { dg-missed "every thread calls 'orphan'" } */
            a[i] *= 2;
    }
#pragma omp parallel num_threads(1)
    {
#pragma omp simd
        for (int i = 0; i < N; i++)
            a[i]++;
#pragma omp for
        for (int i = 0; i < N; i++) /* { dg-missed "every thread runs a 'simd' loop" } */
            a[i] *= 3;
    }
    show("nesting", 0);
}

static void own_values(void)
{
    int count = 5, table[2] = {1, 2}, entries = 0;
#pragma omp parallel for schedule(static) firstprivate(count)
    for (int i = 0; i < N; i++) /* { dg-missed "each thread may keep a value of its own in 'count'" } */
        a[i] = count++;
    show("firstprivate", count);
#pragma omp parallel for schedule(static) firstprivate(table)
    for (int i = 0; i < N; i++) /* { dg-missed "value of its own in 'table'" } */
        a[i] = table[i & 1]++;
    show("table", table[0]);
#pragma omp parallel
    {
        int last = 0;
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++) /* { dg-missed "value of its own in 'last'" } */
            last = i;
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++) /* { dg-missed "value of its own in 'last'" } */
            a[i] = last;
    }
    show("last", 0);
#pragma omp parallel reduction(+ : entries)
    {
        entries++;
#pragma omp for
        for (int i = 0; i < N; i++) /* { dg-missed "own part of 'entries' outside its loops" } */
            entries += a[i] & 1;
    }
#pragma omp parallel for reduction(+ : a)
    for (int i = 0; i < N; i++) /* { dg-missed "does more with 'a' than its 'reduction' clause says" } */
        a[i] = i;
    show("reductions", entries);
}

/* The pragma is no promise that iterations are independent: here each thread has a run of them. */
static void chunks(void)
{
#pragma omp parallel for schedule(static, 100)
    for (int i = 0; i < N; i++) /* { dg-missed {'i' stays OpenMP's: .*\[dependence\]} } */
        a[i] = i % 100 ? a[i - 1] * 3 % 1009 : i;
    show("chunks", 0);
}

/* A region between two of OpenMP's must not end any of their threads. */
static void persistence(void)
{
    int sum = 0;
#pragma omp parallel
    own = 10 + thread();
#pragma omp parallel for
    for (int i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
        for (int k = 1; k < 100; k++)
            a[i] += i % k;
#pragma omp parallel reduction(+ : sum)
    sum += own;
    show("persistence", sum);
}

static void stamp(int *row)
{
#pragma omp parallel for
    for (int i = 0; i < 30; i++) /* { dg-missed "'atomic' construct" } */
#pragma omp atomic
        row[i % 3]++;
}

static void teams_in_callee(void)
{
#pragma omp parallel for
    for (int i = 0; i < 30; i += 3) /* { dg-missed "calls a function that has an OpenMP construct" } */
        stamp(a + i);
    show("callee", 0);
}

int main(void)
{
    omp_set_num_threads(5);
    threads();
    exclusion();
    nesting();
    own_values();
    chunks();
    persistence();
    teams_in_callee();
    return 0;
}
