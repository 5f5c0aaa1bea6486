/* Fills the longest-common-subsequence table of two DNA strings. */
#include "workload.h"

void fill_table(int m, int n, const char *a, const char *b, int length[m + 1][n + 1])
{
#pragma kernel_start
    for (int i = 0; i <= m; i++) { /* { dg-optimized "loop over 'i' runs in parallel as a wavefront" } */
        for (int j = 0; j <= n; j++) {
            if (i == 0 || j == 0)
                length[i][j] = 0;
            else if (a[i - 1] == b[j - 1])
                length[i][j] = length[i - 1][j - 1] + 1;
            else if (length[i - 1][j] >= length[i][j - 1])
                length[i][j] = length[i - 1][j];
            else
                length[i][j] = length[i][j - 1];
        }
    }
#pragma kernel_end
}

static char *random_dna(int n)
{
    char *text = allocate(n + 1, 1);
    for (int i = 0; i < n; i++)
        text[i] = "ACGT"[random_int(0, 3)];
    return text;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int m = pick(10000, 53);
    int n = pick(11000, 71);

    char *a = random_dna(m);
    char *b = random_dna(n);
    int (*length)[n + 1] = allocate(m + 1, sizeof *length);

    double start = now();
    fill_table(m, n, a, b, length);
    print_time(now() - start);

    print_hash("table", length, (m + 1) * sizeof *length);
    free(a);
    free(b);
    free(length);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
