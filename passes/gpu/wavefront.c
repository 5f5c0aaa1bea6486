/* wavefront.c: a launch runs the tiles whose numbers have one sum, and a block runs a tile.

   No dependence goes backwards along a member of the band, so points whose coordinates have one sum
   are independent, and so are such tiles.  A thread has one line of its tile along the last member,
   and takes a point of it at each step, with a barrier between the steps.  If a point runs long
   loops that may be split, as in a table of intervals, a warp has the line instead. */
#include "passes/gpu/wavefront.h"

#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/gpu/boxes.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/splits.h"
#include "passes/transform/generate.h"
#include "passes/transform/times.h"

enum {
    MOST_MEMBERS = GRID_RANK + 1,
    SHAPES = 5,
    THREADS = 256 /* Those that have no line still help to move the tile. */
};

/* For 2, 3 and 4 members, from the best to the smallest.  No tile has more than THREADS lines. */
static const int shapes[MOST_MEMBERS - 1][SHAPES][MOST_MEMBERS] = {
    {{64, 64}, {32, 64}, {32, 32}, {16, 32}, {16, 16}},
    {{8, 32, 32}, {4, 32, 32}, {8, 16, 16}, {8, 8, 16}, {8, 8, 8}},
    {{4, 8, 8, 16}, {2, 8, 8, 16}, {2, 8, 8, 8}, {1, 8, 8, 8}, {1, 4, 8, 8}}};

/* For 2 members, with a warp for each line. */
static const int shape_for_warps[MOST_MEMBERS] = {THREADS / WARP, THREADS / WARP};

struct sweep {
    struct region *r;
    const struct site *site;
    struct kernel *kernel;
    int rank;
    isl_multi_union_pw_aff *times;
    const char *names[MOST_MEMBERS];
    struct var *corners[MOST_MEMBERS];
    struct movement movements[MOST_MEMBERS];
    const int *sizes;
    struct tile tile;
    struct list boxes;
};

static isl_union_pw_aff *member(const struct sweep *s, int d)
{
    return isl_multi_union_pw_aff_get_at(s->times, s->site->members[d]);
}

/* How many lines a tile has for each value of its members up to D. */
static int lines_after(const struct sweep *s, int d)
{
    int lines = 1;
    for (int k = d + 1; k < s->rank - 1; k++)
        lines *= s->sizes[k];
    return lines;
}

static void place_lanes(struct sweep *s)
{
    const struct movement *last = &s->movements[s->rank - 1];
    for (int lane = 0; lane < WARP; lane++)
        for (int d = 0; d < s->rank - 1; d++)
            for (int k = 0; k < MAX_DEPTH; k++)
                s->tile.lanes[lane][k] += (s->movements[d].steps[k] - last->steps[k]) *
                                          (lane / lines_after(s, d) % s->sizes[d]);
}

static void set_shape(struct sweep *s, const int *sizes)
{
    struct region *r = s->r;
    isl_union_set *instances = isl_union_set_copy(s->site->instances);
    for (int d = 0; d < s->rank; d++)
        instances = instances_from(r, instances, member(s, d), s->corners[d], sizes[d]);
    s->sizes = sizes;
    s->tile = (struct tile){.statements = s->kernel->statements,
                            .instances = keep_union_set(r, instances)};
    place_lanes(s);
}

/* The first shape whose arrays all fit in shared memory, or else the last. */
static void choose_shape(struct sweep *s)
{
    int i = 0;
    do {
        set_shape(s, shapes[s->rank - 2][i]);
        s->boxes = boxes_find(s->r, &s->tile);
    } while (boxes_bytes(s->boxes) > BLOCK_BYTES && ++i < SHAPES);
    s->boxes = boxes_place(s->r, s->boxes, s->kernel);
}

/* The numbers of the tiles of each statement, and perhaps of some empty ones. */
static isl_union_set *tile_numbers(const struct sweep *s)
{
    isl_ctx *ctx = s->r->analysis->ctx;
    isl_multi_union_pw_aff *numbers = NULL;
    for (int d = 0; d < s->rank; d++) {
        isl_multi_union_pw_aff *number = isl_multi_union_pw_aff_from_union_pw_aff(
            isl_union_pw_aff_floor(isl_union_pw_aff_scale_down_val(
                member(s, d), isl_val_int_from_si(ctx, s->sizes[d]))));
        numbers = numbers ? isl_multi_union_pw_aff_flat_range_product(numbers, number) : number;
    }
    isl_map_list *maps = times_by_statement(s->site->instances, numbers);
    isl_union_set *tiles = isl_union_set_empty_ctx(ctx);
    for (int i = 0; i < isl_map_list_size(maps); i++) {
        isl_map *map = isl_map_list_get_at(maps, i);
        isl_id *id = isl_map_get_tuple_id(map, isl_dim_in);
        isl_set *own = isl_set_coalesce(isl_set_remove_divs(isl_map_range(map)));
        tiles = isl_union_set_add_set(tiles, isl_set_set_tuple_id(own, id));
    }
    isl_map_list_free(maps);
    return tiles;
}

