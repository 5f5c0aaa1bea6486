/* dimensions.c: what a kernel's schedule does to the loops of the source. */
#include <stdlib.h>
#include <string.h>

#include "passes/cpu/cpu.h"
#include "passes/report/finder.h"
#include "passes/transform/times.h"

/* What a dimension is for one statement. */
struct form {
    struct region *r;
    const struct scope *scope;
    struct list loops; /* struct stmt: those whose counters it has, outermost first. */
    const char *text;  /* Without its constant. */
};

static isl_stat read_form(isl_set *where, isl_aff *value, void *data)
{
    struct form *form = data;
    const bool is_first = !form->loops.count;
    for (int k = 0; is_first && k < form->scope->depth; k++) {
        isl_val *coefficient = isl_aff_get_coefficient_val(value, isl_dim_in, k);
        const long factor = coefficient ? isl_val_get_num_si(coefficient) : 0;
        isl_val_free(coefficient);
        if (!factor)
            continue;
        struct arena *arena = form->r->arena;
        const char *sign = factor < 0 ? "-" : form->loops.count ? "+" : "";
        const char *times = labs(factor) > 1 ? arena_printf(arena, "%ld*", labs(factor)) : "";
        form->text = arena_printf(arena, "%s%s%s%s", form->text, sign, times,
                                  counter_name(form->scope->loops[k]));
        list_add(arena, &form->loops, form->scope->loops[k]);
    }
    isl_set_free(where);
    isl_aff_free(value);
    return isl_stat_ok;
}

static struct form form_of(struct region *r, const struct statement *statement,
                           const struct dimension *dimension)
{
    struct form form = {r, statement->stmt->scope, {0}, ""};
    isl_pw_aff *own = statement_time(statement, dimension->time);
    isl_pw_aff_foreach_piece(own, read_form, &form);
    isl_pw_aff_free(own);
    return form;
}

const char *dimension_name(struct region *r, const struct kernel *kernel,
                           const struct dimension *dimension)
{
    const struct statement *leader = heaviest(kernel->statements);
    const char *name = NULL;
    FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
        const struct form form = form_of(r, statement, dimension);
        if (form.loops.count && (!name || statement == leader))
            name = form.loops.count > 1 ? form.text : counter_name(form.loops.items[0]);
    }
    return name;
}

/* What a dimension is for the whole kernel. */
struct sweep {
    const char *name;
    struct list loops; /* struct loop: for each statement, the innermost that it follows. */
    struct list all;   /* Likewise, with those that it is skewed by. */
};

/* Return what DIMENSION runs along, having added its skewing and fusion. */
static struct sweep follow(struct finder *f, const struct dimension *dimension)
{
    struct region *r = f->r;
    const char *name = dimension_name(r, f->kernel, dimension);
    struct sweep sweep = {.name = name ? quoted(r, name) : NULL};
    FOR_EACH_ITEM (struct statement, statement, f->kernel->statements) {
        const struct form form = form_of(r, statement, dimension);
        if (!form.loops.count)
            continue;
        const struct stmt *innermost = form.loops.items[form.loops.count - 1];
        struct list skewed = {0};
        add_loop(r, &sweep.loops, innermost);
        FOR_EACH_ITEM (struct stmt, s, form.loops)
            add_loop(r, &sweep.all, s);
        add_loop(r, &skewed, innermost);
        if (form.loops.count > 1)
            found(f, "skewing", skewed, "'%s' is skewed to '%s'", counter_name(innermost),
                  form.text);
        f->is_skewed |= form.loops.count > 1;
    }
    if (sweep.loops.count > 1)
        found(f, "fusion", sweep.loops, "the loops of lines %s are fused",
              lines_of(r, sweep.loops));
    return sweep;
}

/* Dimensions that are tiled together. */
struct band {
    struct list names, sizes, loops;
    long lengths[MAX_KERNEL_RANK];
};

static void band_add(struct region *r, struct band *band, const struct sweep *sweep, long size)
{
    if (size == UNCUT)
        return;
    band->lengths[band->names.count] = size;
    list_add(r->arena, &band->names, (void *)sweep->name);
    list_add(r->arena, &band->sizes, arena_printf(r->arena, "%ld", size));
    add_loops(r, &band->loops, sweep->all);
}

static void add_tiling(const struct finder *f, const struct band *band, const char *subject)
{
    struct region *r = f->r;
    struct transformation *t = found(f, "tiling", band->loops, "%s %s iterations of %s", subject,
                                     joined(r, band->sizes, " by "), series(r, band->names, "and"));
    memcpy(t->sizes, band->lengths, sizeof t->sizes);
    t->size_count = band->names.count;
}

