/* SPDX-License-Identifier: MIT-0 */
/* cuda-structures.h: the layouts of CUDA_MEMCPY2D and CUDA_KERNEL_NODE_PARAMS in cuda.h. */
#ifndef C2CUDA_RUNTIME_CUDA_STRUCTURES_H
#define C2CUDA_RUNTIME_CUDA_STRUCTURES_H

#include "runtime/backend.h"

struct cuda_copy_end {
    size_t x, y;
    int memory_type;
    void *host;
    device_address device;
    void *array;
    size_t pitch;
};

struct cuda_copy {
    struct cuda_copy_end from, to;
    size_t width, height;
};

struct cuda_node {
    void *function;
    unsigned grid[3], block[3], shared_bytes;
    void **arguments, **extra;
    void *kernel, *context;
};

#endif
