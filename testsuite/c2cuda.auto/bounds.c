/* An inner bound is read on entry without a probe only where the original would read it. */
/* { dg-options -fplugin-arg-c2cuda-regions=auto } { dg-targets cpu } { dg-levels -O0 -O2 } */
#include <stdio.h>
#include <sys/mman.h>

struct shape {
    int rows, columns;
};
static int x[100 * 100], sums[100];

static void add(const struct shape *a, const struct shape *b, int first)
{
    for (int i = first; i < a->rows; i++) { /* { dg-optimized "over 'i' runs in parallel" } */
        sums[i] = 0;
        for (int j = 0; j < b->columns; j++)
            sums[i] += x[i * 100 + j] + j;
    }
}
/* { dg-scan *.c2cuda.c {columns\w* = if_readable\([^,]*rows} } { dg-parallel in=add } */

struct view {
    const struct shape *shape;
};

static void add_through(int n, const struct view *v)
{
    for (int i = 0; i < n; i++) /* { dg-optimized "over 'i' runs in parallel" } */
        for (int j = 0; j < v->shape->columns; j++)
            x[i * 100 + j] += i - j;
}
/* { dg-parallel in=add_through } */

static void add_if(int n, const int *is_wanted, const struct shape *b)
{
    for (int i = 0; i < n; i++) /* { dg-missed "whether 'b->columns' can be read" } */
        if (is_wanted[i])
            for (int j = 0; j < b->columns; j++) /* { dg-optimized "runs in parallel" } */
                x[i * 100 + j] += i + j;
}

/* The store changes the test that guards the load. */
static void add_after_store(int n, int *marks, const int *is_wanted, const struct shape *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "over 'i' runs in parallel" } */
        marks[i] = 0;
        if (*is_wanted)
            for (int j = 0; j < b->columns; j++)
                x[i * 100 + j] += j;
    }
#pragma kernel_end
}

int main(void)
{
    const struct shape *unmapped = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct shape full = {100, 100}, empty = {0, 0};
    static int is_wanted[100];
    add_if(100, is_wanted, unmapped);
    is_wanted[0] = 1;
    add_if(100, is_wanted, &full);
    add_after_store(100, is_wanted, is_wanted, unmapped);
    add_through(0, (const struct view *)unmapped);
    add_through(0, &(struct view){unmapped});
    add_through(100, &(struct view){&full});
    add(&empty, unmapped, 0);
    add(&full, unmapped, 100);
    add(&full, &full, 0);
    printf("%d %d\n", sums[0], sums[99]);
}
