/* SPDX-License-Identifier: MIT-0 */
/* hand-errand.c: what stands around each function of c2cuda.h, and its messages. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "runtime/hand.h"
#include "runtime/profile.h"
#include "runtime/reentry.h"
#include "runtime/team.h"

static char no_memory[] = "the host has too little memory";

/* A build log can be long, and thread-local storage is scarce in a library that is loaded late. */
static pthread_key_t message_key;
static bool has_message_key;

static void free_message(void *message)
{
    if (message != no_memory)
        free(message);
}

static void make_message_key(void)
{
    has_message_key = pthread_key_create(&message_key, free_message) == 0;
}

static bool can_keep_messages(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_message_key);
    return has_message_key;
}

const char *c2cuda_message(void)
{
    const char *message = can_keep_messages() ? pthread_getspecific(message_key) : no_memory;

    return message ? message : "";
}

c2cuda_status hand_fail(c2cuda_status status, const char *format, ...)
{
    char *message;
    va_list arguments;

    if (!can_keep_messages())
        return status;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        message = no_memory;
    va_end(arguments);
    void *last = pthread_getspecific(message_key);
    free_message(pthread_setspecific(message_key, message) == 0 ? last : message);
    return status;
}

c2cuda_status hand_out_of_memory(void)
{
    return hand_fail(C2CUDA_NO_MEMORY, "%s", no_memory);
}

/* A driver holds cancellation points, and a signal handler may hold a region. */
void errand_begin(struct errand *errand)
{
    *errand = (struct errand){.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &errand->cancellation);
    errand->is_outermost = reentry_begin(NULL);
    c2cuda_runtime_open();
    team_keep_whole(); /* Copies use threads, and nothing says whether the program has its own. */
    errand->start = profile_clock();
}

c2cuda_status errand_end(struct errand *errand, c2cuda_status status, struct c2cuda_region *account)
{
    if (errand->channel) {
        errand->channel->device->backend->leave();
        channel_give(errand->channel);
    }
    if (!status && account)
        profile_call(account, errand->backend->target, &errand->counts, errand->start);
    if (errand->is_outermost)
        reentry_end();
    pthread_setcancelstate(errand->cancellation, NULL);
    errno = errand->saved_errno;
    return status;
}

/* Return why that could not be done, or null. */
static const char *enter(struct errand *errand, const struct hand_backend *backend)
{
    struct device *device = device_of(backend->target);
    const char *obstacle = device_start(device);

    errand->backend = backend;
    if (obstacle)
        return obstacle;
    struct channel *channel = channel_take(device, &errand->counts);
    if (!channel)
        return no_memory;
    channel->region = NULL;
    if (channel_check(channel, "enter its context", device->backend->enter())) {
        errand->channel = channel;
        return NULL;
    }
    obstacle = device->backend->describe(channel->failure);
    channel_give(channel);
    return obstacle;
}

void errand_try_entering(struct errand *errand, const struct hand_backend *backend)
{
    (void)enter(errand, backend);
}

c2cuda_status errand_enter(struct errand *errand, const struct hand_backend *backend)
{
    const char *obstacle = enter(errand, backend);

    if (obstacle == no_memory)
        return hand_out_of_memory();
    if (obstacle)
        return hand_fail(C2CUDA_DEVICE_FAILED, "the device cannot be used: %s", obstacle);
    return errand_check(errand, channel_start(errand->channel, false), "the device cannot be used");
}

c2cuda_status errand_check(struct errand *errand, bool has_succeeded, const char *subject)
{
    struct channel *channel = errand->channel;
    const struct backend *backend = channel->device->backend;

    if (has_succeeded)
        return C2CUDA_OK;
    const device_status failure = channel->failure;
    const c2cuda_status status =
        failure ? hand_fail(errand->backend->classify(failure), "%s: %s failed to %s: %s", subject,
                            backend->name, channel->failed_action, backend->describe(failure))
                : hand_out_of_memory();
    channel_abandon(channel);
    return status;
}
