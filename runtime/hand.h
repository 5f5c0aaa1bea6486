/* SPDX-License-Identifier: MIT-0 */
/* hand.h: what the files behind c2cuda.h share.  Hand-written kernels use the devices, channels and
   pools that regions do, but have no fallback: each failure goes to the caller. */
#ifndef C2CUDA_RUNTIME_HAND_H
#define C2CUDA_RUNTIME_HAND_H

#pragma GCC visibility push(default)
#include "runtime/c2cuda.h"
#pragma GCC visibility pop

#include "runtime/channel.h"

enum parameter_kind {
    PARAMETER_UNKNOWN,
    PARAMETER_VALUE,
    PARAMETER_POINTER,
    PARAMETER_SHARED
};

struct parameter {
    enum parameter_kind kind;
    size_t size; /* Or 0 if it is not known. */
};

struct hand_kernel {
    struct hand_kernel *next;
    struct kernel kernel;
    size_t only_block[3]; /* Zeroes if it takes any. */
    size_t shared_room;   /* What a launch is known to be allowed.  The module's lock guards it. */
    bool knows_parameters;
    struct parameter *parameters;
    long parameter_count, parameter_room;
    struct c2cuda_region account; /* Stands for it in the profile. */
    char name[];
};

/* What a back end supplies beside struct backend.  All but DEFECT and CLASSIFY need its device to
   have been entered. */
struct hand_backend {
    enum c2cuda_target target;
    bool passes_shared; /* Shared memory is a parameter, and not part of the launch. */
    bool limits_grid;   /* The device's limits on a grid are real, and not just cautious. */
    const char *naming_hint;
    /* What the driver must not be shown in the SIZE bytes at CODE, as a predicate; or null. */
    const char *(*defect)(const char *code, size_t size);
    c2cuda_status (*classify)(device_status status);
    /* CODE has a null byte after it.  On failure, *LOG may become a new string. */
    device_status (*load)(const char *code, void **module, char **log);
    void (*unload)(void *module);
    /* Fill in KERNEL, which has only its name.  FORGET follows if it has got a handle. */
    device_status (*find)(void *module, struct hand_kernel *kernel);
    void (*forget)(struct hand_kernel *kernel); /* It may be null. */
    /* Raise KERNEL's room to SIZE.  It is null if that cannot be done. */
    device_status (*allow_shared)(struct hand_kernel *kernel, size_t size);
};

extern const struct hand_backend cuda_hand_backend, opencl_hand_backend;

struct c2cuda_buffer {
    struct c2cuda_buffer *next, **link; /* The process lock guards these. */
    struct c2cuda_module *module;
    struct buffer memory;
};

struct c2cuda_module {
    const struct hand_backend *backend;
    void *handle;
    pthread_mutex_t lock; /* It guards KERNELS, and is taken only during an errand on the device. */
    struct hand_kernel *kernels;
    struct c2cuda_buffer *buffers;
    struct c2cuda_region uploads, downloads; /* For the profile. */
    char name[];
};

/* What one public function does. */
struct errand {
    const struct hand_backend *backend;
    struct channel *channel; /* Null unless the device has been entered. */
    struct call_counts counts;
    long start;
    int saved_errno, cancellation;
    bool is_outermost;
};

/* hand-errand.c */

/* Set this thread's message, and return STATUS. */
c2cuda_status hand_fail(c2cuda_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
c2cuda_status hand_out_of_memory(void);

/* These stand around all else.  The second returns STATUS, and if that is success counts a call of
   ACCOUNT, unless that is null.  The channel must have no work left. */
void errand_begin(struct errand *errand);
c2cuda_status errand_end(struct errand *errand, c2cuda_status status,
                         struct c2cuda_region *account);

/* Enter the device of BACKEND, which has been open, and give ERRAND a channel. */
c2cuda_status errand_enter(struct errand *errand, const struct hand_backend *backend);

/* Likewise, but leave the message alone.  The channel stays null if the device is beyond reach. */
void errand_try_entering(struct errand *errand, const struct hand_backend *backend);

/* Unless what the channel was asked HAS_SUCCEEDED, abandon its work, and fail with a message that
   starts with SUBJECT. */
c2cuda_status errand_check(struct errand *errand, bool has_succeeded, const char *subject);

/* hand-module.c */

/* Set *OUT to MODULE's kernel NAME. */
c2cuda_status hand_find_kernel(struct errand *errand, c2cuda_module *module, const char *name,
                               struct hand_kernel **out);

/* Return false if memory ran out. */
bool hand_add_parameter(struct hand_kernel *kernel, struct parameter parameter);

/* hand-buffer.c */

/* Fail unless the device could ever have a buffer of SIZE bytes. */
c2cuda_status hand_check_size(const struct errand *errand, size_t size, const char *subject);

/* Free BUFFER, which is in no list, and its memory too if ERRAND has a channel. */
void hand_drop_buffer(const struct errand *errand, c2cuda_buffer *buffer);

#endif
