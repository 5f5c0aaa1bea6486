// Floating bins: sums only with permission, minima and maxima always.
// { dg-prune-output "no loop in this region" } { dg-rerun "OMP_NUM_THREADS=2" cpu }
#include <math.h>

#include "../c2cuda.cases/check.h"

enum { BINS = 23 };

static void permitted(int n, const int *key, const double *w, double *mass)
{
#pragma kernel_start reduction(+:mass)
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'mass'" }
        mass[key[i]] += w[i];
#pragma kernel_end
}

struct centre {
    double x, y;
    long size;
};

static void centres(int n, const int *key, const double *w, struct centre *c)
{
#pragma kernel_start reduction(+:c)
    for (int i = 1; i < n; i++) { // { dg-optimized "as a reduction into 'c'" }
        c[key[i]].x += w[i];
        c[key[i]].y += w[i - 1];
        c[key[i]].size++;
    }
#pragma kernel_end
    printf("value x %.17g\nvalue y %.17g\n%ld\n", c[3].x, c[9].y, c[4].size);
}

static void not_permitted(int n, const int *key, const double *w, double *mass)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-missed "sum into .mass.*rounding .float-order." }
        mass[key[i] & 15] += w[i];
#pragma kernel_end
}

static void forces(int n, const double *x, double *f)
{
#pragma kernel_start reduction(+:f)
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'f'" }
        for (int j = 0; j < i; j++) {
            double pull = (x[i] - x[j]) * (x[i] + x[j]);
            f[i] += pull;
            f[j] -= pull;
        }
#pragma kernel_end
}

static void nearest(int n, const int *key, const float *z, float *depth)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'depth'" }
        if (z[i] < depth[key[i]])
            depth[key[i]] = z[i];
#pragma kernel_end
    SHOW(depth, BINS);
}

// The bin comes from a root, which sets errno for none of these.
static void distances(int n, const double *x, double width, long *count)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'count'" }
        for (int j = i + 1; j < n; j++)
            count[(int)(sqrt(fabs(x[i] - x[j])) / width)]++;
#pragma kernel_end
    SHOW(count, BINS);
}

static void decades(int n, const double *x, long *count)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'count'" }
        count[(int)log10(1 + 1e6 * fabs(x[i]))]++;
#pragma kernel_end
    SHOW(count, BINS);
}

int main(void)
{
    int n = runtime(5003);
    int *key = new_ints(n, 0, BINS - 1);
    double *w = new_doubles(n), *mass = new_doubles(BINS), *f = new_doubles(90);
    permitted(n, key, w, mass);
    centres(n, key, w, calloc(BINS, sizeof(struct centre)));
    forces(90, w, f);
    printf("value first %.17g\nvalue last %.17g\nvalue force %.17g\n", mass[0], mass[BINS - 1], f[7]);
    mass = new_doubles(BINS);
    not_permitted(n, key, w, mass);
    SHOW(mass, BINS);

    // Of two zeros the first stays, and a NaN neither enters nor leaves.
    float *z = allocate(n * sizeof *z), depth[BINS] = {NAN, -1};
    for (int i = 0; i < n; i++)
        z[i] = i % 11 == 0 ? NAN : w[i] > 0.9 ? 0.0f : w[i] < -0.9 ? -0.0f : fabs(w[i]);
    for (int b = 2; b < BINS; b++)
        depth[b] = INFINITY;
    nearest(n, key, z, depth);
    distances(120, w, 0.07, calloc(BINS, sizeof(long)));
    decades(n, w, calloc(BINS, sizeof(long)));
}

// { dg-regrouped first last force x y } { dg-parallel in=centres } { dg-profile "serial == 0" } { dg-parallel in=permitted }
// { dg-parallel in=forces } { dg-parallel in=nearest } { dg-parallel in=distances }
// { dg-profile "cpu == 1" in=decades } { dg-reason "depends on .log10., which a GPU rounds" cuda }
