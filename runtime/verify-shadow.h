/* SPDX-License-Identifier: MIT-0 */
/* verify-shadow.h: the memory of a replay, which lies over the program's as the call found it. */
#ifndef C2CUDA_RUNTIME_VERIFY_SHADOW_H
#define C2CUDA_RUNTIME_VERIFY_SHADOW_H

#include "runtime/verify-copy.h"
#include "runtime/verify-value.h"

/* Objects that live inside the region have addresses from here on, and no bytes underneath. */
#define SHADOW_STORAGE (1UL << 62)

/* The iteration CHANGER of a vouched loop changes a value that the iteration OTHER uses. */
struct conflict {
    const struct c2cuda_step *store; /* Null if there is no conflict. */
    const struct tract *tract;
    const char *address;
    unsigned changer, other;
    bool other_stores;
    char from[LARGEST_VALUE], to[LARGEST_VALUE];
};

struct shadow {
    const struct copies *copies;
    const struct c2cuda_step *steps;
    struct page **pages; /* A hash table. */
    long page_count, page_room;
    /* The bit of the vouched loop that is running, or 0; its first iteration and its current one.
       Iterations are numbered from 1, through all such loops. */
    unsigned long loop;
    unsigned first_iteration, iteration;
    struct conflict conflict;
};

/* These return false after a conflict, and if memory runs out. */
bool shadow_load(struct shadow *shadow, const struct c2cuda_step *step, const char *address,
                 struct value *value);
bool shadow_store(struct shadow *shadow, const struct c2cuda_step *step, const char *address,
                  const struct value *value);

/* The last store to a byte. */
struct last_store {
    const struct c2cuda_step *step; /* Null if there was none. */
    const char *address;            /* Where that began. */
    double error;                   /* Of its value. */
};

struct last_store shadow_last_store(const struct shadow *shadow, const char *address);

void shadow_free(struct shadow *shadow);

#endif
