/* copy.c: copying and filling memory.

   A bad device range is a fault, where a real driver may return an error: a caller that falls back
   to the host on errors would hide it. */
#include "testsuite/gpusim/driver/stream.h"

#include <inttypes.h>
#include <stdio.h>

enum memory_type {
    MEMORY_HOST = 1,
    MEMORY_DEVICE = 2,
    MEMORY_UNIFIED = 4
};

struct side {
    unsigned char *bytes;
    unsigned char *defined; /* Null for host memory. */
};

/* Return row number ROW of ROWS, counted through the slices, and add it to FOOTPRINT. */
static struct side row_of(const struct copy_work *copy, const struct rows *rows, size_t row,
                          struct footprint *footprint)
{
    uint64_t address =
        rows->start + row / copy->height * rows->slice_pitch + row % copy->height * rows->pitch;
    struct buffer *buffer = buffer_at(address);
    char problem[128];

    if (!rows->is_on_device && (!address || is_device_address(address)))
        fault("a copy takes 0x%" PRIx64 " for a host address", address);
    if (!rows->is_on_device && !buffer)
        return (struct side){(unsigned char *)(uintptr_t)address, NULL};
    if (!buffer || !buffer_holds(buffer, address, copy->width)) {
        explain_bad_address(address, problem, sizeof problem);
        fault("%s: copy or fill of %zu bytes at device address 0x%" PRIx64, problem, copy->width,
              address);
    }
    footprint_add(footprint, buffer, address, copy->width, rows == &copy->to);
    uint64_t offset = address - buffer->base;
    return (struct side){buffer->bytes + offset, buffer->defined ? buffer->defined + offset : NULL};
}

static void poison_undefined(unsigned char *bytes, const unsigned char *defined, size_t size)
{
    const unsigned char *first = memchr(defined, 0, size);

    for (size_t i = first ? (size_t)(first - defined) : size; i < size; i++)
        if (!defined[i])
            bytes[i] = POISON_BYTE;
}

/* A range of the host may take in the memory that stands for a buffer, as it could a driver's. */
static void transfer(struct side to, struct side from, size_t size)
{
    if (to.defined && from.defined &&
        (uintptr_t)to.bytes - (uintptr_t)from.bytes + size - 1 < 2 * size - 1)
        fault("the source and the destination of a copy of %zu bytes overlap", size);
    memmove(to.bytes, from.bytes, size);
    if (to.defined && from.defined)
        memcpy(to.defined, from.defined, size);
    else if (to.defined)
        memset(to.defined, 1, size);
    else if (from.defined)
        poison_undefined(to.bytes, from.defined, size);
}

static void fill_row(struct side to, uint32_t pattern, size_t size)
{
    memcpy(to.bytes, &pattern, size < sizeof pattern ? size : sizeof pattern);
    for (size_t done = sizeof pattern; done < size; done *= 2)
        memcpy(to.bytes + done, to.bytes, done < size - done ? done : size - done);
    if (to.defined)
        memset(to.defined, 1, size);
}

static void count_bytes(const struct work *work, uint64_t size)
{
    bool to_device = work->copy.to.is_on_device, from_device = work->copy.from.is_on_device;

    if (work->kind == WORK_FILL) {
        run_counters.bytes_filled += size;
    } else if (to_device && from_device) {
        run_counters.bytes_within_device += size;
    } else if (to_device) {
        run_counters.copies_to_device++;
        run_counters.bytes_to_device += size;
    } else if (from_device) {
        run_counters.copies_from_device++;
        run_counters.bytes_from_device += size;
    }
}

static void describe(const struct work *work, const char *suffix, char text[DESCRIPTION_SIZE])
{
    static const char *const copies[2][2] = {{"copy HtoH", "copy HtoD"},
                                             {"copy DtoH", "copy DtoD"}};
    const struct copy_work *copy = &work->copy;
    size_t row_count = copy->height * copy->depth;
    char rows[32] = "";

    if (row_count != 1)
        snprintf(rows, sizeof rows, " rows %zu", row_count);
    snprintf(text, DESCRIPTION_SIZE, "%s %zu%s%s",
             work->kind == WORK_FILL ? "memset"
                                     : copies[copy->from.is_on_device][copy->to.is_on_device],
             copy->width * row_count, rows, suffix);
}

