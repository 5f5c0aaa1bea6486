/* False clauses are caught whatever the threads do, and true ones are not doubted. */
#include <stdio.h>

#include "saboteur.h"

enum {
    N = 100
};

static int a[N + 1], b[N], to[N], flag[2];
static double grid[N][N], scratch[N];

static void reads_earlier(int n)
{
#pragma kernel_start independent
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1] + 1;
    //! error: iteration i = 2 reads 'a[1]', which iteration i = 1 changes from 0 to 1
    //! note: so the 'independent' clause is false for the loop at line @-1
#pragma kernel_end
}

/* One thread gets this right, and so do vectors. */
static void reads_later(int n)
{
#pragma kernel_start independent
    for (int i = 0; i < n; i++)
        a[i] = a[i + 1];
    //! error: iteration i = 0 reads 'a[1]', which iteration i = 1 changes from 1 to 2
    //! note: so the 'independent' clause is false for the loop at line @-1
#pragma kernel_end
}

static void stores_twice(int n)
{
#pragma kernel_start independent
    for (int k = n - 1; k >= 0; k -= 3)
        b[to[k]] = k;
    //! error: iteration k = 96 stores to 'b[96]', which iteration k = 30 changes from 96 to 30
    //! note: so the 'independent' clause is false for the loop at line @-1
#pragma kernel_end
}

/* In any order the counts are right, until two threads meet. */
static void counts(int n, int *bins)
{
#pragma kernel_start independent
    for (int i = 0; i < n; i++)
        bins[to[i]]++;
    //! error: iteration i = 96 reads 'bins[96]', which iteration i = 30 changes from 0 to 1
    //! note: so the 'independent' clause is false for the loop at line @-1
#pragma kernel_end
}

static void second_nest(int n)
{
#pragma kernel_start independent
    for (int i = 0; i < n; i++)
        grid[n - 1 - to[i]][i] = i;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            grid[i][j] = grid[to[i]][j] + 0.5;
    //! error: iteration i = 30 reads 'grid[96][0]', which iteration i = 96 changes from 0 to 0.5
    //! note: so the 'independent' clause is false for the loop at line @-2
#pragma kernel_end
}

/* Neither a flag that all set alike nor an array that gets copies is a conflict. */
static void true_clause(int n, const int *order)
{
#pragma kernel_start independent
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < N; j++)
            scratch[j] = i * j;
        for (int j = 0; j < N; j++)
            grid[order[i]][j] += scratch[N - 1 - j];
        flag[order[i] & 1] = 1;
    }
#pragma kernel_end
}

static void other_fault(int n, const int *order)
{
#pragma kernel_start independent
    //! note: the region rests on its 'independent' clause, but no conflict was found in this call
    for (int i = 0; i < n; i++)
        b[order[i]] = to[i];
    //! error: 'b[7]' is 5 on TARGET, but 1 in the original loops
#pragma kernel_end
}

int main(void)
{
    static int bins[N], order[N];

    for (int i = 0; i < N; i++) {
        to[i] = i == 30 ? 96 : i;
        order[i] = i * 7 % N;
    }
    reads_earlier(3);
    reads_earlier(N);
    reads_later(N);
    stores_twice(N);
    counts(N, bins);
    second_nest(N);
    true_clause(N, order);
    MISLEAD(to[1], 5);
    other_fault(N, order);
    printf("%d %d %d %g %d\n", a[50], b[96], bins[96], grid[30][5], flag[1]);
}
