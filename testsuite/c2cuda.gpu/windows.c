// Filters, transposes and structures go through windows in shared memory.
// { dg-targets cuda } { dg-parallel } { dg-rerun "GPUSIM_MAX_GRID=1,1,1" cuda }
// { dg-profile "cpu == 0 && serial == 0" }
// { dg-counters "load_sectors <= 1.3 * load_least_sectors && shared_conflicts == 0" in=transpose }
// { dg-counters "store_sectors <= 1.3 * store_least_sectors" in=transpose }
// { dg-counters "load_sectors + store_sectors <= 1.3 * (load_least_sectors + store_least_sectors)" in=turn }
// { dg-counters "load_sectors + store_sectors <= 1.3 * (load_least_sectors + store_least_sectors)" in=drift }
// { dg-counters "shared_conflicts == 0 && shared_requests > 0" in=drift }
// { dg-counters "load_sectors + store_sectors <= 1.3 * (load_least_sectors + store_least_sectors)" in=scale }
// { dg-counters "load_sectors <= 1.5 * load_least_sectors && shared_conflicts == 0" in=edges }
// { dg-counters "load_elements < 2 * store_elements" in=weigh }
// { dg-scan-times *.cu {by_value\(\w+\) weights_} 1 }
// { dg-scan-times *.cu {by_value\(\w+\) samples_} 0 }
// { dg-counters "shared_requests > 0" in=smear } { dg-counters "shared_requests > 0" in=closest }
// { dg-counters "load_sectors <= 1.5 * load_least_sectors && shared_requests > 0" in=average }
// { dg-counters "shared_requests == 0" in=sometimes }
#include "../c2cuda.cpu/matrices.h"

#define EACH(i, n) for (int i = 0; i < (n); i++)
#define CLAMP(x, n) ((x) < 0 ? 0 : (x) >= (n) ? (n)-1 : (x))

static void transpose(int n, int m, double *to, const double *from)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m)
            to[j * n + i] = from[i * m + j];
#pragma kernel_end
}

// Three axes, and only a triangle.
static void turn(int n, int m, float *to, const float *a, const float *b)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (t, m)
            EACH (j, i)
                to[(j * m + t) * n + i] += a[(i * m + t) * n + j] * b[(i * m + t) * n + j];
#pragma kernel_end
}

struct particle {
    float x, y, z, mass, vx, vy, vz, charge;
};

static void drift(int n, struct particle *p, float dt)
{
#pragma kernel_start
    EACH (i, n) { // { dg-optimized "'i' runs in parallel" }
        p[i].vx += p[i].charge * dt / p[i].mass;
        p[i].x += p[i].vx * dt;
        p[i].y += p[i].vy * dt;
        p[i].z += p[i].vz * dt;
        p[i].vy = p[i].vz = p[i].x;
        p[i].charge /= 2;
    }
#pragma kernel_end
}

// The short loop gets no threads.
static void scale(int n, double to[][3], const double from[][3], const double *factor)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (d, 3)
            to[i][d] = from[i][d] * factor[i];
#pragma kernel_end
}

// The corners of the image are never loaded.
static void edges(int n, int m, short *to, const unsigned char *from)
{
#pragma kernel_start
    for (int i = 1; i < n - 1; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 1; j < m - 1; j++)
            to[i * m + j] = from[(i - 1) * m + j] + from[(i + 1) * m + j] + from[i * m + j - 1] +
                            from[i * m + j + 1] - 4 * from[i * m + j];
#pragma kernel_end
}

static void weigh(int n, int m, float *to, const float *from, const float weights[5][5])
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m) {
            float sum = 0;
            for (int y = -2; y <= 2; y++)
                for (int x = -2; x <= 2; x++)
                    sum += weights[y + 2][x + 2] * from[CLAMP(i + y, n) * m + CLAMP(j + x, m)];
            to[i * m + j] = sum;
        }
#pragma kernel_end
}

