/* SPDX-License-Identifier: MIT-0 */
/* hand-call.c: checking a call of a hand-written kernel, and making it. */
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "runtime/hand.h"
#include "runtime/util.h"

/* A bare pointer in place of an argument leaves its kind 0. */
enum arg_kind {
    ARG_IN = 1,
    ARG_OUT,
    ARG_INOUT,
    ARG_KEPT,
    ARG_VALUE,
    ARG_SHARED
};

enum {
    MOST_ARGS = 1024, /* They are kept on the stack. */
    MOST_VALUE_BYTES = 1 << 20
};

struct hand_call {
    struct errand errand;
    c2cuda_module *module;
    const char *name;
    c2cuda_launch_shape shape;
    const c2cuda_arg *args;
    size_t count;
    struct hand_kernel *kernel;
    struct kernel_launch launch;
};

c2cuda_launch_shape c2cuda_shape_3d(size_t x, size_t y, size_t z, size_t block_x, size_t block_y,
                                    size_t block_z)
{
    return (c2cuda_launch_shape){{x, y, z}, {block_x, block_y, block_z}};
}

c2cuda_launch_shape c2cuda_shape_2d(size_t x, size_t y, size_t block_x, size_t block_y)
{
    return c2cuda_shape_3d(x, y, 1, block_x, block_y, 1);
}

c2cuda_launch_shape c2cuda_shape_1d(size_t x, size_t block_x)
{
    return c2cuda_shape_2d(x, 1, block_x, 1);
}

c2cuda_arg c2cuda_in(const void *host, size_t size)
{
    return (c2cuda_arg){host, size, ARG_IN};
}

c2cuda_arg c2cuda_out(void *host, size_t size)
{
    return (c2cuda_arg){host, size, ARG_OUT};
}

c2cuda_arg c2cuda_inout(void *host, size_t size)
{
    return (c2cuda_arg){host, size, ARG_INOUT};
}

c2cuda_arg c2cuda_kept(c2cuda_buffer *buffer)
{
    return (c2cuda_arg){buffer, 0, ARG_KEPT};
}

c2cuda_arg c2cuda_value(const void *value, size_t size)
{
    return (c2cuda_arg){value, size, ARG_VALUE};
}

c2cuda_arg c2cuda_shared(size_t size)
{
    return (c2cuda_arg){NULL, size, ARG_SHARED};
}

static bool is_copied(const c2cuda_arg *arg)
{
    return arg->kind_ <= ARG_INOUT && arg->size_;
}

static bool comes_back(const c2cuda_arg *arg)
{
    return is_copied(arg) && arg->kind_ != ARG_IN;
}

static bool is_parameter(const struct hand_call *call, const c2cuda_arg *arg)
{
    return arg->kind_ != ARG_SHARED || call->module->backend->passes_shared;
}

static bool overlap(const c2cuda_arg *a, const c2cuda_arg *b)
{
    const uintptr_t distance = (uintptr_t)b->data_ - (uintptr_t)a->data_;

    return distance < a->size_ || -distance < b->size_;
}

/* What is wrong with ARG for any kernel, as a predicate; or null. */
static const char *defect_of(const struct hand_call *call, const c2cuda_arg *arg)
{
    if (arg->kind_ < ARG_IN || arg->kind_ > ARG_SHARED)
        return "does not come from c2cuda_in, c2cuda_value or their kin";
    if (!arg->data_ && (is_copied(arg) || arg->kind_ == ARG_KEPT || arg->kind_ == ARG_VALUE))
        return "is null";
    if (arg->kind_ == ARG_KEPT &&
        ((const c2cuda_buffer *)arg->data_)->module->backend != call->module->backend)
        return "is a buffer on another device";
    if (arg->kind_ >= ARG_VALUE && !arg->size_)
        return "has no bytes";
    if (arg->kind_ == ARG_VALUE && arg->size_ > MOST_VALUE_BYTES)
        return "is too large for a value";
    for (const c2cuda_arg *earlier = call->args; comes_back(arg) && earlier < arg; earlier++)
        if (comes_back(earlier) && overlap(earlier, arg))
            return "overlaps an earlier one, and both are copied back";
    return NULL;
}

static enum parameter_kind parameter_for(const c2cuda_arg *arg)
{
    return arg->kind_ == ARG_VALUE    ? PARAMETER_VALUE
           : arg->kind_ == ARG_SHARED ? PARAMETER_SHARED
                                      : PARAMETER_POINTER;
}

