/* buffer.h: device memory and its address space.

   Device addresses lie in a range that the host has reserved and cannot access.  The bytes that
   they stand for are kept elsewhere, beside a record of which have been written and by whom. */
#ifndef GPUSIM_BUFFER_H
#define GPUSIM_BUFFER_H

#include "testsuite/gpusim/support.h"

enum {
    POISON_BYTE = 0xa5,
    MAX_DEVICES = 8
};

struct range {
    uint64_t base, size;
};

enum buffer_kind {
    BUFFER_ALLOCATED,  /* From cuMemAlloc. */
    BUFFER_GLOBAL,     /* A module's variable. */
    BUFFER_CONSTANT,   /* Likewise, and kernels only read it. */
    BUFFER_SHARED,     /* A block's variable, which is not in the address space. */
    BUFFER_PINNED,     /* Host memory from cuMemHostAlloc. */
    BUFFER_REGISTERED, /* Host memory given to cuMemHostRegister. */
};

struct buffer {
    enum buffer_kind kind;
    uint64_t base, size;
    unsigned char *bytes;
    unsigned char *defined; /* 1 for each byte that has been written.  Null for host memory. */
    struct cell *cells;     /* Who last accessed each 1 << GRAIN_LOG bytes; see race.h. */
    unsigned grain_log;
    int device;

    /* Of host memory, of which BYTES is the device's copy; see footprint.c. */
    unsigned char *holds;
    bool is_read_only;
};

/* Reserve the address space.  Return false if the host refuses. */
bool buffers_start(void);

/* Make DEVICE the one that new buffers belong to, and whose memory can be found. */
void buffers_select(int device);

/* Return SIZE bytes of uninitialised memory, or null if the host has none. */
struct buffer *buffer_new(enum buffer_kind kind, uint64_t size);

/* Return a shared variable of SIZE bytes at BASE. */
struct buffer *shared_buffer_new(uint64_t base, uint64_t size);

/* Make SIZE bytes at HOST visible to kernels.  Return null if some already are. */
struct buffer *buffer_map(enum buffer_kind kind, void *host, uint64_t size);

/* Release BUFFER, with its bytes unless they are registered. */
void buffer_free(struct buffer *buffer);
void buffers_free_all(int device);

/* Return the buffer that holds ADDRESS, or null. */
struct buffer *buffer_at(uint64_t address);

/* Return the bytes of device memory that are taken. */
uint64_t buffers_in_use(void);

bool is_device_address(uint64_t address);

/* Say in TEXT, of SIZE bytes, why an access at ADDRESS lies within no buffer. */
void explain_bad_address(uint64_t address, char *text, size_t size);

static inline struct range range_intersect(struct range a, struct range b)
{
    uint64_t base = a.base > b.base ? a.base : b.base;
    uint64_t end = a.base + a.size < b.base + b.size ? a.base + a.size : b.base + b.size;

    return (struct range){base, end > base ? end - base : 0};
}

static inline bool buffer_is_host(const struct buffer *buffer)
{
    return buffer->kind == BUFFER_PINNED || buffer->kind == BUFFER_REGISTERED;
}

static inline bool buffer_holds(const struct buffer *buffer, uint64_t address, uint64_t size)
{
    uint64_t offset = address - buffer->base;

    return offset < buffer->size && size <= buffer->size - offset;
}

#endif
