/* Where c2cuda does not run a call, OpenMP's team does.  The linker lets us count those. */
/* { dg-options "-fopenmp -Wl,--wrap=GOMP_parallel -fplugin-arg-c2cuda-regions=omp" } */
/* { dg-targets cpu serial auto } { dg-levels -O0 } */
/* { dg-stderr "^apart 0\noverlapping 1\nsteps 4\nmarked 0\nmarked overlapping 3\n" cpu } */
/* { dg-stderr "^apart 1\noverlapping 1\nsteps 8\nmarked 3\nmarked overlapping 3\n" serial } */
/* { dg-reason "'to' overlaps 'from'" cpu in=scale } */
/* { dg-reason "OpenMP may start a team inside another" auto in=scale } */
/* { dg-reason "may be enough for all of OpenMP's threads" auto in=orbits } */
#include <omp.h>
#include <stdio.h>

enum { N = 6000 };

static long a[N], b[N];
static int teams;

void __real_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);

void __wrap_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags)
{
    teams += threads != 1;
    __real_GOMP_parallel(body, data, threads, flags);
}

static void show(const char *name, long more)
{
    long digest = more;
    for (int i = 0; i < N; i++)
        digest += a[i] * (i % 13 + 1) + b[i];
    printf("%s %ld\n", name, digest);
    fprintf(stderr, "%s %d\n", name, teams);
    teams = 0;
}

/* Even elements come from odd ones, so the arrays may overlap without a race. */
static long scale(int n, long *to, const long *from)
{
    long t = 7, factor = 3, last = 0;
#pragma omp parallel for private(t) firstprivate(factor) lastprivate(last)
    for (int i = 0; i < n; i += 2) { /* { dg-optimized "parallel unless 'to' overlaps 'from'" } */
        t = from[i + 1] * factor;
        to[i] = last = t + i;
    }
    return t + last;
}

/* One loop is never taken, and gets a team for itself each time. */
static long steps(int n)
{
    long sum = 0, t;
#pragma omp parallel private(t) reduction(+ : sum)
    for (int step = 1; step <= 4; step++) {
        const int shift = step * step;
#pragma omp for
        for (int i = 0; i < n; i++) { /* { dg-optimized "as a reduction into 'sum'" } */
            t = a[i] % 1009;
            b[i] = t + shift;
            sum += t;
        }
#pragma omp for schedule(static, 10 * step)
        for (int i = 0; i < n; i++) { /* { dg-missed "stays OpenMP's" } */
            t = i % (10 * step) ? a[i - 1] % 1009 : shift;
            a[i] = t + b[i];
            sum += t;
        }
    }
    return sum;
}

/* Our own pragmas around OpenMP's make one region of all the steps. */
static void marked(int n, long *to, const long *from)
{
#pragma kernel_start
    for (int step = 0; step < 3; step++) {
#pragma omp parallel for
        for (int i = 0; i < n; i += 2) /* { dg-optimized "runs in parallel" } */
            to[i] += from[i + 1] + step;
    }
#pragma kernel_end
}

static void orbits(int n)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        long length = 0;
        for (long x = i + 1; x != 1; x = x % 2 ? 3 * x + 1 : x / 2)
            length++;
        b[i] = length;
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = i * 37 % 101;
    show("apart", scale(N, b, a));
    show("overlapping", scale(N, a, a));
    show("steps", steps(N));
    marked(N, b, a);
    show("marked", 0);
    marked(N, a, a);
    show("marked overlapping", 0);

    long nested = 0;
#pragma omp parallel num_threads(1)
    nested = scale(N, b, a);
    orbits(40);
    show("small teams", nested);
    return 0;
}
