// An entry reads a loop's bound without asking only if the original is sure to.
// { dg-targets auto cpu } { dg-options "-Wall -Wno-unknown-pragmas -fplugin-arg-c2cuda-targets=cpu" }
#include "../c2cuda.cases/check.h"

#define KERNEL __attribute__((noipa)) static void

struct line {
    int length;
    struct line *next;
};

KERNEL guarded(const struct line *line, double *a)
{
#pragma kernel_start
    if (line)
        for (int i = 0; i < line->length; i++) // { dg-optimized "'i' runs in parallel" }
            a[i] += 1;
#pragma kernel_end
}

KERNEL inner(int rows, const struct line *line, double *a)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < line->length; j++)
            a[i * line->length + j] += 2;
#pragma kernel_end
}

KERNEL repaired(struct line **broken, struct line *good, const struct line *line, double *a)
{
#pragma kernel_start
    *broken = good;
    for (int i = 0; i < line->next->length; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] += 3;
#pragma kernel_end
}

KERNEL restored(struct line *same, struct line *good, const struct line *line, double *a)
{
#pragma kernel_start
    same->next = good;
    for (int i = 0; i < line->next->length; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] += 4;
    same->next = NULL;
#pragma kernel_end
}

extern int absent __attribute__((weak));

KERNEL weak(double *a)
{
#pragma kernel_start
    if (&absent)
        for (int i = 0; i < absent; i++) // { dg-optimized "'i' runs in parallel" }
            a[i] += 5;
#pragma kernel_end
}

KERNEL unset(int is_set, int length, double *a)
{
    struct line line;

    if (is_set)
        line.length = length;
#pragma kernel_start
    if (is_set)
        for (int i = 0; i < line.length; i++) // { dg-optimized "'i' runs in parallel" }
            a[i] += 6;
#pragma kernel_end
}

int main(void)
{
    enum { N = 100 };
    double *a = new_doubles(N);
    struct line good = {N, NULL}, line = {0, (struct line *)8};

    guarded(NULL, a);
    guarded(&good, a);
    inner(0, (struct line *)8, a);
    inner(1, &good, a);
    repaired(&line.next, &good, &line, a);
    line.next = NULL;
    restored(&line, &good, &line, a);
    weak(a);
    unset(0, N, a);
    unset(1, N, a);
    SHOW(a, N);
}
