/* A replay stops before Linux would end the process, and the call does not pass in silence. */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "saboteur.h"

enum {
    N = 5000,
    GAP = 64
};

static double a[N][GAP], b[N];
static int to[N];

/* The runtime reads this in place of the machine's own figure.  It creates no file by open. */
int open(const char *path, int flags, ...)
{
    static const char figure[] = "MemAvailable: 16000 kB\n";

    if (strcmp(path, "/proc/meminfo") != 0)
        return openat(AT_FDCWD, path, flags);
    const int file = memfd_create("meminfo", 0);
    return pwrite(file, figure, sizeof figure, 0) > 0 ? file : -1;
}

static void scatter(int n)
{
#pragma kernel_start independent
    //! warning: call 2 of the region in 'scatter' is undecided: its replay ran out of memory or
    //!          divided by zero
    for (int i = 0; i < n; i++)
        a[to[i]][0] = i;
#pragma kernel_end
}

static void copy(int n)
{
#pragma kernel_start
    //! warning: call 1 of the region in 'copy' is undecided: 'a[7][1]' is 5 on TARGET, but 0 in the
    //!          original loops; its replay ran out of memory or divided by zero
    for (int i = 0; i < n; i++)
        a[i][1] = b[i];
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++)
        to[i] = N - 1 - i;
    scatter(100);
    scatter(N);
    MISLEAD(b[7], 5);
    copy(N);
    printf("%g %g\n", a[7][0], a[7][1]);
}
