/* SPDX-License-Identifier: MIT-0 */
#include "runtime/offload.h"

#include <errno.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>

#include "runtime/call.h"
#include "runtime/journal.h"
#include "runtime/memory.h"
#include "runtime/profile.h"
#include "runtime/residence.h"
#include "runtime/rows.h"
#include "runtime/util.h"

enum {
    FIRST_OUTPUT_BYTES = 16 << 20,
    MOST_OUTPUT_BYTES = 256 << 20
};

bool goes_to_device(const struct c2cuda_array *array)
{
    return !(array->flags & C2CUDA_ARRAY_ENTRY_ONLY) && array->touched.begin < array->touched.end &&
           !table_too_long(array) && row_count(array);
}

long mask_size(const struct c2cuda_array *array)
{
    return array->flags & C2CUDA_ARRAY_MASKED ? divide_up(span_size(array->written), array->grain)
                                              : 0;
}

static double rough_size(struct c2cuda_span span)
{
    return span.begin < span.end ? (double)span.end - (double)span.begin : 0;
}

/* One copy takes SPAN of all the rows, and so what lies between them too. */
static double copy_size(const struct c2cuda_array *array, struct c2cuda_span span)
{
    if (span.begin >= span.end)
        return 0;
    return (double)(row_count(array) - 1) * rough_size(array->touched) + rough_size(span);
}

static double array_bytes(const struct c2cuda_array *array)
{
    return copy_size(array, array->needed) + copy_size(array, array->written) +
           (double)tables_size(array);
}

double offload_bytes(const struct c2cuda_call *call)
{
    double bytes = 0;

    for (int i = 0; i < call->array_count; i++)
        if (goes_to_device(&call->arrays[i]))
            bytes += array_bytes(&call->arrays[i]);
    return bytes;
}

bool offload_check(struct offload *offload, const char *action, device_status status)
{
    if (status && !offload->failed)
        device_report(offload->device, offload->call->region, action, status);
    offload->failed |= status != 0;
    return !status;
}

bool offload_out_of_memory(struct offload *offload)
{
    device_report_no_memory(offload->call->region);
    offload->failed = true;
    return false;
}

static bool rows_are_aligned(const struct c2cuda_array *array)
{
    for (struct row_walk walk = {.array = array}; array->alignment > 1 && row_next(&walk);)
        if ((uintptr_t)walk.base % (unsigned)array->alignment)
            return false;
    return true;
}

static bool arrays_suit_device(const struct c2cuda_call *call)
{
    const double beyond_any_device = 0x1p60;

    for (int i = 0; i < call->array_count; i++) {
        const struct c2cuda_array *array = &call->arrays[i];

        if (!goes_to_device(array))
            continue;
        if (!rows_are_aligned(array)) {
            profile_reason(call->region, "'%s' is not aligned to %d bytes, as a device needs",
                           array->name, array->alignment);
            return false;
        }
        if (copy_size(array, array->touched) > beyond_any_device) {
            profile_reason(call->region, "the range of '%s' is too wide for a device", array->name);
            return false;
        }
    }
    return true;
}

/* Return the kernel, or null on failure. */
static const struct kernel *find_kernel(struct offload *offload, int index)
{
    struct c2cuda_region *region = offload->call->region;
    struct region_state *state = region_state(region);
    struct kernel *known = state ? state->kernels[index] : NULL;

    if (known)
        return known;
    struct kernel *kernel = state ? malloc(sizeof *kernel) : NULL;
    if (!kernel) {
        offload_out_of_memory(offload);
        return NULL;
    }
    if (offload_check(offload, "load the code",
                      offload->backend->find_kernel(region, index, kernel)) &&
        atomic_compare_exchange_strong(&state->kernels[index], &known, kernel))
        return kernel;
    free(kernel);
    return known;
}

