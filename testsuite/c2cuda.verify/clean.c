/* Calls that are right, in ways that could be taken for wrong. */
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    N = 3000,
    PAGE = 4096
};

struct padded {
    char tag;
    double value;
    short rest;
};

struct bits {
    unsigned a : 3, b : 2;
};

static double x[N], y[N], bins[16];
static float small[N];

static double cancelling(int n)
{
    double sum = 0;
    float total = 0;
#pragma kernel_start reduction(+ : sum, total)
    for (int i = 0; i < n; i++) {
        sum += x[i];
        total += small[i];
    }
    for (int i = 0; i < n; i++)
        y[i] = x[i] - sum / n;
#pragma kernel_end
    return sum + total;
}

static void weighted_histogram(int n)
{
#pragma kernel_start reduction(+ : bins)
    for (int i = 0; i < n; i++)
        bins[(unsigned)i * 7 % 16] += x[i];
#pragma kernel_end
}

static void library(int n, int *signs)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        y[i] = exp(small[i]) - cos(i) * 3.7 + log(i - 1.0);
        signs[i] = sin(i + 0.5) > 0;
    }
#pragma kernel_end
}

static void padding(int n, struct padded *to, const struct padded *from, struct bits *flags)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        struct bits own;
        own.a = (unsigned)i;
        own.b = 1;
        flags[i] = own;
        to[i] = from[i];
    }
#pragma kernel_end
}

static long double extended(int n, long double *a)
{
    long double last = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++)
        last = a[i] = i / 3.0L;
#pragma kernel_end
    return last;
}

static int unassigned(int n, int wanted)
{
    int found;
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (small[i] > wanted)
            found = i;
#pragma kernel_end
    return wanted < 0 ? found : -1;
}

static void guarded(int n, char *pages, const char *is_mapped)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (is_mapped[i / PAGE])
            pages[i] += (char)i;
#pragma kernel_end
}

static void every_other(int n, long *a, long step)
{
#pragma kernel_start
    //! warning?: call * of the region in 'every_other' is undecided: 'a[*]' is * on TARGET, but *
    //!           in the original loops; another thread may have stored it
    for (int i = 0; i < n; i++)
        a[2 * i] += step;
#pragma kernel_end
}

static void checked(int n, int limit)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (i % 1000 == 0)
            printf("at %d: %g\n", i, small[i]);
        if (small[i] * 0 + i > limit)
            abort();
        y[i] = i;
    }
#pragma kernel_end
}

/* Several calls, which would keep their arrays on a device. */
static int relax(int n, double *now, double *next)
{
    int steps = 0;
    double change;
#pragma kernel_start
    do {
        change = 0;
        for (int i = 1; i < n - 1; i++)
            next[i] = (now[i - 1] + now[i + 1]) / 2;
        next[++steps] += 0x1p-20;
        for (int i = 1; i < n - 1; i++) {
            change = fmax(change, fabs(next[i] - now[i]));
            now[i] = next[i];
        }
    } while (change > 0.2);
#pragma kernel_end
    return steps;
}

static long shared[2 * N + 1];
static jmp_buf escape;

static void *work_between(void *first)
{
    for (int call = 0; call < 20; call++)
        every_other(N, first, 3);
    return NULL;
}

/* Each thread owns the elements between the other's. */
static void threads(void)
{
    pthread_t other;

    pthread_create(&other, NULL, work_between, shared + 1);
    work_between(shared);
    pthread_join(other, NULL);
    for (int i = 0; i < 2 * N; i++)
        assert(shared[i] == 60);
}

static void leap(int signal)
{
    siglongjmp(escape, signal);
}

static void failures(void)
{
    signal(SIGABRT, leap);
    for (volatile int round = 0; round < 2; round++)
        if (!sigsetjmp(escape, 1))
            checked(N, 1500);
    checked(N, N);
}

static void holes(void)
{
    char *pages = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    mprotect(pages + PAGE, PAGE, PROT_NONE);
    guarded(3 * PAGE, pages, "\1\0\1");
    printf("%d\n", pages[2 * PAGE + 5]);
}

int main(void)
{
    static struct padded from[N], to[N];
    static struct bits flags[N];
    static long double wide[N];
    static int signs[N];
    static double now[50] = {[25] = 1}, next[50];

    for (int i = 0; i < N; i++) {
        x[i] = (i % 2 ? -1e9 : 1e9) + i % 17 / 3.0 - 8 / 3.0;
        small[i] = 0.1f * (float)(i % 9);
    }
    memset(from, 0x55, sizeof from);
    memset(wide, 0x77, sizeof wide);
    printf("%d\n", fabs(cancelling(N)) < 1e4);
    printf("%d\n", fabs(cancelling(2)) < 1e4);
    weighted_histogram(N);
    library(N, signs);
    padding(N, to, from, flags);
    printf("%.5Lf %d %d %d\n", extended(N, wide), unassigned(N, 5), unassigned(N, -1), flags[9].a);
    printf("%d\n", relax(50, now, next));
    holes();
    failures();
    threads();
}
