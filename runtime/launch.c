/* SPDX-License-Identifier: MIT-0 */
/* launch.c: from a launch that the generated code asks for to one that a device takes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/offload.h"
#include "runtime/util.h"

enum {
    WARP = 32,
    LEAST_THREADS = 64,                    /* A multiprocessor holds too few blocks of fewer. */
    LAUNCHES_FOR_GRAPH = 4 * BATCH_LENGTH, /* These repay making one. */
    SMALL_LAUNCH_WORK = 400000             /* For each multiprocessor: about 20 microseconds. */
};

/* Return the kernel, or null on failure. */
static const struct kernel *find_kernel(struct offload *offload, int index)
{
    struct channel *channel = offload->channel;
    struct c2cuda_region *region = offload->call->region;
    struct region_state *state = region_state(region);
    struct kernel *known = state ? state->kernels[index] : NULL;

    if (known)
        return known;
    struct kernel *kernel = state ? calloc(1, sizeof *kernel) : NULL;
    if (!kernel) {
        channel_out_of_memory(channel);
        return NULL;
    }
    if (channel_check(channel, "load the code",
                      channel->device->backend->find_kernel(region, index, kernel)) &&
        atomic_compare_exchange_strong(&state->kernels[index], &known, kernel))
        return kernel;
    free(kernel);
    return known;
}

bool launches_prepare(struct offload *offload)
{
    const struct c2cuda_call *call = offload->call;
    const struct device_limits *limits = &offload->channel->device->limits;
    const long earlier = offload->channel->launches_in_a_row;

    offload->gathers_launches =
        limits->has_graphs &&
        call->launches + (double)earlier >=
            (offload->channel->batch.graph ? BATCH_LENGTH : LAUNCHES_FOR_GRAPH) &&
        call->work < call->launches * SMALL_LAUNCH_WORK * limits->multiprocessors;
    for (int i = 0; i < call->region->kernel_count; i++)
        if (!find_kernel(offload, i))
            return false;
    return true;
}

/* Blocks shrink along z and y first, since neighbours in x share memory transactions. */
static void limit_block(long *block, const struct device_limits *limits, long threads)
{
    for (int d = 0; d < 3; d++) {
        block[d] = max_long(min_long(block[d], min_long(limits->block[d], threads)), 1);
        threads /= block[d];
    }
}

static long threads_in(const long *block)
{
    return block[0] * block[1] * block[2];
}

/* Move the threads that EXTENT would leave idle to where it has use for them.  The threads of a
   block of one dimension may work in warps. */
static void follow_extent(long *block, const long *extent, const struct device_limits *limits)
{
    const long threads = threads_in(block), least_x = threads == block[0] ? WARP : 1;

    for (int d = 0; d < 3; d++)
        while (block[d] % (2 * (d ? 1 : least_x)) == 0 && block[d] / 2 >= extent[d])
            block[d] /= 2;
    for (int d = 0; d < 3; d++)
        while (2 * threads_in(block) <= threads && block[d] < extent[d] &&
               2 * block[d] <= limits->block[d])
            block[d] *= 2;
}

static double blocks_over(const long *block, const long *extent)
{
    double blocks = 1;

    for (int d = 0; d < 3; d++)
        blocks *= (double)divide_up(extent[d], block[d]);
    return blocks;
}

/* A small launch takes smaller blocks, so that more multiprocessors have one. */
static void spread(long *block, const long *extent, const struct device_limits *limits)
{
    for (int d = 2; d >= 0; d--)
        while (block[d] % (d ? 2 : 2 * WARP) == 0 && threads_in(block) >= 2 * LEAST_THREADS &&
               blocks_over(block, extent) < limits->multiprocessors)
            block[d] /= 2;
}

static void choose_shape(const struct offload *offload, const struct c2cuda_launch *launch,
                         struct kernel_launch *out)
{
    const struct device_limits *limits = &offload->channel->device->limits;
    const struct kernel *kernel = out->kernel;
    const bool is_exact = launch->tile[0];
    const bool is_free = !is_exact && !(offload->call->region->flags & C2CUDA_REGION_OWN_BLOCKS);
    long block[3] = {launch->block[0], launch->block[1], launch->block[2]};

