/* SPDX-License-Identifier: MIT-0 */
#include "runtime/workspace.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/util.h"

static _Thread_local struct {
    void *memory;
    long size;
    atomic_bool is_taken;
} own;

static pthread_key_t key;
static bool has_key;

static void release(void *memory)
{
    free(memory);
    own.memory = NULL;
    own.size = 0;
}

static void create_key(void)
{
    has_key = pthread_key_create(&key, release) == 0;
}

static bool grow(long size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *memory;

    pthread_once(&once, create_key);
    if (!has_key || posix_memalign(&memory, PAGE, (size_t)size) != 0)
        return false;
    if (pthread_setspecific(key, memory) != 0) {
        free(memory);
        return false;
    }
    free(own.memory);
    own.memory = memory;
    own.size = size;
    return true;
}

void *workspace_get(long size)
{
    if (atomic_exchange(&own.is_taken, true))
        return NULL;
    if (size <= own.size)
        return own.memory;
    const int saved_errno = errno;
    const bool has_grown = grow(size);

    errno = saved_errno;
    if (has_grown)
        return own.memory;
    workspace_put();
    return NULL;
}

void workspace_put(void)
{
    atomic_store_explicit(&own.is_taken, false, memory_order_release);
}
