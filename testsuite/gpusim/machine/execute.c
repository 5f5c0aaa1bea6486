/* execute.c: scheduling blocks, warps and lanes.

   Each warp runs until it ends or reaches a barrier.  Within it, the lanes that are furthest behind
   run together, which brings them back together after a divergent branch. */
#include "testsuite/gpusim/machine/counters.h"
#include "testsuite/gpusim/machine/undefined.h"

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t last_launch_end;

void lane_fault(const struct warp *warp, const struct instruction *in, unsigned lane,
                const char *format, ...)
{
    const struct launch *launch = warp->launch;
    const unsigned *block = launch->block_index;
    unsigned thread[3];
    char problem[320];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    unflatten(warp->first_thread + lane, launch->geometry.block, thread);
    fault("%s\n  in kernel '%s', thread (%u,%u,%u) of block (%u,%u,%u), PTX line %d: %s", problem,
          launch->kernel->name, thread[0], thread[1], thread[2], block[0], block[1], block[2],
          in->line, in->opcode);
}

static struct warp *warp_new(const struct kernel *kernel)
{
    struct warp *warp = allocate(1, sizeof *warp);

    warp->rows = allocate(kernel->row_count, sizeof *warp->rows);
    warp->frames = allocate(kernel->frame_size, WARP_SIZE);
    warp->frames_defined = allocate(kernel->frame_size, WARP_SIZE);
    for (size_t i = 0; i < kernel->constants.count; i++)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            warp->rows[kernel->constants.items[i].row][lane] = kernel->constants.items[i].value;
    return warp;
}

void kernel_free(struct kernel *kernel)
{
    for (size_t i = 0; i < MAX_WARPS && kernel->warps[i]; i++) {
        marks_free(kernel->warps[i]);
        free(kernel->warps[i]->rows);
        free(kernel->warps[i]->frames);
        free(kernel->warps[i]->frames_defined);
        free(kernel->warps[i]);
    }
    for (size_t i = 1; i < kernel->shared.count; i++)
        buffer_free(kernel->shared.items[i]);
    free(kernel->shared.items);
    free(kernel->code.items);
    free(kernel->constants.items);
    free(kernel->parameters.items);
    free(kernel->locals.items);
    free(kernel);
}

static uint32_t special_value(const struct warp *warp, enum special special, unsigned lane,
                              const unsigned thread[3])
{
    const struct launch *launch = warp->launch;
    const unsigned *triples[] = {thread, launch->geometry.block, launch->block_index,
                                 launch->geometry.grid};
    uint32_t self = 1U << lane, below = self - 1;

    switch (special) {
    case SPECIAL_LANEID:
        return lane;
    case SPECIAL_WARPID:
        return warp->first_thread / WARP_SIZE;
    case SPECIAL_LANEMASK_EQ:
        return self;
    case SPECIAL_LANEMASK_LT:
        return below;
    case SPECIAL_LANEMASK_LE:
        return below | self;
    case SPECIAL_LANEMASK_GT:
        return ~(below | self);
    case SPECIAL_LANEMASK_GE:
        return ~below;
    case SPECIAL_DYNAMIC_SHARED:
        return launch->geometry.dynamic_shared;
    default:
        return triples[special / 3][special % 3];
    }
}

static void fill_special(struct warp *warp, enum special special, uint64_t *row)
{
    const unsigned *shape = warp->launch->geometry.block;
    unsigned thread[3] = {0};

    if (special >= SPECIAL_NTID && special < SPECIAL_LANEID) {
        uint32_t uniform = special_value(warp, special, 0, thread);
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            row[lane] = uniform;
        return;
    }
    unflatten(warp->first_thread, shape, thread);
    FOR_EACH_LANE (lane, warp->live) {
        row[lane] =
            special < SPECIAL_NTID ? thread[special] : special_value(warp, special, lane, thread);
        for (unsigned axis = 0; axis < 3 && ++thread[axis] == shape[axis]; axis++)
            thread[axis] = 0;
    }
}

