/* SPDX-License-Identifier: MIT-0 */
/* settings.h: what the environment and the machine say, read once. */
#ifndef C2CUDA_RUNTIME_SETTINGS_H
#define C2CUDA_RUNTIME_SETTINGS_H

#include <stdbool.h>

#include "runtime/abi.h"

struct settings {
    enum c2cuda_target target;
    int device;
    bool names_device;        /* DEVICE is not just the default. */
    const char *opencl_cache; /* An absolute folder, or null for none. */
    enum c2cuda_isa isa;
    long cache_size;
    bool verifying; /* Never with the serial target. */
    bool profiling;
    const char *profile_file; /* Absolute.  Null for a table on stderr. */
    int processors;           /* Those that the process may use. */
    bool thread_count_given;  /* By OMP_NUM_THREADS. */
    bool waits_passively;     /* By OMP_WAIT_POLICY. */
};

/* Constant once settings_read has returned. */
extern struct settings settings;

void settings_read(void);
const char *target_name(enum c2cuda_target target);

/* Print one line on stderr. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
