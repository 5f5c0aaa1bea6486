#include "passes/ir/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define RED_ZONE 64 /* Bytes after each object, which AddressSanitizer lets nothing touch. */
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define RED_ZONE 0
#endif

enum {
    CHUNK_BYTES = 1 << 16,
    ALIGNMENT = _Alignof(max_align_t)
};

struct chunk {
    struct chunk *previous;
    size_t size, used;
    max_align_t bytes[];
};

struct arena {
    struct chunk *current;
};

static void *zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

struct arena *arena_new(void)
{
    return zeroed(sizeof(struct arena));
}

void arena_free(struct arena *arena)
{
    while (arena->current) {
        struct chunk *previous = arena->current->previous;
        free(arena->current);
        arena->current = previous;
    }
    free(arena);
}

void *arena_alloc(struct arena *arena, size_t size)
{
    const size_t padded = (size + RED_ZONE + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct chunk *chunk = arena->current;
    if (!chunk || chunk->size - chunk->used < padded) {
        const size_t room = padded > CHUNK_BYTES ? padded : CHUNK_BYTES;
        chunk = zeroed(sizeof *chunk + room);
        chunk->previous = arena->current;
        chunk->size = room;
        arena->current = chunk;
    }
    char *object = (char *)chunk->bytes + chunk->used;
    chunk->used += padded;
    ASAN_POISON_MEMORY_REGION(object + size, padded - size);
    return object;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);

    char *text = arena_alloc(arena, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void list_add(struct arena *arena, struct list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        void **items = NEW_ARRAY(arena, void *, list->capacity);
        if (list->count)
            memcpy(items, list->items, (size_t)list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = item;
}

void list_add_once(struct arena *arena, struct list *list, void *item)
{
    if (list_find(list, item) < 0)
        list_add(arena, list, item);
}

int list_find(const struct list *list, const void *item)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return i;
    return -1;
}