/* Return warp NUMBER of the current block, ready to run.  Without barriers each warp ends before
   the next starts, so one set of registers serves them all. */
static struct warp *start_warp(struct launch *launch, unsigned number)
{
    struct kernel *kernel = launch->kernel;
    struct warp **slot = &kernel->warps[kernel->has_barrier ? number : 0];
    unsigned threads = launch->thread_count - number * WARP_SIZE;

    if (!*slot)
        *slot = warp_new(kernel);
    struct warp *warp = *slot;
    warp->launch = launch;
    warp->first_thread = number * WARP_SIZE;
    warp->live = threads < WARP_SIZE ? (1U << threads) - 1 : UINT32_MAX;
    marks_clear(warp);
    memset(warp->pc, 0, sizeof warp->pc);
    memset(warp->frames_defined, 0,
           kernel->frame_size * (threads < WARP_SIZE ? threads : WARP_SIZE));
    for (int special = 0; special < SPECIAL_COUNT; special++)
        if (kernel->special_rows[special] != NO_ROW)
            fill_special(warp, special, warp->rows[kernel->special_rows[special]]);
    return warp;
}

static inline void set_pc(struct warp *warp, uint32_t lanes, uint32_t pc)
{
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        warp->pc[lane] = lanes >> lane & 1 ? pc : warp->pc[lane];
}

static inline uint32_t lanes_at(const struct warp *warp, uint32_t lanes, uint32_t pc)
{
    uint32_t result = 0;

    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        result |= (uint32_t)(warp->pc[lane] == pc) << lane;
    return result & lanes;
}

static inline uint32_t least_pc(const struct warp *warp, uint32_t lanes)
{
    uint32_t least = UINT32_MAX;

    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint32_t pc = warp->pc[lane] | ((lanes >> lane & 1) - 1);
        least = pc < least ? pc : least;
    }
    return least;
}

static const struct instruction *instruction_of(const struct warp *warp, unsigned lane)
{
    return &warp->launch->kernel->code.items[warp->pc[lane]];
}

static inline void run_instruction(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    static const int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

    if (warp->marked_rows)
        in->track(warp, in, lanes);
    if (in->mode.rounding == ROUND_NEAREST || in->mode.to_integral) {
        in->run(warp, in, lanes);
        return;
    }
    fesetround(host_modes[in->mode.rounding]);
    in->run(warp, in, lanes);
    fesetround(FE_TONEAREST);
}

static inline uint32_t enabled_lanes(const struct warp *warp, const struct instruction *in,
                                     uint32_t lanes)
{
    if (in->guard == NO_ROW)
        return lanes;
    if (warp->marked_rows)
        require_defined(warp, in, in->guard, lanes,
                        in->flow == FLOW_BRANCH ? "decides a branch" : "guards an instruction");
    uint32_t holds = lanes_where(warp->rows[in->guard], lanes);
    return in->guard_negated ? lanes & ~holds : holds;
}

/* Make LANES leave the straight path at IN, which is at PC. */
WIDE static void divert(struct warp *warp, const struct instruction *in, uint32_t lanes,
                        uint32_t pc)
{
    if (in->flow == FLOW_EXIT) {
        warp->live &= ~lanes;
        return;
    }
    if (warp->marked_rows)
        check_arrival(warp, in, lanes);
    set_pc(warp, lanes, in->flow == FLOW_BRANCH ? in->target : pc);
    if (in->flow == FLOW_BARRIER)
        warp->at_barrier |= lanes;
    else if (in->flow == FLOW_COLLECTIVE)
        warp->at_collective |= lanes;
}

/* Count IN, which LANES reach and ENABLED carry out. */
static void count_instruction(struct warp *warp, const struct instruction *in, uint32_t lanes,
                              uint32_t enabled)
{
    struct counters *counters = warp->launch->counters;

    counters->instructions++;
    counters->thread_instructions += lane_count(lanes);
    if (in->flow == FLOW_BRANCH && in->guard != NO_ROW) {
        counters->branches++;
        counters->divergent_branches += enabled && enabled != lanes;
    }
    if (in->count && enabled)
        in->count(warp, in, enabled);
}

