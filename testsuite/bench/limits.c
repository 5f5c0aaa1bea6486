/* limits.c: the most that all threads together can compute, and move to and from memory. */
#include "../c2cuda.workloads/workload.h"

enum {
#if defined __AVX512F__
    LANES = 8,
#elif defined __AVX__
    LANES = 4,
#else
    LANES = 2,
#endif
    CHAINS = 12, /* Enough to hide the latency of an operation, and few enough for the registers. */
    TRIALS = 5
};

typedef double vector __attribute__((vector_size(LANES * sizeof(double)), aligned(8)));

static volatile double sink;

/* Each measure returns its amount for one trial. */
typedef double measure(long size, vector *a, const vector *b);

static double multiply_and_add(long steps, vector *a, const vector *b)
{
    double operations = 0;

#pragma omp parallel reduction(+ : operations)
    {
        const vector factor = b[0] + 0.5, term = b[1] + 1;
        vector chains[CHAINS];

        for (int c = 0; c < CHAINS; c++)
            chains[c] = a[c];
        for (long i = 0; i < steps; i++)
#pragma GCC unroll CHAINS
            for (int c = 0; c < CHAINS; c++)
                chains[c] = chains[c] * factor + term;
        for (int c = 1; c < CHAINS; c++)
            chains[0] += chains[c];
        for (int lane = 0; lane < LANES; lane++)
            sink = chains[0][lane];
        operations += 2.0 * LANES * CHAINS * (double)steps;
    }
    return operations;
}

/* Several streams at once draw more from memory than one. */
static double load(long length, vector *a, const vector *b)
{
    const long half = length / 2;

#pragma omp parallel
    {
        vector sum = {0};

#pragma omp for
        for (long i = 0; i < half; i++)
            sum += (a[i] + a[half + i]) + (b[i] + b[half + i]);
        for (int lane = 0; lane < LANES; lane++)
            sink = sum[lane];
    }
    return 4.0 * sizeof(vector) * (double)half;
}

/* A store to what was just loaded causes no traffic that is not counted. */
static double update(long length, vector *a, const vector *b)
{
    const long half = length / 2;

#pragma omp parallel for
    for (long i = 0; i < half; i++) {
        a[i] += b[i];
        a[half + i] += b[half + i];
    }
    return 6.0 * sizeof(vector) * (double)half;
}

static double best_rate(measure *trial, long size, vector *a, const vector *b)
{
    double best = 0;

    for (int i = 0; i < TRIALS; i++) {
        const double start = now(), amount = trial(size, a, b);

        best = fmax(best, amount / (now() - start));
    }
    return best;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    const long length = pick(512L << 20, 1L << 16) / (long)sizeof(vector);
    vector *a = allocate(length, sizeof *a), *b = allocate(length, sizeof *b);

    print_value("threads", multiply_and_add(1, a, b) / (2 * LANES * CHAINS));
    print_value("peak", best_rate(multiply_and_add, pick(10000000, 1000), a, b));
    print_value("bandwidth", fmax(best_rate(load, length, a, b), best_rate(update, length, a, b)));
    free(a);
    free(b);
    return 0;
}
