/* SPDX-License-Identifier: MIT-0 */
/* slabs.h: cutting a call into parts that a device takes one after another, each with only the data
   that it reaches.  See struct c2cuda_slabs. */
#ifndef C2CUDA_RUNTIME_SLABS_H
#define C2CUDA_RUNTIME_SLABS_H

#include "runtime/backend.h"

static inline bool array_is_cut(const struct c2cuda_array *array, int cut)
{
    return array->shape && array->shape->cuts[cut].scale;
}

/* What a slab reaches of an array. */
struct window {
    struct c2cuda_array array;
    bool is_part;             /* Other slabs may reach other parts. */
    struct c2cuda_box loaded; /* It covers what is needed, and its planes ascend in memory. */
    /* If it is not 0, the rows of LOADED lie this far apart on the device, from DEVICE_SPAN's
       start. That is otherwise what the array touches. */
    long packed_pitch;
    struct c2cuda_span device_span;
};

/* Set WINDOW to what SLAB reaches of ARRAY.  A null SLAB is the whole call. */
void window_find(const struct c2cuda_array *array, const struct c2cuda_range *slab,
                 struct window *window);

/* Tell the kernels how far apart WINDOW's rows are, if they ask. */
void window_set_pitch(const struct window *window);

/* Does WINDOW, of an array that is only read, hold just what OTHER does? */
bool window_repeats(const struct window *window, const struct window *other);

/* The number of points of a slab along each cut, and how many slabs may be on the device at once.
   DEPTH is 0 for a call that runs whole. */
struct slicing {
    long size[C2CUDA_MAX_CUTS];
    int depth;
    bool is_tight; /* Memory decided it. */
};

enum {
    SLICING_DEPTH = 3 /* One slab going up, one running and one coming down. */
};

/* Set *OUT to the best way to run CALL in MEMORY bytes of a device.  If it cannot be cut to fit,
   set it to the whole call and return false. */
bool slicing_choose(const struct c2cuda_call *call, const struct device_limits *limits,
                    double memory, struct slicing *out);

struct slicing_cost {
    double slabs;
    double room, largest; /* Bytes of device memory, in all and for one array. */
    double traffic;       /* Bytes that are moved. */
    double marked;        /* Those that come back with a mask, and the masks. */
};

struct slicing_cost slicing_cost(const struct c2cuda_call *call, const struct slicing *slicing);

/* Set CALL's SLAB to the first, or step it to the next and return whether there was one. */
void slab_first(struct c2cuda_call *call, const struct slicing *slicing);
bool slab_next(struct c2cuda_call *call, const struct slicing *slicing);

#endif