static void add_spread(const struct finder *f, const struct sweep *sweep, int axis)
{
    if (f->plan == f->r->cpu_plan)
        found(f, "threads", sweep->loops, "threads share out %s", sweep->name);
    else
        found(f, "threads", sweep->loops, "%s runs along %c of the grid", sweep->name, "xyz"[axis]);
}

void add_dimensions(struct finder *f)
{
    const struct kernel *kernel = f->kernel;
    const bool is_cpu = f->plan == f->r->cpu_plan;
    struct band band = {0};
    struct list waves = {0};
    int axis = 0;
    FOR_EACH_ITEM (struct dimension, dimension, kernel->dimensions) {
        const struct sweep sweep = follow(f, dimension);
        if (sweep.name && dimension->is_on_host)
            found(f, "host-loop", sweep.loops, "the host runs %s in order, around the kernels",
                  sweep.name);
        else if (sweep.name)
            band_add(f->r, &band, &sweep,
                     dimension->size ? dimension->size : (long)kernel->axes[axis].size);
        if (sweep.name && dimension->spread == SPREAD_PARALLEL)
            add_spread(f, &sweep, axis);
        if (dimension->spread == SPREAD_WAVEFRONT)
            add_loops(f->r, &waves, sweep.all);
        axis += !dimension->is_on_host;
    }
    if (band.names.count && is_cpu)
        add_tiling(f, &band, "a tile prefers");
    else if (band.names.count && kernel->is_blockwise && kernel->technique != TECHNIQUE_TEAMS)
        add_tiling(f, &band, "a block takes");
    if (waves.count)
        found(f, "wavefront", waves, "%s",
              is_cpu ? "tiles run as a pipeline: each starts when those before it are done"
                     : "there is a launch for each diagonal of tiles");
}

/* ORDER has some of the struct stmts of a scope. */
static void add_interchange(const struct finder *f, struct list order)
{
    struct region *r = f->r;
    struct list names = {0}, moved = {0};
    for (int i = 0; i < order.count; i++) {
        const struct stmt *s = order.items[i];
        list_add(r->arena, &names, (void *)counter_name(s));
        for (int k = 0; k < order.count; k++)
            if ((k < i) != (((struct stmt *)order.items[k])->number < s->number))
                add_loop(r, &moved, s);
    }
    if (moved.count)
        found(f, "interchange", moved, "the loops are nested as %s", joined(r, names, ", "));
}

/* Add to ORDER the source loops that stand around the first copy of ORIGINAL in the code FIRST.
   Return false if there is none. */
static bool find_nesting(struct region *r, const struct stmt *first, const struct stmt *original,
                         struct list *order)
{
    for (const struct stmt *s = first; s; s = s->next) {
        if (s->scope == original->scope && s->number == original->number)
            return true;
        const int count = order->count;
        struct stmt *loop = s->kind == STMT_FOR ? loop_named(original->scope, s->var->name) : NULL;
        if (loop)
            list_add_once(r->arena, order, loop);
        if ((s->technique != TECHNIQUE_SHORT_ROWS && find_nesting(r, s->body, original, order)) ||
            find_nesting(r, s->otherwise, original, order))
            return true;
        order->count = count;
    }
    return false;
}

static void add_followed(struct region *r, struct list *order, const struct statement *statement,
                         const struct dimension *dimension)
{
    const struct form form = form_of(r, statement, dimension);
    FOR_EACH_ITEM (struct stmt, s, form.loops)
        list_add_once(r->arena, order, s);
}

void add_nesting(const struct finder *f, const struct statement *statement)
{
    struct region *r = f->r;
    const struct list dimensions = f->kernel->dimensions;
    const struct scope *scope = statement->stmt->scope;
    struct list order = {0};
    int hosts = 0;
    while (hosts < dimensions.count && ((struct dimension *)dimensions.items[hosts])->is_on_host)
        add_followed(r, &order, statement, dimensions.items[hosts++]);
    if (f->plan == r->cpu_plan) {
        find_nesting(r, f->kernel->body, statement->stmt, &order);
    } else if (!f->kernel->waves.low) {
        for (int d = dimensions.count - 1; d >= hosts; d--)
            add_followed(r, &order, statement, dimensions.items[d]);
        for (int k = 0; k < scope->depth; k++)
            list_add_once(r->arena, &order, scope->loops[k]);
    }
    add_interchange(f, order);
}

struct list loops_followed(const struct finder *f, bool on_host)
{
    const struct kernel *kernel = f->kernel;
    struct list loops = {0};
    FOR_EACH_ITEM (struct dimension, dimension, kernel->dimensions)
        FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
            const struct form form = form_of(f->r, statement, dimension);
            if (dimension->is_on_host == on_host && form.loops.count)
                add_loop(f->r, &loops, form.loops.items[form.loops.count - 1]);
        }
    return loops;
}
