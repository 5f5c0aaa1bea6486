/* memory.c: loads, stores and atomics, with their checks.  The host is little-endian. */
#include "testsuite/gpusim/machine/operation.h"
#include "testsuite/gpusim/machine/undefined.h"

#define ALL_DEFINED (BYTE_DEFINED * 0x0101010101010101ULL)

/* One instruction's accesses for a warp. */
struct request {
    struct access access; /* The current lane's. */
    const uint64_t *addresses;
    struct buffer *buffer; /* The last global one, which the next lane probably wants too. */
};

struct place {
    unsigned char *bytes;
    unsigned char *defined; /* Null if that is not tracked. */
};

static ALWAYS_INLINE void copy_scalar(void *to, const void *from, unsigned size)
{
    switch (size) {
    case 8:
        memcpy(to, from, 8);
        break;
    case 4:
        memcpy(to, from, 4);
        break;
    case 2:
        memcpy(to, from, 2);
        break;
    default:
        memcpy(to, from, 1);
    }
}

static ALWAYS_INLINE uint64_t get(const unsigned char *bytes, unsigned size)
{
    uint64_t value;
    uint32_t word;

    if (size == 8) {
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    if (size == 4) {
        memcpy(&word, bytes, sizeof word);
        return word;
    }
    return size == 2 ? bytes[0] | (unsigned)bytes[1] << 8 : bytes[0];
}

static ALWAYS_INLINE struct place place_in(struct buffer *buffer, const struct access *access)
{
    uint64_t offset = access->address - buffer->base;

    if (buffer->kind == BUFFER_CONSTANT && access->writes)
        access_fault(access, "constant memory is read-only");
    race_check(buffer, access);
    return (struct place){buffer->bytes + offset,
                          buffer->defined ? buffer->defined + offset : NULL};
}

static struct buffer *find_global(const struct access *access)
{
    struct buffer *buffer = buffer_at(access->address);
    char problem[128];

    if (buffer && buffer_holds(buffer, access->address, access->size))
        return buffer;
    explain_bad_address(access->address, problem, sizeof problem);
    access_fault(access, problem);
}

static ALWAYS_INLINE struct place locate_global(struct request *request)
{
    const struct access *access = &request->access;

    if (!request->buffer || !buffer_holds(request->buffer, access->address, access->size))
        request->buffer = find_global(access);
    return place_in(request->buffer, access);
}

static struct place locate_shared(const struct access *access)
{
    const struct kernel *kernel = access->warp->launch->kernel;
    uint64_t slot = (access->address >> SLOT_LOG) - 1;
    struct buffer *buffer = slot < kernel->shared.count ? kernel->shared.items[slot] : NULL;

    if (!buffer || !buffer_holds(buffer, access->address, access->size))
        access_fault(access, "out of bounds");
    return place_in(buffer, access);
}

static struct place locate_local(const struct access *access)
{
    const struct warp *warp = access->warp;
    const struct kernel *kernel = warp->launch->kernel;
    uint64_t slot = (access->address >> SLOT_LOG) - 1;
    uint64_t offset = access->address - slot_address(slot);

    if (slot >= kernel->locals.count || offset + access->size > kernel->locals.items[slot].size)
        access_fault(access, "out of bounds");
    const struct field *local = &kernel->locals.items[slot];
    offset += access->lane * kernel->frame_size + local->offset;
    return (struct place){warp->frames + offset, warp->frames_defined + offset};
}

static ALWAYS_INLINE struct place locate_parameter(const struct access *access)
{
    const struct launch *launch = access->warp->launch;
    uint64_t size = launch->kernel->parameter_size;

    if (access->address >= size || access->size > size - access->address)
        access_fault(access, "out of bounds");
    if (access->writes)
        access_fault(access, "a kernel's parameters are read-only");
    return (struct place){launch->parameters + access->address, NULL};
}

/* Check the access of LANE, and return where its bytes are. */
static ALWAYS_INLINE struct place locate(struct request *request, unsigned lane)
{
    struct access *access = &request->access;

    access->lane = lane;
    access->address = request->addresses[lane] + access->in->offset;
    access->space = access->in->mode.space;
    if (access->space == SPACE_GENERIC) {
        access->space = space_of(access->address);
        access->address -= window_of(access->space);
    } else if (access->space == SPACE_SHARED) {
        access->address &= UINT32_MAX;
    }
    if (access->address & (access->size - 1))
        access_fault(access, "misaligned");
    switch (access->space) {
    case SPACE_SHARED:
        return locate_shared(access);
    case SPACE_LOCAL:
        return locate_local(access);
    case SPACE_PARAMETER:
        return locate_parameter(access);
    default:
        return locate_global(request);
    }
}

/* ADDRESS is the number of the operand that holds the address. */
static inline struct request request_of(struct warp *warp, const struct instruction *in,
                                        unsigned address, bool reads, bool writes)
{
    unsigned size = access_size(in);

    return (struct request){
        .access = {.warp = warp, .in = in, .size = size, .reads = reads, .writes = writes},
        .addresses = operand(warp, in, address)};
}

static ALWAYS_INLINE bool is_defined(const struct type *type, struct place place, size_t element)
{
    unsigned size = type->bits / 8;

    return !place.defined ||
           get(place.defined + element * size, size) == (ALL_DEFINED & type->mask);
}

static ALWAYS_INLINE uint64_t read_element(const struct access *access, struct place place,
                                           size_t element)
{
    const struct type *type = &access->in->mode.type;
    unsigned size = type->bits / 8;

    return extend(type, get(place.bytes + element * size, size));
}

static ALWAYS_INLINE void write_element(const struct access *access, struct place place,
                                        size_t element, uint64_t value)
{
    const uint64_t defined = ALL_DEFINED;
    unsigned size = access->in->mode.type.bits / 8;

    copy_scalar(place.bytes + element * size, &value, size);
    if (place.defined)
        copy_scalar(place.defined + element * size, &defined, size);
}

static void load(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    struct request request = request_of(warp, in, in->mode.elements, true, false);
    size_t size = in->mode.type.bits / 8;

    FOR_EACH_LANE (lane, lanes) {
        struct place place = locate(&request, lane);
        for (unsigned i = 0; i < in->mode.elements; i++) {
            operand(warp, in, i)[lane] = read_element(&request.access, place, i);
            if (!is_defined(&in->mode.type, place, i))
                mark_loaded(warp, &request.access, in->operands[i], place.defined + i * size, size);
        }
    }
}

static void store(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    struct request request = request_of(warp, in, 0, false, true);
    size_t size = in->mode.type.bits / 8;

    FOR_EACH_LANE (lane, lanes) {
        struct place place = locate(&request, lane);
        for (unsigned i = 0; i < in->mode.elements; i++) {
            const struct origin *mark = mark_of(warp, in->operands[i + 1], lane);
            write_element(&request.access, place, i, operand(warp, in, i + 1)[lane]);
            if (mark)
                mark_stored(warp, &request.access, mark, place.defined, i * size, size);
        }
    }
}

/* FUNCTION gives the new contents from the old and the operands. */
static void update(struct warp *warp, const struct instruction *in, uint32_t lanes,
                   lane_function *function)
{
    struct request request = request_of(warp, in, 1, true, true);
    struct mode mode = in->mode;

    FOR_EACH_LANE (lane, lanes) {
        struct place place = locate(&request, lane);
        if (!is_defined(&mode.type, place, 0))
            access_fault(&request.access, "uninitialised memory");
        uint64_t old = read_element(&request.access, place, 0);
        mode.flush = request.access.space == SPACE_GLOBAL; /* As atomic sums of floats do. */
        write_element(&request.access, place, 0,
                      function(&mode, old, extend(&mode.type, operand(warp, in, 2)[lane]),
                               operand(warp, in, 3)[lane]));
        operand(warp, in, 0)[lane] = old;
    }
}

#define ATOMIC(name, value)                                                                        \
    static uint64_t name##_lane(const struct mode *mode, uint64_t old, uint64_t b, uint64_t c)     \
    {                                                                                              \
        (void)mode, (void)old, (void)c;                                                            \
        return (value);                                                                            \
    }                                                                                              \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)              \
    {                                                                                              \
        update(warp, in, lanes, name##_lane);                                                      \
    }
ATOMIC(atomic_add, old + b)
ATOMIC(atomic_add_float, float_sum(mode, old, b))
ATOMIC(atomic_and, (old & b))
ATOMIC(atomic_or, old | b)
ATOMIC(atomic_xor, old ^ b)
ATOMIC(atomic_minimum, integer_less(&mode->type, old, b) ? old : b)
ATOMIC(atomic_maximum, integer_less(&mode->type, old, b) ? b : old)
ATOMIC(atomic_increment, old >= b ? 0 : old + 1)
ATOMIC(atomic_decrement, old == 0 || old > b ? b : old - 1)
ATOMIC(atomic_replace, b)
ATOMIC(atomic_replace_equal, old == b ? c : old)

LANEWISE(to_generic, a + window_of(mode->space))
LANEWISE(from_generic, a - window_of(mode->space))
LANEWISE(is_in_space, space_of(a) == mode->space)

const struct operation memory_operations[] = {
    {"ld", TYPE_ANY, 2, load, FLOW_NEXT},
    {"ldu", TYPE_ANY, 2, load, FLOW_NEXT},
    {"st", TYPE_ANY, 2, store, FLOW_NEXT},
    {"atom.add", TYPE_INTEGER, 3, atomic_add, FLOW_NEXT},
    {"atom.add", TYPE_FLOAT, 3, atomic_add_float, FLOW_NEXT},
    {"atom.and", TYPE_INTEGER, 3, atomic_and, FLOW_NEXT},
    {"atom.or", TYPE_INTEGER, 3, atomic_or, FLOW_NEXT},
    {"atom.xor", TYPE_INTEGER, 3, atomic_xor, FLOW_NEXT},
    {"atom.min", TYPE_INTEGER, 3, atomic_minimum, FLOW_NEXT},
    {"atom.max", TYPE_INTEGER, 3, atomic_maximum, FLOW_NEXT},
    {"atom.inc", TYPE_INTEGER, 3, atomic_increment, FLOW_NEXT},
    {"atom.dec", TYPE_INTEGER, 3, atomic_decrement, FLOW_NEXT},
    {"atom.exch", TYPE_INTEGER, 3, atomic_replace, FLOW_NEXT},
    {"atom.cas", TYPE_INTEGER, 4, atomic_replace_equal, FLOW_NEXT},
    {"cvta", TYPE_INTEGER, 2, to_generic, FLOW_NEXT},
    {"cvta.to", TYPE_INTEGER, 2, from_generic, FLOW_NEXT},
    {"isspacep", TYPE_NONE, 2, is_in_space, FLOW_NEXT},
    {0},
};
