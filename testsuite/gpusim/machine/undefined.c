/* undefined.c: following values that come from uninitialised memory. */
#include "testsuite/gpusim/machine/undefined.h"

#include <inttypes.h>
#include <stdlib.h>

/* The carry flag's marks are kept as those of a row beyond the last. */
static uint32_t carry_row(const struct warp *warp)
{
    return warp->launch->kernel->row_count;
}

void marks_clear(struct warp *warp)
{
    if (warp->marked_rows)
        memset(warp->marked, 0, (carry_row(warp) + 1) * sizeof *warp->marked);
    warp->marked_rows = 0;
}

void marks_free(struct warp *warp)
{
    free(warp->marked);
    free(warp->origins);
    free(warp->frame_origins);
}

static void set_marked_lanes(struct warp *warp, uint32_t row, uint32_t lanes)
{
    warp->marked_rows -= warp->marked[row] != 0;
    warp->marked[row] = lanes;
    warp->marked_rows += lanes != 0;
}

static void unmark(struct warp *warp, uint32_t row, uint32_t lanes)
{
    set_marked_lanes(warp, row, warp->marked[row] & ~lanes);
}

/* Give LANE in ROW a copy of MARK, or make it defined if that is null. */
static void set_mark(struct warp *warp, uint32_t row, unsigned lane, const struct origin *mark)
{
    if (!warp->marked) {
        warp->marked = allocate(carry_row(warp) + 1, sizeof *warp->marked);
        warp->origins = allocate(carry_row(warp) + 1, sizeof *warp->origins);
    }
    if (!mark || row == NO_ROW) {
        unmark(warp, row, 1U << lane);
        return;
    }
    warp->origins[row][lane] = *mark;
    set_marked_lanes(warp, row, warp->marked[row] | 1U << lane);
}

static const struct origin *earlier(const struct origin *a, const struct origin *b)
{
    return !a || (b && b->serial < a->serial) ? b : a;
}

static _Noreturn void use_fault(const struct warp *warp, const struct instruction *in,
                                unsigned lane, const struct origin *mark, const char *use)
{
    const struct instruction *load = mark->load;
    unsigned thread[3];

    unflatten(warp->first_thread + mark->lane, warp->launch->geometry.block, thread);
    lane_fault(warp, in, lane,
               "uninitialised memory: read of %u bytes at %s address 0x%" PRIx64
               "\n  by thread (%u,%u,%u), PTX line %d: %s\n  gives a value that %s",
               access_size(load), space_name(mark->space), mark->address, thread[0], thread[1],
               thread[2], load->line, load->opcode, use);
}

void require_defined(const struct warp *warp, const struct instruction *in, uint32_t row,
                     uint32_t lanes, const char *use)
{
    if (!warp->marked_rows)
        return;
    FOR_EACH_LANE (lane, warp->marked[row] & lanes)
        use_fault(warp, in, lane, &warp->origins[row][lane], use);
}

void check_arrival(const struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    if (in->flow == FLOW_COLLECTIVE)
        require_defined(warp, in, in->operands[in->operand_count - 1], lanes,
                        "is used as a member mask");
    else if (in->flow == FLOW_BARRIER)
        for (unsigned i = in->run ? 1 : 0; i < in->operand_count; i++)
            require_defined(warp, in, in->operands[i], lanes, "is used in a barrier");
}

/* A call's argument may have padding, which is copied although nothing wrote it. */
static bool is_argument(const struct access *access)
{
    return access->space == SPACE_LOCAL &&
           access->warp->launch->kernel->locals.items[(access->address >> SLOT_LOG) - 1]
               .is_argument;
}

void mark_loaded(struct warp *warp, const struct access *access, uint32_t row,
                 const unsigned char *states, size_t size)
{
    struct origin fresh = {access->in, access->address, ++warp->last_serial, access->space,
                           access->lane};
    const struct origin *mark = NULL;

    for (size_t i = 0; i < size; i++)
        if (states[i] == BYTE_MARKED)
            mark = earlier(mark, &warp->frame_origins[states + i - warp->frames_defined]);
        else if (states[i] == BYTE_UNWRITTEN && !is_argument(access))
            mark = earlier(mark, &fresh);
    set_mark(warp, row, access->lane, mark);
}

