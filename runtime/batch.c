/* SPDX-License-Identifier: MIT-0 */
/* batch.c: gathering small launches into a graph.

   Making a graph costs more than the launches in it, so a channel makes one, and keeps it.  A later
   batch changes only the launches that differ from the last batch's: none in a plain time loop. */
#include <string.h>

#include "runtime/channel.h"
#include "runtime/util.h"

/* Make KEPT say what ARGUMENT does, and return whether it did already.  A value, which is a scalar,
   is kept in the place of the address. */
static bool keep_argument(struct kernel_argument *kept, const struct kernel_argument *argument)
{
    const device_address before = kept->address;

    *kept = *argument;
    if (argument->value) {
        kept->address = 0;
        kept->value = memcpy(&kept->address, argument->value, (size_t)argument->size);
    }
    return kept->address == before;
}

static bool keep_launch(struct batch *batch, const struct kernel_launch *launch)
{
    struct kernel_launch *kept = &batch->launches[batch->count];
    struct kernel_argument *arguments =
        with_room((void *)kept->arguments, &batch->rooms[batch->count], launch->argument_count + 1,
                  sizeof *arguments);

    if (!arguments)
        return false;
    bool is_same = kept->kernel == launch->kernel &&
                   memcmp(kept->grid, launch->grid, sizeof kept->grid) == 0 &&
                   memcmp(kept->block, launch->block, sizeof kept->block) == 0;
    if (kept->kernel != launch->kernel)
        memset(arguments, 0, (size_t)launch->argument_count * sizeof *arguments);
    for (int i = 0; i < launch->argument_count; i++)
        is_same &= keep_argument(&arguments[i], &launch->arguments[i]);
    *kept = *launch;
    kept->arguments = arguments;
    batch->changed[batch->count++] |= !is_same;
    return true;
}

bool batch_add(struct channel *channel, const struct kernel_launch *launch)
{
    struct batch *batch = &channel->batch;

    if (!keep_launch(batch, launch))
        return channel_out_of_memory(channel);
    if (batch->count < BATCH_LENGTH)
        return true;
    const device_status status = channel->device->backend->launch_graph(
        channel->queues[ROLE_KERNEL], &batch->graph, batch->launches, batch->changed, BATCH_LENGTH);
    memset(batch->changed, 0, sizeof batch->changed);
    batch->count = 0;
    return channel_check(channel, "launch a graph", status);
}

bool batch_flush(struct channel *channel)
{
    struct batch *batch = &channel->batch;
    device_status status = 0;

    for (int i = 0; i < batch->count && !status; i++)
        status =
            channel->device->backend->launch(channel->queues[ROLE_KERNEL], &batch->launches[i]);
    batch->count = 0;
    return channel_check(channel, "launch a kernel", status);
}
