/* buffer.c: device memory and its address space. */
#include "testsuite/gpusim/machine/buffer.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 256, /* What a device gives; callers must not count on more. */
    GAP = 1 << 22,   /* Between buffers, so that a stray access misses the neighbours. */
    FREED_REMEMBERED = 1024
};

static struct range space;
static uint64_t next_address; /* Addresses are reused only once the space has run out. */
static int selected;
static uint64_t in_use[MAX_DEVICES];
static VECTOR(struct buffer *) live; /* In order of address. */
static struct range freed[FREED_REMEMBERED];
static size_t freed_count;

bool is_device_address(uint64_t address)
{
    return address - space.base < space.size;
}

/* Runs once, after which the access faults again with the default action. */
static void explain_segfault(int number, siginfo_t *info, void *context)
{
    static const char message[] = "gpusim: the host accessed device memory\n";

    (void)context;
    if (info->si_code <= 0)
        raise(number); /* It was sent, so there is no access to repeat. */
    else if (is_device_address((uintptr_t)info->si_addr))
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
}

static void watch_host_accesses(void)
{
    struct sigaction action;

    if (sigaction(SIGSEGV, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action.sa_sigaction = explain_segfault;
    action.sa_flags = SA_SIGINFO | SA_RESETHAND;
    sigaction(SIGSEGV, &action, NULL);
}

bool buffers_start(void)
{
    for (uint64_t size = 1ULL << 40; size >= 1 << 26; size /= 2) {
        void *base =
            mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (base == MAP_FAILED)
            continue;
        space = (struct range){(uintptr_t)base, size};
        next_address = space.base;
        watch_host_accesses();
        return true;
    }
    return false;
}

/* Return the position of the first live buffer that ends after ADDRESS. */
static size_t position_of(uint64_t address)
{
    size_t low = 0, high = live.count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (live.items[middle]->base + live.items[middle]->size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct buffer *first_overlap(uint64_t base, uint64_t size)
{
    size_t i = position_of(base);

    return i < live.count && live.items[i]->base < base + size ? live.items[i] : NULL;
}

struct buffer *buffer_at(uint64_t address)
{
    struct buffer *buffer = first_overlap(address, 1);

    return buffer && (buffer->device == selected || buffer_is_host(buffer)) ? buffer : NULL;
}

void buffers_select(int device)
{
    selected = device;
}

/* Return an address from FROM on with room for SIZE bytes and their gaps, or 0. */
static uint64_t find_room(uint64_t from, uint64_t size)
{
    for (;;) {
        uint64_t base = round_up(from + GAP, 2ULL * ALIGNMENT) + ALIGNMENT;
        if (size > space.size || !is_device_address(base + size + GAP))
            return 0;
        const struct buffer *obstacle = first_overlap(from, base - from + size + GAP);
        if (!obstacle)
            return base;
        from = obstacle->base + obstacle->size;
    }
}

static void insert(struct buffer *buffer)
{
    size_t position = position_of(buffer->base);

    buffer->device = selected;
    PUSH(live) = buffer;
    for (size_t i = live.count - 1; i > position; i--)
        live.items[i] = live.items[i - 1];
    live.items[position] = buffer;
}

static bool give_address(struct buffer *buffer)
{
    buffer->base = find_room(next_address, buffer->size);
    if (!buffer->base)
        buffer->base = find_room(space.base, buffer->size);
    if (!buffer->base)
        return false;
    next_address = buffer->base + buffer->size;
    in_use[selected] += buffer->size;
    insert(buffer);
    return true;
}

static void release_storage(struct buffer *buffer)
{
    if (buffer->kind == BUFFER_PINNED)
        munmap((void *)(uintptr_t)buffer->base, buffer->size);
    free(buffer->bytes);
    free(buffer->holds);
    free(buffer->defined);
    free(buffer->cells);
    free(buffer);
}

struct buffer *buffer_new(enum buffer_kind kind, uint64_t size)
{
    struct buffer *buffer = allocate(1, sizeof *buffer);

    *buffer = (struct buffer){
        .kind = kind, .size = size, .bytes = malloc(size), .defined = calloc(size, 1)};
    if (buffer->bytes && buffer->defined && give_address(buffer))
        return buffer;
    release_storage(buffer);
    return NULL;
}

struct buffer *shared_buffer_new(uint64_t base, uint64_t size)
{
    struct buffer *buffer = allocate(1, sizeof *buffer);

    *buffer = (struct buffer){.kind = BUFFER_SHARED, .base = base, .size = size};
    buffer->bytes = allocate(size, 1);
    buffer->defined = allocate(size, 1);
    return buffer;
}

struct buffer *buffer_map(enum buffer_kind kind, void *host, uint64_t size)
{
    if (first_overlap((uintptr_t)host, size))
        return NULL;
    struct buffer *buffer = allocate(1, sizeof *buffer);
    *buffer = (struct buffer){.kind = kind, .base = (uintptr_t)host, .size = size};
    buffer->bytes = allocate(size, 1);
    buffer->holds = allocate(size, 1);
    insert(buffer);
    return buffer;
}

static void take_address(const struct buffer *buffer)
{
    for (size_t i = position_of(buffer->base); i + 1 < live.count; i++)
        live.items[i] = live.items[i + 1];
    live.count--;
    if (buffer_is_host(buffer))
        return;
    in_use[buffer->device] -= buffer->size;
    freed[freed_count++ % FREED_REMEMBERED] = (struct range){buffer->base, buffer->size};
}

void buffer_free(struct buffer *buffer)
{
    if (buffer->kind != BUFFER_SHARED)
        take_address(buffer);
    release_storage(buffer);
}

void buffers_free_all(int device)
{
    for (size_t i = live.count; i > 0; i--)
        if (live.items[i - 1]->device == device)
            buffer_free(live.items[i - 1]);
}

uint64_t buffers_in_use(void)
{
    return in_use[selected];
}

static uint64_t distance(const struct buffer *buffer, uint64_t address)
{
    uint64_t end = buffer->base + buffer->size;

    if (address < buffer->base)
        return buffer->base - address;
    return address < end ? 0 : address - end;
}

static const struct buffer *nearest_buffer(uint64_t address)
{
    const struct buffer *nearest = NULL;

    for (size_t i = 0; i < live.count; i++)
        if (!nearest || distance(live.items[i], address) < distance(nearest, address))
            nearest = live.items[i];
    return nearest;
}

void explain_bad_address(uint64_t address, char *text, size_t size)
{
    const struct buffer *nearest = nearest_buffer(address);
    bool inside = nearest && buffer_holds(nearest, address, 1);

    for (size_t i = 0; !inside && i < FREED_REMEMBERED; i++)
        if (address - freed[i].base < freed[i].size) {
            snprintf(text, size, "use after free of an allocation of %" PRIu64 " bytes",
                     freed[i].size);
            return;
        }
    if (!inside && !is_device_address(address))
        snprintf(text, size, "host pointer or wild address");
    else if (inside && !buffer_at(address))
        snprintf(text, size, "memory of device %d, used on device %d", nearest->device, selected);
    else if (nearest)
        snprintf(text, size,
                 "out of bounds, at offset %" PRId64 " of an allocation of %" PRIu64 " bytes",
                 (int64_t)(address - nearest->base), nearest->size);
    else
        snprintf(text, size, "out of bounds");
}
