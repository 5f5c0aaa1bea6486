/* memory.c: loads, stores and atomics, with their checks.  The host is little-endian. */
#include "testsuite/gpusim/machine/operation.h"
#include "testsuite/gpusim/machine/undefined.h"

#define ALL_DEFINED (BYTE_DEFINED * 0x0101010101010101ULL)

/* The accesses of those lanes of a warp that go to one variable or allocation, once checked. */
struct group {
    struct access access; /* As the first lane makes it. */
    uint32_t lanes;
    unsigned char *bytes;
    unsigned char *defined;      /* Null if that is not tracked. */
    uint64_t offsets[WARP_SIZE]; /* From both. */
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

static struct buffer *find_global(const struct access *access)
{
    struct buffer *buffer = buffer_at(access->address);
    char problem[128];

    if (!buffer || !buffer_holds(buffer, access->address, access->size)) {
        explain_bad_address(access->address, problem, sizeof problem);
        access_fault(access, problem);
    }
    if (buffer->kind == BUFFER_CONSTANT && access->writes)
        access_fault(access, "constant memory is read-only");
    return buffer;
}

static struct buffer *find_shared(const struct access *access)
{
    const struct kernel *kernel = access->warp->launch->kernel;
    uint64_t slot = (access->address >> SLOT_LOG) - 1;
    struct buffer *buffer = slot < kernel->shared.count ? kernel->shared.items[slot] : NULL;

