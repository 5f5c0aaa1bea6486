/* observe.h: included before a workload, so that it says on stderr which sizes it picks and how
   much memory its region adds.  BENCH_SIZES, if set, gives other sizes in the order of picking. */
#ifndef C2CUDA_BENCH_OBSERVE_H
#define C2CUDA_BENCH_OBSERVE_H

#include "../c2cuda.workloads/workload.h"

static char *unpicked_sizes;

static inline long observe_size(long picked)
{
    volatile long size = picked;

    unpicked_sizes = unpicked_sizes ? unpicked_sizes : getenv("BENCH_SIZES");
    if (unpicked_sizes)
        size = strtol(unpicked_sizes, &unpicked_sizes, 10);
    fprintf(stderr, "size %ld\n", size);
    return size;
}

/* The most that has been resident.  getrusage would count the parent's too. */
static inline void print_peak_memory(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            fprintf(stderr, "kibibytes %ld\n", strtol(line + 6, NULL, 10));
    if (status)
        fclose(status);
}

static inline double observe_clock(void)
{
    static int readings;

    if (!readings++)
        print_peak_memory();
    return now();
}

static inline void observe_end(double seconds)
{
    print_time(seconds);
    print_peak_memory();
}

#define pick(full, small) observe_size(pick(full, small))
#define now observe_clock
#define print_time observe_end

#endif
