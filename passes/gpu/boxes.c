#include "passes/gpu/boxes.h"

#include <isl/fixed_box.h>

#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/transform/times.h"

enum {
    MOST_SPARE_COLUMNS = 16,
    MOST_SPARE_ROWS = 3
};

enum kinds {
    LOADS = 1,
    SURE_STORES = 2,
    OTHER_STORES = 4,
    ALL_KINDS = LOADS | SURE_STORES | OTHER_STORES
};

static enum kinds kind_of(const struct access *access)
{
    return !access->is_store ? LOADS : access->scope->is_certain ? SURE_STORES : OTHER_STORES;
}

/* From the instances of TILE to the elements of BOX that their accesses of some KINDS reach. */
static isl_union_map *reach_of(struct region *r, const struct box *box, const struct tile *tile,
                               enum kinds kinds)
{
    isl_union_map *reach = isl_union_map_empty_ctx(r->analysis->ctx);
    for (int i = 0; i < box->accesses.count; i++)
        if (kind_of(box->accesses.items[i]) & kinds)
            reach = isl_union_map_union(
                reach, statement_reach(r, box->statements.items[i], box->accesses.items[i]));
    return isl_union_map_intersect_domain(reach, isl_union_set_copy(tile->instances));
}

static isl_set *elements_of(struct region *r, const struct box *box, isl_union_map *reach)
{
    isl_union_set *all = isl_union_map_range(reach);
    isl_space *space = isl_space_set_alloc(r->analysis->ctx, 0, (unsigned)box->array->rank);
    isl_set *elements = isl_union_set_extract_set(
        all, isl_space_set_tuple_id(space, isl_dim_set, array_id(r, box->array)));
    isl_union_set_free(all);
    return isl_set_coalesce(elements);
}

/* Take ELEMENTS, and return how many their EXTENT holds; 0 if it is unbounded or too large. */
static int64_t find_extent(struct region *r, isl_set *elements, struct extent *extent)
{
    isl_fixed_box *hull = isl_set_get_simple_fixed_box_hull(elements);
    isl_multi_aff *origin = isl_fixed_box_get_offset(hull);
    isl_multi_val *sizes = isl_fixed_box_get_size(hull);
    int64_t length = isl_fixed_box_is_valid(hull) == isl_bool_true;
    for (int d = 0; length && d < isl_multi_val_size(sizes); d++) {
        isl_val *size = isl_multi_val_get_at(sizes, d);
        const bool is_small = isl_val_cmp_si(size, BLOCK_BYTES / length) <= 0;
        extent->sizes[d] = is_small ? isl_val_get_num_si(size) : 0;
        extent->origin[d] =
            expr_from_function(r, isl_pw_aff_from_aff(isl_multi_aff_get_at(origin, d)));
        length *= extent->sizes[d];
        isl_val_free(size);
    }
    isl_multi_val_free(sizes);
    if (length) {
        isl_multi_aff *same = isl_multi_aff_identity_on_domain_space(isl_set_get_space(elements));
        origin = isl_multi_aff_insert_domain(origin, isl_set_get_space(elements));
        origin = isl_multi_aff_sub(same, origin);
        extent->places = keep_map(r, isl_map_from_multi_aff(isl_multi_aff_copy(origin)));
    }
    isl_multi_aff_free(origin);
    isl_fixed_box_free(hull);
    isl_set_free(elements);
    return length;
}

/* How many times the lanes at the elements OFFSETS of BOX must wait for a bank. */
static int conflicts(const struct box *box, int64_t offsets[WARP][MAX_RANK])
{
    const int unit = box->array->unit, together = unit > BANK_BYTES ? WARP / 2 : WARP;
    int64_t words[WARP];
    int count = 0;
    for (int lane = 0; lane < WARP; lane++) {
        int64_t index = 0;
        for (int d = 0; d < box->array->rank; d++)
            index = index * box->extent.sizes[d] + offsets[lane][d];
        words[lane] = (index + BLOCK_BYTES) * unit / BANK_BYTES;
        for (int other = lane - lane % together; other < lane; other++)
            count += words[other] != words[lane] && (words[other] - words[lane]) % BANKS == 0;
    }
    return count;
}

