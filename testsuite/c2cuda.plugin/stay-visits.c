/* Each kind of code between pieces sees what the device stored, and the device sees its stores. */
/* { dg-levels -O0 -O2 } { dg-targets cuda } { dg-options "-Wall -Wextra -Werror -Wno-unknown-pragmas" } */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stay.h"

static double a[N];
static char text[N + 1];
static int counts[N];
static struct cell {
    int value, more;
} cells[N];
static struct {
    unsigned low : 3, high : 9;
} flags[N];

static __attribute__((pure, weakref("peek_at"))) double peek(const double *x);

__attribute__((weak)) double peek_at(const double *x)
{
    return x[5];
}

__attribute__((weak)) void poke(double *x)
{
    x[9] += x[8];
}

static int compare(const void *x, const void *y)
{
    return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

/* One kind for each step, so that no visit makes up for a missing one. */
static void numbers(double *x)
{
#pragma kernel_start
    for (int t = 0; t < 15; t++) {
        for (int i = 0; i < N; i++)
            x[i] += t + i % 3;
        double seen = 0;
        switch (t) {
        case 0: seen = x[7]; break;
        case 1: a[3] = -5; break;
        case 2: seen = peek(x); break;
        case 3: poke(x); break;
        case 4: qsort(x, 50, sizeof *x, compare); break;
        case 5: memmove(x + 200, x + 1300, 5 * sizeof *x); break;
        case 6: memset(x + 100, 0, 3 * sizeof *x); break;
        case 7: seen = ((volatile double *)x)[20]++; break;
#ifdef __x86_64__
        case 8: __asm__("btcq $63, 4800(%0)" : : "r"(x) : "cc", "memory"); break;
#endif
        case 9: __atomic_fetch_add((long *)x + 402, 1L << 52, __ATOMIC_RELAXED); break;
        case 10:
            for (int i = 0; i < N && rand() >= 0; i += 100)
                seen += x[i];
            break;
        case 11:
            for (int i = 1; i < N && rand() >= 0; i += 100)
                x[i] = x[i - 1];
            break;
        case 12:
            for (int i = 7; i < N && rand() >= 0; i += 100)
                a[i] = 1;
            break;
        case 13: seen = modf(t + 0.5, &x[502]);
        }
        printf("%d %a\n", t, seen);
    }
#pragma kernel_end
}
/* { dg-profile "calls == 15" in=numbers } */

static void strings(const char *tail)
{
    char small[8] = "";
    FILE *memory = fmemopen(text, 4, "w");
    setbuf(memory, NULL);
#pragma kernel_start
    for (int t = 0; t < 8; t++) {
        for (int i = 0; i < N; i++) {
            counts[i] += text[i] + small[i % 8];
            text[i] = (char)('a' + (i + t) % 26);
        }
        switch (rand() < 0 ? -1 : t) {
        case 0: printf("%.5s\n", text + 3); break;
        case 1: puts(tail); break;
        case 2: printf("%d\n", (int)strcspn(tail - 30, "e")); break;
        case 3: printf("stored%n\n", &counts[4]); break;
        case 4: fprintf(memory, "%d", t); break;
        case 5: small[2] = 9; break;
        case 6: fwrite(tail, 1, 4, stdout); break;
        }
    }
#pragma kernel_end
    printf("%d %d %d\n", counts[0], counts[2], counts[4]);
    fclose(memory);
}
/* { dg-profile "calls == 8" in=strings } */

static void structures(void)
{
    struct cell kept = {0, 0};
#pragma kernel_start
    for (int t = 0; t < STEPS; t++) {
        for (int i = 0; i < N; i++) {
            cells[i].value += flags[i].high + kept.value + 1;
            cells[i].more += i;
        }
        flags[t].high = (unsigned)rand() % 2 + 1;
        kept = cells[t + 1000];
        cells[t + 20] = kept;
    }
#pragma kernel_end
    for (int i = 0; i < 30; i++)
        printf("%d %d\n", cells[i].value, cells[i].more);
}
/* { dg-profile "calls == 6" in=structures } */

/* A copy takes two visits, and in the end the first finds that they no longer pay. */
static void many_copies(int first)
{
#pragma kernel_start
    for (int t = 0; t < 100000; t++) {
        if (t % 50000 == 0)
            for (int i = 0; i < N; i++)
                cells[i].value += i;
        if (t == 0 && first)
            counts[0] = 1;
        cells[rand() % 4] = cells[9];
    }
#pragma kernel_end
    printf("%d %d\n", cells[2].value, cells[N - 1].value);
}
/* { dg-profile "calls == 4" in=many_copies } */

int main(void)
{
    fill(a);
    numbers(a);
    show("numbers", a);
    strings(text + N - 6);
    structures();
    many_copies(0);
    many_copies(1);
}
