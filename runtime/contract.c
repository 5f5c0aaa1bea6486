/* SPDX-License-Identifier: MIT-0 */
/* contract.c: the loops around a contraction's register tile.

   A block of points takes a stretch of steps at a time.  Its lane panels stay in the second-level
   cache while each group of rows passes along them, with its row panel in the first.  A panel is
   filled when a register tile first needs it, so only what the original loads is loaded. */
#include "runtime/contract.h"

#include <limits.h>
#include <string.h>

#include "runtime/grid.h"
#include "runtime/settings.h"
#include "runtime/util.h"
#include "runtime/workspace.h"

enum {
    CACHE_LINE = 64,
    BLOCK_ROWS = 504,
    MOST_STRIPS = 64,
    /* Below this many steps of all points together, setting up costs more than it gains. */
    LEAST_WORK = 2048,
    /* A register tile must be this much faster than single points, when it is full. */
    LEAST_SHARE_OF_TILE = 8
};

static const struct c2cuda_range nothing = {LONG_MAX / 2, LONG_MIN / 2};

static bool is_empty(struct c2cuda_range range)
{
    return range.last < range.first;
}

static struct c2cuda_range meet(struct c2cuda_range a, struct c2cuda_range b)
{
    return (struct c2cuda_range){max_long(a.first, b.first), min_long(a.last, b.last)};
}

static struct c2cuda_range hull(struct c2cuda_range a, struct c2cuda_range b)
{
    return (struct c2cuda_range){min_long(a.first, b.first), max_long(a.last, b.last)};
}

/* INNER must not be empty. */
static bool covers(struct c2cuda_range outer, struct c2cuda_range inner)
{
    return outer.first <= inner.first && inner.last <= outer.last;
}

/* The part of WHOLE that starts at FIRST and has at most LENGTH points. */
static struct c2cuda_range piece(struct c2cuda_range whole, long first, long length)
{
    return (struct c2cuda_range){first, min_long(first + length - 1, whole.last)};
}

/* The least multiple of MULTIPLE that cuts WHOLE into as few pieces as MOST does. */
static long even_length(struct c2cuda_range whole, long most, long multiple)
{
    const long length = range_length(whole);

    return length <= most ? round_up(length, multiple)
                          : round_up(divide_up(length, divide_up(length, most)), multiple);
}

/* What a lane panel holds. */
struct contents {
    struct c2cuda_range lanes, steps;
};

struct job {
    const struct c2cuda_contraction *code;
    const void *frame;
    struct c2cuda_patch patch;
    long strip_bytes, state_pitch, row_pitch;
    char *lane_panels, *row_panels, *states;
    struct c2cuda_range rows, lanes; /* Of the block. */
    struct c2cuda_range steps;       /* Of its present stretch. */
    bool is_first_stretch, is_last_stretch;
    struct contents strips[MOST_STRIPS];
};

/* As many rows as a register tile has, within a block. */
struct group {
    struct c2cuda_range rows;
    char *states;
    bool has_steps;       /* At each of its points. */
    bool takes_all_steps; /* Of the stretch, at each of its points. */
    bool is_full;         /* That, and each row has all the lanes of the block. */
    struct c2cuda_range lanes[C2CUDA_MAX_PANEL_ROWS], packed[C2CUDA_MAX_PANEL_ROWS];
};

/* The steps that some point of a rectangle may take, and those that all of them take. */
struct reach {
    struct c2cuda_range some, all;
};

static struct reach find_reach(const struct job *job, struct c2cuda_range rows,
                               struct c2cuda_range lanes)
{
    const struct c2cuda_range start = job->code->steps_of(job->frame, rows.first, lanes.first);
    struct reach reach = {start, start};

    for (int corner = 1; corner < 4; corner++) {
        const struct c2cuda_range steps = job->code->steps_of(
            job->frame, corner & 1 ? rows.last : rows.first, corner & 2 ? lanes.last : lanes.first);

        reach = (struct reach){hull(reach.some, steps), meet(reach.all, steps)};
    }
    return reach;
}

