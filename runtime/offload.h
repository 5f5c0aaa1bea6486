/* SPDX-License-Identifier: MIT-0 */
/* offload.h: one call on a device, from the first allocation to the last store. */
#ifndef C2CUDA_RUNTIME_OFFLOAD_H
#define C2CUDA_RUNTIME_OFFLOAD_H

#include "runtime/device.h"
#include "runtime/memory.h"

struct row {
    long number; /* Counted from the array's first. */
    char *base;
};

/* An array's image on the device, and its results on their way back.  The rows that are present
   lie PITCH bytes apart in BUFFER, and their masks end to end in MASK.  If the array is lodged it
   has no BUFFER: its rows lie in the residence, and BASE stands for the lowest. */
struct mirror {
    struct row *rows;
    long row_count, pitch;
    device_address buffer, mask; /* Allocations, or 0. */
    device_address tables;       /* Likewise: the addresses of the rows, then of their masks. */
    device_address base;         /* It stands for the first row's, and may lie outside BUFFER. */
    struct c2cuda_span results;  /* The part of each row that comes back. */
    char *staged, *marks;        /* Host copies of RESULTS and of the whole mask, or null. */
    bool is_lodged;
    struct c2cuda_range bases; /* The addresses of the lowest and highest rows, if so. */
};

/* The address that stands for the base of MIRROR's row INDEX. */
static inline device_address row_address(const struct mirror *mirror, long index)
{
    const long offset = mirror->is_lodged ? (long)mirror->rows[index].base - mirror->bases.first
                                          : index * mirror->pitch;

    return mirror->base + (device_address)offset;
}

/* The bytes from the start of SPAN in MIRROR's first row to its end in the last. */
static inline long mirror_size(const struct mirror *mirror, struct c2cuda_span span)
{
    return (mirror->row_count - 1) * mirror->pitch + span_size(span);
}

/* What comes before the records in C2CUDA_ARGUMENT_OUTPUT. */
struct output_header {
    long count, room;
};

struct offload {
    struct c2cuda_call *call;
    struct device *device;
    const struct backend *backend;
    struct residence *residence; /* Or null.  It owns all the device memory. */
    bool failed;
    long parallel_launches;
    device_address errors, output;
    long output_room;        /* In records. */
    long output_wanted;      /* How many there turned out to be. */
    struct mirror mirrors[]; /* One for each array. */
};

bool goes_to_device(const struct c2cuda_array *array);

/* About how many bytes CALL would move. */
double offload_bytes(const struct c2cuda_call *call);

/* Run CALL on DEVICE, which has admitted it.  On failure record why and return false; running the
   region again then gives the right result. */
bool offload_run(struct c2cuda_call *call, struct device *device);

enum offload_outcome {
    OFFLOAD_DONE,
    OFFLOAD_FAILED,
    OFFLOAD_LACKS_ROOM /* For its output. */
};

/* Likewise, but take CALL's arrays from RESIDENCE and leave them there.  It may end spoiled. */
enum offload_outcome offload_run_lodged(struct c2cuda_call *call, struct residence *residence);

/* See launch in abi.h. */
int offload_launch(struct c2cuda_call *call, const struct c2cuda_launch *launch);

/* Return whether STATUS, the outcome of ACTION, is success, and fail OFFLOAD if not. */
bool offload_check(struct offload *offload, const char *action, device_status status);

/* Fail OFFLOAD for want of host memory, and return false. */
bool offload_out_of_memory(struct offload *offload);

/* The number of bytes in the mask of each row of ARRAY, or 0 if it has none. */
long mask_size(const struct c2cuda_array *array);

/* Set *OUT to SIZE new bytes on the device, or return false. */
bool offload_allocate(struct offload *offload, long size, device_address *out);
bool offload_allocate_cleared(struct offload *offload, long size, device_address *out);

/* Copy SIZE bytes to the device, or return false. */
bool offload_upload(struct offload *offload, device_address to, const void *from, long size);

/* The number of bytes in ARRAY's tables on a device. */
long tables_size(const struct c2cuda_array *array);

/* Make room for ARRAY in MIRROR, and then fill it.  Each returns false on failure. */
bool mirror_allocate(struct offload *offload, const struct c2cuda_array *array,
                     struct mirror *mirror);
bool mirror_upload(struct offload *offload, const struct c2cuda_array *array,
                   const struct mirror *mirror);

/* What a kernel takes for ARRAY or for its mask, as KIND says. */
device_address mirror_argument(const struct c2cuda_array *array, const struct mirror *mirror,
                               enum c2cuda_argument_kind kind);

/* Whether ARRAY would lie in a residence, and whether all such arrays of CALL can. */
bool array_lodges(const struct c2cuda_array *array);
bool call_can_lodge(const struct c2cuda_call *call);

/* The host addresses of the entries of ARRAY's table, if it has one. */
struct c2cuda_span table_addresses(const struct c2cuda_array *array);

/* Bring the arrays that lodge up to date in OFFLOAD's residence, and then, just before the
   kernels, record what they store.  Each returns false on failure. */
bool lodge_arrays(struct offload *offload);
bool lodge_stores(struct offload *offload);

/* Wait for the kernels and bring their results home, or return false. */
bool commit_results(struct offload *offload);

#endif