void mark_stored(struct warp *warp, const struct access *access, const struct origin *mark,
                 unsigned char *states, size_t start, size_t size)
{
    if (access->space != SPACE_LOCAL)
        use_fault(warp, access->in, access->lane, mark,
                  access->space == SPACE_SHARED ? "is stored to shared memory"
                                                : "is stored to global memory");
    if (!warp->frame_origins)
        warp->frame_origins =
            allocate(warp->launch->kernel->frame_size * WARP_SIZE, sizeof *warp->frame_origins);
    for (size_t i = start; i < start + size; i++) {
        states[i] = BYTE_MARKED;
        warp->frame_origins[states + i - warp->frames_defined] = *mark;
    }
}

static const struct origin *operand_mark(const struct warp *warp, const struct instruction *in,
                                         unsigned n, unsigned lane)
{
    return mark_of(warp, in->operands[n], lane);
}

/* Return the earliest mark that LANE has among the operands from FIRST on. */
static const struct origin *mark_from(const struct warp *warp, const struct instruction *in,
                                      unsigned first, unsigned lane)
{
    const struct origin *mark = NULL;

    for (unsigned i = first; i < in->operand_count; i++)
        mark = earlier(mark, operand_mark(warp, in, i, lane));
    return mark;
}

/* Return the mark of LANE's result, given that one of its operands has a mark. */
typedef const struct origin *mark_rule(const struct warp *warp, const struct instruction *in,
                                       unsigned lane);

static void track_lanes(struct warp *warp, const struct instruction *in, uint32_t lanes,
                        mark_rule *rule)
{
    uint32_t suspects = 0;

    for (unsigned i = 1; i < in->operand_count; i++)
        suspects |= warp->marked[in->operands[i]];
    unmark(warp, in->operands[0], lanes & ~suspects);
    FOR_EACH_LANE (lane, lanes & suspects)
        set_mark(warp, in->operands[0], lane, rule(warp, in, lane));
}

/* Return whether operand N is defined, and has VALUE in the bits MASK. */
static bool is_known(const struct warp *warp, const struct instruction *in, unsigned n,
                     unsigned lane, uint64_t mask, uint64_t value)
{
    return !operand_mark(warp, in, n, lane) && ((operand(warp, in, n)[lane] ^ value) & mask) == 0;
}

static bool either_is(const struct warp *warp, const struct instruction *in, unsigned lane,
                      uint64_t value)
{
    uint64_t mask = in->mode.type.kind == TYPE_PREDICATE ? 1 : in->mode.type.mask;

    return is_known(warp, in, 1, lane, mask, value) || is_known(warp, in, 2, lane, mask, value);
}

static const struct origin *choice_mark(const struct warp *warp, const struct instruction *in,
                                        unsigned lane)
{
    const struct origin *condition = operand_mark(warp, in, 3, lane);

    return condition ? condition
                     : operand_mark(warp, in, operand(warp, in, 3)[lane] & 1 ? 1 : 2, lane);
}

static void track_choice(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    track_lanes(warp, in, lanes, choice_mark);
}