static void call(struct job *job, c2cuda_patch_function *function, struct c2cuda_range lanes,
                 struct c2cuda_range steps)
{
    job->patch.lanes = lanes;
    job->patch.steps = steps;
    function(job->frame, &job->patch);
}

static void select_row(struct job *job, const struct group *group, int index)
{
    job->patch.row = group->rows.first + index;
    job->patch.states = group->states + index * job->state_pitch;
    job->patch.row_panel = job->row_panels + index * job->row_pitch;
}

/* Call FUNCTION for the points that each row of GROUP has among LANES. */
static void for_each_row(struct job *job, const struct group *group,
                         c2cuda_patch_function *function, struct c2cuda_range lanes,
                         struct c2cuda_range steps)
{
    for (int i = 0; i < job->code->rows && !is_empty(steps); i++) {
        select_row(job, group, i);
        if (!is_empty(meet(group->lanes[i], lanes)))
            call(job, function, meet(group->lanes[i], lanes), steps);
    }
}

/* Make PACKED cover STEPS, and return the steps that must be packed for that. */
static struct c2cuda_range extend(struct c2cuda_range *packed, struct c2cuda_range steps)
{
    if (steps.first < packed->first || steps.first > packed->last + 1)
        return *packed = steps;
    steps.first = packed->last + 1;
    packed->last = max_long(packed->last, steps.last);
    return steps;
}

/* Padding is cleared, here and below, since stray subnormal numbers are slow to compute with. */
static void pack_lanes(struct job *job, struct contents *contents, struct c2cuda_range lanes,
                       struct c2cuda_range steps)
{
    const long step_bytes = job->strip_bytes / C2CUDA_PANEL_STEPS;

    if (!covers(contents->lanes, lanes))
        contents->steps = nothing;
    steps = extend(&contents->steps, steps);
    if (is_empty(steps))
        return;
    contents->lanes = lanes;
    if (range_length(lanes) < job->code->lanes)
        memset((char *)job->patch.lane_panel + (steps.first - job->steps.first) * step_bytes, 0,
               (size_t)(range_length(steps) * step_bytes));
    call(job, job->code->pack_lanes, lanes, steps);
}

static void pack_rows(struct job *job, struct group *group, struct c2cuda_range lanes,
                      struct c2cuda_range steps)
{
    for (int i = 0; i < job->code->rows; i++) {
        if (covers(group->packed[i], steps) || is_empty(meet(group->lanes[i], lanes)))
            continue;
        select_row(job, group, i);
        call(job, job->code->pack_row, lanes, extend(&group->packed[i], steps));
    }
}

/* Return the lanes of STRIP that GROUP has points in, and clear IS_SOLID if that leaves gaps. */
static struct c2cuda_range lanes_in_use(const struct job *job, const struct group *group,
                                        struct c2cuda_range strip, bool *is_solid)
{
    struct c2cuda_range used = nothing;

    for (int i = 0; i < job->code->rows; i++) {
        const struct c2cuda_range own = meet(group->lanes[i], strip);

        if (is_empty(own))
            continue;
        *is_solid &= is_empty(used) || (own.first <= used.last + 1 && own.last + 1 >= used.first);
        used = hull(used, own);
    }
    return used;
}

static void multiply(struct job *job, const struct group *group, long strip,
                     struct c2cuda_range lanes, struct c2cuda_range steps)
{
    job->patch.strip_lane = job->lanes.first + strip * job->code->lanes;
    job->patch.lane_panel = job->lane_panels + strip * job->strip_bytes;
    pack_lanes(job, &job->strips[strip], lanes, steps);
    select_row(job, group, 0);
    call(job, job->code->multiply, lanes, steps);
}

