#include "passes/gpu/windows.h"

#include <isl/ilp.h>

#include "passes/analysis/context.h"
#include "passes/analysis/footprint.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/gpu/points.h"

enum {
    WINDOW_RANK = 3,
    LOADS_AT_ONCE = 4
};

struct window {
    struct array *array;
    int rank; /* The last dimension stands for all the array's from there on. */
    isl_set *context, *reached, *between_corners;
    isl_set *moved[DIRECTIONS];
    bool is_solid[DIRECTIONS]; /* Every element between the corners is moved. */
    bool is_skewed;            /* Its rows have a spare element after each row of banks. */
    struct expr *first[WINDOW_RANK], *last[WINDOW_RANK];
    int64_t most[WINDOW_RANK]; /* The greatest extent, or 0 if there is none. */

    struct array *copy;
    struct expr *counts[WINDOW_RANK], *pitch, *shift; /* SHIFT is the place of its first element. */
};

/* A load that may not happen could take the window to memory that the device was never given.  A
   store that may not happen must leave its element alone. */
static bool is_safe_to_copy(const struct access *access)
{
    const struct array *array = access->array;
    return access->is_exact && ((access->scope->is_certain && !access->is_lazy) ||
                                (!array->is_stored && !array->footprint->is_unsure));
}

static int64_t constant_stride(const struct array *array, int d)
{
    return poly_degree(array->strides[d]) > 0 ? 0 : poly_constant_part(array->strides[d]);
}

static int joined_rank(const struct array *array)
{
    int rank = array->rank;
    while (rank > 1 && constant_stride(array, rank - 2) > 0 &&
           constant_stride(array, rank - 2) * array->unit <= SHORT_ROW_BYTES)
        rank--;
    return rank;
}

/* Take REACH, and return the elements in its range. */
static isl_set *elements_of(struct region *r, const struct window *w, isl_union_map *reach)
{
    isl_space *space = isl_space_set_alloc(r->analysis->ctx, 0, (unsigned)w->array->rank);
    space = isl_space_set_tuple_id(space, isl_dim_set, array_id(r, w->array));
    isl_set *elements = isl_union_set_extract_set(keep_union_set(r, isl_union_map_range(reach)),
                                                  isl_space_copy(space));

    isl_multi_aff *joining = isl_multi_aff_identity_on_domain_space(space);
    isl_aff *last = isl_multi_aff_get_at(joining, w->rank - 1);
    for (int d = w->rank - 1; d < w->array->rank; d++)
        last = isl_aff_set_coefficient_si(last, isl_dim_in, d, (int)constant_stride(w->array, d));
    joining = isl_multi_aff_set_at(joining, w->rank - 1, last);
    joining = isl_multi_aff_drop_dims(joining, isl_dim_out, (unsigned)w->rank,
                                      (unsigned)(w->array->rank - w->rank));
    elements = isl_set_reset_tuple_id(isl_set_apply(elements, isl_map_from_multi_aff(joining)));
    return keep_set(r,
                    isl_set_coalesce(isl_set_intersect_params(elements, isl_set_copy(w->context))));
}

static bool find_elements(struct region *r, struct window *w, const struct block_work *work)
{
    isl_union_map *none = keep_union_map(r, isl_union_map_empty_ctx(r->analysis->ctx));
    isl_union_map *reach[DIRECTIONS] = {none, none};
    FOR_EACH_ITEM (struct statement, statement, work->statements) {
        FOR_EACH_ITEM (struct access, access, statement->accesses) {
            if (access->array != w->array)
                continue;
            if (!is_safe_to_copy(access))
                return false;
            isl_union_map **all = &reach[access->is_store ? OUTWARDS : INWARDS];
            isl_union_map *own = isl_union_map_intersect_domain(
                statement_reach(r, statement, access), isl_union_set_copy(work->instances));
            *all = keep_union_map(r, isl_union_map_union(isl_union_map_copy(*all), own));
        }
    }
    isl_union_map *loads = isl_union_map_copy(reach[INWARDS]);
    if (reach[OUTWARDS] != none)
        loads = loads_from_outside(r, loads, isl_union_map_copy(reach[OUTWARDS]));
    w->moved[INWARDS] = elements_of(r, w, loads);
    w->moved[OUTWARDS] = elements_of(r, w, isl_union_map_copy(reach[OUTWARDS]));
    w->reached = keep_set(r, isl_set_coalesce(isl_set_union(isl_set_copy(w->moved[INWARDS]),
                                                            isl_set_copy(w->moved[OUTWARDS]))));
    return isl_set_is_bounded(w->reached) == isl_bool_true &&
           isl_set_is_empty(w->reached) == isl_bool_false;
}

