/* contractions.c: the functions of a packed contraction, and the call that runs them. */
#include "passes/cpu/contraction.h"
#include "passes/emit/emit.h"

struct outliner {
    struct emitter *e;
    const struct contraction *c;
    int number;
    struct list frame; /* The counters of the loops and the tile around it. */
};

static struct outliner outliner_for(struct emitter *e, const struct stmt *s)
{
    list_add_once(e->r->arena, &e->contractions, s->contraction);
    struct outliner o = {e, s->contraction, list_find(&e->contractions, s->contraction), {0}};
    struct needs needs = {0};
    needs_add_stmts(e->r, &needs, s->body);
    FOR_EACH_ITEM (struct var, var, needs.vars)
        if (!var_is_constant(var))
            list_add(e->r->arena, &o.frame, var);
    return o;
}

static void emit_frame(const struct outliner *o)
{
    line(o->e, "struct %P_frame%d {", o->number);
    line(o->e, "struct %P_environment *environment;");
    FOR_EACH_ITEM (struct var, var, o->frame)
        line(o->e, "long %V;", var);
    line(o->e, "};");
    line(o->e, "");
}

static void emit_opening(const struct outliner *o, const struct needs *needs)
{
    struct emitter *e = o->e;
    line(e, "{");
    line(e, "const struct %P_frame%d *frame = data;", o->number);
    line(e, "struct %P_environment *environment = frame->environment;");
    emit_unpacking(e, constants_in(e->r, needs->vars));
    FOR_EACH_ITEM (struct var, var, o->frame)
        if (list_find(&needs->vars, var) >= 0)
            line(e, "const long %V = frame->%V;", var, var);
}

static void emit_range(const struct outliner *o, struct expr *first, struct expr *last)
{
    struct needs needs = {0};
    needs_add_expr(o->e->r, &needs, first);
    needs_add_expr(o->e->r, &needs, last);
    emit_opening(o, &needs);
    FOR_EACH_ITEM (struct array, array, needs.arrays)
        line(o->e, "%s %sconst %A = environment->%A;", element_type(o->e, array), stars(array),
             array, array);
    line(o->e, "return (struct c2cuda_range){%E, %E};", first, last);
    line(o->e, "}");
    line(o->e, "");
}

static void emit_bounds(const struct outliner *o)
{
    const struct contraction *c = o->c;
    line(o->e, "static struct c2cuda_range %P_lanes_of%d(const void *data, long %V)", o->number,
         c->patch[PATCH_ROW]);
    emit_range(o, c->first_lane, c->last_lane);
    line(o->e, "static struct c2cuda_range %P_steps_of%d(const void *data, long %V, long %V)",
         o->number, c->patch[PATCH_ROW], c->lane);
    emit_range(o, c->first_step, c->last_step);
}

static bool is_in_view(const struct expr *e, const void *view)
{
    return e->access && e->access->array == view;
}

static void emit_loops(const struct outliner *o, const struct needs *needs, int isa,
                       struct stmt *body)
{
    static const char *const fields[PATCH_FIELDS] = {
        "row",        "has_steps",  "lanes.first", "lanes.last", "steps.first",
        "steps.last", "block_lane", "block_step",  "strip_lane", "width"};
    static const char *const buffers[BUFFERS] = {"states", "row_panel", "lane_panel"};
    struct emitter *e = o->e;
    emit_opening(o, needs);
    for (int i = 0; i < PATCH_FIELDS; i++)
        if (list_find(&needs->vars, o->c->patch[i]) >= 0)
            line(e, "const long %V = patch->%s;", o->c->patch[i], fields[i]);
    for (int i = 0; i < BUFFERS; i++)
        FOR_EACH_ITEM (struct array, view, o->c->views[i])
            if (stmt_any_expr(body, is_in_view, view))
                line(e, "%s *const %A = patch->%s;", element_type(e, view), view, buffers[i]);
    emit_function_body(e, isa, needs, body);
}