static void set_axes(const struct sweep *s)
{
    struct region *r = s->r;
    struct kernel *kernel = s->kernel;
    isl_union_set *tiles = tile_numbers(s);
    isl_union_pw_aff *sum = coordinate_on(tiles, 0);
    for (int d = 1; d < s->rank; d++)
        sum = isl_union_pw_aff_add(sum, coordinate_on(tiles, d));
    struct var *wave = kernel->waves.low = var_new(r, VAR_COUNTER, TYPE_I64, "wave");
    list_add(r->arena, &kernel->outer, wave);
    axis_set_bounds(r, &kernel->waves, tiles, isl_union_pw_aff_copy(sum));
    tiles = instances_between(r, tiles, sum, wave, wave);

    kernel->rank = kernel->independent = s->rank - 1;
    for (int d = 0; d < kernel->rank; d++) {
        struct axis *axis = &kernel->axes[kernel->rank - 1 - d];
        axis->low = axis->high =
            var_new(r, VAR_COUNTER, TYPE_I64, arena_printf(r->arena, "%s tile", s->names[d]));
        axis->size = 1;
        axis_set_bounds(r, axis, tiles, coordinate_on(tiles, d));
    }
    isl_union_set_free(tiles);
}

static struct stmt *find_corners(const struct sweep *s)
{
    struct region *r = s->r;
    struct stmt *block = stmt_block(r, NULL);
    struct expr *rest = expr_var(r, s->kernel->waves.low);
    for (int d = 0; d < s->rank; d++) {
        struct expr *number =
            d < s->rank - 1 ? expr_var(r, s->kernel->axes[s->rank - 2 - d].low) : rest;
        block_declare(r, block, s->corners[d],
                      expr_binary(r, OP_MULTIPLY, number, expr_index(r, s->sizes[d])));
        rest = expr_minus(r, rest, number);
    }
    return block;
}

static void use_boxes(struct region *r, struct stmt **copy, const void *boxes)
{
    boxes_take_over(r, *(const struct list *)boxes, copy);
}

static bool has_warps(const struct sweep *s)
{
    return s->sizes == shape_for_warps;
}

/* Return the code for the point whose coordinates are POINT, with its arrays in their boxes. */
static struct stmt *point_code(const struct sweep *s, struct var *const *point)
{
    struct region *r = s->r;
    isl_union_set *own = isl_union_set_copy(s->site->instances);
    for (int d = 0; d < s->rank; d++)
        own = instances_between(r, own, member(s, d), point[d], point[d]);
    isl_schedule *schedule = isl_schedule_insert_partial_schedule(
        isl_schedule_from_domain(own), isl_multi_union_pw_aff_copy(s->times));
    struct stmt *code = generate_rewritten(r, schedule, s->site->context, use_boxes, &s->boxes);
    hold_elements(r, &code);
    return code;
}

/* Where LINE is along member D of its tile. */
static struct expr *place_along(const struct sweep *s, struct expr *line, int d)
{
    struct region *r = s->r;
    struct expr *lines = expr_binary(r, OP_SHIFT_RIGHT, line,
                                     expr_index(r, __builtin_ctz((unsigned)lines_after(s, d))));
    return expr_binary(r, OP_BIT_AND, lines, expr_index(r, s->sizes[d] - 1));
}

/* Return what a thread runs of CODE if it HAS_POINT, whose last coordinate POINT has that VALUE.
   Return null if it is for a warp that cannot share it out. */
static struct stmt *take_point(const struct sweep *s, struct stmt *code, struct expr *has_point,
                               struct var *point, struct expr *value)
{
    struct region *r = s->r;
    if (has_warps(s)) {
        struct splitter *splitter = splitter_new(r, code, point, has_point);
        return splitter && splitter_is_free(splitter)
                   ? splitter_code(splitter, s->kernel, expr_index(r, WARP_BITS), value)
                   : NULL;
    }
    struct stmt *block = stmt_block(r, NULL);
    stmts_replace(r, code, point, block_value(r, block, point->name, value));
    append(block, code);
    return stmt_if(r, nowhere, has_point, block, NULL);
}

static struct expr *is_in_tile(const struct sweep *s, struct expr *line, struct expr *place)
{
    struct region *r = s->r;
    struct expr *is_inside = expr_binary(r, OP_LESS, expr_convert(r, TYPE_U32, place),
                                         expr_integer(r, TYPE_U32, s->sizes[s->rank - 1]));
    if (has_warps(s) || lines_after(s, -1) == s->kernel->block[0])
        return is_inside;
    return expr_and(r, expr_binary(r, OP_LESS, line, expr_index(r, lines_after(s, -1))), is_inside);
}