/* Set the bounds of dimension D, and take and return BOX within them. */
static isl_set *find_side(struct region *r, struct window *w, int d, isl_set *box)
{
    isl_set *values = isl_set_project_out(isl_set_copy(w->reached), isl_dim_set, (unsigned)d + 1,
                                          (unsigned)(w->rank - 1 - d));
    values = isl_set_coalesce(isl_set_project_out(values, isl_dim_set, 0, (unsigned)d));
    isl_pw_aff *first = isl_pw_aff_coalesce(isl_set_dim_min(isl_set_copy(values), 0));
    isl_pw_aff *last = isl_pw_aff_coalesce(isl_set_dim_max(values, 0));
    isl_val *span =
        isl_pw_aff_max_val(isl_pw_aff_sub(isl_pw_aff_copy(last), isl_pw_aff_copy(first)));
    const bool is_small =
        isl_val_is_int(span) == isl_bool_true && isl_val_cmp_si(span, BLOCK_BYTES) < 0;
    w->most[d] = is_small ? isl_val_get_num_si(span) + 1 : 0;
    isl_val_free(span);
    w->first[d] = expr_from_function(r, isl_pw_aff_copy(first));
    w->last[d] = expr_from_function(r, isl_pw_aff_copy(last));

    isl_space *space = isl_set_get_space(box);
    isl_pw_aff *own = isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(space)),
                                               isl_dim_set, (unsigned)d);
    first = isl_pw_aff_insert_domain(first, isl_space_copy(space));
    box = isl_set_intersect(box, isl_pw_aff_le_set(first, isl_pw_aff_copy(own)));
    return isl_set_intersect(box, isl_pw_aff_le_set(own, isl_pw_aff_insert_domain(last, space)));
}

struct window *window_find(struct region *r, const struct block_work *work, struct array *array,
                           int64_t step)
{
    struct window *w = NEW(r->arena, struct window);
    *w = (struct window){.array = array, .rank = joined_rank(array), .context = work->context};
    if (!array->is_uniform || array->type == TYPE_BOOL || w->rank > WINDOW_RANK ||
        !find_elements(r, w, work))
        return NULL;
    isl_set *box = isl_set_universe(isl_set_get_space(w->reached));
    for (int d = 0; d < w->rank; d++)
        box = find_side(r, w, d, box);
    w->between_corners = keep_set(r, box);
    for (enum direction way = INWARDS; way < DIRECTIONS; way++)
        w->is_solid[way] = isl_set_is_subset(box, w->moved[way]) == isl_bool_true;
    w->is_skewed = step > 1 && array->unit >= BANK_BYTES && step % 2 == 0;
    return w;
}

/* How many elements can be copied at once.  Bytes one by one would take a warp to two sectors for
   the contents of one. */
static int word_length(const struct window *w)
{
    const bool is_fit = w->rank <= 2 && !w->array->table_depth;
    return is_fit && w->array->unit < BANK_BYTES ? BANK_BYTES / w->array->unit : 1;
}

static struct expr *skewed(struct region *r, const struct window *w, struct expr *place)
{
    struct expr *row = expr_index(r, BANK_ROW_BYTES / w->array->unit);
    return w->is_skewed ? expr_plus(r, place, expr_binary(r, OP_DIVIDE, place, row)) : place;
}

/* The most elements that the window takes up if its dimensions have COUNTS. */
static struct expr *length_for(struct region *r, const struct window *w, struct expr *const *counts)
{
    struct expr *length =
        expr_shifted(r, skewed(r, w, counts[w->rank - 1]), (int64_t)2 * word_length(w) - 1);
    for (int d = 0; d < w->rank - 1; d++)
        length = expr_binary(r, OP_MULTIPLY, length, counts[d]);
    return expr_shifted(r, length, word_length(w));
}

int64_t window_bytes(struct region *r, const struct window *w)
{
    struct expr *counts[WINDOW_RANK] = {NULL};
    for (int d = 0; d < w->rank; d++) {
        if (!w->most[d])
            return 0;
        counts[d] = expr_index(r, w->most[d]);
    }
    return length_for(r, w, counts)->integer * w->array->unit;
}

/* The element of the array at PLACES from the corner of the window. */
static struct expr *in_array(struct region *r, const struct window *w, struct expr *const *places,
                             bool is_store)
{
    struct poly offset = {0};
    for (int d = 0; d < w->rank; d++) {
        const struct poly subscript = poly_of(r, expr_plus(r, w->first[d], places[d]));
        offset = poly_add(r, offset,
                          d < w->rank - 1 ? poly_multiply(r, subscript, w->array->strides[d])
                                          : subscript);
    }
    return array_element(r, w->array, poly_to_expr(r, offset), is_store);
}