bool offload_allocate(struct offload *offload, long size, device_address *out)
{
    device_address address = 0;

    if (offload->residence) {
        offload->failed |= !residence_lend(offload->residence, size, out);
        return !offload->failed;
    }
    if (!offload_check(offload, "allocate memory",
                       offload->backend->allocate((size_t)size, &address)))
        return false;
    *out = address;
    return true;
}

bool offload_allocate_cleared(struct offload *offload, long size, device_address *out)
{
    return offload_allocate(offload, size, out) &&
           offload_check(offload, "clear memory", offload->backend->clear(*out, (size_t)size));
}

bool offload_upload(struct offload *offload, device_address to, const void *from, long size)
{
    struct call_state *state = offload->call->state;

    if (!offload_check(offload, "copy to the device",
                       offload->backend->upload(to, from, (size_t)size)))
        return false;
    state->counts.bytes_to_device += size;
    return true;
}

static bool prepare_output(struct offload *offload)
{
    const long size = record_size(&offload->call->region->output);
    const alignas(DEVICE_ALIGNMENT) struct output_header header = {0, offload->output_room};

    return !size ||
           (offload_allocate(offload, (long)sizeof header + header.room * size, &offload->output) &&
            offload_upload(offload, offload->output, &header, sizeof header));
}

/* Whatever is likely to fail comes before the copies. */
static bool prepare(struct offload *offload)
{
    const struct c2cuda_call *call = offload->call;

    for (int i = 0; i < call->region->kernel_count; i++)
        if (!find_kernel(offload, i))
            return false;
    if (offload->residence && !lodge_arrays(offload))
        return false;
    for (int i = 0; i < call->array_count; i++)
        if (goes_to_device(&call->arrays[i]) &&
            !mirror_allocate(offload, &call->arrays[i], &offload->mirrors[i]))
            return false;
    if ((call->region->flags & C2CUDA_REGION_RAISES_ERRORS) &&
        !offload_allocate_cleared(offload, sizeof(unsigned), &offload->errors))
        return false;
    if (!prepare_output(offload))
        return false;
    for (int i = 0; i < call->array_count; i++)
        if (goes_to_device(&call->arrays[i]) &&
            !mirror_upload(offload, &call->arrays[i], &offload->mirrors[i]))
            return false;
    return !offload->residence || lodge_stores(offload);
}

static void release(const struct offload *offload, device_address address)
{
    if (address && !offload->residence)
        offload->backend->release(address);
}

static void release_all(struct offload *offload)
{
    if (offload->failed)
        offload->backend->wait(); /* Earlier kernels may still be using the buffers. */
    for (int i = 0; i < offload->call->array_count; i++) {
        release(offload, offload->mirrors[i].buffer);
        release(offload, offload->mirrors[i].mask);
        release(offload, offload->mirrors[i].tables);
        free(offload->mirrors[i].rows);
        free(offload->mirrors[i].staged);
        free(offload->mirrors[i].marks);
    }
    release(offload, offload->errors);
    release(offload, offload->output);
    if (offload->residence)
        residence_end_call(offload->residence);
}

static bool run_entered(struct offload *offload)
{
    struct c2cuda_call *call = offload->call;
    struct call_state *state = call->state;

    state->offload = offload;
    if (prepare(offload))
        call->region->on_device(call);
    state->offload = NULL;
    bool done = !offload->failed && commit_results(offload);
    if (done) {
        state->counts.parallel_launches += offload->parallel_launches;
    } else {
        state->error.present = false;
        journal_clear(state->journal);
    }
    release_all(offload);
    return done;
}

/* Run CALL with room for *RECORDS of output, and set that to how many it had, if that is known. */
static bool attempt(struct c2cuda_call *call, struct device *device, struct residence *residence,
                    long *records)
{
    struct offload *offload =
        calloc(1, sizeof *offload + (size_t)call->array_count * sizeof *offload->mirrors);
    if (!offload) {
        device_report_no_memory(call->region);
        return false;
    }
    offload->call = call;
    offload->device = device;
    offload->backend = device->backend;
    offload->residence = residence;
    offload->output_room = *records;
    bool done = offload_check(offload, "enter its context", device->backend->enter());
    if (done) {
        done = run_entered(offload);
        device->backend->leave();
    }
    *records = offload->output_wanted;
    free(offload);
    return done;
}