    if (!is_exact)
        limit_block(block, limits,
                    is_free && kernel->best_threads ? kernel->best_threads : kernel->max_threads);
    if (is_free) {
        follow_extent(block, launch->extent, limits);
        spread(block, launch->extent, limits);
    }
    for (int d = 0; d < 3; d++) {
        const long points = launch->tile[d] ? launch->tile[d] : block[d];

        out->block[d] = (unsigned)block[d];
        out->grid[d] = (unsigned)min_long(divide_up(launch->extent[d], points), limits->grid[d]);
    }
}

static struct kernel_argument translate(const struct offload *offload,
                                        const struct c2cuda_argument *argument)
{
    if (argument->kind == C2CUDA_ARGUMENT_VALUE)
        return (struct kernel_argument){.value = argument->value, .size = argument->size};
    if (argument->kind == C2CUDA_ARGUMENT_ARRAY || argument->kind == C2CUDA_ARGUMENT_MASK)
        return mirror_argument(&offload->mirrors[argument->array], argument->kind);
    const device_address address = argument->kind == C2CUDA_ARGUMENT_ERRORS
                                       ? offload->errors.address
                                       : offload->output.address;
    return (struct kernel_argument){.address = address, .home = address};
}

static void start_kernel(struct offload *offload, const struct c2cuda_launch *launch)
{
    struct kernel_argument arguments[launch->argument_count + 1];
    struct kernel_launch made = {.kernel = find_kernel(offload, launch->kernel),
                                 .argument_count = launch->argument_count,
                                 .arguments = arguments};

    if (!made.kernel)
        return;
    choose_shape(offload, launch, &made);
    for (int i = 0; i < launch->argument_count; i++)
        arguments[i] = translate(offload, &launch->arguments[i]);
    channel_launch(offload->channel, &made, offload->gathers_launches);
}

/* Return the size of the unit of up to four bytes that FILL's value repeats, or 0. */
static int repeating_unit(const struct c2cuda_fill *fill)
{
    const int unit = (int)min_long(fill->size, sizeof(unsigned));
    const char *bytes = fill->value;

    return memcmp(bytes, bytes + unit, (size_t)(fill->size - unit)) == 0 ? unit : 0;
}

/* Have the driver do what LAUNCH would, if that is to fill one run of memory. */
static bool try_filling(struct offload *offload, const struct c2cuda_launch *launch)
{
    const struct c2cuda_fill *fill = launch->fill;
    const int unit = fill && !offload->gathers_launches ? repeating_unit(fill) : 0;
    unsigned value = 0;

    if (!unit)
        return false;
    long size = fill->size;
    for (int d = 0; d < 3; size *= launch->extent[d++])
        if (launch->extent[d] > 1 && fill->stride[d] != size)
            return false;
    memcpy(&value, fill->value, (size_t)unit);
    channel_fill(offload->channel, offload->mirrors[fill->array].base + (device_address)fill->start,
                 value, unit, size / unit);
    return true;
}

/* An array goes up just before the first kernel that takes it, while earlier ones run. */
static bool send_arrays(struct offload *offload, const struct c2cuda_launch *launch)
{
    for (int i = 0; i < launch->argument_count; i++) {
        const struct c2cuda_argument *argument = &launch->arguments[i];

        if (argument->kind == C2CUDA_ARGUMENT_ARRAY &&
            !mirror_send(offload, &offload->mirrors[argument->array]))
            return false;
    }
    return true;
}

int offload_launch(struct c2cuda_call *call, const struct c2cuda_launch *launch)
{
    struct offload *offload = ((struct call_state *)call->state)->offload;
    const long *extent = launch->extent;

    if (offload->channel->failed || extent[0] < 1 || extent[1] < 1 || extent[2] < 1)
        return !offload->channel->failed;
    int saved_errno = errno;
    if (send_arrays(offload, launch) && !try_filling(offload, launch))
        start_kernel(offload, launch);
    offload->parallel_launches +=
        launch->tile[0] || extent[0] > 1 || extent[1] > 1 || extent[2] > 1;
    errno = saved_errno;
    return !offload->channel->failed;
}
