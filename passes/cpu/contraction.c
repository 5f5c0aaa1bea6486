/* contraction.c: the routines that the runtime makes a packed contraction of. */
#include "passes/cpu/contraction.h"

#include "passes/cpu/cpu.h"
#include "passes/transform/folds.h"
#include "passes/tuning/tuning.h"

enum {
    STEPS_UNROLLED = 4
};

struct packer {
    struct region *r;
    struct fold fold;
    struct contraction *c;
};

static struct expr *field(const struct packer *p, enum patch_field which)
{
    return expr_var(p->r, p->c->patch[which]);
}

static struct expr *since(const struct packer *p, struct expr *e, enum patch_field origin)
{
    return expr_binary(p->r, OP_SUBTRACT, e, field(p, origin));
}

/* Element PLACE of the run of values that starts START units into BUFFER, for its value WHICH. */
static struct expr *in_buffer(const struct packer *p, enum buffer buffer, int which,
                              struct expr *start, struct expr *place)
{
    struct region *r = p->r;
    struct array *view = p->c->views[buffer].items[which];
    return array_element(r, view,
                         expr_plus(r, expr_times(r, start, p->c->unit / view->unit), place), true);
}

static struct expr *state_at(const struct packer *p, int which, int row, struct expr *lane)
{
    struct expr *start =
        expr_times(p->r, field(p, PATCH_WIDTH), row * p->fold.states.count + which);
    return in_buffer(p, BUFFER_STATES, which, start, since(p, lane, PATCH_BLOCK_LANE));
}

static struct expr *row_operand_at(const struct packer *p, int which, struct var *step, int row)
{
    const int64_t start = (int64_t)(row * p->fold.row_operands.count + which) * C2CUDA_PANEL_PITCH;
    return in_buffer(p, BUFFER_ROW_PANEL, which, expr_index(p->r, start),
                     since(p, expr_var(p->r, step), PATCH_BLOCK_STEP));
}

static struct expr *lane_operand_at(const struct packer *p, const struct register_tile *tile,
                                    int which, struct var *counter, struct expr *place)
{
    struct region *r = p->r;
    struct expr *step = since(p, expr_var(r, counter), PATCH_BLOCK_STEP);
    struct expr *start =
        expr_plus(r, expr_times(r, step, (int64_t)p->fold.lane_operands.count * tile->lanes),
                  expr_index(r, (int64_t)which * tile->lanes));
    return in_buffer(p, BUFFER_LANE_PANEL, which, start, place);
}

static struct stmt *for_steps(const struct packer *p, struct stmt *body, enum role role)
{
    struct stmt *loop = stmt_for(p->r, p->fold.loop->var, field(p, PATCH_FIRST_STEP),
                                 field(p, PATCH_LAST_STEP), body);
    loop->role = role;
    return loop;
}

static struct stmt *for_lanes(const struct packer *p, struct stmt *body)
{
    struct stmt *loop =
        stmt_for(p->r, p->fold.lane, field(p, PATCH_FIRST_LANE), field(p, PATCH_LAST_LANE), body);
    loop->role = ROLE_VECTOR;
    return loop;
}

static struct stmt *move_states(const struct packer *p, bool is_saving)
{
    struct region *r = p->r;
    struct stmt *moves = NULL;
    for (int i = 0; i < p->fold.states.count; i++) {
        const struct binding *state = p->fold.states.items[i];
        struct expr *own = expr_var(r, state->var);
        struct expr *saved = state_at(p, i, 0, expr_var(r, p->fold.lane));
        moves = stmts_join(
            moves, stmt_assign(r, nowhere, is_saving ? saved : own, is_saving ? own : saved));
    }
    return moves;
}

/* A state that is first assigned in the loop has no value yet, but must have one to be saved. */
static struct stmt *clear_states(const struct packer *p)
{
    struct region *r = p->r;
    struct stmt *clearing = NULL;
    FOR_EACH_ITEM (struct binding, state, p->fold.states)
        clearing =
            stmts_join(clearing, stmt_set(r, nowhere, state->var,
                                          expr_convert(r, state->var->type, expr_index(r, 0))));
    return clearing;
}

