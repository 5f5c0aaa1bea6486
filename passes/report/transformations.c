/* transformations.c: skewing, fusion and tiling show in a kernel's dimensions, interchange in the
   order of its loops, and the rest in the techniques that the mappings record. */
#include "passes/report/transformations.h"

#include <stdarg.h>
#include <string.h>

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/cpu/contraction.h"
#include "passes/emit/emit.h"
#include "passes/gpu/blocks.h"
#include "passes/report/wording.h"
#include "passes/transform/times.h"

enum {
    LONGEST_TEXT = 1024,
    MOST_NAMED = 8
};

struct finder {
    struct region *r;
    const struct plan *plan;
    const struct kernel *kernel;
    struct list *found;
    int first; /* The position there of the kernel's first. */
    bool is_skewed;
    int isa;
};

static void add_loop(struct region *r, struct list *loops, const struct stmt *s)
{
    if (s->loop && s->loop->location.line)
        list_add_once(r->arena, loops, source_loop(s->loop));
}

/* One that the kernel has already gets LOOPS too, and is returned without its sizes. */
__attribute__((format(printf, 4, 5))) static struct transformation *
add(const struct finder *f, const char *kind, struct list loops, const char *format, ...)
{
    struct region *r = f->r;
    char text[LONGEST_TEXT];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    struct transformation *t = NULL;
    for (int i = f->first; i < f->found->count; i++)
        if (strcmp(((struct transformation *)f->found->items[i])->text, text) == 0)
            t = f->found->items[i];
    if (!t) {
        t = NEW(r->arena, struct transformation);
        *t = (struct transformation){.kind = kind,
                                     .text = arena_printf(r->arena, "%s", text),
                                     .is_for_gpu = f->plan == r->gpu_plan,
                                     .kernel = f->kernel};
        list_add(r->arena, f->found, t);
    }
    FOR_EACH_ITEM (struct loop, loop, loops)
        list_add_once(r->arena, &t->loops, loop);
    t->size_count = 0;
    return t;
}

static void set_sizes(struct transformation *t, long rows, long lanes)
{
    t->sizes[0] = rows;
    t->sizes[1] = lanes;
    t->size_count = lanes ? 2 : 1;
}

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

static const char *lines_of(struct region *r, struct list loops)
{
    struct list lines = {0};
    FOR_EACH_ITEM (struct loop, loop, loops)
        if (lines.count <= MOST_NAMED)
            list_add(r->arena, &lines,
                     lines.count == MOST_NAMED ? "others"
                                               : arena_printf(r->arena, "%d", loop->location.line));
    return series(r, lines, "and");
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
    const struct statement *leader = heaviest(f->kernel->statements);
    struct sweep sweep = {0};
    FOR_EACH_ITEM (struct statement, statement, f->kernel->statements) {
        const struct form form = form_of(r, statement, dimension);
        if (!form.loops.count)
            continue;
        const struct stmt *innermost = form.loops.items[form.loops.count - 1];
        struct list skewed = {0};
        if (!sweep.name || statement == leader)
            sweep.name = quoted(r, form.loops.count > 1 ? form.text : counter_name(innermost));
        add_loop(r, &sweep.loops, innermost);
        FOR_EACH_ITEM (struct stmt, s, form.loops)
            add_loop(r, &sweep.all, s);
        add_loop(r, &skewed, innermost);
        if (form.loops.count > 1)
            add(f, "skewing", skewed, "'%s' is skewed to '%s'", counter_name(innermost), form.text);
        f->is_skewed |= form.loops.count > 1;
    }
    if (sweep.loops.count > 1)
        add(f, "fusion", sweep.loops, "the loops of lines %s are fused", lines_of(r, sweep.loops));
    return sweep;
}

/* Dimensions that are tiled together. */
struct band {
    struct list names, sizes, loops;
    long lengths[MAX_KERNEL_RANK];
};

static void band_add(struct region *r, struct band *band, const struct sweep *sweep, long size)
{
    band->lengths[band->names.count] = size;
    list_add(r->arena, &band->names, (void *)sweep->name);
    list_add(r->arena, &band->sizes, arena_printf(r->arena, "%ld", size));
    FOR_EACH_ITEM (struct loop, loop, sweep->all)
        list_add_once(r->arena, &band->loops, loop);
}

static void add_tiling(const struct finder *f, const struct band *band, const char *subject)
{
    struct region *r = f->r;
    struct transformation *t = add(f, "tiling", band->loops, "%s %s iterations of %s", subject,
                                   joined(r, band->sizes, " by "), series(r, band->names, "and"));
    memcpy(t->sizes, band->lengths, sizeof t->sizes);
    t->size_count = band->names.count;
}

