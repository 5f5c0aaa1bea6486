/* SPDX-License-Identifier: MIT-0 */
/* c2cuda.h: running kernels of your own on CUDA or OpenCL.  See c2cuda(3).

       c2cuda_module *module;
       if (c2cuda_load(&module, "add.fatbin", "add.cl") ||
           c2cuda_call(module, "add", c2cuda_shape_1d(n, 256), c2cuda_value(&n, sizeof n),
                       c2cuda_in(a, size), c2cuda_in(b, size), c2cuda_out(c, size)))
           fprintf(stderr, "%s\n", c2cuda_message());
       c2cuda_release(module);

   Each function has finished its work when it returns, and leaves errno alone.  Any number of
   threads may use one module at once.  All sizes and offsets are in bytes. */
#ifndef C2CUDA_H
#define C2CUDA_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions may add failures. */
typedef enum c2cuda_status {
    C2CUDA_OK = 0,
    C2CUDA_NO_DEVICE = 1,    /* None can be used for the code that was given. */
    C2CUDA_BAD_FILE = 2,     /* It cannot be read. */
    C2CUDA_BAD_MODULE = 3,   /* The code is damaged, does not build, or is for another device. */
    C2CUDA_NO_KERNEL = 4,    /* The module has none of that name. */
    C2CUDA_BAD_ARGUMENT = 5, /* Of a kernel, or of the function itself. */
    C2CUDA_BAD_SHAPE = 6,    /* The kernel cannot have such blocks, or so many. */
    C2CUDA_NO_MEMORY = 7,    /* On the device or on the host. */
    C2CUDA_DEVICE_FAILED = 8 /* A kernel has faulted, or the driver has failed. */
} c2cuda_status;

/* Why this thread's last failure happened, with any build log; or "" if it has had none.  The text
   lasts until the thread's next failure. */
const char *c2cuda_message(void);

/* Modules */

typedef struct c2cuda_module c2cuda_module;

/* Load CUDA_FILE, a fatbin, a cubin or PTX, if CUDA can be used, and otherwise OPENCL_FILE, which
   is OpenCL C.  Either may be null.  On failure *MODULE is null. */
c2cuda_status c2cuda_load(c2cuda_module **module, const char *cuda_file, const char *opencl_file);

/* Likewise from memory, which is not needed afterwards.  Text need not end in a null byte. */
c2cuda_status c2cuda_load_memory(c2cuda_module **module, const void *cuda_code, size_t cuda_size,
                                 const void *opencl_code, size_t opencl_size);

/* "cuda" or "opencl"; or "" if MODULE is null. */
const char *c2cuda_target_of(const c2cuda_module *module);

/* Release MODULE, which may be null, and all of its buffers.  No other thread may be using them. */
void c2cuda_release(c2cuda_module *module);

/* Buffers, which stay on the device between calls */

typedef struct c2cuda_buffer c2cuda_buffer;

/* The buffer starts as zeroes.  MODULE owns it, but any module of the same target may use it.  On
   failure *BUFFER is null. */
c2cuda_status c2cuda_allocate(c2cuda_buffer **buffer, c2cuda_module *module, size_t size);

/* Copy between HOST and the SIZE bytes at OFFSET in BUFFER. */
c2cuda_status c2cuda_upload(c2cuda_buffer *buffer, size_t offset, const void *host, size_t size);
c2cuda_status c2cuda_download(const c2cuda_buffer *buffer, size_t offset, void *host, size_t size);

/* Release BUFFER, which may be null, before its module. */
void c2cuda_free(c2cuda_buffer *buffer);

/* Launch shapes */

/* For x, y and z: the threads in all, and those of a block or work-group.  THREADS is rounded up to
   whole blocks, so a kernel must test its index.  If one of THREADS is 0, a call does nothing. */
typedef struct c2cuda_launch_shape {
    size_t threads[3], block[3];
} c2cuda_launch_shape;

c2cuda_launch_shape c2cuda_shape_1d(size_t x, size_t block_x);
c2cuda_launch_shape c2cuda_shape_2d(size_t x, size_t y, size_t block_x, size_t block_y);
c2cuda_launch_shape c2cuda_shape_3d(size_t x, size_t y, size_t z, size_t block_x, size_t block_y,
                                    size_t block_z);

/* Arguments of kernels */

/* Only the functions below make one.  It refers to its memory, which each call reads anew. */
typedef struct c2cuda_arg {
    const void *data_;
    size_t size_;
    int kind_;
} c2cuda_arg;

/* The kernel gets a pointer to SIZE bytes of its own, or null if SIZE is 0.  They are a copy of
   HOST's, or zeroes for "out".  Except for "in", all are copied to HOST afterwards. */
c2cuda_arg c2cuda_in(const void *host, size_t size);
c2cuda_arg c2cuda_out(void *host, size_t size);
c2cuda_arg c2cuda_inout(void *host, size_t size);

/* The kernel gets a pointer to BUFFER, and nothing is copied. */
c2cuda_arg c2cuda_kept(c2cuda_buffer *buffer);

/* The kernel gets the scalar or structure at VALUE. */
c2cuda_arg c2cuda_value(const void *value, size_t size);

/* Each block gets SIZE bytes of shared memory: on OpenCL as a __local pointer, and on CUDA as part
   of its "extern __shared__" array, with no parameter. */
c2cuda_arg c2cuda_shared(size_t size);

/* Calls */

/* Run the kernel NAME with COUNT arguments.  If it faults or cannot start, the host's memory is
   left as it was. */
c2cuda_status c2cuda_call_array(c2cuda_module *module, const char *name, c2cuda_launch_shape shape,
                                const c2cuda_arg *args, size_t count);

#ifdef __cplusplus
}
#endif

/* From C99 and C++11 on, c2cuda_call(module, name, shape, arg...) takes one argument or more. */
#if defined __cplusplus && __cplusplus >= 201103L
template <class... Args>
inline c2cuda_status c2cuda_call(c2cuda_module *module, const char *name, c2cuda_launch_shape shape,
                                 const Args &...args)
{
    const c2cuda_arg all[] = {static_cast<const c2cuda_arg &>(args)...};

    return c2cuda_call_array(module, name, shape, all, sizeof...(args));
}
#elif !defined __cplusplus && defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L
#define c2cuda_call(module, name, shape, ...)                                                      \
    c2cuda_call_array(module, name, shape, (const c2cuda_arg[]){__VA_ARGS__},                      \
                      sizeof((const c2cuda_arg[]){__VA_ARGS__}) / sizeof(c2cuda_arg))
#endif

#endif