static struct expr *in_copy(struct region *r, const struct window *w, struct expr *const *places,
                            bool is_store)
{
    const int last = w->rank - 1;
    struct expr *place = expr_plus(r, skewed(r, w, places[last]), w->shift), *row = places[0];
    if (last == 2)
        row = expr_plus(r, expr_binary(r, OP_MULTIPLY, row, w->counts[1]), places[1]);
    if (last)
        place = expr_plus(r, expr_binary(r, OP_MULTIPLY, row, w->pitch), place);
    return array_element(r, w->copy, place, is_store);
}

/* How many elements past the start of a word ROW of the window starts in the array. */
static struct expr *row_shift(struct region *r, const struct window *w, struct expr *row)
{
    struct expr *zero = expr_index(r, 0);
    struct expr *const places[WINDOW_RANK] = {w->rank > 1 ? row : zero, zero};
    struct expr *bytes =
        expr_binary(r, OP_BIT_AND, expr_misalignment(r, in_array(r, w, places, false)),
                    expr_index(r, BANK_BYTES - 1));
    return expr_binary(r, OP_DIVIDE, bytes, expr_index(r, w->array->unit));
}

/* An odd pitch puts a column in different banks.  Rows that are copied by words must start as far
   into one as they do in the array. */
static void lay_out(struct region *r, struct window *w, struct stmt *block)
{
    const int last = w->rank - 1, word = word_length(w);
    struct expr *width = w->most[last] ? expr_index(r, w->most[last]) : w->counts[last];
    w->shift = expr_index(r, 0);
    w->pitch = expr_binary(r, OP_BIT_OR, skewed(r, w, width), expr_index(r, 1));
    if (word > 1) {
        w->shift = block_value(r, block, "shift", row_shift(r, w, expr_index(r, 0)));
        struct expr *drift = expr_minus(r, row_shift(r, w, expr_index(r, 1)), w->shift);
        struct expr *spare =
            expr_binary(r, OP_BIT_AND, expr_minus(r, drift, width), expr_index(r, word - 1));
        w->pitch = expr_plus(r, width, spare);
    }
    if (last)
        w->pitch = block_value(r, block, "pitch", w->pitch);
}

struct expr *window_place(struct region *r, struct window *w, struct kernel *kernel, int64_t bytes,
                          struct stmt *block)
{
    static const char *const names[WINDOW_RANK] = {"plane", "row", "column"};
    const int64_t needed = window_bytes(r, w), room = (needed ? needed : bytes) / w->array->unit;
    struct expr *is_used = block_value(
        r, block, "is_used",
        expr_from_set(r, isl_set_coalesce(isl_set_params(isl_set_copy(w->reached))), w->context));
    struct expr *sides[WINDOW_RANK] = {NULL};
    for (int d = 0; d < w->rank; d++) {
        const char *name = names[WINDOW_RANK - w->rank + d];
        w->first[d] = block_value(r, block, arena_printf(r->arena, "first %s", name), w->first[d]);
        struct expr *count = expr_shifted(r, expr_minus(r, w->last[d], w->first[d]), 1);
        count = needed ? count : expr_binary(r, OP_MIN, count, expr_index(r, room + 1));
        w->counts[d] = block_value(r, block, arena_printf(r->arena, "%ss", name),
                                   expr_select(r, is_used, count, expr_index(r, 0)));
        sides[d] = d == w->rank - 1 && w->most[d] ? expr_index(r, w->most[d]) : w->counts[d];
    }
    lay_out(r, w, block);
    w->copy = shared_array(r, kernel, arena_printf(r->arena, "%s window", w->array->name),
                           w->array->type, room);
    return needed ? expr_integer(r, TYPE_BOOL, 1)
                  : expr_at_most(r, length_for(r, w, sides), expr_index(r, room));
}

/* One way between the array and its window. */
struct mover {
    struct region *r;
    const struct window *w;
    enum direction way;
};

static struct expr *is_moved(struct mover m, struct expr *const *places)
{
    struct region *r = m.r;
    const struct window *w = m.w;
    if (w->is_solid[m.way])
        return expr_integer(r, TYPE_BOOL, 1);
    struct var *subscripts[WINDOW_RANK] = {NULL};
    for (int d = 0; d < w->rank; d++)
        subscripts[d] = var_new(r, VAR_COUNTER, TYPE_I64, NULL);
    isl_set *moved = isl_set_gist(isl_set_copy(w->moved[m.way]), isl_set_copy(w->between_corners));
    moved = isl_set_params(set_bind_dimensions(r, moved, subscripts, w->rank));
    struct expr *test = expr_from_set(r, moved, w->context);
    for (int d = 0; d < w->rank; d++)
        test = expr_replace(r, test, subscripts[d], expr_plus(r, w->first[d], places[d]));
    return test;
}

