/* transfers.c: regions for transfers.exp.  The arguments are the name of a case, a size and a
   number of steps.  The output is a digest of all the memory. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ARRAYS = 4,
    THREADS = 4,
    PITCH = 1000
};

struct problem {
    int n, steps;
    float *a, *b, *c, *d;
};

static void update(int n, float *a, const float *b, float *c, const float *d)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        c[i] = a[i] + b[i];
        a[i] = c[i] * d[i];
    }
#pragma kernel_end
}

static void run_update(const struct problem *p)
{
    for (int step = 0; step < p->steps; step++)
        update(p->n, p->a, p->b, p->c, p->d);
}

/* The second kernel is the first to need D. */
static void run_late(const struct problem *p)
{
    const int n = p->n;
    const float *a = p->a, *d = p->d;
    float *b = p->b, *c = p->c;

#pragma kernel_start
    for (int i = 0; i < n; i++)
        b[i] = a[i] + 1;
    for (int i = 0; i < n; i++)
        c[i] = b[i] * b[n - 1 - i] + d[i];
#pragma kernel_end
}

/* N columns of some long rows. */
static void run_corner(const struct problem *p)
{
    const int n = p->n, rows = p->steps;
    const float(*in)[PITCH] = (void *)p->a;
    float(*out)[PITCH] = (void *)p->c;

#pragma kernel_start
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < n; j++)
            out[i][j + 2] = in[i][j + 1] * 2;
#pragma kernel_end
}

/* Likewise, but what it loads is no box. */
static void run_cross(const struct problem *p)
{
    const int n = p->n, rows = p->steps;
    const float(*in)[PITCH] = (void *)p->a;
    float(*out)[PITCH] = (void *)p->c;

#pragma kernel_start
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < n - 1; j++)
            out[i][j] = in[i - 1][j] + in[i + 1][j] + in[i][j - 1] + in[i][j + 1];
#pragma kernel_end
}

#define DEFINE_FILL(name, type)                                                                    \
    static void name(int rows, int n, int pitch, type *to, type value)                             \
    {                                                                                              \
        _Pragma("kernel_start") for (int i = 0; i < rows; i++) for (int j = 0; j < n; j++)         \
            to[i * pitch + j + 1] = value;                                                         \
        _Pragma("kernel_end")                                                                      \
    }
DEFINE_FILL(fill_chars, char)
DEFINE_FILL(fill_shorts, short)
DEFINE_FILL(fill_floats, float)
DEFINE_FILL(fill_doubles, double)

static void run_fills(const struct problem *p)
{
    fill_chars(3, p->n, p->n, (char *)p->a, -3);
    fill_shorts(3, p->n, p->n, (short *)p->b, -300);
    fill_floats(1, p->n, 0, p->c, -0.0F);
    fill_doubles(3, p->n, p->n, (double *)p->d, 0);
}

static void run_long_fill(const struct problem *p)
{
    fill_floats(1, p->n, 0, p->a, 5);
}

/* One has gaps, and the other a pattern of eight bytes. */
static void run_near_fills(const struct problem *p)
{
    fill_floats(3, p->n, p->n + 1, p->c, 1);
    fill_doubles(3, p->n, p->n, (double *)p->d, 1);
}

static float first_large(const float *a, int start)
{
    int at = start % 97;

    while (at < 200 && a[at] < 0.5F)
        at++;
    return (float)at;
}

/* These kernels have no exact shape. */
static void run_search(const struct problem *p)
{
    const int n = p->n, width = p->steps;
    const float *a = p->a;
    float *c = p->c;

    if (width == 1) {
#pragma kernel_start
        for (int i = 0; i < n; i++)
            c[i] = first_large(a, i);
#pragma kernel_end
    } else {
#pragma kernel_start
        for (int i = 0; i < n; i++)
            for (int j = 0; j < width; j++)
                c[i * width + j] = first_large(a, i + j);
#pragma kernel_end
    }
}

static void relax(int n, int steps, float *a, float *b)
{
#pragma kernel_start
    for (int step = 0; step < steps; step++) {
        for (int i = 1; i < n - 1; i++)
            b[i] = (a[i - 1] + a[i + 1]) / 2;
        for (int i = 1; i < n - 1; i++)
            a[i] = b[i - (i > 1)] + 1;
    }
#pragma kernel_end
}

static void run_steps(const struct problem *p)
{
    relax(p->n, p->steps, p->a, p->b);
}

