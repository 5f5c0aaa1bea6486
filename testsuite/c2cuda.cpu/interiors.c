/* Interiors run without border tests, at sizes that leave them short or empty too. */
// { dg-targets cpu } { dg-parallel }
// { dg-rerun "C2CUDA_ISA=baseline" } { dg-rerun "C2CUDA_ISA=avx2" }
#include "guarded.h"

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static void blur(int w, int h, int r, const uint8_t *rgb, uint8_t *out)
{
#pragma kernel_start
    for (int y = 0; y < h; y++) { // { dg-optimized "parallel" }
        for (int x = 0; x < w; x++) {
            int red = 0, blue = 0;
            for (int dy = -r; dy <= r; dy++) {
                for (int dx = -r; dx <= r; dx++) {
                    const int at = 3 * (clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1));
                    red += rgb[at];
                    blue += rgb[at + 2];
                }
            }
            out[2 * (y * w + x)] = red / (r * r + 1);
            out[2 * (y * w + x) + 1] = blue % (r + 100);
        }
    }
#pragma kernel_end
}
// { dg-scan *.c {spaced_elements\(&rgb_} }

/* The channels are too few for lanes, so the pixels take them. */
static void smear(int w, int h, int r, const uint8_t *pixels, uint8_t *out)
{
#pragma kernel_start
    for (int y = 0; y < h; y++) { // { dg-optimized "parallel" }
        for (int x = 0; x < w; x++) {
            for (int c = 0; c < 2; c++) {
                int sum = 0;
                for (int dx = -r; dx <= r; dx++)
                    sum += pixels[(y * w + clamp(x + dx, 0, w - 1)) * 3 + c];
                out[(y * w + x) * 2 + c] = sum / (2 * r + 1);
            }
        }
    }
#pragma kernel_end
}
// { dg-scan *.c {spaced_elements\(&pixels_} }

static void average(int w, int h, int r, const uint8_t *grey, uint8_t *out)
{
#pragma kernel_start
    for (int y = 0; y < h; y++) { // { dg-optimized "parallel" }
        for (int x = 0; x < w; x++) {
            int sum = 0, count = 0;
            for (int v = y - r; v <= y + r; v++) {
                for (int u = x - r; u <= x + r; u++) {
                    if (v < 0 || v >= h || u < 0 || u >= w)
                        continue;
                    sum += grey[v * w + u];
                    count++;
                }
            }
            out[y * w + x] = sum / count;
        }
    }
#pragma kernel_end
}
// { dg-scan *.c {vector_at\(unsigned char, 8, &grey_} }

/* The mask is not always one of low bits, and the shift may be any. */
static void wrap(int n, int shift, int mask, const uint8_t *ring, uint8_t *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "parallel" }
        out[i] = ring[(i + n - 1) % n] + 3 * ring[(i + shift) % n] + ring[i == n - 1 ? 0 : i + 1] +
                 ((i + 1) & mask) + abs(i - 2) + ((unsigned)(i - shift) < (unsigned)n);
#pragma kernel_end
}
// { dg-scan *.c {ring_\[i_[0-9]* - 1\]} }

static void compare(int w, int size, const uint8_t *a, const uint8_t *b, int n, int *costs)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        int near = 0, far = 0, mixed = 0;
        for (int y = 0; y < size; y++)
            for (int x = 0; x < size; x++)
                near += abs(a[y * w + x] - b[y * w + x + i]);
        for (int y = 0; y < size; y++)
            for (int x = 0; x < size; x++)
                far += a[y * w + x + i] > b[x] ? a[y * w + x + i] - b[x] : b[x] - a[y * w + x + i];
        for (int y = 0; y < size; y++)
            for (int x = 0; x < size; x++)
                mixed += abs((signed char)b[x + i] - a[y * w + x]);
        costs[i] = near ^ far << 8 ^ mixed << 4;
    }
#pragma kernel_end
}

static void match(int w, const uint8_t *frame, const uint8_t *block, int n, int *costs)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        int cost = 0;
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 27; x++)
                cost += abs(frame[y * w + 9 * i + x] - block[27 * y + x]);
        costs[i] = cost;
    }
#pragma kernel_end
}
// { dg-scan *.c {distances16\(.*frame_} }

static void run(int w, int h, int r)
{
    uint8_t *rgb = guarded(3 * w * h, w & 1), *grey = guarded(w * h, w & 2);
    uint8_t *out = guarded(2 * w * h, 0);
    int *costs = guarded(w * sizeof *costs, 0);
    for (int i = 0; i < 3 * w * h; i++)
        grey[i / 3] = rgb[i] = rand();
    blur(w, h, r, rgb, out);
    print_hash("blur", out, 2 * w * h);
    smear(w, h, r, rgb, out);
    print_hash("smear", out, 2 * w * h);
    average(w, h, r, grey, out);
    print_hash("average", out, w * h);
    wrap(w * h, r * r * r, r & 1 ? 255 : 300, grey, out);
    print_hash("wrap", out, w * h);
    if (h <= w)
        compare(w, h, grey, rgb, w - h + 1, costs);
    print_hash("compare", costs, w * sizeof *costs);
    if (w >= 27 && h >= 3)
        match(w, grey + (h - 3) * w, rgb, (w - 27) / 9 + 1, costs);
    print_hash("match", costs, w * sizeof *costs);
}

int main(void)
{
    for (int w = 1; w < 60; w++)
        run(w, 1 + w % 27, w % 5);
    run(405, 41, 2);
    return 0;
}
