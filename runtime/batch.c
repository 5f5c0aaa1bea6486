/* SPDX-License-Identifier: MIT-0 */
/* batch.c: gathering small launches into a graph.

   Making a graph costs more than the launches in it, so a channel makes one, and keeps it.  A later
   batch changes only the launches that differ from the last batch's: none in a plain time loop. */
#include <string.h>

#include "runtime/channel.h"
#include "runtime/util.h"

static bool same_launch(const struct kernel_launch *a, const struct kernel_launch *b)
{
    if (a->kernel != b->kernel || memcmp(a->grid, b->grid, sizeof a->grid) != 0 ||
        memcmp(a->block, b->block, sizeof a->block) != 0)
        return false;
    for (int i = 0; i < a->argument_count; i++) {
        const struct kernel_argument *x = &a->arguments[i], *y = &b->arguments[i];

        if (x->address != y->address || x->size != y->size ||
            (x->size && memcmp(x->value, y->value, (size_t)x->size) != 0))
            return false;
    }
    return true;
}

/* Make the next launch of BATCH a copy of LAUNCH. */
static bool keep_launch(struct batch *batch, const struct kernel_launch *launch)
{
    struct kernel_launch *kept = &batch->launches[batch->count];
    long size = (long)sizeof *launch->arguments * (launch->argument_count + 1);

    for (int i = 0; i < launch->argument_count; i++)
        size += round_up(launch->arguments[i].size, sizeof(long));
    struct kernel_argument *arguments =
        with_room((void *)kept->arguments, &batch->rooms[batch->count], size, 1);
    if (!arguments)
        return false;
    char *values = (char *)(arguments + launch->argument_count);
    for (int i = 0; i < launch->argument_count; i++) {
        arguments[i] = launch->arguments[i];
        if (arguments[i].value)
            arguments[i].value = memcpy(values, arguments[i].value, (size_t)arguments[i].size);
        values += round_up(arguments[i].size, sizeof(long));
    }
    *kept = *launch;
    kept->arguments = arguments;
    batch->changed[batch->count] = true;
    return true;
}

bool batch_add(struct channel *channel, const struct kernel_launch *launch)
{
    struct batch *batch = &channel->batch;

    if (!same_launch(&batch->launches[batch->count], launch) && !keep_launch(batch, launch))
        return channel_out_of_memory(channel);
    if (++batch->count < BATCH_LENGTH)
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