/* Run LANES from PC until they part, wait, exit or reach LIMIT, where other lanes are. */
WIDE static void run_together(struct warp *warp, uint32_t lanes, uint32_t pc, uint32_t limit)
{
    const struct instruction *code = warp->launch->kernel->code.items;

    while (pc < limit) {
        const struct instruction *in = &code[pc];
        uint32_t enabled = enabled_lanes(warp, in, lanes);
        if (warp->launch->counters)
            count_instruction(warp, in, lanes, enabled);
        if (!enabled) {
            pc++;
        } else if (in->flow == FLOW_NEXT) {
            run_instruction(warp, in, enabled);
            pc++;
        } else if (in->flow == FLOW_BRANCH && enabled == lanes) {
            pc = in->target;
        } else {
            divert(warp, in, enabled, pc++);
            lanes &= ~enabled;
            break;
        }
    }
    set_pc(warp, lanes, pc);
}

/* Return the waiting lanes that may meet LANE: __syncwarp also meets its like elsewhere. */
static uint32_t lanes_meeting(const struct warp *warp, unsigned lane)
{
    const struct instruction *in = instruction_of(warp, lane);
    uint32_t result = 0;

    if (in->operand_count > 1)
        return lanes_at(warp, warp->at_collective, warp->pc[lane]);
    FOR_EACH_LANE (other, warp->at_collective)
        if (instruction_of(warp, other)->run == in->run)
            result |= 1U << other;
    return result;
}

static uint32_t members_named(const struct warp *warp, unsigned lane)
{
    const struct instruction *in = instruction_of(warp, lane);
    uint32_t members = (uint32_t)operand(warp, in, in->operand_count - 1)[lane];

    if (!(members >> lane & 1))
        lane_fault(warp, in, lane, "the member mask 0x%x leaves out its own lane", members);
    return members & warp->live;
}

static void pass_collective(struct warp *warp, uint32_t members)
{
    warp->at_collective &= ~members;
    while (members) {
        unsigned lane = first_lane(members);
        uint32_t lanes = lanes_at(warp, members, warp->pc[lane]);
        run_instruction(warp, instruction_of(warp, lane), lanes);
        set_pc(warp, lanes, warp->pc[lane] + 1);
        members &= ~lanes;
    }
}

/* Carry out each collective instruction whose members have all arrived. */
static void open_collectives(struct warp *warp)
{
    uint32_t undecided = warp->at_collective;

    while (undecided) {
        unsigned lane = first_lane(undecided);
        uint32_t members = members_named(warp, lane), arrived = 0;
        FOR_EACH_LANE (other, members & lanes_meeting(warp, lane))
            if (members_named(warp, other) == members)
                arrived |= 1U << other;
        if (arrived == members)
            pass_collective(warp, members);
        undecided &= ~arrived;
    }
}

/* Run WARP until each lane has exited or waits at a barrier. */
WIDE static void run_warp(struct warp *warp)
{
    for (;;) {
        open_collectives(warp);
        uint32_t ready = warp->live & ~warp->at_barrier & ~warp->at_collective;
        if (!ready)
            break;
        uint32_t pc = least_pc(warp, ready), lanes = lanes_at(warp, ready, pc);
        run_together(warp, lanes, pc, least_pc(warp, ready & ~lanes));
    }
    FOR_EACH_LANE (lane, warp->at_collective)
        lane_fault(warp, instruction_of(warp, lane), lane,
                   "divergent warp: not all of the lanes 0x%x arrive", members_named(warp, lane));
}

/* Count the threads at the barrier where LANE of FIRST waits, and their votes.  It is a fault
   unless that is the whole block. */
