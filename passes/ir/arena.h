/* arena.h: memory that is freed all at once, and lists that grow in it. */
#ifndef C2CUDA_ARENA_H
#define C2CUDA_ARENA_H

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);

/* Return SIZE zeroed bytes.  Like GCC's own allocators, it does not return if memory runs out. */
void *arena_alloc(struct arena *arena, size_t size);
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))

/* A list of pointers.  All zeroes is the empty list. */
struct list {
    void **items;
    int count, capacity;
};

void list_add(struct arena *arena, struct list *list, void *item);
/* Add ITEM unless it is there already. */
void list_add_once(struct arena *arena, struct list *list, void *item);
/* Return the position of ITEM, or -1. */
int list_find(const struct list *list, const void *item);

/* Run the next statement with NAME, a pointer to TYPE, set to each item.  No item may be null. */
#define FOR_EACH_ITEM(type, name, list)                                                            \
    for (type * name, **name##_at = (type **)(list).items,                                         \
                      **name##_end = name##_at ? name##_at + (list).count : name##_at;             \
         name##_at != name##_end && (name = *name##_at, 1); name##_at++)

#endif