static struct stmt *sweep_tile(const struct sweep *s)
{
    struct region *r = s->r;
    const int last = s->rank - 1;
    struct var *point[MOST_MEMBERS], *counter = var_new(r, VAR_COUNTER, TYPE_I64, "step");
    for (int d = 0; d <= last; d++)
        point[d] = var_new(r, VAR_COUNTER, TYPE_I64, s->names[d]);
    struct expr *line = expr_binary(r, OP_SHIFT_RIGHT, thread_place(r, s->kernel, 0),
                                    expr_index(r, has_warps(s) ? WARP_BITS : 0));
    struct expr *place = expr_var(r, counter);
    int steps = s->sizes[last];
    for (int d = 0; d < last; d++) {
        place = expr_minus(r, place, place_along(s, line, d));
        steps += s->sizes[d] - 1;
    }
    struct stmt *step = take_point(s, point_code(s, point), is_in_tile(s, line, place), point[last],
                                   expr_plus(r, expr_var(r, s->corners[last]), place));
    if (!step)
        return NULL;

    struct stmt *block = stmt_block(r, NULL);
    for (int d = 0; d < last; d++) {
        struct expr *value = expr_plus(r, expr_var(r, s->corners[d]), place_along(s, line, d));
        stmts_replace(r, step, point[d], block_value(r, block, s->names[d], value));
    }
    append(block, stmt_for(r, counter, expr_index(r, 0), expr_index(r, steps - 1),
                           stmts_join(step, barrier(r))));
    return block;
}

static bool has_inner_loops(const struct sweep *s)
{
    return statement_depth(heaviest(s->kernel->statements)) > s->kernel->outer.count + s->rank;
}

/* Choose the shapes of the tile and of the block, and return the sweep. */
static struct stmt *choose_sweep(struct sweep *s)
{
    if (s->rank == 2 && has_inner_loops(s)) {
        set_shape(s, shape_for_warps);
        make_blockwise(s->r, s->kernel, THREADS, 1);
        struct stmt *sweep = sweep_tile(s);
        if (sweep)
            return sweep;
    }
    choose_shape(s);
    make_blockwise(s->r, s->kernel, s->boxes.count ? THREADS : lines_after(s, -1), 1);
    return sweep_tile(s);
}

static struct stmt *with_barrier(struct region *r, struct stmt *code)
{
    return code ? stmts_join(code, barrier(r)) : NULL;
}

/* The grid is a rectangle around the tiles of a wave, so some may be empty. */
static struct stmt *run_tile(struct sweep *s, struct stmt *sweep)
{
    struct region *r = s->r;
    isl_set *corners = isl_union_set_params(isl_union_set_copy(s->tile.instances));
    corners = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(corners)));
    s->tile.context = keep_set(r, corners);
    struct stmt *code = with_barrier(r, boxes_fetch(r, s->boxes, &s->tile, s->kernel));
    code = stmts_join(code, sweep);
    code = stmts_join(code, with_barrier(r, boxes_store(r, s->boxes, &s->tile, s->kernel)));
    return stmt_if(r, nowhere, expr_from_set(r, isl_set_copy(corners), s->site->context), code,
                   NULL);
}

void map_wavefront(struct region *r, const struct site *site, struct kernel *kernel)
{
    struct sweep s = {.r = r, .site = site, .kernel = kernel, .times = subtree_times(site->node)};
    s.rank = site->count < MOST_MEMBERS ? site->count : MOST_MEMBERS;
    const int outer = kernel->dimensions.count;
    for (int d = 0; d < s.rank; d++) {
        isl_union_pw_aff *time = member(&s, d);
        const char *name = time_name(r, kernel, time);
        add_dimension(r, kernel, time, SPREAD_WAVEFRONT);
        isl_union_pw_aff_free(time);
        s.names[d] = name ? name : "c";
        s.corners[d] =
            var_new(r, VAR_LOCAL, TYPE_I64, arena_printf(r->arena, "%s corner", s.names[d]));
        s.movements[d] = movement_along(heaviest(kernel->statements), s.times, site->members[d]);
    }
    struct stmt *sweep = choose_sweep(&s);
    for (int d = 0; d < s.rank; d++)
        ((struct dimension *)kernel->dimensions.items[outer + d])->size = s.sizes[d];
    set_axes(&s);
    kernel->body = find_corners(&s);
    append(kernel->body, run_tile(&s, sweep));
    isl_multi_union_pw_aff_free(s.times);
}