/* The register tile takes the steps that all its points share.  The others go point by point. */
static void run_strip(struct job *job, struct group *group, long strip)
{
    struct c2cuda_range lanes =
        piece(job->lanes, job->lanes.first + strip * job->code->lanes, job->code->lanes);
    bool is_solid = true;

    if (group->is_full && strip > 0) {
        multiply(job, group, strip, lanes, job->steps);
        return;
    }
    lanes = lanes_in_use(job, group, lanes, &is_solid);
    if (is_empty(lanes))
        return;
    const struct reach reach = group->takes_all_steps ? (struct reach){job->steps, job->steps}
                                                      : find_reach(job, group->rows, lanes);
    const struct c2cuda_range some = meet(reach.some, job->steps);
    const struct c2cuda_range all = meet(reach.all, job->steps);
    if (!is_solid || is_empty(all)) {
        for_each_row(job, group, job->code->advance, lanes, some);
        return;
    }
    for_each_row(job, group, job->code->advance, lanes,
                 (struct c2cuda_range){some.first, all.first - 1});
    pack_rows(job, group, lanes, all);
    multiply(job, group, strip, lanes, all);
    for_each_row(job, group, job->code->advance, lanes,
                 (struct c2cuda_range){all.last + 1, some.last});
}

/* Set up the group that starts at ROW.  It is empty if that is beyond the block. */
static void find_group(const struct job *job, long row, struct group *group)
{
    const bool keeps_states = !job->is_first_stretch || !job->is_last_stretch;

    group->rows = piece(job->rows, row, job->code->rows);
    group->states = job->states + (keeps_states ? (row - job->rows.first) * job->state_pitch : 0);
    const struct c2cuda_range shared =
        is_empty(group->rows) ? nothing : find_reach(job, group->rows, job->lanes).all;
    group->has_steps = !is_empty(shared);
    group->is_full = group->takes_all_steps = covers(shared, job->steps);
    for (int i = 0; i < job->code->rows; i++) {
        group->lanes[i] = row + i > group->rows.last
                              ? nothing
                              : meet(job->code->lanes_of(job->frame, row + i), job->lanes);
        group->packed[i] = nothing;
        group->is_full &= covers(group->lanes[i], job->lanes);
    }
}

static void begin_group(struct job *job, const struct group *group)
{
    for (int i = 0; i < job->code->rows; i++)
        if (!covers(
                group->lanes[i],
                (struct c2cuda_range){job->lanes.first, job->lanes.first + job->patch.width - 1}))
            memset(group->states + i * job->state_pitch, 0, (size_t)job->state_pitch);
    for_each_row(job, group, job->code->begin, job->lanes, job->steps);
}

/* Start to fetch half a row of the operands of GROUP, and of its states. */
static void foresee(struct job *job, const struct group *group, int half)
{
    const int index = half / 2;
    const long length = (range_length(job->steps) + 1) / 2;

    if (index >= job->code->rows || !group->takes_all_steps || is_empty(group->lanes[index]))
        return;
    job->patch.row = group->rows.first + index;
    call(job, job->code->foresee, group->lanes[index],
         piece(job->steps, job->steps.first + half % 2 * length, length));
    for (long byte = 0; byte < job->state_pitch / 2; byte += CACHE_LINE)
        __builtin_prefetch(group->states + half * job->state_pitch / 2 + byte, 0, 2);
}

static void run_stretch(struct job *job)
{
    const long strips = divide_up(range_length(job->lanes), job->code->lanes);
    const long halves_per_strip = divide_up(2L * job->code->rows, strips);
    struct group groups[2], *group = groups, *next = groups + 1;

    for (long strip = 0; strip < strips; strip++)
        job->strips[strip] = (struct contents){nothing, nothing};
    find_group(job, job->rows.first, group);
    while (!is_empty(group->rows)) {
        find_group(job, group->rows.last + 1, next);
        job->patch.has_steps = group->has_steps;
        if (job->is_first_stretch)
            begin_group(job, group);
        for (int strip = 0, half = 0; strip < strips; strip++) {
            for (long i = 0; i < halves_per_strip; i++)
                foresee(job, next, half++);
            run_strip(job, group, strip);
        }
        if (job->is_last_stretch)
            for_each_row(job, group, job->code->end, job->lanes, job->steps);
        next = group;
        group = groups + (next == groups);
    }
}