static void emit_routine(const struct outliner *o, const char *job, int isa, struct stmt *body)
{
    static const char parameters[] = "const void *data, const struct c2cuda_patch *patch";
    struct emitter *e = o->e;
    const char *target = instruction_sets[isa].target;
    const char *name =
        arena_printf(e->r->arena, "%s%d_%s", job, o->number, instruction_sets[isa].name);
    struct needs needs = {0};
    needs_add_stmts(e->r, &needs, body);

    text(e, "%sINLINE void %P_%s_loops(%s", target, name, parameters);
    emit_array_parameters(e, &needs);
    emit_loops(o, &needs, isa, body);
    line(e, "%sstatic void %P_%s(%s)", target, name, parameters);
    emit_opening(o, &(struct needs){0});
    indent(e);
    text(e, "%P_%s_loops(data, patch", name);
    emit_array_arguments(e, &needs);
    line(e, "}");
    line(e, "");
}

static void emit_variant(const struct outliner *o, int isa)
{
    struct emitter *e = o->e;
    const struct contraction *c = o->c;
    const int n = o->number;
    const char *own = instruction_sets[isa].name;
    const char *least = instruction_sets[isa_in_use(e->r, C2CUDA_ISA_BASELINE)].name;
    line(e, "{");
    line(e, ".rows = %d, .lanes = %d, .state_bytes = %d, .row_bytes = %d, .lane_bytes = %d,",
         c->tiles[isa].rows, c->tiles[isa].lanes, c->views[BUFFER_STATES].count * c->unit,
         c->views[BUFFER_ROW_PANEL].count * c->unit, c->views[BUFFER_LANE_PANEL].count * c->unit);
    line(e, ".lanes_of = %P_lanes_of%d, .steps_of = %P_steps_of%d,", n, n);
    line(e, ".begin = %P_begin%d_%s, .end = %P_end%d_%s,", n, least, n, least);
    line(e, ".advance = %P_advance%d_%s, .pack_row = %P_pack_row%d_%s,", n, least, n, least);
    line(e, ".foresee = %P_foresee%d_%s,", n, least);
    line(e, ".pack_lanes = %P_pack_lanes%d_%s, .multiply = %P_multiply%d_%s,", n, own, n, own);
    line(e, "},");
}

static void emit_routines(struct stmt *s, void *emitter)
{
    if (s->kind != STMT_CONTRACT)
        return;
    struct emitter *e = emitter;
    const struct outliner o = outliner_for(e, s);
    const int least = isa_in_use(e->r, C2CUDA_ISA_BASELINE);
    emit_frame(&o);
    emit_bounds(&o);
    emit_routine(&o, "begin", least, o.c->begin);
    emit_routine(&o, "end", least, o.c->end);
    emit_routine(&o, "advance", least, o.c->advance);
    emit_routine(&o, "pack_row", least, o.c->pack_row);
    emit_routine(&o, "foresee", least, o.c->foresee);
    for (int isa = least; isa <= isa_in_use(e->r, C2CUDA_ISA_COUNT - 1); isa++) {
        emit_routine(&o, "pack_lanes", isa, o.c->tiles[isa].pack_lanes);
        emit_routine(&o, "multiply", isa, o.c->tiles[isa].multiply);
    }
    line(e, "static const struct c2cuda_contraction %P_contraction%d[] = {", o.number);
    for (int isa = 0; isa < C2CUDA_ISA_COUNT; isa++)
        emit_variant(&o, isa_in_use(e->r, isa));
    line(e, "};");
    line(e, "");
}

void emit_contraction_routines(struct emitter *e, struct stmt *body)
{
    stmts_visit(body, emit_routines, e);
}

void emit_contraction(struct emitter *e, const struct stmt *s)
{
    const struct outliner o = outliner_for(e, s);
    indent(e);
    text(e, "const struct %P_frame%d frame%d = {environment", o.number, o.number);
    FOR_EACH_ITEM (struct var, var, o.frame)
        text(e, ", %V", var);
    text(e, "};\n");
    line(e, "if (!environment->call->runtime->contract(%P_contraction%d, &frame%d, %E, %E)) {",
         o.number, o.number, s->body->first, s->body->last);
    emit_stmts(e, s->body);
    line(e, "}");
}
