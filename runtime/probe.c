/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/probe.h"

#include <ctype.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct probe {
    pthread_t thread;
    long id;
    pthread_mutex_t *gate;
};

/* Return the bytes that libgomp's variable NAME asks for, or 0. */
static size_t stack_size_in(const char *name)
{
    static const char units[] = "bkmg";
    const char *value = getenv(name);
    char *end;

    if (!value)
        return 0;
    size_t number = strtoul(value, &end, 10);
    end += strspn(end, " \t");
    const char *unit = strchr(units, *end ? tolower((unsigned char)*end) : 'k');
    return unit ? number << (10 * (unit - units)) : 0;
}

static void *wait_at_gate(void *data)
{
    struct probe *probe = data;

    probe->id = syscall(SYS_gettid);
    pthread_mutex_lock(probe->gate);
    pthread_mutex_unlock(probe->gate);
    return NULL;
}

/* Start up to COUNT threads with stacks like libgomp's, and return how many started. */
static int start_probes(struct probe *probes, int count, pthread_mutex_t *gate)
{
    size_t stack_size = stack_size_in("OMP_STACKSIZE");
    pthread_attr_t attributes;
    int started = 0;

    if (!stack_size)
        stack_size = stack_size_in("GOMP_STACKSIZE");
    pthread_attr_init(&attributes);
    if (stack_size)
        pthread_attr_setstacksize(&attributes, stack_size);
    for (; started < count; started++) {
        probes[started].gate = gate;
        if (pthread_create(&probes[started].thread, &attributes, wait_at_gate, &probes[started]))
            break;
    }
    pthread_attr_destroy(&attributes);
    return started;
}

/* A thread counts against the limits for a moment after it has been joined, and for as long as a
   debugger holds on to it. */
static void end_probe(const struct probe *probe)
{
    const int patience = 10000;

    pthread_join(probe->thread, NULL);
    for (int i = 0; i < patience && syscall(SYS_tgkill, getpid(), probe->id, 0) == 0; i++)
        sched_yield();
}

int probe_threads(int wanted)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    struct probe *probes = calloc((size_t)wanted, sizeof *probes);
    int cancellation;

    if (!probes)
        return 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_mutex_lock(&gate);
    int started = start_probes(probes, wanted, &gate);
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        end_probe(&probes[i]);
    pthread_setcancelstate(cancellation, NULL);
    free(probes);
    /* Near a limit, leave room for the program and for its neighbours. */
    return started == wanted ? wanted : started / 2;
}

int probe_escort(int (*action)(void *data), void *data)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    struct probe escort;
    int cancellation;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_mutex_lock(&gate);
    const bool is_started = start_probes(&escort, 1, &gate);
    const int result = action(data);
    pthread_mutex_unlock(&gate);
    if (is_started)
        end_probe(&escort);
    pthread_setcancelstate(cancellation, NULL);
    return result;
}

bool probe_memory(int size)
{
    const size_t for_team = 16 << 10, for_thread = 1 << 10;
    void *volatile memory = malloc(for_team + (size_t)size * for_thread);
    const bool has_room = memory;

    free(memory);
    return has_room;
}

void probe_keys(struct thread_keys *keys)
{
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++)
        keys->is_set[key] = pthread_getspecific(key);
}

bool probe_new_key(const struct thread_keys *before, pthread_key_t *out)
{
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++)
        if (!before->is_set[key] && pthread_getspecific(key)) {
            *out = key;
            return true;
        }
    return false;
}