static void run_block(struct job *job)
{
    struct c2cuda_range steps = find_reach(job, job->rows, job->lanes).some;

    steps.last = max_long(steps.last, steps.first); /* Points without steps still begin and end. */
    const long depth = even_length(steps, C2CUDA_PANEL_STEPS, 1);
    for (long step = steps.first; step <= steps.last; step += depth) {
        job->steps = piece(steps, step, depth);
        job->patch.block_step = step;
        job->is_first_stretch = step == steps.first;
        job->is_last_stretch = job->steps.last == steps.last;
        run_stretch(job);
    }
}

static struct c2cuda_range lanes_of_rows(const struct job *job, struct c2cuda_range rows)
{
    struct c2cuda_range lanes = nothing;

    for (long row = rows.first; row <= rows.last; row++) {
        const struct c2cuda_range own = job->code->lanes_of(job->frame, row);

        lanes = is_empty(own) ? lanes : hull(lanes, own);
    }
    return lanes;
}

static void run_rows(struct job *job, struct c2cuda_range rows, struct c2cuda_range lanes,
                     long most_lanes)
{
    if (is_empty(lanes))
        return;
    job->rows = rows;
    job->patch.width = even_length(lanes, most_lanes, job->code->lanes);
    job->state_pitch = job->patch.width * job->code->state_bytes;
    for (long lane = lanes.first; lane <= lanes.last; lane += job->patch.width) {
        job->lanes = piece(lanes, lane, job->patch.width);
        job->patch.block_lane = lane;
        run_block(job);
    }
}

static bool is_worth_packing(const struct job *job, struct c2cuda_range rows,
                             struct c2cuda_range lanes)
{
    const struct c2cuda_contraction *code = job->code;
    const long height = min_long(range_length(rows), code->rows);
    const long width = min_long(range_length(lanes), code->lanes);
    const double steps = (double)range_length(find_reach(job, rows, lanes).some);

    return height * width * LEAST_SHARE_OF_TILE >= (long)code->rows * code->lanes &&
           (double)range_length(rows) * (double)range_length(lanes) * steps >= LEAST_WORK;
}

/* Take the workspace and return the most lanes of a block, or 0 if it cannot be had. */
static long find_room(struct job *job, long rows)
{
    const struct c2cuda_contraction *code = job->code;

    job->strip_bytes = (long)C2CUDA_PANEL_STEPS * code->lanes * code->lane_bytes;
    job->row_pitch = (long)C2CUDA_PANEL_PITCH * code->row_bytes;
    const long fitting = settings.cache_size / 2 / job->strip_bytes;
    const long strips = min_long(max_long(fitting, 1), MOST_STRIPS);
    const long lane_bytes = strips * job->strip_bytes, row_bytes = code->rows * job->row_pitch;

    job->lane_panels =
        workspace_get(lane_bytes + row_bytes +
                      round_up(BLOCK_ROWS, code->rows) * strips * code->lanes * code->state_bytes);
    if (!job->lane_panels)
        return 0;
    job->row_panels = job->lane_panels + lane_bytes;
    job->states = job->row_panels + row_bytes;
    if (rows < code->rows)
        memset(job->row_panels, 0, (size_t)row_bytes);
    return strips * code->lanes;
}

int contract_run(const struct c2cuda_contraction *variants, const void *frame, long first_row,
                 long last_row)
{
    const struct c2cuda_range rows = {first_row, last_row};
    struct job job;

    job.code = &variants[settings.isa];
    job.frame = frame;
    const struct c2cuda_range lanes = lanes_of_rows(&job, rows);
    if (is_empty(lanes))
        return 1;
    const long most_lanes =
        is_worth_packing(&job, rows, lanes) ? find_room(&job, range_length(rows)) : 0;
    if (!most_lanes)
        return 0;

    const long height = even_length(rows, round_up(BLOCK_ROWS, job.code->rows), job.code->rows);
    for (long row = first_row; row <= last_row; row += height) {
        const struct c2cuda_range block = piece(rows, row, height);

        run_rows(&job, block, height < range_length(rows) ? lanes_of_rows(&job, block) : lanes,
                 most_lanes);
    }
    workspace_put();
    return 1;
}