static struct stmt *for_points(const struct packer *p, struct stmt *first, struct stmt *second,
                               struct stmt *third)
{
    struct stmt *block = stmt_block(p->r, stmts_join(first, stmts_join(second, third)));
    block->locals = p->fold.locals;
    return for_lanes(p, block);
}

/* Most points are known to have steps.  GCC vectorises the LOOP over those only in a copy. */
static struct stmt *with_usual_case(const struct packer *p, struct stmt *loop)
{
    struct region *r = p->r;
    if (!stmts_use(loop, p->fold.has_steps))
        return loop;
    struct stmt *usual = stmt_copy(r, loop);
    stmts_replace(r, usual, p->fold.has_steps, expr_index(r, 1));
    return stmt_if(r, nowhere, expr_convert(r, TYPE_BOOL, field(p, PATCH_HAS_STEPS)), usual, loop);
}

static struct stmt *advance_points(const struct packer *p)
{
    struct region *r = p->r;
    struct stmt *loop = stmt_copy(r, p->fold.loop);
    loop->first = expr_binary(r, OP_MAX, loop->first, field(p, PATCH_FIRST_STEP));
    loop->last = expr_binary(r, OP_MIN, loop->last, field(p, PATCH_LAST_STEP));
    return for_points(p, move_states(p, false), loop, move_states(p, true));
}

static struct stmt *pack_row(const struct packer *p)
{
    struct stmt *body = NULL;
    for (int i = 0; i < p->fold.row_operands.count; i++) {
        const struct binding *operand = p->fold.row_operands.items[i];
        body = stmts_join(body,
                          stmt_assign(p->r, p->fold.loop->body->location,
                                      row_operand_at(p, i, p->fold.loop->var, 0), operand->value));
    }
    return for_steps(p, body, ROLE_VECTOR);
}

/* Add to LOOP a prefetch of each load in E that is certain and moves to the next element. */
static void add_prefetches(struct region *r, struct stmt *loop, struct expr *e)
{
    if (e->op != OP_LOAD) {
        for (int i = 0; i < e->arity && !may_skip_operand(e, i); i++)
            add_prefetches(r, loop, e->args[i]);
        return;
    }
    const struct poly index = poly_modular(r, e->args[0], NULL, NULL);
    const struct poly step = poly_coefficient(r, index, expr_var(r, loop->var));
    if (poly_degree(step) > 0 || poly_content(step) != 1)
        return;
    struct stmt *prefetch = stmt_new(r, STMT_PREFETCH, nowhere);
    prefetch->value = e;
    loop->body = stmts_join(loop->body, prefetch);
    if (CACHE_LINE / type_size(e->type) < loop->step)
        loop->step = CACHE_LINE / type_size(e->type);
}

static struct stmt *foresee(const struct packer *p)
{
    struct stmt *loop = for_steps(p, NULL, ROLE_PLAIN);
    loop->step = CACHE_LINE;
    FOR_EACH_ITEM (struct binding, operand, p->fold.row_operands)
        add_prefetches(p->r, loop, operand->value);
    return loop;
}

/* A full strip has a loop of constant length, which becomes a few vector moves. */
static struct stmt *pack_lanes(const struct packer *p, const struct register_tile *tile)
{
    struct region *r = p->r;
    struct stmt *body = NULL;
    struct expr *place = since(p, expr_var(r, p->fold.lane), PATCH_STRIP_LANE);
    for (int i = 0; i < p->fold.lane_operands.count; i++) {
        const struct binding *operand = p->fold.lane_operands.items[i];
        body = stmts_join(body, stmt_assign(r, p->fold.loop->body->location,
                                            lane_operand_at(p, tile, i, p->fold.loop->var, place),
                                            operand->value));
    }
    struct stmt *full = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "place"), expr_index(r, 0),
                                 expr_index(r, tile->lanes - 1), stmts_copy(r, body));
    full->role = ROLE_VECTOR;
    stmts_replace(r, full->body, p->fold.lane,
                  expr_plus(r, field(p, PATCH_STRIP_LANE), expr_var(r, full->var)));
    struct expr *is_full =
        expr_binary(r, OP_EQUAL, since(p, field(p, PATCH_LAST_LANE), PATCH_FIRST_LANE), full->last);
    return stmt_if(r, p->fold.loop->location, is_full, for_steps(p, full, ROLE_PLAIN),
                   for_steps(p, for_lanes(p, body), ROLE_PLAIN));
}

