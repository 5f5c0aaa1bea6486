/* small-calls.c: print how many instructions a small call of each region takes, and what it leaves.

   x86 traps after each instruction while a flag is set, so the counts are exact. */
#define _GNU_SOURCE
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noipa)) static void

enum {
    ROOM = 100
};

static double a[ROOM], b[ROOM];
static int global_length;
static volatile long steps;

struct grid {
    int rows;
    unsigned char columns;
};

KERNEL by_value(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[i] += 2 * b[i];
#pragma kernel_end
}

KERNEL from_global(int n)
{
    global_length = n;
#pragma kernel_start
    for (int i = 0; i < global_length; i++)
        a[i] += b[i] + 1;
#pragma kernel_end
}

KERNEL between(size_t first, size_t end)
{
#pragma kernel_start
    for (size_t i = first; i < end; i += 2)
        a[i] -= b[i];
#pragma kernel_end
}

KERNEL far_range(int n)
{
    between(ROOM - 2 * (size_t)n, ROOM);
}

KERNEL triangle(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            a[i * n + j] += b[j];
#pragma kernel_end
}

KERNEL over_grid(const struct grid *grid)
{
#pragma kernel_start
    for (int i = 0; i < grid->rows; i++)
        a[i] += grid->columns;
#pragma kernel_end
}

KERNEL from_members(int n)
{
    over_grid(&(struct grid){n, 3});
}

/* Nothing says that the inner length may be read, but that it lies beside the outer. */
KERNEL over_whole_grid(const struct grid *grid)
{
#pragma kernel_start
    for (int i = 0; i < grid->rows; i++)
        for (int j = 0; j < grid->columns; j++)
            a[i * grid->columns + j] += 1;
#pragma kernel_end
}

KERNEL in_entry(int n)
{
    const _Alignas(sizeof(struct grid)) struct grid grid = {n, 1};

    over_whole_grid(&grid);
}

KERNEL sum(int n)
{
    double total = 0;

#pragma kernel_start reduction(+ : total)
    for (int i = 0; i < n; i++)
        total += a[i] * b[i];
#pragma kernel_end
    b[0] = total;
}

static void count_step(int signal_number)
{
    (void)signal_number;
    steps++;
}

__attribute__((noipa)) static long count_steps(void (*kernel)(int), int n)
{
    const unsigned long trap_flag = 0x100;

    steps = 0;
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | trap_flag);
    kernel(n);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~trap_flag);
    return steps;
}

static int count_entries(const char *folder)
{
    DIR *entries = opendir(folder);
    int count = 0;

    if (!entries)
        abort();
    for (const struct dirent *entry; (entry = readdir(entries));)
        count += entry->d_name[0] != '.';
    closedir(entries);
    return count;
}

static int count_our_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[1000];
    int count = 0;

    if (!maps)
        abort();
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "/libc2cuda.") || strstr(line, "/libgomp.") ||
                 strstr(line, "/libcuda.") || strstr(line, "/libOpenCL.");
    fclose(maps);
    return count;
}

int main(void)
{
    static const struct {
        const char *name;
        void (*run)(int n);
    } kernels[] = {{"by_value", by_value},
                   {"from_global", from_global},
                   {"far_range", far_range},
                   {"triangle", triangle},
                   {"from_members", from_members},
                   {"in_entry", in_entry},
                   {"sum", sum}};

    signal(SIGTRAP, count_step);
    for (int i = 0; i < ROOM; i++)
        b[i] = i % 5;
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        for (int call = 0; call < 1000000; call++)
            kernels[k].run(call % 9 - 1);
        fprintf(stderr, "%s %ld\n", kernels[k].name, count_steps(kernels[k].run, 7));
    }
    for (int i = 0; i < ROOM; i++)
        printf("%a ", a[i] + b[i]);
    printf("\nthreads %d, mappings %d\n", count_entries("/proc/self/task"), count_our_mappings());
    return 0;
}
