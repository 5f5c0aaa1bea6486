/* SPDX-License-Identifier: MIT-0 */
/* offload.h: one call on a device, from the first allocation to the last store. */
#ifndef C2CUDA_RUNTIME_OFFLOAD_H
#define C2CUDA_RUNTIME_OFFLOAD_H

#include "runtime/device.h"

/* An array's image on the device, and its results on their way back. */
struct mirror {
    device_address buffer, mask; /* Allocations, or 0. */
    device_address base;         /* It stands for the array's base, and may lie outside BUFFER. */
    struct c2cuda_span results;  /* The part of the array that comes back. */
    char *staged, *marks;        /* Host copies of RESULTS and of the whole mask, or null. */
};

struct offload {
    struct c2cuda_call *call;
    struct device *device;
    const struct backend *backend;
    bool failed;
    long parallel_launches;
    device_address errors;
    struct mirror mirrors[]; /* One for each array. */
};

/* About how many bytes CALL would move. */
double offload_bytes(const struct c2cuda_call *call);

/* Run CALL on DEVICE, which has admitted it.  On failure record why and return false; running the
   region again then gives the right result. */
bool offload_run(struct c2cuda_call *call, struct device *device);

/* See launch in abi.h. */
int offload_launch(struct c2cuda_call *call, const struct c2cuda_launch *launch);

/* Return whether STATUS, the outcome of ACTION, is success, and fail OFFLOAD if not. */
bool offload_check(struct offload *offload, const char *action, device_status status);

/* Fail OFFLOAD for want of host memory, and return false. */
bool offload_out_of_memory(struct offload *offload);

/* The number of bytes in ARRAY's mask, or 0 if it has none. */
long mask_size(const struct c2cuda_array *array);

/* Wait for the kernels and bring their results home, or return false. */
bool commit_results(struct offload *offload);

#endif