static void find_offsets(struct region *r, const struct box *box, const struct tile *tile,
                         int64_t offsets[WARP][MAX_RANK])
{
    const struct statement *statement = heaviest(tile->statements);
    const struct scope *scope = statement->stmt->scope;
    const int position = list_find(&box->statements, statement);
    const struct access *access = position >= 0 ? box->accesses.items[position] : NULL;
    for (int k = 0; access && k < scope->depth; k++) {
        for (int d = 0; d < box->array->rank; d++) {
            const int64_t factor = poly_constant_part(
                poly_coefficient(r, access->subscripts[d], expr_var(r, scope->loops[k]->var)));
            for (int lane = 0; lane < WARP; lane++)
                offsets[lane][d] += factor * tile->lanes[lane][k];
        }
    }
}

static void pad(struct region *r, struct box *box, const struct tile *tile)
{
    const int rank = box->array->rank;
    int64_t offsets[WARP][MAX_RANK] = {{0}};
    find_offsets(r, box, tile, offsets);
    const struct box bare = *box;
    for (int columns = 0; rank > 1 && columns <= MOST_SPARE_COLUMNS; columns++) {
        for (int rows = 0; rows <= (rank > 2 ? MOST_SPARE_ROWS : 0); rows++) {
            struct box padded = bare;
            padded.extent.sizes[rank - 1] += columns;
            padded.extent.sizes[rank - 2] += rows;
            padded.length = 1;
            for (int d = 0; d < rank; d++)
                padded.length *= padded.extent.sizes[d];
            if (padded.length < 2 * bare.length &&
                conflicts(&padded, offsets) < conflicts(box, offsets))
                *box = padded;
        }
    }
}

/* Return null unless TILE reaches ARRAY, and only by affine subscripts. */
static struct box *box_new(struct region *r, const struct tile *tile, struct array *array)
{
    struct box *box = NEW(r->arena, struct box);
    box->array = array;
    FOR_EACH_ITEM (struct statement, statement, tile->statements) {
        FOR_EACH_ITEM (struct access, access, statement->accesses) {
            if (access->array != array)
                continue;
            if (!access->is_exact)
                return NULL;
            list_add(r->arena, &box->statements, statement);
            list_add(r->arena, &box->accesses, access);
            box->is_stored |= access->is_store;
            box->is_written_through |= kind_of(access) == OTHER_STORES;
        }
    }
    return box->accesses.count ? box : NULL;
}

struct list boxes_find(struct region *r, const struct tile *tile)
{
    struct list stored = {0}, others = {0};
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        struct box *box =
            array->kind == ARRAY_MEMORY && array->is_uniform ? box_new(r, tile, array) : NULL;
        if (!box)
            continue;
        box->length =
            find_extent(r, elements_of(r, box, reach_of(r, box, tile, ALL_KINDS)), &box->extent);
        if (!box->length)
            continue;
        pad(r, box, tile);
        list_add(r->arena, box->is_stored ? &stored : &others, box);
    }
    FOR_EACH_ITEM (struct box, box, others)
        list_add(r->arena, &stored, box);
    return stored;
}

/* With the most that its alignment can waste. */
static int64_t box_bytes(const struct box *box)
{
    return box->length * box->array->unit + 16;
}

int64_t boxes_bytes(struct list boxes)
{
    int64_t bytes = 0;
    FOR_EACH_ITEM (struct box, box, boxes)
        bytes += box_bytes(box);
    return bytes;
}

struct list boxes_place(struct region *r, struct list boxes, struct kernel *kernel)
{
    struct list placed = {0};
    FOR_EACH_ITEM (struct box, box, boxes) {
        if (boxes_bytes(placed) + box_bytes(box) > BLOCK_BYTES)
            continue;
        box->copy = shared_array(r, kernel, arena_printf(r->arena, "%s tile", box->array->name),
                                 box->array->type, box->length);
        list_add(r->arena, &placed, box);
    }
    return placed;
}

static struct expr *in_box(struct region *r, const struct box *box, const struct poly *subscripts,
                           bool is_store)
{
    struct poly index = {0};
    for (int d = 0; d < box->array->rank; d++)
        index = poly_add(r, poly_scale(r, index, box->extent.sizes[d]),
                         poly_subtract(r, subscripts[d], poly_of(r, box->extent.origin[d])));
    return array_element(r, box->copy, poly_to_expr(r, index), is_store);
}