/* Define the tracker NAME, whose result is undefined if an operand is, unless SETTLED holds. */
#define TRACKER(name, settled)                                                                     \
    static const struct origin *name##_mark(const struct warp *warp, const struct instruction *in, \
                                            unsigned lane)                                         \
    {                                                                                              \
        return (settled) ? NULL : mark_from(warp, in, 1, lane);                                    \
    }                                                                                              \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)              \
    {                                                                                              \
        track_lanes(warp, in, lanes, name##_mark);                                                 \
    }
TRACKER(track_arithmetic, false)
/* '&&' and '||' become these once their right side is evaluated early. */
TRACKER(track_and, either_is(warp, in, lane, 0))
TRACKER(track_or, either_is(warp, in, lane, UINT64_MAX))
TRACKER(track_compare_and, is_known(warp, in, 3, lane, 1, 0))
TRACKER(track_compare_or, is_known(warp, in, 3, lane, 1, 1))

static void track_unpack(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    unsigned count = in->operand_count - 1;

    FOR_EACH_LANE (lane, lanes)
        for (unsigned i = 0; i < count; i++)
            set_mark(warp, in->operands[i], lane, operand_mark(warp, in, count, lane));
}

static void track_carry_out(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    track_arithmetic(warp, in, lanes);
    FOR_EACH_LANE (lane, lanes)
        set_mark(warp, carry_row(warp), lane, operand_mark(warp, in, 0, lane));
}

static void track_carry_in(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    FOR_EACH_LANE (lane, lanes)
        set_mark(warp, in->operands[0], lane,
                 earlier(mark_from(warp, in, 1, lane), mark_of(warp, carry_row(warp), lane)));
}

static void track_carry_through(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    track_carry_in(warp, in, lanes);
    FOR_EACH_LANE (lane, lanes)
        set_mark(warp, carry_row(warp), lane, operand_mark(warp, in, 0, lane));
}

static void check_address(const struct warp *warp, const struct instruction *in, unsigned n,
                          uint32_t lanes)
{
    require_defined(warp, in, in->operands[n], lanes, "is used as an address");
}

/* The handler goes on to call mark_loaded. */
static void track_load(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    check_address(warp, in, in->mode.elements, lanes);
    for (unsigned i = 0; i < in->mode.elements; i++)
        unmark(warp, in->operands[i], lanes);
}

/* The handler goes on to call mark_stored. */
static void track_store(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    check_address(warp, in, 0, lanes);
}

static void track_atomic(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    check_address(warp, in, 1, lanes);
    for (unsigned i = 2; i < in->operand_count; i++)
        require_defined(warp, in, in->operands[i], lanes, "is used in an atomic");
    unmark(warp, in->operands[0], lanes);
}

/* Marks on their way between lanes.  They are copies, as a result may replace an operand. */
struct exchange {
    struct origin marks[WARP_SIZE];
    uint32_t marked;
};

static void send(struct exchange *exchange, unsigned lane, const struct origin *mark)
{
    if (!mark)
        return;
    exchange->marks[lane] = *mark;
    exchange->marked |= 1U << lane;
}

static void deliver(struct warp *warp, const struct exchange *exchange, uint32_t row,
                    uint32_t lanes)
{
    unmark(warp, row, lanes);
    FOR_EACH_LANE (lane, exchange->marked)
        set_mark(warp, row, lane, &exchange->marks[lane]);
}

/* A vote or a match depends on every member's operand. */
static void track_vote(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    struct exchange results = {0};

    FOR_EACH_LANE (lane, lanes) {
        const struct origin *mark = NULL;
        FOR_EACH_LANE (other, lanes & (uint32_t)operand(warp, in, 2)[lane])
            mark = earlier(mark, operand_mark(warp, in, 1, other));
        send(&results, lane, mark);
    }
    deliver(warp, &results, in->operands[0], lanes);
    deliver(warp, &results, in->second_result, lanes);
}

/* This settles whether the source is in range.  The handler goes on to call shuffle_marks. */
static void track_shuffle(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    FOR_EACH_LANE (lane, lanes)
        set_mark(warp, in->second_result, lane, mark_from(warp, in, 2, lane));
}

void shuffle_marks(struct warp *warp, const struct instruction *in, uint32_t lanes,
                   const int sources[WARP_SIZE])
{
    struct exchange results = {0};

    FOR_EACH_LANE (lane, lanes) {
        const struct origin *mark = mark_from(warp, in, 2, lane);
        if (!mark && sources[lane] >= 0)
            mark = operand_mark(warp, in, 1, (unsigned)sources[lane]);
        send(&results, lane, mark);
    }
    deliver(warp, &results, in->operands[0], lanes);
}

/* Return whether NAME is FAMILY, with or without further suffixes. */
static bool belongs_to(const char *name, const char *family)
{
    size_t length = strlen(family);

    return strncmp(name, family, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

handler *tracker_for(const char *name)
{
    static const struct {
        const char *family;
        handler *track;
    } trackers[] = {
        {"ld", track_load},      {"ldu", track_load},
        {"st", track_store},     {"atom", track_atomic},
        {"selp", track_choice},  {"mov.unpack", track_unpack},
        {"and", track_and},      {"setp.and", track_compare_and},
        {"or", track_or},        {"setp.or", track_compare_or},
        {"vote", track_vote},    {"match", track_vote},
        {"shfl", track_shuffle},
    };
    bool sets_carry = strstr(name, ".cc") != NULL;

    for (size_t i = 0; i < COUNT(trackers); i++)
        if (belongs_to(name, trackers[i].family))
            return trackers[i].track;
    if (belongs_to(name, "addc") || belongs_to(name, "subc") || belongs_to(name, "madc"))
        return sets_carry ? track_carry_through : track_carry_in;
    return sets_carry ? track_carry_out : track_arithmetic;
}
