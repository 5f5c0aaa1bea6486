// Under auto, small calls start no thread, and large ones do.
// { dg-targets auto } { dg-options -fplugin-arg-c2cuda-targets=cpu }
#include <dirent.h>

#include "../c2cuda.cases/check.h"

static void scale(int n, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] = a[i] * 0.9 + 1;
#pragma kernel_end
}

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        abort();
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

int main(void)
{
    enum { LARGE = 1 << 20 };
    double *a = new_doubles(LARGE);
    for (int n = 0; n < 100; n++)
        scale(runtime(n), a);
    printf("threads %d\n", count_threads());
    scale(runtime(LARGE), a);
    SHOW(a, LARGE);
}

// { dg-output "^threads 1\n" } { dg-profile "cpu == 1 && serial == 100" }
// { dg-reason "too little work" }
