/* Operations that the IR lacks are expressed with those that it has. */
/* { dg-levels -O0 -O2 } { dg-options "-fwrapv" } { dg-bogus {\[(unsupported|call|jump)\]} 0 } */
/* { dg-prune-output "no loop in this region" } */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 600 };
enum colour { RED, GREEN, BLUE };
struct point { float x; short tag[2]; };
union word { double real; long bits; };
static const double scale = 0.3;
static _Thread_local int bias = 5;

static long out[8][N];
static double x[N], y[N];
static struct point points[N];

static struct point moved(struct point p, int *count, char step)
{
    p.x += step;
    ++*count;
    return p;
}

static int pick(int i);

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = i % 7 == 0 ? NAN : i % 11 == 0 ? -INFINITY : (i - 300) / 3.0;
#pragma kernel_start
    for (int i = 0; i < N; i++) {
        const unsigned u = i * 2654435761u;
        const _Bool odd = i & 1;
        const enum colour c = i % 3;
        out[0][i] = (u << 5 | u >> 27) + (long)abs(INT_MIN + i) + (INT_MAX - 9 + i) / 2;
        out[1][i] = !!isnan(x[i]) + 2 * !!isinf(x[i]) + 4 * !!isfinite(x[i]) + (signbit(x[i]) ? 8 : 0);
        out[2][i] = isgreater(x[i], 1) + 2 * islessgreater(x[i], 2) + 4 * isunordered(x[i], 0.0);
        out[3][i] = (odd ^ (c == GREEN)) + (i < 9 ? i : 9) + __builtin_expect(i > bias, 0);
        out[4][i] = pick(i) + "letters"[i % 7] + (&x[i] - x);
        out[5][i] = (union word){.real = i * scale}.bits;
        /* A device's pow may miss the last bit; c2cuda.passes/libm.c holds the CPU to it. */
        y[i] = rint(pow(i % 64, 2)) + fabs(i - 9.5) + sqrtf(i);

        struct point p = {0};
        int count = i;
        p.tag[1] = i;
        points[i] = moved(p, &count, i % 5);
        out[6][i] = count;
    }
#pragma kernel_end
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 7; k++)
            printf("%ld ", out[k][i]);
        printf("%a %a %d\n", y[i], points[i].x, points[i].tag[1]);
    }
}

static int pick(int i)
{
    switch (i % 9) {
    case 0:
        i *= 2; /* Falls through. */
    case 2 ... 4:
        return i + 1;
    case 7:
        break;
    default:
        return -i;
    }
    return 42;
}