void copy_work_run(const struct work *work, struct clock *clock, const char *suffix)
{
    const struct copy_work *copy = &work->copy;
    struct footprint footprint = {0};
    char description[DESCRIPTION_SIZE];

    describe(work, suffix, description);
    log_line("%s", description);
    count_bytes(work, copy->width * copy->height * copy->depth);
    for (size_t row = 0; copy->width && row < copy->height * copy->depth; row++) {
        struct side to = row_of(copy, &copy->to, row, &footprint);
        if (work->kind == WORK_FILL)
            fill_row(to, copy->pattern, copy->width);
        else
            transfer(to, row_of(copy, &copy->from, row, &footprint), copy->width);
    }
    order_add(clock, footprint, description);
}

/* Put WORK in STREAM, or in the legacy one for IN_TURN, with the waits that the driver promises
   then.  An upload from pageable memory may return as soon as its bytes are staged. */
static CUresult submit(struct work work, CUstream stream)
{
    const struct rows *to = &work.copy.to, *from = &work.copy.from;
    struct stream *legacy = stream_find(NULL);

    if (stream != IN_TURN)
        return stream_submit(stream, work);
    bool is_upload = work.kind == WORK_COPY && !from->is_on_device && to->is_on_device;
    if (is_upload && !buffer_at(from->start)) {
        host_wait(stream_enter(legacy));
        return stream_submit(NULL, work);
    }
    stream_submit(NULL, work);
    if (is_upload || !to->is_on_device || (work.kind == WORK_FILL && !is_device_address(to->start)))
        host_wait(&legacy->clock);
    return CUDA_SUCCESS;
}

static CUresult copy_row(struct rows to, struct rows from, size_t size, CUstream stream)
{
    return submit((struct work){.kind = WORK_COPY, .copy = {to, from, size, 1, 1}}, stream);
}

static struct rows on_device(CUdeviceptr address)
{
    return (struct rows){.start = address, .is_on_device = true};
}

static struct rows on_host(const void *address)
{
    return (struct rows){.start = (uintptr_t)address};
}

CUresult copy_to_device(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return copy_row(on_device(to), on_host(from), size, stream);
}

CUresult copy_to_host(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    return copy_row(on_host(to), on_device(from), size, stream);
}

CUresult copy_on_device(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return copy_row(on_device(to), on_device(from), size, stream);
}

/* Set ROWS to where SIDE puts those of COPY.  Return false if it is not valid. */
static bool read_side(struct rows *rows, const struct volume *side, const CUDA_MEMCPY3D *copy)
{
    unsigned type = side->memory_type;

    if ((type != MEMORY_HOST && type != MEMORY_DEVICE && type != MEMORY_UNIFIED) || side->level ||
        side->reserved || side->pitch > MAX_PITCH || side->pitch < copy->width + side->x ||
        ((side->height || copy->depth > 1) && side->height < copy->height + side->y))
        return false;
    *rows = (struct rows){
        .start = (type == MEMORY_HOST ? (uintptr_t)side->host : side->device) +
                 (side->z * side->height + side->y) * side->pitch + side->x,
        .pitch = side->pitch,
        .slice_pitch = side->pitch * side->height,
        .is_on_device =
            type == MEMORY_DEVICE || (type == MEMORY_UNIFIED && is_device_address(side->device)),
    };
    return true;
}

CUresult copy_slices(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    struct rows to, from;

    if (!copy || !read_side(&to, &copy->to, copy) || !read_side(&from, &copy->from, copy))
        return CUDA_ERROR_INVALID_VALUE;
    return submit((struct work){.kind = WORK_COPY,
                                .copy = {to, from, copy->width, copy->height, copy->depth}},
                  stream);
}

static struct volume volume_of(const struct plane *plane)
{
    return (struct volume){.x = plane->x,
                           .y = plane->y,
                           .memory_type = plane->memory_type,
                           .host = plane->host,
                           .device = plane->device,
                           .pitch = plane->pitch};
}

CUresult copy_rows(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    if (!copy)
        return CUDA_ERROR_INVALID_VALUE;
    return copy_slices(&(CUDA_MEMCPY3D){volume_of(&copy->from), volume_of(&copy->to), copy->width,
                                        copy->height, 1},
                       stream);
}

CUresult fill(CUdeviceptr to, size_t pitch, size_t unit, unsigned value, size_t width,
              size_t height, CUstream stream)
{
    struct work work = {.kind = WORK_FILL,
                        .copy = {.to = {to, pitch, 0, true}, .height = height, .depth = 1}};

    if (to % unit || width > SIZE_MAX / unit ||
        (height > 1 && (pitch % unit || pitch < width * unit)))
        return CUDA_ERROR_INVALID_VALUE;
    work.copy.width = width * unit;
    for (size_t i = 0; i < sizeof work.copy.pattern; i += unit)
        work.copy.pattern |= value << 8 * i;
    return submit(work, stream);
}
