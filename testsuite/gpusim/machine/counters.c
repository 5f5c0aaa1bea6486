/* counters.c: counting what a kernel would cost on hardware. */
#include "testsuite/gpusim/machine/counters.h"

#include "testsuite/gpusim/machine/warp.h"

enum {
    SECTOR_SIZE = 32,
    BANK_COUNT = 32,
    BANK_WIDTH = 4
};

/* The addresses at which some lanes access one space. */
struct request {
    const uint64_t *bases;
    uint64_t offset;
    uint32_t lanes;
    unsigned size;
};

/* ADDRESS is the number of the operand that holds the address. */
static struct request request_in(enum space space, const struct warp *warp,
                                 const struct instruction *in, unsigned address, uint32_t lanes)
{
    struct request request = {operand(warp, in, address), in->offset, 0, access_size(in)};

    if (in->mode.space == space)
        request.lanes = lanes;
    else if (in->mode.space == SPACE_GENERIC)
        FOR_EACH_LANE (lane, lanes)
            request.lanes |= (uint32_t)(space_of(request.bases[lane] + in->offset) == space)
                             << lane;
    return request;
}

/* Set UNITS to the distinct pieces of 1 << UNIT_LOG bytes in which the accesses of LANES start, in
   order, and return their number. */
static unsigned distinct_units(const struct request *request, uint32_t lanes, unsigned unit_log,
                               uint64_t units[WARP_SIZE])
{
    unsigned count = 0;

    FOR_EACH_LANE (lane, request->lanes & lanes) {
        uint64_t unit = (request->bases[lane] + request->offset) >> unit_log;
        unsigned place = count;
        while (place > 0 && units[place - 1] > unit)
            place--;
        if (place > 0 && units[place - 1] == unit)
            continue;
        for (unsigned i = count++; i > place; i--)
            units[i] = units[i - 1];
        units[place] = unit;
    }
    return count;
}

struct traffic {
    uint64_t *requests, *sectors, *least_sectors, *bytes, *elements;
};

/* An aligned access lies within one sector. */
static void count_global(struct traffic traffic, const struct request *request, unsigned elements)
{
    uint64_t addresses[WARP_SIZE];
    unsigned count = distinct_units(request, UINT32_MAX, 0, addresses);

    *traffic.requests += count > 0;
    for (unsigned i = 0; i < count; i++)
        *traffic.sectors += i == 0 || addresses[i] / SECTOR_SIZE != addresses[i - 1] / SECTOR_SIZE;
    *traffic.least_sectors += round_up((uint64_t)count * request->size, SECTOR_SIZE) / SECTOR_SIZE;
    *traffic.bytes += lane_count(request->lanes) * request->size;
    *traffic.elements += lane_count(request->lanes) * elements;
}

/* Return how many passes beyond one the banks need to serve LANES.  Lanes that want one word share
   it.  Wider accesses are aligned, so they collide exactly when their first words do. */
static unsigned bank_replays(const struct request *request, uint32_t lanes)
{
    uint64_t words[WARP_SIZE];
    unsigned count = distinct_units(request, lanes, (unsigned)__builtin_ctz(BANK_WIDTH), words);
    unsigned char wanted[BANK_COUNT] = {0};
    unsigned replays = 0;

    for (unsigned i = 0; i < count; i++) {
        unsigned earlier = wanted[words[i] % BANK_COUNT]++;
        if (earlier > replays)
            replays = earlier;
    }
    return replays;
}

/* The banks serve 8-byte accesses a half warp at a time, and 16-byte ones a quarter. */
static void count_shared(struct counters *counters, const struct request *request)
{
    unsigned group =
        request->size > BANK_WIDTH ? BANK_COUNT * BANK_WIDTH / request->size : WARP_SIZE;
    unsigned replays = 0;

    if (!request->lanes)
        return;
    for (unsigned first = 0; first < WARP_SIZE; first += group)
        replays += bank_replays(request, UINT32_MAX >> (WARP_SIZE - group) << first);
    counters->shared_requests++;
    counters->shared_conflicts += replays > 0;
    counters->shared_replays += replays;
}

/* The constant cache serves one address at a time. */
static void count_constant(struct counters *counters, const struct request *request)
{
    uint64_t addresses[WARP_SIZE];

    if (!request->lanes)
        return;
    counters->constant_requests++;
    counters->constant_replays += distinct_units(request, UINT32_MAX, 0, addresses) - 1;
}

/* The arguments of calls are local here, but in registers on hardware. */
static void count_local(const struct warp *warp, const struct instruction *in, unsigned address,
                        uint32_t lanes)
{
    if (request_in(SPACE_LOCAL, warp, in, address, lanes).lanes && !strstr(in->opcode, ".param"))
        warp->launch->counters->local_requests++;
}

static void count_load(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    struct counters *c = warp->launch->counters;
    const unsigned elements = in->mode.elements, address = elements;
    const struct request global = request_in(SPACE_GLOBAL, warp, in, address, lanes);
    const struct request shared = request_in(SPACE_SHARED, warp, in, address, lanes);
    const struct request constant = request_in(SPACE_CONSTANT, warp, in, address, lanes);

    count_global((struct traffic){&c->load_requests, &c->load_sectors, &c->load_least_sectors,
                                  &c->load_bytes, &c->load_elements},
                 &global, elements);
    c->read_only_requests += in->mode.read_only;
    count_shared(c, &shared);
    c->shared_load_bytes += lane_count(shared.lanes) * shared.size;
    c->shared_load_elements += lane_count(shared.lanes) * elements;
    count_constant(c, &constant);
    count_local(warp, in, address, lanes);
}

static void count_store(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    struct counters *c = warp->launch->counters;
    const struct request global = request_in(SPACE_GLOBAL, warp, in, 0, lanes);
    const struct request shared = request_in(SPACE_SHARED, warp, in, 0, lanes);

    count_global((struct traffic){&c->store_requests, &c->store_sectors, &c->store_least_sectors,
                                  &c->store_bytes, &c->store_elements},
                 &global, in->mode.elements);
    count_shared(c, &shared);
    count_local(warp, in, 0, lanes);
}

static void count_atomic(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    struct counters *c = warp->launch->counters;

    c->global_atomics += lane_count(request_in(SPACE_GLOBAL, warp, in, 1, lanes).lanes);
    c->shared_atomics += lane_count(request_in(SPACE_SHARED, warp, in, 1, lanes).lanes);
}

#define COUNT_LANES(name, counter)                                                                 \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)              \
    {                                                                                              \
        (void)in;                                                                                  \
        warp->launch->counters->counter += lane_count(lanes);                                      \
    }
COUNT_LANES(count_multiply, multiplies)
COUNT_LANES(count_add, adds)
COUNT_LANES(count_fma, fmas)

handler *counter_for(const char *name, const struct mode *mode)
{
    static const struct {
        const char *name;
        enum type_kind kinds;
        handler *count;
    } counted[] = {
        {"ld", TYPE_ANY, count_load},   {"ldu", TYPE_ANY, count_load},
        {"st", TYPE_ANY, count_store},  {"mul", TYPE_FLOAT, count_multiply},
        {"add", TYPE_FLOAT, count_add}, {"sub", TYPE_FLOAT, count_add},
        {"fma", TYPE_FLOAT, count_fma}, {"mad", TYPE_FLOAT, count_fma},
    };

    for (size_t i = 0; i < COUNT(counted); i++)
        if (same(name, counted[i].name) && counted[i].kinds & mode->type.kind)
            return counted[i].count;
    return strncmp(name, "atom.", 5) == 0 ? count_atomic : NULL;
}