    if (!buffer)
        access_fault(access, "out of bounds");
    return buffer;
}

/* Keep in GROUP the lanes whose accesses are aligned and lie within the SIZE bytes from BASE, as
   the first lane's must, and turn their addresses into offsets from there. */
static ALWAYS_INLINE void keep_within(struct group *group, uint64_t base, uint64_t size)
{
    const struct access *access = &group->access;
    const uint64_t start = group->offsets[access->lane] - (access->address - base);
    const uint64_t last = size - access->size, low_bits = access->size - 1;
    uint64_t within = 0;

    if (size < access->size || access->address - base > last)
        access_fault(access, "out of bounds");
    for (uint64_t lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t address = group->offsets[lane];
        group->offsets[lane] = address - start;
        within |= (uint64_t)((address - start <= last) & ((address & low_bits) == 0)) << lane;
    }
    group->lanes &= (uint32_t)within;
}

static ALWAYS_INLINE void group_in_buffer(struct group *group, struct buffer *buffer)
{
    keep_within(group, buffer->base, buffer->size);
    race_check(buffer, group->access, group->lanes, group->offsets);
    group->bytes = buffer->bytes;
    group->defined = buffer->defined;
}

static ALWAYS_INLINE void group_in_frames(struct group *group)
{
    const struct warp *warp = group->access.warp;
    const struct kernel *kernel = warp->launch->kernel;
    uint64_t slot = (group->access.address >> SLOT_LOG) - 1;

    if (slot >= kernel->locals.count)
        access_fault(&group->access, "out of bounds");
    const struct field *local = &kernel->locals.items[slot];
    keep_within(group, slot_address(slot), local->size);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        group->offsets[lane] += lane * kernel->frame_size;
    group->bytes = warp->frames + local->offset;
    group->defined = warp->frames_defined + local->offset;
}

static ALWAYS_INLINE void group_in_parameters(struct group *group)
{
    const struct launch *launch = group->access.warp->launch;

    keep_within(group, 0, launch->kernel->parameter_size);
    if (group->access.writes)
        access_fault(&group->access, "a kernel's parameters are read-only");
    group->bytes = launch->parameters;
    group->defined = NULL;
}

/* Return ACCESS as LANE makes it, at ADDRESS in the instruction's own space. */
static inline struct access access_by(struct access access, unsigned lane, uint64_t address)
{
    access.lane = lane;
    access.space = access.in->mode.space;
    access.address = address;
    if (access.space == SPACE_GENERIC) {
        access.space = space_of(address);
        access.address -= window_of(access.space);
    }
    return access;
}

/* The access of a whole warp, whose lanes are dealt into groups in turn. */
struct request {
    struct access access;
    const uint64_t *bases;
    uint64_t offset, mask;
    uint32_t lanes; /* Those that are left. */
};

/* ADDRESS is the number of the operand that holds the address. */
static inline struct request request_of(struct warp *warp, const struct instruction *in,
                                        uint32_t lanes, unsigned address, bool reads, bool writes)
{
    return (struct request){
        .access =
            {.warp = warp, .in = in, .size = access_size(in), .reads = reads, .writes = writes},
        .bases = operand(warp, in, address),
        .offset = in->offset,
        .mask = in->mode.space == SPACE_SHARED ? UINT32_MAX : UINT64_MAX,
        .lanes = lanes,
    };
}

static inline uint64_t address_of(const struct request *request, unsigned lane)
{
    return (request->bases[lane] + request->offset) & request->mask;
}

/* Check the access of the first lane left in REQUEST, and move it to GROUP with all that go to the
   same place.  Return false if none is left. */
WIDE static bool take_group(struct request *request, struct group *restrict group)
{
    if (!request->lanes)
        return false;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        group->offsets[lane] = address_of(request, lane);
    unsigned first = first_lane(request->lanes);
    group->access = access_by(request->access, first, group->offsets[first]);
    group->lanes = request->lanes;
    if (group->access.address & (group->access.size - 1))
        access_fault(&group->access, "misaligned");
    if (group->access.space == SPACE_LOCAL)
        group_in_frames(group);
    else if (group->access.space == SPACE_PARAMETER)
        group_in_parameters(group);
    else if (group->access.space == SPACE_SHARED)
        group_in_buffer(group, find_shared(&group->access));
    else
        group_in_buffer(group, find_global(&group->access));
    request->lanes &= ~group->lanes;
    return true;
}

/* Return the lanes of GROUP for which some of the SIZE bytes from START on are not defined. */
static ALWAYS_INLINE uint32_t undefined_lanes(const struct group *group, size_t start,
                                              unsigned size)
{
    const uint64_t all_defined = ALL_DEFINED >> (64 - 8 * size);
    uint32_t lanes = 0;

    if (group->defined)
        FOR_EACH_LANE (lane, group->lanes)
            if (get(group->defined + group->offsets[lane] + start, size) != all_defined)
                lanes |= 1U << lane;
    return lanes;
}

static ALWAYS_INLINE void put(const struct group *group, uint64_t offset, uint64_t value,
                              unsigned size)
{
    const uint64_t defined = ALL_DEFINED;

    copy_scalar(group->bytes + offset, &value, size);
    if (group->defined)
        copy_scalar(group->defined + offset, &defined, size);
}

/* Load element number ELEMENT, which has SIZE bytes. */
static ALWAYS_INLINE void load_element(struct warp *warp, const struct request *request,
                                       const struct group *group, unsigned element, unsigned size)
{
    const struct instruction *in = request->access.in;
    const struct type type = in->mode.type;
    const size_t start = (size_t)element * size;
    const unsigned char *bytes = group->bytes + start;
    uint64_t *row = operand(warp, in, element);

    FOR_EACH_LANE (lane, undefined_lanes(group, start, size)) {
        struct access access = access_by(request->access, lane, address_of(request, lane));
        mark_loaded(warp, &access, in->operands[element],
                    group->defined + group->offsets[lane] + start, size);
    }
    FOR_EACH_LANE (lane, group->lanes)
        row[lane] = extend(&type, get(bytes + group->offsets[lane], size));
}

static ALWAYS_INLINE void store_element(struct warp *warp, const struct request *request,
                                        const struct group *group, unsigned element, unsigned size)
{
    const uint32_t row = request->access.in->operands[element + 1];
    const size_t start = (size_t)element * size;

    FOR_EACH_LANE (lane, group->lanes)
        put(group, group->offsets[lane] + start, warp->rows[row][lane], size);
    FOR_EACH_LANE (lane, warp->marked_rows ? warp->marked[row] & group->lanes : 0) {
        struct access access = access_by(request->access, lane, address_of(request, lane));
        mark_stored(warp, &access, mark_of(warp, row, lane),
                    group->defined ? group->defined + group->offsets[lane] : NULL, start, size);
    }
}

typedef void mover(struct warp *warp, const struct request *request, const struct group *group,
                   unsigned element, unsigned size);

/* MOVE is compiled apart for the usual sizes. */
static ALWAYS_INLINE void move_elements(struct warp *warp, struct request request, mover *move)
{
    const struct mode *mode = &request.access.in->mode;
    struct group group;

    while (take_group(&request, &group))
        for (unsigned i = 0; i < mode->elements; i++)
            if (mode->type.bits == 64)
                move(warp, &request, &group, i, 8);
            else if (mode->type.bits == 32)
                move(warp, &request, &group, i, 4);
            else
                move(warp, &request, &group, i, mode->type.bits / 8);
}

/* Every thread starts by loading the parameters, which are the same for all. */
static bool load_parameter(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    const struct launch *launch = warp->launch;
    const unsigned size = access_size(in);

    if (in->mode.space != SPACE_PARAMETER || in->mode.elements > 1 || in->operands[1] != NO_ROW ||
        lanes != warp->live || in->offset % size || in->offset >= launch->kernel->parameter_size ||
        in->offset + size > launch->kernel->parameter_size)
        return false;
    uint64_t value = extend(&in->mode.type, get(launch->parameters + in->offset, size));
    uint64_t *row = operand(warp, in, 0);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        row[lane] = value;
    return true;
}

static void load(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    if (!load_parameter(warp, in, lanes))
        move_elements(warp, request_of(warp, in, lanes, in->mode.elements, true, false),
                      load_element);
}

static void store(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    move_elements(warp, request_of(warp, in, lanes, 0, false, true), store_element);
}

/* FUNCTION gives the new contents from the old and the operands. */
static void update(struct warp *warp, const struct instruction *in, uint32_t lanes,
                   lane_function *function)
{
    struct request request = request_of(warp, in, lanes, 1, true, true);
    const unsigned size = access_size(in);
    struct mode mode = in->mode;
    struct group group;

    while (take_group(&request, &group)) {
        FOR_EACH_LANE (lane, undefined_lanes(&group, 0, size)) {
            struct access access = access_by(request.access, lane, address_of(&request, lane));
            access_fault(&access, "uninitialised memory");
        }
        mode.flush = group.access.space == SPACE_GLOBAL; /* As atomic sums of floats do. */
        FOR_EACH_LANE (lane, group.lanes) {
            uint64_t old = extend(&mode.type, get(group.bytes + group.offsets[lane], size));
            put(&group, group.offsets[lane],
                function(&mode, old, extend(&mode.type, operand(warp, in, 2)[lane]),
                         operand(warp, in, 3)[lane]),
                size);
            operand(warp, in, 0)[lane] = old;
        }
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
