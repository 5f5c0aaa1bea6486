/* SPDX-License-Identifier: MIT-0 */
/* cuda-driver.h: what the parts of the CUDA back end share. */
#ifndef C2CUDA_RUNTIME_CUDA_DRIVER_H
#define C2CUDA_RUNTIME_CUDA_DRIVER_H

#include "runtime/cuda-structures.h"

typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute, CUjit_option;
typedef void *CUcontext, *CUmodule, *CUfunction, *CUstream, *CUevent;
typedef void *CUgraph, *CUgraphNode, *CUgraphExec, *CUoccupancyB2DSize;
typedef device_address CUdeviceptr;
typedef struct cuda_copy CUDA_MEMCPY2D;
typedef struct cuda_node CUDA_KERNEL_NODE_PARAMS;

enum {
#define DRIVER_CONSTANT(name, value) name = (value),
#include "runtime/cuda-constants.def"
#undef DRIVER_CONSTANT
};

struct cuda_driver {
#define DRIVER_FUNCTION(name, symbol, parameters) CUresult(*name) parameters;
#define DRIVER_OPTION DRIVER_FUNCTION
#include "runtime/cuda-driver.def"
#undef DRIVER_FUNCTION
#undef DRIVER_OPTION
};

/* It is filled when the device is opened. */
const struct cuda_driver *cuda_driver(void);

/* Set the handle and the most threads of *OUT. */
CUresult cuda_get_kernel(CUmodule module, const char *name, struct kernel *out);

/* The size that the header at IMAGE gives, or 0 if IMAGE is not a fatbin. */
size_t cuda_fatbin_size(const void *image);

enum {
    FATBIN_HEADER_SIZE = 16
};

#endif
