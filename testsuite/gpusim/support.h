/* support.h: faults, the log, and allocation that cannot fail. */
#ifndef GPUSIM_SUPPORT_H
#define GPUSIM_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Marks a function whose loops over the lanes gain from wide vectors. */
#if defined(__x86_64__) && !defined(__clang__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

/* A growable array, empty when zeroed.  PUSH yields the new last item, which is not initialised. */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define PUSH(vector)                                                                               \
    (*((vector).items = make_room((vector).items, (vector).count, &(vector).capacity,              \
                                  sizeof(__typeof__(*(vector).items))),                            \
       &(vector).items[(vector).count++]))

enum {
    FAULT_STATUS = 70
};

/* Print a message and end the process with FAULT_STATUS. */
_Noreturn void fault(const char *format, ...) PRINTF_LIKE(1, 2);

/* Append later calls of log_line to the file PATH. */
void log_open(const char *path);
void log_line(const char *format, ...) PRINTF_LIKE(1, 2);

/* Return COUNT zeroed items of SIZE bytes, for free to release. */
void *allocate(size_t count, size_t size);

/* Return ITEMS, moved if need be to hold more than COUNT items of SIZE bytes. */
void *make_room(void *items, size_t count, size_t *capacity, size_t size);

/* Return the position of WORD among the COUNT WORDS, of which some may be null, or -1. */
int find_word(const char *word, const char *const *words, size_t count);

static inline bool same(const char *a, const char *b)
{
    return a[0] == b[0] && strcmp(a, b) == 0;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
