/* SPDX-License-Identifier: MIT-0 */
/* process.h: forks, and the one lock, which must survive them. */
#ifndef C2CUDA_RUNTIME_PROCESS_H
#define C2CUDA_RUNTIME_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/* Start to watch for forks.  IN_CHILD runs in each child, which then has one thread. */
void process_watch(void (*in_child)(void));

/* Whether this process is the child of a fork, with no exec since. */
bool process_forked(void);
void process_note_fork(void);

/* Fill TEXT, of SIZE bytes, with the start of the kernel's file PATH, or else with "". */
void process_read(const char *path, char *text, size_t size);

/* A program does not expect its signals on threads that it did not start.  Block them for this
   thread and those that it starts, and store the old mask in BEFORE unless that is null. */
void process_block_signals(sigset_t *before);
void process_unblock_signals(const sigset_t *before);

/* The bytes that the host could give without swapping, within the limits of the process's control
   groups; infinite if Linux does not say. */
double process_available_memory(void);

/* What the program does on each of the standard signals. */
struct signal_actions {
    struct sigaction of[32];
};

/* These stand around a call that starts an OpenCL driver or its compiler.  The program gets back
   every signal that it handled or ignored, though LLVM installs handlers, and rand goes on where
   it was, even if the driver draws from it. */
void process_lend(struct signal_actions *saved);
void process_take_back(const struct signal_actions *saved);

/* The lock guards the runtime's lists.  It is never held while a driver or a kernel runs. */
void process_lock(void);
void process_unlock(void);

/* Return SIZE bytes of zeroes that last as long as the process, or null.  Some are held in reserve,
   so that the profile can tell that memory ran out.  The caller holds the lock. */
void *process_keep(size_t size);

#endif