/* One vector of a register tile: LANES from PLACE on, in ROW. */
struct part {
    const struct register_tile *tile;
    int row, place, lanes;
};

static struct expr *vector_from(struct region *r, const struct expr *element, struct part part)
{
    return spaced_lanes(r, element, expr_index(r, 1), part.lanes);
}

static struct list operands_of(const struct packer *p, struct part part, struct var *step)
{
    struct region *r = p->r;
    struct list values = {0};
    for (int i = 0; i < p->fold.row_operands.count; i++) {
        const struct binding *operand = p->fold.row_operands.items[i];
        set_binding(r, &values, operand->var, row_operand_at(p, i, step, part.row));
    }
    for (int i = 0; i < p->fold.lane_operands.count; i++) {
        const struct binding *operand = p->fold.lane_operands.items[i];
        struct expr *first = lane_operand_at(p, part.tile, i, step, expr_index(r, part.place));
        set_binding(r, &values, operand->var, vector_from(r, first, part));
    }
    return values;
}

static void append(const struct packer *p, struct stmt **list, struct expr *target,
                   struct expr *value)
{
    *list = stmts_join(*list, stmt_assign(p->r, p->fold.loop->body->location, target, value));
}

/* Add PART to BLOCK, which loads the states, and to LOOP, which their stores follow. */
static void add_part(const struct packer *p, struct part part, struct stmt *block,
                     struct stmt *loop)
{
    struct region *r = p->r;
    struct list values = operands_of(p, part, loop->var);
    struct expr *lane = expr_plus(r, field(p, PATCH_STRIP_LANE), expr_index(r, part.place));
    for (int i = 0; i < p->fold.states.count; i++) {
        struct var *var = ((const struct binding *)p->fold.states.items[i])->var;
        struct expr *own = declare_vector(r, block, var->type, part.lanes, var->name);
        struct expr *saved = vector_from(r, state_at(p, i, part.row, lane), part);
        set_binding(r, &values, var, own);
        append(p, &block->body, own, saved);
        append(p, &loop->next, saved, own);
    }

    struct stmt *commits = NULL;
    FOR_EACH_ITEM (struct binding, state, p->fold.states) {
        struct expr *own = binding_of(values, state->var)->value, *next = own;
        if (p->fold.states.count > 1) {
            next = declare_vector(r, block, own->type, part.lanes, "next");
            append(p, &commits, own, next);
        }
        append(p, &loop->body, next, with_bindings(r, state->value, values));
    }
    loop->body = stmts_join(loop->body, commits);
}

static struct stmt *multiply(const struct packer *p, const struct register_tile *tile, int lanes)
{
    struct stmt *block = stmt_block(p->r, NULL), *loop = for_steps(p, NULL, ROLE_PLAIN);
    loop->var = var_new(p->r, VAR_COUNTER, TYPE_I64, loop->var->name);
    loop->var->unroll = STEPS_UNROLLED;
    for (int row = 0; row < tile->rows; row++)
        for (int place = 0; place < tile->lanes; place += lanes)
            add_part(p, (struct part){tile, row, place, lanes}, block, loop);
    block->body = stmts_join(block->body, loop);
    return block;
}

static int at_most_panel(int rows)
{
    return rows < C2CUDA_MAX_PANEL_ROWS ? rows : C2CUDA_MAX_PANEL_ROWS;
}

/* Fill the registers with the states, beside the operands of one row and a temporary. */
static struct register_tile make_tile(const struct packer *p, enum c2cuda_isa isa)
{
    const struct fold *fold = &p->fold;
    const int registers = isa == C2CUDA_ISA_AVX512 ? 32 : 16, lanes = (16 << isa) / p->c->unit;
    int vectors = registers / 4, rows = 0;
    while (rows < 3 && vectors > 1) {
        vectors /= 2;
        rows = (registers - vectors * fold->lane_operands.count - fold->row_operands.count - 1) /
               (vectors * fold->states.count);
    }
    rows = (int)choose(p->r, CHOICE_REGISTER_ROWS, at_most_panel(rows));
    vectors = (int)choose(p->r, CHOICE_REGISTER_VECTORS, vectors);
    struct register_tile tile = {.rows = at_most_panel(rows), .lanes = vectors * lanes};
    tile.pack_lanes = pack_lanes(p, &tile);
    tile.multiply = multiply(p, &tile, lanes);
    return tile;
}

