/* SPDX-License-Identifier: MIT-0 */
/* opencl.h: what the parts of the OpenCL back end share.  The ICD loader is opened on demand and
   never closed, so building needs neither its headers nor the library. */
#ifndef C2CUDA_RUNTIME_OPENCL_H
#define C2CUDA_RUNTIME_OPENCL_H

#include <stdint.h>

#include "runtime/backend.h"

typedef int32_t cl_int;
typedef uint32_t cl_uint;
typedef uint64_t cl_ulong;
typedef struct _cl_platform_id *cl_platform_id;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_program *cl_program;
typedef struct _cl_kernel *cl_kernel;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_event *cl_event;

#define OPENCL_CONSTANT(name, value)                                                               \
    enum {                                                                                         \
        name = (value)                                                                             \
    };
#include "runtime/opencl-constants.def"
#undef OPENCL_CONSTANT

/* Statuses of our own.  OpenCL's are negative. */
enum {
    OPENCL_FAULT = 1, /* A command has ended abnormally, and so nothing after it can be trusted. */
    OPENCL_GROUP_TOO_LARGE,
    OPENCL_TOO_MUCH_LOCAL_MEMORY
};

struct opencl {
#define OPENCL_FUNCTION(name, symbol, result, parameters) result(*name) parameters;
#include "runtime/opencl-functions.def"
#undef OPENCL_FUNCTION
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    struct c2cuda_capacity capacity;
    char *identity; /* Of the device and its compiler. */
};

/* Constant once opencl_open has returned. */
extern struct opencl cl;

/* These are operations of struct backend. */
enum device_presence opencl_open(int number, struct device_limits *limits, char *why, size_t size);
const char *opencl_obstacle(const struct c2cuda_region *region);
const char *opencl_describe(device_status status);
device_status opencl_find_kernel(const struct c2cuda_region *region, int index, struct kernel *out);

/* The compiler's first complaint, after opencl_find_kernel has given this thread
   CL_BUILD_PROGRAM_FAILURE. */
const char *opencl_build_error(void);
void opencl_forget_build_error(void);

/* Return a new copy of all that the compiler said of PROGRAM, or null. */
char *opencl_build_log(cl_program program);

/* What a compiled kernel needs of a work-group. */
struct opencl_fit {
    size_t most_threads, only_group[3];
    cl_ulong local_bytes;
};

/* It fails if the device has no such work-group. */
device_status opencl_measure(cl_kernel kernel, struct opencl_fit *fit);

#endif