/* Most of the calls that an estimate counts are never made, so the first room is modest. */
static long first_output_room(const struct c2cuda_call *call)
{
    const long size = record_size(&call->region->output), least = 64;
    const long most = size ? FIRST_OUTPUT_BYTES / size : 0;

    return call->records >= 0 && call->records < (double)most ? (long)call->records + least : most;
}

bool offload_run(struct c2cuda_call *call, struct device *device)
{
    const long room = first_output_room(call);
    long records = room;

    if (!arrays_suit_device(call))
        return false;
    if (attempt(call, device, NULL, &records))
        return true;
    if (records <= room)
        return false;
    if (records <= MOST_OUTPUT_BYTES / record_size(&call->region->output))
        return attempt(call, device, NULL, &records);
    profile_reason(call->region, "the call has too much output for a device");
    return false;
}

enum offload_outcome offload_run_lodged(struct c2cuda_call *call, struct residence *residence)
{
    const long room = first_output_room(call);
    long records = room;

    if (arrays_suit_device(call) && attempt(call, residence->device, residence, &records))
        return OFFLOAD_DONE;
    return records > room ? OFFLOAD_LACKS_ROOM : OFFLOAD_FAILED;
}

/* Blocks shrink along z and y first, since neighbours in x share memory transactions. */
static struct launch_shape fit_shape(const struct c2cuda_launch *launch,
                                     const struct device_limits *limits, long max_threads)
{
    struct launch_shape shape;

    for (int d = 0; d < 3; d++) {
        const long most =
            launch->tile[d] ? launch->block[d] : min_long(limits->block[d], max_threads);
        const long block = max_long(min_long(launch->block[d], most), 1);
        const long points = launch->tile[d] ? launch->tile[d] : block;

        max_threads /= block;
        shape.block[d] = (unsigned)block;
        shape.grid[d] = (unsigned)min_long(divide_up(launch->extent[d], points), limits->grid[d]);
    }
    return shape;
}

static device_address argument_address(const struct offload *offload,
                                       const struct c2cuda_argument *argument)
{
    if (argument->kind == C2CUDA_ARGUMENT_ERRORS)
        return offload->errors;
    if (argument->kind == C2CUDA_ARGUMENT_OUTPUT)
        return offload->output;
    return mirror_argument(&offload->call->arrays[argument->array],
                           &offload->mirrors[argument->array], argument->kind);
}

static void start_kernel(struct offload *offload, const struct c2cuda_launch *launch,
                         const struct kernel *kernel)
{
    const struct launch_shape shape =
        fit_shape(launch, &offload->device->limits, kernel->max_threads);
    device_address addresses[launch->argument_count + 1];
    void *values[launch->argument_count + 1];

    for (int i = 0; i < launch->argument_count; i++) {
        const struct c2cuda_argument *argument = &launch->arguments[i];

        if (argument->kind == C2CUDA_ARGUMENT_VALUE) {
            values[i] = (void *)argument->value;
        } else {
            addresses[i] = argument_address(offload, argument);
            values[i] = &addresses[i];
        }
    }
    offload_check(offload, "launch a kernel", offload->backend->launch(kernel, &shape, values));
}

int offload_launch(struct c2cuda_call *call, const struct c2cuda_launch *launch)
{
    struct offload *offload = ((struct call_state *)call->state)->offload;
    const long *extent = launch->extent;

    if (offload->failed || extent[0] < 1 || extent[1] < 1 || extent[2] < 1)
        return !offload->failed;
    int saved_errno = errno;
    const struct kernel *kernel = find_kernel(offload, launch->kernel);
    if (kernel)
        start_kernel(offload, launch, kernel);
    offload->parallel_launches += extent[0] > 1 || extent[1] > 1 || extent[2] > 1;
    errno = saved_errno;
    return !offload->failed;
}