WIDE static void count_arrivals(struct launch *launch, const struct warp *first, unsigned lane)
{
    const struct instruction *in = instruction_of(first, lane);

    launch->barrier_arrivals = launch->barrier_votes = 0;
    for (unsigned i = 0; i * WARP_SIZE < launch->thread_count; i++) {
        const struct warp *warp = launch->kernel->warps[i];
        uint32_t lanes = lanes_at(warp, warp->at_barrier, first->pc[lane]);
        launch->barrier_arrivals += (unsigned)__builtin_popcount(lanes);
        if (in->run)
            launch->barrier_votes +=
                (unsigned)__builtin_popcount(lanes_where(operand(warp, in, 2), lanes));
    }
    if (launch->barrier_arrivals != launch->thread_count)
        lane_fault(first, in, lane, "divergent barrier: %u of %u threads arrive",
                   launch->barrier_arrivals, launch->thread_count);
}

/* Let the block pass the barrier at which it waits.  Return false if it has ended. */
WIDE static bool open_barrier(struct launch *launch, unsigned warp_count)
{
    struct warp **warps = launch->kernel->warps;
    unsigned first = 0;

    while (first < warp_count && !warps[first]->at_barrier)
        first++;
    if (first == warp_count)
        return false;
    count_arrivals(launch, warps[first], first_lane(warps[first]->at_barrier));
    launch->last_barrier = ++launch->now;
    if (launch->counters)
        launch->counters->barriers++;
    for (unsigned i = 0; i < warp_count; i++) {
        const struct instruction *in = instruction_of(warps[i], 0);
        if (in->run)
            run_instruction(warps[i], in, warps[i]->live);
        set_pc(warps[i], warps[i]->live, warps[i]->pc[0] + 1);
        warps[i]->at_barrier = 0;
    }
    return true;
}

static void start_block(struct launch *launch)
{
    const struct kernel *kernel = launch->kernel;
    bool on_time = launch->block > 0 && launch->now == launch->block_start;

    launch->block_start = launch->last_barrier = ++launch->now;
    if (!on_time)
        PUSH(launch->marks) = (struct block_mark){launch->now, launch->block};
    unflatten(launch->block, launch->geometry.grid, launch->block_index);
    for (size_t i = 0; i < kernel->shared.count; i++)
        if (kernel->shared.items[i])
            memset(kernel->shared.items[i]->defined, 0, kernel->shared.items[i]->size);
}

static void run_block(struct launch *launch)
{
    unsigned warp_count = (launch->thread_count + WARP_SIZE - 1) / WARP_SIZE;

    start_block(launch);
    for (unsigned i = 0; i < warp_count; i++)
        run_warp(start_warp(launch, i));
    while (launch->kernel->has_barrier && open_barrier(launch, warp_count))
        for (unsigned i = 0; i < warp_count; i++)
            run_warp(launch->kernel->warps[i]);
}

static void run_grid(struct launch *launch)
{
    const unsigned *grid = launch->geometry.grid;
    uint64_t block_count = (uint64_t)grid[0] * grid[1] * grid[2];
    fenv_t callers;

    if (launch->counters) {
        launch->counters->launches++;
        launch->counters->threads += block_count * launch->thread_count;
    }
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    for (launch->block = 0; launch->block < block_count; launch->block++)
        run_block(launch);
    fesetenv(&callers);
}

struct footprint kernel_run(struct kernel *kernel, const struct geometry *geometry,
                            unsigned char *parameters, struct counters *counters)
{
    struct launch launch = {
        .kernel = kernel,
        .geometry = *geometry,
        .counters = counters,
        .thread_count = geometry->block[0] * geometry->block[1] * geometry->block[2],
        .now = last_launch_end,
        .start = last_launch_end + 1,
    };

    launch.parameters = parameters;
    if (geometry->dynamic_shared)
        kernel->shared.items[0] = shared_buffer_new(slot_address(0), geometry->dynamic_shared);
    run_grid(&launch);
    if (geometry->dynamic_shared)
        buffer_free(kernel->shared.items[0]);
    kernel->shared.items[0] = NULL;
    last_launch_end = launch.now;
    free(launch.marks.items);
    return launch.footprint;
}