static void add_spread(const struct finder *f, const struct sweep *sweep, int axis)
{
    if (f->plan == f->r->cpu_plan)
        add(f, "threads", sweep->loops, "threads share out %s", sweep->name);
    else
        add(f, "threads", sweep->loops, "%s runs along %c of the grid", sweep->name, "xyz"[axis]);
}

static void add_dimensions(struct finder *f)
{
    const struct kernel *kernel = f->kernel;
    const bool is_cpu = f->plan == f->r->cpu_plan;
    struct band band = {0};
    bool is_wavefront = false;
    int axis = 0;
    FOR_EACH_ITEM (struct dimension, dimension, kernel->dimensions) {
        const struct sweep sweep = follow(f, dimension);
        if (sweep.name && dimension->is_on_host)
            add(f, "host-loop", sweep.loops, "the host runs %s in order, around the kernels",
                sweep.name);
        else if (sweep.name)
            band_add(f->r, &band, &sweep,
                     dimension->size ? dimension->size : (long)kernel->axes[axis].size);
        if (sweep.name && dimension->spread == SPREAD_PARALLEL)
            add_spread(f, &sweep, axis);
        is_wavefront |= dimension->spread == SPREAD_WAVEFRONT;
        axis += !dimension->is_on_host;
    }
    if (band.names.count && is_cpu)
        add_tiling(f, &band, "a tile has up to");
    else if (band.names.count && kernel->is_blockwise && kernel->technique != TECHNIQUE_TEAMS)
        add_tiling(f, &band, "a block takes");
    if (is_wavefront)
        add(f, "wavefront", band.loops, "%s",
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
        add(f, "interchange", moved, "the loops are nested as %s", joined(r, names, ", "));
}

static bool is_named(const struct stmt *s, const char *name)
{
    return s->kind == STMT_FOR && s->var->name && name && strcmp(s->var->name, name) == 0;
}

/* Generated loops have the names of the counters that they stand for.  Return null unless just one
   loop of SCOPE has NAME. */
static struct stmt *loop_named(const struct scope *scope, const char *name)
{
    struct stmt *found = NULL;
    int count = 0;
    for (int k = 0; k < scope->depth; k++)
        if (is_named(scope->loops[k], name) && ++count)
            found = scope->loops[k];
    return count == 1 ? found : NULL;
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
        if (find_nesting(r, s->body, original, order) ||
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

/* On a device, x is the innermost of the loops that threads share out. */
static void add_nesting(const struct finder *f, const struct statement *statement)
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

/* A search of generated code for the loops that go by NAME. */
struct namesakes {
    struct region *r;
    const char *name;
    struct list loops; /* Of the source. */
    long step;         /* The longest. */
    int lanes;         /* Of the widest vector. */
};

static void note_namesake(struct stmt *s, void *data)
{
    struct namesakes *n = data;
    const struct stmt *source = s->scope ? loop_named(s->scope, n->name) : NULL;
    if (source)
        add_loop(n->r, &n->loops, source);
    if (s->replaced)
        stmt_visit((struct stmt *)s->replaced, note_namesake, n);
    if (is_named(s, n->name)) {
        add_loop(n->r, &n->loops, s);
        n->step = s->step > n->step ? (long)s->step : n->step;
    }
}

static void note_lanes(struct expr *e, void *data)
{
    struct namesakes *n = data;
    n->lanes = e->lanes > n->lanes ? e->lanes : n->lanes;
}

/* What has become in CODE of LOOP, which is generated. */
static struct namesakes trace(struct region *r, const struct stmt *code, const struct stmt *loop)
{
    struct namesakes n = {r, loop->var->name, {0}, 1, 1};
    stmt_visit((struct stmt *)code, note_namesake, &n);
    stmt_visit_exprs((struct stmt *)code, note_lanes, &n);
    return n;
}

static const char *isa_phrase(const struct finder *f)
{
    static const char *const phrases[C2CUDA_ISA_COUNT] = {"", " with AVX2", " with AVX-512"};
    return phrases[f->isa];
}

static void add_register_tile(const struct finder *f, const struct stmt *s, long rows, long lanes,
                              const char *subject)
{
    const struct stmt *outer = s->kind == STMT_CONTRACT ? s->body : s->replaced;
    struct list loops = trace(f->r, s, outer).loops;
    if (s->kind == STMT_CONTRACT || outer->role == ROLE_ROWS) {
        const struct list inner = trace(f->r, s, outer->body).loops;
        FOR_EACH_ITEM (struct loop, loop, inner)
            list_add_once(f->r->arena, &loops, loop);
    }
    set_sizes(add(f, "register-tile", loops, "%s %ld by %ld results in registers%s", subject, rows,
                  lanes, isa_phrase(f)),
              rows, lanes);
}

static void add_technique(const struct finder *f, const struct stmt *s)
{
    const struct stmt *loop = s->replaced;
    const struct namesakes n = trace(f->r, s, loop);
    const char *name = counter_name(loop);
    if (s->technique == TECHNIQUE_REGISTER_TILE && loop->role == ROLE_ROWS)
        add_register_tile(f, s, n.step, trace(f->r, s, loop->body).step, "a thread keeps");
    else if (s->technique == TECHNIQUE_REGISTER_TILE)
        add_register_tile(f, s, 1, n.step, "a thread keeps");
    else if (s->technique == TECHNIQUE_LANES)
        set_sizes(add(f, "vectors", n.loops, "%d iterations of '%s' share a vector%s", n.lanes,
                      name, isa_phrase(f)),
                  n.lanes, 0);
    else if (s->technique == TECHNIQUE_DIAGONALS)
        set_sizes(add(f, "diagonals", n.loops,
                      "%ld iterations of '%s' go together, each one step behind the last", n.step,
                      name),
                  n.step, 0);
    else if (s->technique == TECHNIQUE_DISTANCES)
        add(f, "vectors", n.loops, "the distances between bytes are summed in vectors");
    else if (s->technique == TECHNIQUE_INTERIOR)
        add(f, "interior", n.loops, "the interior of '%s' runs without its borders' tests", name);
    else
        add(f, "interchange", n.loops, "where rows are short, '%s' runs outside the loop over them",
            name);
}

/* Only an interior and a branch for short rows have code inside that was tuned by itself. */
static void add_tuning(const struct finder *f, const struct stmt *first)
{
    for (const struct stmt *s = first; s; s = s->next) {
        if (s->kind == STMT_CONTRACT) {
            const struct register_tile *tile = &s->contraction->tiles[f->isa];
            add_register_tile(f, s, tile->rows, tile->lanes,
                              "operands are packed for the caches, and a thread keeps");
            continue;
        }
        if (s->technique)
            add_technique(f, s);
        else if (s->kind == STMT_FOR && s->role == ROLE_VECTOR)
            add(f, "vectors", trace(f->r, s, s).loops, "'%s' is left to GCC's vectoriser",
                counter_name(s));
        if (!s->technique || s->technique == TECHNIQUE_INTERIOR ||
            s->technique == TECHNIQUE_SHORT_ROWS) {
            add_tuning(f, s->body);
            add_tuning(f, s->otherwise);
        }
    }
}

/* The kernel that KERNEL continues the reduction of, or KERNEL itself. */
static const struct kernel *head_of(const struct plan *plan, const struct kernel *kernel)
{
    for (int i = plan->kernels.count - 1; i >= 0; i--)
        if (((struct kernel *)plan->kernels.items[i])->next == kernel)
            kernel = plan->kernels.items[i];
    return kernel;
}

struct gathering {
    struct region *r;
    struct list loops;
};

static void gather_loop(struct stmt *s, void *data)
{
    struct gathering *g = data;
    if (stmt_is_loop(s))
        add_loop(g->r, &g->loops, s);
}

static void gather_loops(struct gathering *g, struct list statements)
{
    FOR_EACH_ITEM (struct statement, statement, statements) {
        for (int k = 0; k < statement->stmt->scope->depth; k++)
            gather_loop(statement->stmt->scope->loops[k], g);
        stmt_visit(statement->stmt, gather_loop, g);
    }
}

struct list loops_of_kernel(struct region *r, const struct plan *plan, const struct kernel *kernel)
{
    struct gathering g = {r, {0}};
    gather_loops(&g, head_of(plan, kernel)->statements);
    gather_loops(&g, kernel->statements);
    return g.loops;
}

/* The loops that the host runs around the kernel, or else those that its threads or tiles follow.
 */
static struct list loops_followed(const struct finder *f, const struct kernel *kernel, bool on_host)
{
    struct list loops = {0};
    FOR_EACH_ITEM (struct dimension, dimension, kernel->dimensions)
        FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
            const struct form form = form_of(f->r, statement, dimension);
            if (dimension->is_on_host == on_host && form.loops.count)
                add_loop(f->r, &loops, form.loops.items[form.loops.count - 1]);
        }
    return loops;
}

static void add_reshaping(const struct finder *f, struct list loops)
{
    static const struct {
        const char *kind, *text;
    } phrases[] = {
        [TECHNIQUE_TABLES] = {"tables", "costly values that rows share are computed once a tile"},
        [TECHNIQUE_SQUARES] = {"reordering", "reversed places are visited in squares"},
        [TECHNIQUE_TEAMS] = {"teams", "a team of threads shares out each iteration's inner loops"},
        [TECHNIQUE_ROW_PANELS] = {"coalescing",
                                  "a block moves pieces of its threads' rows together"},
        [TECHNIQUE_WINDOWS] = {"windows", "a block copies what its tile reaches to shared memory"},
        [TECHNIQUE_COLUMNS] = {"coarsening",
                               "a thread takes several iterations, which share loads"},
    };
    const struct kernel *kernel = f->kernel;
    long points = 1;
    for (int d = 0; d < kernel->rank; d++)
        points *= (long)kernel->axes[d].size;
    if (kernel->technique == TECHNIQUE_PRODUCT) {
        points /= block_threads(kernel);
        set_sizes(add(f, "register-tile", loops, "a thread keeps %ld results in registers", points),
                  points, 0);
    } else if (kernel->technique) {
        add(f, phrases[kernel->technique].kind, loops, "%s", phrases[kernel->technique].text);
    }
}

static void add_memories(const struct finder *f, struct list loops)
{
    const long bytes = shared_bytes(f->kernel);
    if (bytes)
        set_sizes(add(f, "shared-memory", loops, "a block uses %ld bytes of shared memory", bytes),
                  bytes, 0);
    FOR_EACH_ITEM (struct table, table, f->kernel->tables)
        add(f, "constants", loops, "'%s' is passed by value", table->array->name);
}

static const struct kernel *tiled_twin(const struct plan *plan, const struct kernel *kernel)
{
    FOR_EACH_ITEM (struct kernel, other, plan->kernels)
        if (other->untiled == kernel)
            return other;
    return NULL;
}

static struct list add_reduction(const struct finder *f, const struct kernel *head)
{
    const struct statement *statement = head->statements.count ? head->statements.items[0] : NULL;
    struct list loops = {0};
    if (!statement || !statement->reduces || !head->next)
        return loops;
    list_add(f->r->arena, &loops, source_loop(statement->reduces));
    if (head == f->kernel)
        add(f, "reduction", loops,
            "parts of the loop run in parallel, and their results are merged");
    else
        add(f, "reduction", (struct list){0}, "this continues the reduction of kernel %d",
            head->number);
    return loops;
}

static void add_kernel(struct finder *f)
{
    const struct kernel *kernel = f->kernel, *twin = tiled_twin(f->plan, kernel);
    if (twin) {
        add(f, "untiled", (struct list){0},
            "this runs instead of kernel %d if its tiles would be nearly empty", twin->number);
        return;
    }
    add_dimensions(f);
    struct list loops = add_reduction(f, head_of(f->plan, kernel));
    if (!loops.count) {
        loops = loops_followed(f, kernel, false);
        if (!kernel->rank)
            add(f, "one-thread", loops, "one thread runs this kernel");
        FOR_EACH_ITEM (struct statement, statement, kernel->statements)
            if (!f->is_skewed)
                add_nesting(f, statement);
    }
    add_reshaping(f, loops);
    add_memories(f, loops);
    if (f->plan == f->r->cpu_plan)
        add_tuning(f, kernel->variants[f->isa] ? kernel->variants[f->isa] : kernel->body);
}

/* SEEN has the loops that earlier kernels run, rather than the host. */
static void add_distribution(const struct finder *f, struct list *seen)
{
    struct gathering own = {f->r, {0}};
    struct list split = {0};
    if (tiled_twin(f->plan, f->kernel) || head_of(f->plan, f->kernel) != f->kernel)
        return;
    gather_loops(&own, f->kernel->statements);
    const struct list hosts = loops_followed(f, f->kernel, true);
    FOR_EACH_ITEM (struct loop, loop, own.loops)
        if (list_find(&hosts, loop) < 0)
            list_add(f->r->arena, list_find(seen, loop) < 0 ? seen : &split, loop);
    if (split.count)
        add(f, "distribution", split, "the loop%s of line%s %s %s split over several kernels",
            split.count > 1 ? "s" : "", split.count > 1 ? "s" : "", lines_of(f->r, split),
            split.count > 1 ? "are" : "is");
}

static void add_plan(struct region *r, const struct plan *plan, struct list *found)
{
    struct list seen = {0};
    for (int i = 0; plan && i < plan->kernels.count; i++) {
        struct finder f = {r,
                           plan,
                           plan->kernels.items[i],
                           found,
                           found->count,
                           false,
                           isa_in_use(r, C2CUDA_ISA_AVX2)};
        budget_renew(r);
        add_kernel(&f);
        add_distribution(&f, &seen);
    }
}

struct list find_transformations(struct region *r)
{
    struct list found = {0};
    add_plan(r, r->cpu_plan, &found);
    add_plan(r, r->gpu_plan, &found);
    return found;
}

void report_transformation(struct json *j, const struct transformation *t)
{
    json_open_flat(j, NULL, '{');
    json_string(j, "kind", t->kind);
    json_string(j, "text", t->text);
    json_integer(j, "kernel", t->kernel->number);
    if (t->size_count) {
        json_open(j, "sizes", '[');
        for (int i = 0; i < t->size_count; i++)
            json_integer(j, NULL, t->sizes[i]);
        json_close(j, ']');
    }
    json_close(j, '}');
}