static c2cuda_status check_match(const struct hand_call *call, size_t index,
                                 struct parameter wanted)
{
    static const char *const nouns[] = {[PARAMETER_VALUE] = "a value",
                                        [PARAMETER_POINTER] = "a pointer",
                                        [PARAMETER_SHARED] = "shared memory"};
    const enum parameter_kind kind = parameter_for(&call->args[index]);
    const size_t size = kind == PARAMETER_VALUE ? call->args[index].size_ : sizeof(device_address);

    if (wanted.kind != PARAMETER_UNKNOWN && wanted.kind != kind)
        return hand_fail(C2CUDA_BAD_ARGUMENT, "%s: argument %zu is %s, but the kernel takes %s",
                         call->name, index + 1, nouns[kind], nouns[wanted.kind]);
    if (wanted.size && wanted.size != size)
        return hand_fail(C2CUDA_BAD_ARGUMENT,
                         "%s: argument %zu is %s of %zu bytes, but the kernel takes %zu",
                         call->name, index + 1, nouns[kind], size, wanted.size);
    return C2CUDA_OK;
}

static c2cuda_status check_parameters(const struct hand_call *call)
{
    const struct hand_kernel *kernel = call->kernel;
    const struct parameter *next = kernel->parameters;
    c2cuda_status status = C2CUDA_OK;
    long given = 0;

    for (size_t i = 0; i < call->count; i++)
        given += is_parameter(call, &call->args[i]);
    if (given != kernel->parameter_count)
        return hand_fail(C2CUDA_BAD_ARGUMENT, "%s: the kernel takes %ld argument%s, not %ld",
                         call->name, kernel->parameter_count,
                         kernel->parameter_count == 1 ? "" : "s", given);
    for (size_t i = 0; i < call->count && !status; i++)
        if (is_parameter(call, &call->args[i]))
            status = check_match(call, i, *next++);
    return status;
}

static c2cuda_status check_args(const struct hand_call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const c2cuda_arg *arg = &call->args[i];
        const char *defect = defect_of(call, arg);

        if (defect)
            return hand_fail(C2CUDA_BAD_ARGUMENT, "%s: argument %zu %s", call->name, i + 1, defect);
        if (is_copied(arg) && hand_check_size(&call->errand, arg->size_, call->name))
            return C2CUDA_NO_MEMORY;
    }
    return call->kernel->knows_parameters ? check_parameters(call) : C2CUDA_OK;
}

static c2cuda_status set_axis(struct hand_call *call, int d)
{
    const struct device_limits *limits = &call->errand.channel->device->limits;
    const size_t threads = call->shape.threads[d], block = call->shape.block[d];
    const size_t most_blocks = call->module->backend->limits_grid ? limits->grid[d] : INT_MAX;

    if (block < 1 || block > (size_t)limits->block[d])
        return hand_fail(C2CUDA_BAD_SHAPE, "%s: a block has 1 to %d threads along %c, not %zu",
                         call->name, limits->block[d], "xyz"[d], block);
    const size_t blocks = threads / block + (threads % block != 0);
    if (blocks > most_blocks)
        return hand_fail(C2CUDA_BAD_SHAPE, "%s: there may be %zu blocks along %c, not %zu",
                         call->name, most_blocks, "xyz"[d], blocks);
    call->launch.block[d] = (unsigned)block;
    call->launch.grid[d] = (unsigned)blocks;
    return C2CUDA_OK;
}

static c2cuda_status set_shape(struct hand_call *call)
{
    const size_t *block = call->shape.block, *only = call->kernel->only_block;
    const int most = call->kernel->kernel.max_threads;

    for (int d = 0; d < 3; d++)
        if (set_axis(call, d))
            return C2CUDA_BAD_SHAPE;
    if (only[0] && memcmp(block, only, sizeof call->shape.block) != 0)
        return hand_fail(C2CUDA_BAD_SHAPE, "%s: the kernel requires blocks of %zu by %zu by %zu",
                         call->name, only[0], only[1], only[2]);
    if (block[0] * block[1] * block[2] > (size_t)most)
        return hand_fail(C2CUDA_BAD_SHAPE,
                         "%s: a block of this kernel may have %d threads, not %zu", call->name,
                         most, block[0] * block[1] * block[2]);
    return C2CUDA_OK;
}

static bool make_shared_room(const struct hand_call *call, size_t size)
{
    const struct hand_backend *backend = call->module->backend;

    pthread_mutex_lock(&call->module->lock);
    if (size > call->kernel->shared_room && backend->allow_shared &&
        !backend->allow_shared(call->kernel, size))
        call->kernel->shared_room = size;
    const bool has_room = size <= call->kernel->shared_room;
    pthread_mutex_unlock(&call->module->lock);
    return has_room;
}