/* Each launch differs from the last, and the graph was made for other kernels. */
static void run_changing_steps(const struct problem *p)
{
    const int n = p->n, steps = p->steps;
    float *table = p->c;

    run_steps(p);
#pragma kernel_start
    for (int i = 1; i < steps; i++)
        for (int j = 0; j < n; j++)
            table[i * n + j] = table[(i - 1) * n + n - 1 - j] + (float)(i ^ j);
#pragma kernel_end
}

/* A stay of calls that bring nothing back. */
static void run_stay(const struct problem *p)
{
    const int n = p->n, steps = p->steps;
    float *from = p->a, *to = p->b;
    int step = 0;

#pragma kernel_start
    for (int shift = 0; step < steps && shift < n; shift = (shift * 5 + 1) % n) {
        for (int i = 0; i < n; i++)
            to[i] = from[i] / 2 + (float)(i ^ shift);
        float *swap = from;
        from = to;
        to = swap;
        step += 1 + (shift == n - 1);
    }
#pragma kernel_end
}

/* A stay that reads all of A and then stores to all but its edges.  The host looks at both kinds of
   element, and the box moves often enough to use up the stripes if N is odd. */
static void run_stripes(const struct problem *p)
{
    const int n = p->n, steps = p->steps;
    float *a = p->a, *b = p->b;
    int step = 0;

#pragma kernel_start
    while (step < steps && a[n + 3] < 1e30F) {
        const int first = 1 + n % 2 * step % 12, last = n - 14 + first;
        for (int i = 0; i < n * n; i++)
            b[i] = a[i];
        for (int i = 1; i < n - 1; i++)
            for (int j = first; j <= last; j++)
                a[i * n + j] = (b[(i - 1) * n + j] + b[i * n + j + 1]) / 2;
        a[2 * n] += a[2 * n + 5];
        step++;
    }
#pragma kernel_end
}

/* One call that marks its stores, and a stay that needs a shadow for them. */
static void run_conditional(const struct problem *p)
{
    const int n = p->n, steps = p->steps;
    float *a = p->a + 1, *b = p->b + 3;
    int step = 0;

#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (a[i] > 0.25F)
            b[i] = (float)i;
#pragma kernel_end
#pragma kernel_start
    while (step < steps && a[3] < 1e30F) {
        for (int i = 0; i < n; i++)
            if (a[i] < 0.5F)
                a[i] += (float)(i % 3);
        step++;
    }
#pragma kernel_end
}

static void *run_share(void *problem)
{
    run_update(problem);
    run_steps(problem);
    return NULL;
}

static void run_threads(const struct problem *p)
{
    pthread_t threads[THREADS];
    struct problem shares[THREADS];

    for (int t = 0; t < THREADS; t++) {
        const int at = t * p->n;
        shares[t] = (struct problem){p->n - t, p->steps, p->a + at, p->b + at, p->c + at, p->d};
        if (pthread_create(&threads[t], NULL, run_share, &shares[t]) != 0)
            abort();
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
}

/* Each call needs buffers that the last one's are too small for. */
static void run_growing(const struct problem *p)
{
    for (int step = 1; step <= p->steps; step++)
        update(p->n + 100 * step, p->a, p->b, p->c, p->d);
}

static const struct {
    const char *name;
    void (*run)(const struct problem *);
} cases[] = {{"update", run_update},
             {"late", run_late},
             {"corner", run_corner},
             {"cross", run_cross},
             {"fills", run_fills},
             {"near-fills", run_near_fills},
             {"steps", run_steps},
             {"changing-steps", run_changing_steps},
             {"stay", run_stay},
             {"stripes", run_stripes},
             {"threads", run_threads},
             {"growing", run_growing},
             {"search", run_search},
             {"long-fill", run_long_fill},
             {"conditional", run_conditional}};

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const int n = (int)strtol(argv[2], NULL, 10), steps = (int)strtol(argv[3], NULL, 10);
    const size_t length = (size_t)n + 200000;
    float *memory = malloc(ARRAYS * length * sizeof *memory);
    uint64_t digest = 0;

    for (size_t i = 0; i < ARRAYS * length; i++)
        memory[i] = (float)(i % 97) / 128;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run(&(struct problem){n, steps, memory, memory + length, memory + 2 * length,
                                           memory + 3 * length});
    for (size_t i = 0; i < ARRAYS * length; i++) {
        uint32_t bits;
        memcpy(&bits, memory + i, sizeof bits);
        digest = digest * 1099511628211U + bits;
    }
    printf("%llx\n", (unsigned long long)digest);
    free(memory);
    return 0;
}
