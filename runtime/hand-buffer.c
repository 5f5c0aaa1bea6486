/* SPDX-License-Identifier: MIT-0 */
/* hand-buffer.c: memory that stays on a device between hand-written kernels. */
#include <stdlib.h>

#include "runtime/hand.h"
#include "runtime/process.h"

c2cuda_status hand_check_size(const struct errand *errand, size_t size, const char *subject)
{
    const size_t most = errand->channel->device->limits.largest_allocation;

    if (size <= most)
        return C2CUDA_OK;
    return hand_fail(C2CUDA_NO_MEMORY, "%s: %zu bytes are too many for the device, which takes %zu",
                     subject, size, most);
}

void hand_drop_buffer(const struct errand *errand, c2cuda_buffer *buffer)
{
    if (errand->channel && !errand->channel->device->is_stuck && buffer->memory.size)
        errand->channel->device->backend->release(buffer->memory.address);
    free(buffer);
}

static void enlist(c2cuda_buffer *buffer, c2cuda_module *module)
{
    process_lock();
    buffer->module = module;
    buffer->link = &module->buffers;
    buffer->next = module->buffers;
    if (buffer->next)
        buffer->next->link = &buffer->next;
    module->buffers = buffer;
    process_unlock();
}

static void delist(c2cuda_buffer *buffer)
{
    process_lock();
    *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    process_unlock();
}

static bool take_zeroes(struct channel *channel, long size, struct buffer *out)
{
    channel->is_frugal = true;
    return !size || (channel_allocate(channel, size, out) &&
                     channel_fill(channel, out->address, 0, 1, size) && channel_wait(channel));
}

static c2cuda_status allocate(struct errand *errand, c2cuda_buffer **out, c2cuda_module *module,
                              size_t size)
{
    const char *const subject = "c2cuda_allocate";

    if (!out)
        return hand_fail(C2CUDA_BAD_ARGUMENT, "%s: there is nowhere to put the buffer", subject);
    *out = NULL;
    if (!module)
        return hand_fail(C2CUDA_BAD_ARGUMENT, "%s: the module is null", subject);
    c2cuda_status status = errand_enter(errand, module->backend);
    if (!status)
        status = hand_check_size(errand, size, subject);
    if (status)
        return status;
    c2cuda_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return hand_out_of_memory();
    status =
        errand_check(errand, take_zeroes(errand->channel, (long)size, &buffer->memory), subject);
    if (status)
        hand_drop_buffer(errand, buffer);
    else
        enlist(*out = buffer, module);
    return status;
}

c2cuda_status c2cuda_allocate(c2cuda_buffer **buffer, c2cuda_module *module, size_t size)
{
    struct errand errand;

    errand_begin(&errand);
    return errand_end(&errand, allocate(&errand, buffer, module, size), NULL);
}

void c2cuda_free(c2cuda_buffer *buffer)
{
    struct errand errand;

    if (!buffer)
        return;
    errand_begin(&errand);
    errand_try_entering(&errand, buffer->module->backend);
    delist(buffer);
    hand_drop_buffer(&errand, buffer);
    errand_end(&errand, C2CUDA_OK, NULL);
}

static c2cuda_status check_copy(const char *subject, const c2cuda_buffer *buffer, size_t offset,
                                const void *host, size_t size)
{
    if (!buffer || (!host && size))
        return hand_fail(C2CUDA_BAD_ARGUMENT, "%s: the %s is null", subject,
                         buffer ? "host's memory" : "buffer");
    const size_t whole = (size_t)buffer->memory.size;
    if (offset > whole || size > whole - offset)
        return hand_fail(C2CUDA_BAD_ARGUMENT, "%s: %zu bytes at %zu do not fit in a buffer of %zu",
                         subject, size, offset, whole);
    return C2CUDA_OK;
}

static c2cuda_status copy(bool is_up, const c2cuda_buffer *buffer, size_t offset, const void *host,
                          size_t size)
{
    const char *subject = is_up ? "c2cuda_upload" : "c2cuda_download";
    struct errand errand;

    errand_begin(&errand);
    c2cuda_status status = check_copy(subject, buffer, offset, host, size);
    if (!status)
        status = errand_enter(&errand, buffer->module->backend);
    if (status)
        return errand_end(&errand, status, NULL);
    const struct plane plane = plane_of_run(host, buffer->memory.address + offset, (long)size);
    const bool is_done = (is_up ? transfer_up : transfer_down)(errand.channel, &plane) &&
                         channel_wait(errand.channel);
    return errand_end(&errand, errand_check(&errand, is_done, subject),
                      is_up ? &buffer->module->uploads : &buffer->module->downloads);
}

c2cuda_status c2cuda_upload(c2cuda_buffer *buffer, size_t offset, const void *host, size_t size)
{
    return copy(true, buffer, offset, host, size);
}

c2cuda_status c2cuda_download(const c2cuda_buffer *buffer, size_t offset, void *host, size_t size)
{
    return copy(false, buffer, offset, host, size);
}