static struct expr *in_array(struct region *r, const struct box *box, const struct poly *subscripts,
                             bool is_store)
{
    struct poly offset = {0};
    for (int d = 0; d < box->array->rank; d++)
        offset = poly_add(r, offset, poly_multiply(r, subscripts[d], box->array->strides[d]));
    return array_element(r, box->array, poly_to_expr(r, offset), is_store);
}

static const struct box *box_of(const struct list *boxes, const struct expr *e)
{
    FOR_EACH_ITEM (struct box, box, *boxes)
        if (e && e->access && e->access->array == box->array)
            return box;
    return NULL;
}

static struct expr *load_from_box(struct region *r, struct expr *e, void *boxes)
{
    const struct box *box = box_of(boxes, e);
    return box ? in_box(r, box, e->access->subscripts, false) : e;
}

void boxes_take_over(struct region *r, struct list boxes, struct stmt **code)
{
    for (struct stmt **at = code; *at; at = &(*at)->next) {
        struct stmt *s = *at;
        boxes_take_over(r, boxes, &s->body);
        boxes_take_over(r, boxes, &s->otherwise);
        stmt_map_reads(r, s, load_from_box, &boxes);
        const struct box *box = box_of(&boxes, s->target);
        if (!box)
            continue;
        struct expr *target = s->target;
        s->target = in_box(r, box, target->access->subscripts, true);
        if (!box->is_written_through)
            continue;
        struct stmt *through =
            stmt_assign(r, s->location, target, in_box(r, box, target->access->subscripts, false));
        through->next = s->next;
        s->next = through;
        at = &s->next;
    }
}

struct mover {
    struct region *r;
    const struct box *box;
    const struct tile *tile;
    const struct kernel *kernel;
    bool is_fetch;
};

/* Have BLOCK set the DIGITS of PLACE in EXTENT.  Dividing 32 bits is quicker. */
static void decode_place(struct region *r, const struct extent *extent, int rank,
                         struct expr *place, struct stmt *block, struct var **digits)
{
    place = expr_convert(r, TYPE_U32, place);
    for (int d = rank - 1; d >= 0; d--) {
        struct expr *size = expr_integer(r, TYPE_U32, extent->sizes[d]);
        struct expr *digit = d ? expr_binary(r, OP_REMAINDER, place, size) : place;
        digits[d] = var_new(r, VAR_LOCAL, TYPE_I64, d == rank - 1 ? "column" : "row");
        block_declare(r, block, digits[d],
                      extent->sizes[d] > 1 ? expr_convert(r, TYPE_I64, digit) : expr_index(r, 0));
        place = expr_binary(r, OP_DIVIDE, place, size);
    }
}

/* Take ELEMENTS, and return whether the one at DIGITS in EXTENT is among them. */
static struct expr *is_among(const struct mover *m, isl_set *elements, const struct extent *extent,
                             struct var *const *digits)
{
    const int rank = m->box->array->rank;
    isl_set *places = isl_set_apply(elements, isl_map_copy(extent->places));
    isl_set *all = isl_set_universe(isl_set_get_space(places));
    for (int d = 0; d < rank; d++) {
        all = isl_set_lower_bound_si(all, isl_dim_set, (unsigned)d, 0);
        all = isl_set_upper_bound_si(all, isl_dim_set, (unsigned)d, (int)extent->sizes[d] - 1);
    }
    all = isl_set_intersect_params(all, isl_set_copy(m->tile->context));
    places = isl_set_coalesce(isl_set_gist(places, all));
    return expr_from_set(m->r, isl_set_params(set_bind_dimensions(m->r, places, digits, rank)),
                         NULL);
}

/* Rows as long as the box's own keep a warp that spans two of them out of each other's banks. */
static int64_t widen_rows(const struct box *box, struct extent *extent, int64_t length)
{
    int64_t *width = &extent->sizes[box->array->rank - 1];
    const int64_t pitch = box->extent.sizes[box->array->rank - 1], rows = length / *width;
    if (*width % WARP && *width < pitch && 2 * *width > pitch)
        *width = pitch;
    return rows * *width;
}