static c2cuda_status set_shared(struct hand_call *call)
{
    size_t size = 0;

    for (size_t i = 0; i < call->count; i++)
        if (call->args[i].kind_ == ARG_SHARED &&
            __builtin_add_overflow(size, call->args[i].size_, &size))
            size = SIZE_MAX;
    if (size && (size > INT_MAX || !make_shared_room(call, size)))
        return hand_fail(C2CUDA_BAD_SHAPE, "%s: a block cannot have %zu bytes of shared memory",
                         call->name, size);
    call->launch.shared_bytes = (unsigned)size;
    return C2CUDA_OK;
}

/* COPY is the device's memory for ARG, if that is copied. */
static struct kernel_argument translate(const c2cuda_arg *arg, struct buffer copy)
{
    if (parameter_for(arg) != PARAMETER_POINTER)
        return (struct kernel_argument){.value = arg->data_, .size = (int)arg->size_};
    if (arg->kind_ == ARG_KEPT)
        copy = ((const c2cuda_buffer *)arg->data_)->memory;
    return (struct kernel_argument){.address = copy.address, .home = copy.address, .is_bare = true};
}

static struct plane plane_of(const c2cuda_arg *arg, struct buffer copy)
{
    return plane_of_run(arg->data_, copy.address, (long)arg->size_);
}

/* Without the zeroes, what the kernel does not store would bring back another call's data. */
static bool send(struct channel *channel, const c2cuda_arg *arg, struct buffer *copy)
{
    if (!channel_allocate(channel, (long)arg->size_, copy))
        return false;
    const struct plane plane = plane_of(arg, *copy);
    return arg->kind_ == ARG_OUT ? channel_fill(channel, plane.device, 0, 1, plane.width)
                                 : transfer_up(channel, &plane);
}

/* A download is stored only after a wait for it, at which a fault of the kernel shows. */
static bool perform(const struct hand_call *call, struct buffer *copies)
{
    struct channel *channel = call->errand.channel;
    struct kernel_argument arguments[call->count + 1];
    struct kernel_launch launch = call->launch;

    launch.kernel = &call->kernel->kernel;
    launch.arguments = arguments;
    for (size_t i = 0; i < call->count; i++) {
        if (is_copied(&call->args[i]) && !send(channel, &call->args[i], &copies[i]))
            return false;
        if (is_parameter(call, &call->args[i]))
            arguments[launch.argument_count++] = translate(&call->args[i], copies[i]);
    }
    if (!channel_launch(channel, &launch, false))
        return false;
    for (size_t i = 0; i < call->count; i++) {
        const struct plane plane = plane_of(&call->args[i], copies[i]);

        if (comes_back(&call->args[i]) && !transfer_down(channel, &plane))
            return false;
    }
    return channel_wait(channel);
}

static c2cuda_status run(struct hand_call *call)
{
    const size_t *threads = call->shape.threads;
    struct buffer copies[call->count + 1];

    if (!threads[0] || !threads[1] || !threads[2])
        return C2CUDA_OK;
    memset(copies, 0, sizeof copies);
    const c2cuda_status status = errand_check(&call->errand, perform(call, copies), call->name);
    for (size_t i = 0; i < call->count; i++)
        pool_give_buffer(call->errand.channel->device, &copies[i]);
    call->errand.counts.parallel_launches = threads[0] > 1 || threads[1] > 1 || threads[2] > 1;
    return status;
}

static c2cuda_status check_and_run(struct hand_call *call)
{
    if (!call->module || !call->name)
        return hand_fail(C2CUDA_BAD_ARGUMENT, "c2cuda_call: the %s is null",
                         call->module ? "kernel's name" : "module");
    if (call->count > MOST_ARGS || (call->count && !call->args))
        return hand_fail(C2CUDA_BAD_ARGUMENT, "%s: %s", call->name,
                         call->args ? "there are too many arguments" : "the arguments are null");
    c2cuda_status status = errand_enter(&call->errand, call->module->backend);
    if (!status)
        status = hand_find_kernel(&call->errand, call->module, call->name, &call->kernel);
    if (!status)
        status = check_args(call);
    if (!status)
        status = set_shape(call);
    if (!status)
        status = set_shared(call);
    return status ? status : run(call);
}

c2cuda_status c2cuda_call_array(c2cuda_module *module, const char *name, c2cuda_launch_shape shape,
                                const c2cuda_arg *args, size_t count)
{
    struct hand_call call = {
        .module = module, .name = name, .shape = shape, .args = args, .count = count};

    errand_begin(&call.errand);
    const c2cuda_status status = check_and_run(&call);
    return errand_end(&call.errand, status, status ? NULL : &call.kernel->account);
}
