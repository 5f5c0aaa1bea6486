/* SPDX-License-Identifier: MIT-0 */
/* history.h: all that has happened in a stay since host memory was last complete, so that the CPU
   can do it again if the device's results are lost. */
#ifndef C2CUDA_RUNTIME_HISTORY_H
#define C2CUDA_RUNTIME_HISTORY_H

#include <stdbool.h>

#include "runtime/abi.h"

/* It starts as zeroes. */
struct history {
    struct event *first, *last;
    long size; /* The bytes that the events take. */
    void *scratch;
    long scratch_size;
};

/* Each of these three returns false, having added nothing, if memory runs out. */

/* Add CALL, which has not run yet. */
bool history_add_call(struct history *history, const struct c2cuda_call *call);

/* The program is about to store to some of the SIZE bytes at ADDRESS. */
bool history_add_store(struct history *history, char *address, long size);

/* Those of the SIZE bytes at ADDRESS in which BEFORE and AFTER differ are about to be fetched. */
bool history_add_fetch(struct history *history, char *address, long size, const char *before,
                       const char *after);

/* Forget the last event. */
void history_retract(struct history *history);

/* Take host memory back to the start, and make each call and store again, without their output or
   their errno.  This cannot fail, and leaves the history fit only to be cleared. */
void history_repeat(struct history *history);

void history_clear(struct history *history);

#endif