static void add_views(const struct packer *p, enum buffer buffer, const char *name,
                      struct list bindings)
{
    FOR_EACH_ITEM (struct binding, binding, bindings)
        list_add(p->r->arena, &p->c->views[buffer],
                 array_of_length(p->r, ARRAY_PANEL, name, binding->var->type, NULL));
}

static void name_parts(const struct packer *p)
{
    static const char *const names[PATCH_FIELDS] = {
        NULL,        NULL,         "first_lane", "last_lane",  "first_step",
        "last_step", "block_lane", "block_step", "strip_lane", "width"};
    struct contraction *c = p->c;
    c->patch[PATCH_ROW] = p->fold.row;
    c->patch[PATCH_HAS_STEPS] = p->fold.has_steps;
    for (int i = PATCH_FIRST_LANE; i < PATCH_FIELDS; i++)
        c->patch[i] = var_new(p->r, VAR_COUNTER, TYPE_I64, names[i]);
    add_views(p, BUFFER_STATES, "states", p->fold.states);
    add_views(p, BUFFER_ROW_PANEL, "row_panel", p->fold.row_operands);
    add_views(p, BUFFER_LANE_PANEL, "lane_panel", p->fold.lane_operands);
    c->unit = type_size(TYPE_I16);
    FOR_EACH_ITEM (struct binding, state, p->fold.states)
        expr_visit(state->value, note_widest, &c->unit);
}

static bool is_plane(const struct stmt *rows)
{
    const struct stmt *lanes = rows->body;
    return rows->role == ROLE_ROWS && lanes && !lanes->next && lanes->role == ROLE_LANES &&
           rows->step == 1 && lanes->step == 1;
}

static bool suits_vectors(struct region *r, const struct fold *fold)
{
    FOR_EACH_ITEM (struct binding, state, fold->states)
        if (expr_has_op(state->value, OP_CALL) ||
            !is_vector_assignment(r, stmt_set(r, fold->loop->location, state->var, state->value)))
            return false;
    return true;
}

static struct contraction *contraction_of(struct region *r, const struct stmt *rows)
{
    struct packer p = {.r = r};
    if (!is_plane(rows) || !find_fold(r, rows->var, rows->body->var, rows->body->body, &p.fold) ||
        !suits_vectors(r, &p.fold) || !choose(r, CHOICE_PACKING, true))
        return NULL;
    struct contraction *c = p.c = NEW(r->arena, struct contraction);
    name_parts(&p);
    c->lane = p.fold.lane;
    c->first_lane = rows->body->first;
    c->last_lane = rows->body->last;
    c->first_step = p.fold.loop->first;
    c->last_step = p.fold.loop->last;
    c->begin =
        with_usual_case(&p, for_points(&p, clear_states(&p), p.fold.before, move_states(&p, true)));
    c->end = with_usual_case(&p, for_points(&p, move_states(&p, false), p.fold.after, NULL));
    c->advance = advance_points(&p);
    c->pack_row = pack_row(&p);
    c->foresee = foresee(&p);
    for (int isa = 0; isa < C2CUDA_ISA_COUNT; isa++)
        c->tiles[isa] = make_tile(&p, isa);
    return c;
}

bool pack_contractions(struct region *r, struct stmt *body)
{
    bool has_any = false;
    FOR_EACH_STMT (s, body) {
        struct contraction *contraction = contraction_of(r, s);
        if (!contraction) {
            has_any |= pack_contractions(r, s->body);
            has_any |= pack_contractions(r, s->otherwise);
            continue;
        }
        struct stmt *loop = stmt_copy(r, s);
        loop->role = loop->body->role = ROLE_PLAIN;
        *s = (struct stmt){
            .kind = STMT_CONTRACT, .next = s->next, .body = loop, .contraction = contraction};
        has_any = true;
    }
    return has_any;
}
