/* subject.c: see subject.h.  If SUBJECT_AT is "start", "end" or "both", a constructor or a
   destructor enters the regions too.  With -DSUBJECT_MAIN it is a whole program. */
#include "testsuite/runtime/subject.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALL = 500
};

void subject_advance(int n, double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[i] = a[i] / 3 + b[i];
#pragma kernel_end
}

static void advance_twice(int n, double *a, const double *b)
{
    int step = 0;

#pragma kernel_start
    while (step < 2 && a[1] != -1) {
        for (int i = 0; i < n; i++)
            a[i] = a[i] / 3 + b[i];
        step++;
    }
#pragma kernel_end
}

void subject_check(int n, double *memory)
{
    double *a = memory, *b = memory + n;

    for (int i = 0; i < n; i++)
        a[i] = b[i] = i;
    subject_advance(n, a, b);
    advance_twice(n, a, b);
    for (int i = 0; i < n; i++)
        if (a[i] != ((b[i] / 3 + b[i]) / 3 + b[i]) / 3 + b[i])
            abort();
}

void subject_add_rows(int rows, int width, long pitch, const int *a, int *sums, int steps)
{
    int step = 0;

    if (steps == 1) {
#pragma kernel_start
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < width; j++)
                sums[i] += a[i * pitch + j];
#pragma kernel_end
        return;
    }
#pragma kernel_start
    while (step < steps && sums[1] != -1) {
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < width; j++)
                sums[i] += a[i * pitch + j];
        step++;
    }
#pragma kernel_end
}

void subject_add_column(int rows, long pitch, const int *a, int *sums)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++)
        sums[i] += a[i * pitch];
#pragma kernel_end
}

static void check_unless(const char *other_moment)
{
    const char *moment = getenv("SUBJECT_AT");
    double memory[2 * SMALL];

    if (moment && strcmp(moment, other_moment) != 0)
        subject_check(SMALL, memory);
}

__attribute__((constructor)) static void at_start(void)
{
    check_unless("end");
}

__attribute__((destructor)) static void at_end(void)
{
    check_unless("start");
}

#ifdef SUBJECT_MAIN
int main(void)
{
    double memory[2 * SMALL];

    subject_check(SMALL, memory);
    return 0;
}
#endif