static struct stmt *copy_elements(struct mover m, struct expr *const *places, int count)
{
    const bool is_out = m.way == OUTWARDS;
    struct expr *own = in_copy(m.r, m.w, places, !is_out),
                *user = in_array(m.r, m.w, places, is_out);
    return move_elements(m.r, is_out ? user : own, is_out ? own : user, count);
}

/* The last of PLACES counts words.  Those at the ends of a row are copied element by element. */
static struct stmt *copy_word(struct mover m, struct expr **places)
{
    struct region *r = m.r;
    const struct window *w = m.w;
    const int last = w->rank - 1, word = word_length(w);
    struct stmt *block = stmt_block(r, NULL), *part = unrolled_loop(r, "member", word);
    struct expr *zero = expr_index(r, 0), *width = w->counts[last];
    struct expr *start =
        block_value(r, block, "start",
                    expr_minus(r, expr_times(r, places[last], word), row_shift(r, w, places[0])));
    places[last] = start;
    struct stmt *whole = copy_elements(m, places, word);
    places[last] = expr_plus(r, start, expr_var(r, part->var));
    part->body = only_if(r,
                         expr_and(r, expr_at_most(r, zero, places[last]),
                                  expr_binary(r, OP_LESS, places[last], width)),
                         copy_elements(m, places, 1));
    struct expr *is_whole = expr_and(r, expr_at_most(r, zero, start),
                                     expr_at_most(r, expr_shifted(r, start, word), width));
    append(block, stmt_if(r, nowhere, is_whole, whole, part));
    return block;
}

static struct stmt *loop_over(struct region *r, const char *name, struct expr *first,
                              struct expr *count, int step)
{
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, name), first,
                                 expr_shifted(r, count, -1), NULL);
    loop->step = step;
    loop->var->unroll = 1;
    return loop;
}

/* A warp takes a row.  The loop over the rows is innermost, since it is the longest. */
struct stmt *window_move(struct region *r, const struct window *w, const struct kernel *kernel,
                         enum direction way)
{
    if (isl_set_is_empty(w->moved[way]) != isl_bool_false)
        return NULL;
    const struct mover m = {r, w, way};
    const bool is_marked = way == OUTWARDS && w->array->footprint->is_masked;
    const int word = w->is_solid[way] && !is_marked ? word_length(w) : 1;
    const int last = w->rank - 1, threads = block_threads(kernel);
    struct expr *thread = thread_number(r, kernel), *warp = expr_index(r, WARP);
    struct expr *words =
        expr_binary(r, OP_DIVIDE, expr_shifted(r, w->counts[last], (int64_t)2 * (word - 1)),
                    expr_index(r, word));
    struct stmt *outer =
        loop_over(r, "column", last ? expr_binary(r, OP_REMAINDER, thread, warp) : thread, words,
                  last ? WARP : threads);
    struct stmt *inner = outer;
    struct expr *places[WINDOW_RANK] = {NULL};
    places[last] = expr_var(r, outer->var);
    const int rows = last == 2 && w->most[1] != 1;
    if (last == 2) {
        inner = inner->body = loop_over(r, "plane", expr_index(r, 0), w->counts[!rows], 1);
        places[!rows] = expr_var(r, inner->var);
    }
    if (last) {
        inner = inner->body = loop_over(r, "row", expr_binary(r, OP_DIVIDE, thread, warp),
                                        w->counts[rows], threads / WARP);
        places[rows] = expr_var(r, inner->var);
    }
    inner->var->unroll = LOADS_AT_ONCE;
    inner->body = word > 1 ? copy_word(m, places)
                           : only_if(r, is_moved(m, places), copy_elements(m, places, 1));
    return outer;
}

static struct expr *in_window(struct region *r, struct expr *e, void *windows)
{
    FOR_EACH_ITEM (struct window, w, *(const struct list *)windows) {
        if (e->op != OP_LOAD || e->access->array != w->array)
            continue;
        struct poly subscripts[WINDOW_RANK] = {{0}};
        struct expr *places[WINDOW_RANK] = {NULL};
        for (int d = 0; d < w->array->rank; d++) {
            const int own = d < w->rank ? d : w->rank - 1;
            const int64_t scale = d < w->rank - 1 ? 1 : constant_stride(w->array, d);
            subscripts[own] =
                poly_add(r, subscripts[own], poly_scale(r, e->access->subscripts[d], scale));
        }
        for (int d = 0; d < w->rank; d++)
            places[d] = expr_minus(r, poly_to_expr(r, subscripts[d]), w->first[d]);
        return in_copy(r, w, places, e->access->is_store);
    }
    return e;
}

void use_windows(struct region *r, struct stmt **copy, const void *windows)
{
    struct list own = *(const struct list *)windows;
    stmts_map_exprs(r, *copy, in_window, &own);
}