/* Return the code that moves ELEMENTS, which it takes.  They are among the LENGTH of EXTENT. */
static struct stmt *move_extent(const struct mover *m, isl_set *elements, struct extent extent,
                                int64_t length)
{
    struct region *r = m->r;
    const int rank = m->box->array->rank, threads = m->kernel->block[0];
    length = widen_rows(m->box, &extent, length);
    struct stmt *block = stmt_block(r, NULL);
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "place"),
                                 thread_place(r, m->kernel, 0), expr_index(r, length - 1), block);
    loop->step = threads;

    struct var *digits[MAX_RANK];
    struct poly subscripts[MAX_RANK];
    decode_place(r, &extent, rank, expr_var(r, loop->var), block, digits);
    for (int d = 0; d < rank; d++)
        subscripts[d] = poly_of(r, expr_plus(r, extent.origin[d], expr_var(r, digits[d])));
    struct expr *own = in_box(r, m->box, subscripts, m->is_fetch);
    struct expr *user = in_array(r, m->box, subscripts, !m->is_fetch);
    struct stmt *move = stmt_assign(r, nowhere, m->is_fetch ? own : user, m->is_fetch ? user : own);
    append(block, stmt_if(r, nowhere, is_among(m, elements, &extent, digits), move, NULL));
    return loop;
}

/* Return the code that moves each piece of ELEMENTS, or null if they span more than MOST. */
static struct stmt *move_pieces(const struct mover *m, isl_set *elements, int64_t most)
{
    isl_set *disjoint = isl_set_make_disjoint(isl_set_copy(elements));
    isl_basic_set_list *pieces = isl_set_get_basic_set_list(disjoint);
    struct stmt *code = NULL;
    for (int i = 0; i < isl_basic_set_list_size(pieces) && most >= 0; i++) {
        isl_set *piece = isl_set_from_basic_set(isl_basic_set_list_get_at(pieces, i));
        struct extent extent;
        const int64_t length = find_extent(m->r, isl_set_copy(piece), &extent);
        most = length ? most - length - m->kernel->block[0] : -1;
        if (most >= 0)
            code = stmts_join(code, move_extent(m, isl_set_copy(piece), extent, length));
        isl_set_free(piece);
    }
    isl_basic_set_list_free(pieces);
    isl_set_free(disjoint);
    return most >= 0 ? code : NULL;
}

/* A halo goes by its sides, since a sweep of the whole box would wait for memory in each row. */
static struct stmt *move(const struct mover *m, isl_union_map *reach)
{
    struct region *r = m->r;
    isl_set *elements = keep_set(r, elements_of(r, m->box, reach));
    if (isl_set_is_empty(elements) != isl_bool_false)
        return NULL;
    struct extent extent;
    int64_t length = find_extent(r, isl_set_copy(elements), &extent);
    if (!length) {
        extent = m->box->extent;
        length = m->box->length;
    }
    struct stmt *code = move_pieces(m, elements, length);
    return code ? code : move_extent(m, isl_set_copy(elements), extent, length);
}

static isl_union_map *live_in(struct region *r, const struct box *box, const struct tile *tile)
{
    return loads_from_outside(r, reach_of(r, box, tile, LOADS),
                              reach_of(r, box, tile, SURE_STORES));
}

struct stmt *boxes_fetch(struct region *r, struct list boxes, const struct tile *tile,
                         const struct kernel *kernel)
{
    struct stmt *code = NULL;
    FOR_EACH_ITEM (struct box, box, boxes)
        code = stmts_join(code,
                          move(&(struct mover){r, box, tile, kernel, true}, live_in(r, box, tile)));
    return code;
}

struct stmt *boxes_store(struct region *r, struct list boxes, const struct tile *tile,
                         const struct kernel *kernel)
{
    struct stmt *code = NULL;
    FOR_EACH_ITEM (struct box, box, boxes)
        if (box->is_stored && !box->is_written_through)
            code = stmts_join(code, move(&(struct mover){r, box, tile, kernel, false},
                                         reach_of(r, box, tile, SURE_STORES)));
    return code;
}
