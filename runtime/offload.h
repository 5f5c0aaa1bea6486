/* SPDX-License-Identifier: MIT-0 */
/* offload.h: one call on a device, from the first allocation to the last store.  Whatever returns
   false or null has failed the call's channel, unless it says otherwise. */
#ifndef C2CUDA_RUNTIME_OFFLOAD_H
#define C2CUDA_RUNTIME_OFFLOAD_H

#include "runtime/channel.h"
#include "runtime/memory.h"
#include "runtime/slabs.h"

struct row {
    long number; /* Counted from the array's first. */
    char *base;
};

/* The image on the device of an array, or of what one slab reaches of it.  The rows that are
   present lie PITCH bytes apart in BUFFER, and their masks end to end in MASK.  If the array is
   lodged it has no BUFFER: its rows lie in the residence, and BASE stands for the lowest. */
struct mirror {
    struct window window;
    struct row *rows;
    long row_count, pitch;
    long size; /* Asked for BUFFER.  It never shrinks from slab to slab, so that buffers recur. */
    struct buffer buffer, mask;
    struct buffer tables; /* The addresses of the rows, then of their masks. */
    device_address base;  /* It stands for the first row's, and may lie outside BUFFER. */
    device_address home;  /* In the allocation that has the rows. */
    bool is_grouped;      /* BUFFER is part of the call's one for small arrays. */
    bool is_mapped;       /* BUFFER is the host's own memory. */
    bool is_lodged, is_sent;
    struct c2cuda_range bases; /* The addresses of the lowest and highest rows, if it is lodged. */
};

/* The address that stands for the base of MIRROR's row INDEX. */
static inline device_address row_address(const struct mirror *mirror, long index)
{
    const long offset = mirror->is_lodged ? (long)mirror->rows[index].base - mirror->bases.first
                                          : index * mirror->pitch;

    return mirror->base + (device_address)offset;
}

/* What comes before the records in C2CUDA_ARGUMENT_OUTPUT. */
struct output_header {
    long count, room;
};

/* A host copy of a mask, which lasts until the results have been stored. */
struct marks {
    struct marks *next;
    char bytes[];
};

struct offload {
    struct c2cuda_call *call;
    struct channel *channel;
    struct residence *residence; /* Or null. */
    struct slicing slicing;
    struct mirror *all_mirrors;
    struct mirror *mirrors; /* Among those: one for each array, in the current slab. */
    struct buffer group, errors, output;
    bool is_group_sent;
    struct marks *marks;
    bool gathers_launches;
    long parallel_launches;
    unsigned error_bits;
    long output_room;   /* In records. */
    long output_wanted; /* How many there turned out to be. */
};

bool goes_to_device(const struct c2cuda_array *array);

/* Would storing ARRAY's results before the call is sure to finish spoil a second run? */
static inline bool array_is_held(const struct c2cuda_array *array)
{
    return span_size(array->needed) || (array->flags & C2CUDA_ARRAY_MASKED);
}

/* Does CALL read so little of SPAN that it may step over whole pages?  To probe every range would
   cost half as much as to copy it. */
static inline bool is_sparse(const struct c2cuda_call *call, struct c2cuda_span span)
{
    const double bytes_for_operation = 32;

    return (double)span_size(span) > PAGE + bytes_for_operation * call->work;
}

/* About how many bytes CALL would move. */
double offload_bytes(const struct c2cuda_call *call);

/* Run CALL on DEVICE, which has admitted it.  On failure record why and return false; running the
   region again then gives the right result. */
bool offload_run(struct c2cuda_call *call, struct device *device);

enum offload_outcome {
    OFFLOAD_DONE,
    OFFLOAD_FAILED,
    OFFLOAD_LACKS_ROOM /* For its arrays or its output, which offload_run may find. */
};

/* Likewise, but take CALL's arrays from RESIDENCE and leave them there.  It may end spoiled. */
enum offload_outcome offload_run_lodged(struct c2cuda_call *call, struct residence *residence);

/* Load the call's kernels, and decide how they are launched. */
bool launches_prepare(struct offload *offload);

/* See launch in abi.h. */
int offload_launch(struct c2cuda_call *call, const struct c2cuda_launch *launch);

/* The number of bytes in the mask of each row of ARRAY, or 0 if it has none. */
long mask_size(const struct c2cuda_array *array);

/* The number of bytes in ARRAY's tables on a device. */
long tables_size(const struct c2cuda_array *array);

/* About how much device memory WINDOW takes, and how many bytes of it are moved. */
double window_room(const struct window *window);
double window_traffic(const struct window *window);

/* The part of that traffic that comes back for an array with a mask: whole spans, gaps included. */
double window_marked(const struct window *window);

/* Give room to each of the current mirrors that has none.  The call's first slab IS_FIRST. */
bool mirrors_allocate(struct offload *offload, bool is_first);

/* Fill MIRROR, unless that has been done. */
bool mirror_send(struct offload *offload, struct mirror *mirror);

/* Release all that MIRROR has, which the device has finished with, and zero it. */
void mirror_release(struct device *device, struct mirror *mirror);

/* What a kernel takes for MIRROR's array or for its mask, as KIND says. */
struct kernel_argument mirror_argument(const struct mirror *mirror, enum c2cuda_argument_kind kind);

/* SPAN of MIRROR's row INDEX. */
struct plane mirror_plane(const struct mirror *mirror, long index, struct c2cuda_span span);

/* Move BOX, which is not empty, of that row by MOVE, which is transfer_up or transfer_down. */
typedef bool plane_mover(struct channel *channel, const struct plane *plane);
bool mirror_move_box(struct channel *channel, const struct mirror *mirror, long index,
                     const struct c2cuda_box *box, plane_mover *move, bool is_held);

/* Whether ARRAY would lie in a residence, and whether all such arrays of CALL can. */
bool array_lodges(const struct c2cuda_array *array);
bool call_can_lodge(const struct c2cuda_call *call);

/* The host addresses of the entries of ARRAY's table, if it has one. */
struct c2cuda_span table_addresses(const struct c2cuda_array *array);

/* Prepare RESIDENCE for what CALL stores, before the history has the call. */
bool lodge_expect(const struct c2cuda_call *call, struct residence *residence);

/* Bring the arrays that lodge up to date in OFFLOAD's residence, and then, just before the
   kernels, record what they store. */
bool lodge_arrays(struct offload *offload);
bool lodge_stores(struct offload *offload);

/* Start the results of the current slab on their way home. */
bool collect_slab(struct offload *offload);

/* Wait for the device and store all that is left, if anything is; or return false. */
bool commit_results(struct offload *offload);

#endif
