// Integer reductions into elements that the data picks.
// { dg-levels -O0 -O2 } { dg-rerun "GPUSIM_MAX_GRID=2,2,2" cuda -O2 }
#include "../c2cuda.cases/check.h"
#include "fence.h"

// Only the bins that the data names exist.
static void count_bytes(int n, const unsigned char *data, unsigned *bins)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "parallel as a reduction into 'bins'" }
        bins[data[i]]++;
#pragma kernel_end
}

static void operators(int n, const int *key, const int *v, long *sum, short *low, int *high,
                      unsigned char *bits, unsigned *product)
{
#pragma kernel_start
    for (int i = n - 1; i >= 0; i--) { // { dg-optimized "into 'sum', 'low', 'high', 'bits', 'product'" }
        int k = key[i];
        short s = v[i];
        if (v[i] > 0)
            sum[k] += v[i];
        else
            sum[k] -= 2L * v[i];
        if (s < low[k])
            low[k] = s;
        high[k] = high[k] > v[i] ? high[k] : v[i];
        bits[k] ^= v[i];
        product[k] *= v[i] | 1;
    }
#pragma kernel_end
}

static int clamped(int n, const double *x, int bins, int *count)
{
    int outside = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "as a reduction into .*'count'" }
        int b = (int)(x[i] * bins);
        if (b < 0 || b >= bins) {
            outside++;
            continue;
        }
        int before = count[b];
        count[b] = before + 1;
    }
#pragma kernel_end
    return outside;
}

struct cluster {
    int size, weight;
    long sum[3];
};

static void members(int n, const int *label, const int *point, struct cluster *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "as a reduction into 'c'" }
        c[label[i]].size++;
        for (int d = 0; d < 3; d++)
            c[label[i]].sum[d] += point[3 * i + d] * c[label[i]].weight;
    }
#pragma kernel_end
}

static void confusion(int n, const int *truth, const int *guess, int **table)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'table'" }
        table[truth[i]][guess[i]] += 1;
#pragma kernel_end
}

static int parity[2], pairs[40];

static void fixed_elements(int n, const int *v, int *totals)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "as a reduction into 'parity', 'totals'" }
        parity[i % 2] += v[i];
        for (int d = 0; d < 4; d++)
            totals[d] += v[i] >> d;
    }
#pragma kernel_end
}

static void in_each_round(int rounds, int n, int *v)
{
#pragma kernel_start
    for (int t = 0; t < rounds; t++) {
        for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'pairs'" }
            for (int j = 0; j < i % 7; j++)
                pairs[(unsigned)(v[i] - v[j]) % 40]++;
        for (int i = 0; i < n; i++)
            v[i] += pairs[i % 40];
    }
#pragma kernel_end
}

static void mark(int n, const int *key, char *seen, char value)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'seen'" }
        if (key[i] % 3)
            seen[key[i]] = value;
#pragma kernel_end
}

static void assign_labels(int n, const int *v, int *label, int *count)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "as a reduction into 'count'" }
        label[i] = v[i] < 0 ? 0 : v[i] / 2000;
        count[label[i]]++;
    }
#pragma kernel_end
    SHOW(label, n);
}

// Copies of the whole array for each row would cost far more than the row.
static void clear_rows(int n, int m, const int *order, int *a)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) {
        a[0] = a[0] * 3 + i;
        for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel$" } { dg-bogus "reduction" }
            a[order[i] * m + j + 1] = 7;
    }
#pragma kernel_end
}

int main(void)
{
    enum { K = 37, WIDE = 20011 };
    int n = runtime(3001);
    unsigned char *data = new_bytes(n);
    unsigned *few = allocate_fenced(5 * sizeof *few);
    for (int i = 0; i < n; i++)
        data[i] %= 5;
    count_bytes(n, data, few);
    count_bytes(0, data, few);
    SHOW(few, 5);

    int *key = new_ints(n, 0, K - 1), *v = new_ints(3 * n, -40000, 40000);
    for (int bins = K; bins <= WIDE; bins += WIDE - K) {
        int *own = new_ints(n, 0, bins - 1), *high = new_ints(bins, -50000, 50000);
        long *sum = allocate_fenced(bins * sizeof *sum);
        short *low = new_bytes(bins * sizeof *low);
        unsigned char *bits = new_bytes(bins);
        unsigned *product = new_bytes(bins * sizeof *product);
        operators(n, own, v, sum, low, high, bits, product);
        SHOW(sum, bins); SHOW(low, bins); SHOW(high, bins); SHOW(bits, bins); SHOW(product, bins);
    }

    int *count = allocate_fenced(K * sizeof *count);
    printf("%d\n", clamped(n, new_doubles(n), K, count));
    SHOW(count, K);

    struct cluster *c = allocate_fenced(K * sizeof *c);
    for (int k = 0; k < K; k++)
        c[k].weight = k - 5;
    members(n, key, v, c);
    SHOW(c, K);

    int *table[K];
    for (int k = 0; k < K; k++)
        table[k] = new_ints(9, 0, 9);
    confusion(n, key, new_ints(n, 2, 8), table);
    for (int k = 0; k < K; k++)
        SHOW(table[k], 9);

    assign_labels(n, v, new_ints(n, -99999, -99999), count);
    fixed_elements(n, v, count);
    SHOW(parity, 2); SHOW(count, K);
    in_each_round(3, n, v);
    SHOW(pairs, 40); SHOW(v, n);

    clear_rows(5, 60, key, v);
    SHOW(v, n);

    char *seen = new_bytes(K);
    mark(n, key, seen, 0);
    SHOW(seen, K);
}

// { dg-parallel in=count_bytes } { dg-parallel in=operators } { dg-parallel in=clamped }
// { dg-parallel in=members } { dg-parallel in=confusion } { dg-parallel in=fixed_elements }
// { dg-parallel in=in_each_round } { dg-parallel in=mark } { dg-profile "serial == 0" }
// { dg-parallel in=assign_labels } { dg-scan *.cu "__shared__ .* bins_bins" } { dg-scan *.cu "atomicMax" }
// { dg-opencl pocl }