// A window that is too large for shared memory gives way to direct loads.
static void smear(int n, int radius, short *to, const short *from)
{
#pragma kernel_start
    EACH (i, n) { // { dg-optimized "'i' runs in parallel" }
        int sum = 0;
        for (int k = -radius; k <= radius; k++)
            if (i + k >= 0 && i + k < n)
                sum += from[i + k];
        to[i] = (short)sum;
    }
#pragma kernel_end
}

static void spread(int n, int taps, double *to, const double *from)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (k, taps)
            to[i] += from[i + k];
#pragma kernel_end
}

// The loops' bounds move with the point.
static void average(int n, int m, int radius, unsigned char *to, const unsigned char *from)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m) {
            int sum = 0;
            for (int y = i - radius; y <= i + radius; y++)
                for (int x = j - radius; x <= j + radius; x++)
                    if (y >= 0 && y < n && x >= 0 && x < m)
                        sum += from[y * m + x];
            to[i * m + j] = (unsigned char)(sum / 16);
        }
#pragma kernel_end
}

// A short array is no table if each point reads a part of its own.
static void glide(int *to, const unsigned char *samples)
{
#pragma kernel_start
    EACH (i, 300) { // { dg-optimized "'i' runs in parallel" }
        int code = 0;
        for (int k = i; k <= i + 20; k++)
            code = code * 3 % 1001 + samples[k];
        to[i] = code;
    }
#pragma kernel_end
}

// Each point goes over a short row of its own many times.
static void closest(int n, int width, float *to, const float *points, const float *centres)
{
#pragma kernel_start
    EACH (i, n) { // { dg-optimized "'i' runs in parallel" }
        float best = 99;
        EACH (c, 19) {
            float sum = 0;
            EACH (d, width)
                sum += points[i * width + d] * centres[c * width + d];
            best = sum < best ? sum : best;
        }
        to[i] = best;
    }
#pragma kernel_end
}

// Elements that are not stored must not be written back.
static void sometimes(int n, float *pairs, const float *wanted)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        if (wanted[i] > 0) {
            pairs[2 * i] = 1;
            pairs[2 * i + 1] = 2;
        }
#pragma kernel_end
}

int main(void)
{
    static const int sizes[][2] = {{3, 3}, {64, 32}, {45, 71}};
    EACH (s, 3) {
        const int n = sizes[s][0], m = sizes[s][1], count = n * m;
        double *x = fenced_doubles(3 * count);
        float *f = fenced_floats(n * n * 9 + 8 * count);
        short *h = (short *)fenced_ints(count, 1 << 30);
        transpose(n, m, x, fenced_doubles(count));
        SHOW(x, count);
        scale(count, (void *)x, (void *)fenced_doubles(3 * count), fenced_doubles(count));
        spread(40, s ? s * 9 : 3000, fenced_doubles(40), fenced_doubles(3039));
        spread(s ? count : 9, s ? s * 9 : 3000, x, fenced_doubles(count + 2999));
        SHOW(x, 3 * count);
        turn(n, 9, f, fenced_floats(n * n * 9), fenced_floats(n * n * 9));
        drift(count, (void *)f, 0.5f);
        SHOW(f, n * n * 9 + 8 * count);
        weigh(n, m, f, fenced_floats(count), (void *)fenced_floats(25));
        sometimes(count, f + count, fenced_floats(count));
        SHOW(f, 3 * count);
        edges(n, m, h, (unsigned char *)fenced_ints(count, 1 << 30) + 3 * count);
        SHOW(h, count);
        smear(count, 2 * s - 1, h + 1, (short *)fenced_ints(count, 1 << 30) + count);
        SHOW(h, 2 * count);
        average(n, m, s, (unsigned char *)h + 1, (unsigned char *)fenced_ints(count, 1 << 30) + 3 * count);
        closest(n * 5, s ? 8 : 40, f, fenced_floats(n * 200), fenced_floats(19 * 40));
        SHOW(h, 2 * count);
        SHOW(f, n * 5);
    }
    int *codes = fenced_ints(300, 1);
    glide(codes, (unsigned char *)fenced_ints(80, 1 << 30));
    SHOW(codes, 300);
}
