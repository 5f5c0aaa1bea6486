/* report.h: the file of counters that GPUSIM_COUNTERS asks for. */
#ifndef GPUSIM_REPORT_H
#define GPUSIM_REPORT_H

#include "testsuite/gpusim/machine/counters.h"

/* What is counted for the whole run, beside the sums of the kernels' counters. */
#define RUN_COUNTERS(COUNTER)                                                                      \
    COUNTER(graph_launches)                                                                        \
    COUNTER(graph_kernels)                                                                         \
    COUNTER(allocations)                                                                           \
    COUNTER(host_allocations)                                                                      \
    COUNTER(peak_bytes)                                                                            \
    COUNTER(synchronisations)                                                                      \
    COUNTER(copies_to_device)                                                                      \
    COUNTER(bytes_to_device)                                                                       \
    COUNTER(copies_from_device)                                                                    \
    COUNTER(bytes_from_device)                                                                     \
    COUNTER(bytes_within_device)                                                                   \
    COUNTER(bytes_filled)

struct run_counters {
#define COUNTER(name) uint64_t name;
    RUN_COUNTERS(COUNTER)
#undef COUNTER
};

extern struct run_counters run_counters;

/* Create the file PATH, which report_write fills. */
void report_open(const char *path);

/* Return the counters of the kernels called NAME, which outlive their modules, or null if there is
   to be no report. */
struct counters *report_counters(const char *name);

void report_write(void);

#endif
