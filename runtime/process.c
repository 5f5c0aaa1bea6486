/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/process.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/cgroup.h"
#include "runtime/util.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool forked;
static void (*child_hook)(void);

/* A signal handler may call exit or fork while its thread has the lock. */
static _Thread_local volatile int lock_depth;

void process_lock(void)
{
    if (lock_depth++ == 0)
        pthread_mutex_lock(&lock);
}

void process_unlock(void)
{
    if (lock_depth == 1)
        pthread_mutex_unlock(&lock);
    lock_depth--;
}

/* All that has been kept, as a list. */
struct kept {
    struct kept *next;
    alignas(max_align_t) char bytes[];
};

void *process_keep(size_t size)
{
    static alignas(struct kept) char reserve[64 << 10];
    static size_t used;
    static struct kept *all;
    const size_t whole = (size_t)round_up((long)(sizeof *all + size), alignof(struct kept));
    struct kept *kept = calloc(1, whole);

    if (!kept && whole > sizeof reserve - used)
        return NULL;
    if (!kept) {
        kept = (struct kept *)(reserve + used);
        used += whole;
    }
    kept->next = all;
    all = kept;
    return kept->bytes;
}

bool process_forked(void)
{
    return atomic_load_explicit(&forked, memory_order_relaxed);
}

void process_note_fork(void)
{
    atomic_store_explicit(&forked, true, memory_order_relaxed);
}

static void start_child(void)
{
    process_unlock();
    process_note_fork();
    child_hook();
}

void process_read(const char *path, char *text, size_t size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, size - 1);

    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}

/* No handler saw a fork that came before the object itself was loaded, but Linux remembers it, in
   the seventh field after the command's name. */
static bool kernel_saw_fork(void)
{
    const unsigned long forked_without_exec = 0x40;
    char text[256];

    process_read("/proc/self/stat", text, sizeof text);
    const char *field = strrchr(text, ')');
    for (int i = 0; field && i < 7; i++)
        field = strchr(field + 1, ' ');
    return field && (strtoul(field, NULL, 10) & forked_without_exec);
}

void process_watch(void (*in_child)(void))
{
    child_hook = in_child;
    pthread_atfork(process_lock, process_unlock, start_child);
    if (kernel_saw_fork())
        process_note_fork();
}

/* Faults and the profiler's ticks belong to the thread that they arise in. */
void process_block_signals(sigset_t *before)
{
    static const int own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    sigset_t blocked;

    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT(own); i++)
        sigdelset(&blocked, own[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

void process_unblock_signals(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

static double machine_available_memory(void)
{
    static const char label[] = "MemAvailable:";
    char text[256];

    process_read("/proc/meminfo", text, sizeof text);
    const char *line = strstr(text, label);
    return line ? 1024 * (double)strtol(line + strlen(label), NULL, 10) : INFINITY;
}

double process_available_memory(void)
{
    char groups[2048];

    process_read("/proc/self/cgroup", groups, sizeof groups);
    return fmin(machine_available_memory(), cgroup_available_memory(groups, "/sys/fs/cgroup"));
}

static void save_signals(struct signal_actions *saved)
{
    *saved = (struct signal_actions){0};
    for (int number = 1; number < (int)COUNT(saved->of); number++)
        sigaction(number, NULL, &saved->of[number]);
}

/* While there are BORROWERS, rand and random draw from a generator that is not the program's. */
static void count_borrowers(int change)
{
    static int32_t spare[32];
    static char *programs;
    static int borrowers;

    process_lock();
    if (!borrowers)
        programs = initstate((unsigned)nanoseconds(), (char *)spare, sizeof spare);
    borrowers += change;
    if (!borrowers)
        setstate(programs);
    process_unlock();
}

void process_lend(struct signal_actions *saved)
{
    save_signals(saved);
    count_borrowers(1);
}

void process_take_back(const struct signal_actions *saved)
{
    struct signal_actions now;

    count_borrowers(-1);
    save_signals(&now);
    for (int number = 1; number < (int)COUNT(saved->of); number++) {
        const struct sigaction *own = &saved->of[number];

        if (own->sa_handler != SIG_DFL && now.of[number].sa_handler != own->sa_handler)
            sigaction(number, own, NULL);
    }
}
