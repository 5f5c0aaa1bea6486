#include "passes/report/transformations.h"

#include "passes/analysis/context.h"
#include "passes/emit/emit.h"
#include "passes/gpu/blocks.h"
#include "passes/report/finder.h"

/* The kernel that KERNEL continues the reduction of, or KERNEL itself. */
static const struct kernel *head_of(const struct plan *plan, const struct kernel *kernel)
{
    for (int i = plan->kernels.count - 1; i >= 0; i--)
        if (((struct kernel *)plan->kernels.items[i])->next == kernel)
            kernel = plan->kernels.items[i];
    return kernel;
}

/* Add to LOOPS those around and inside the struct STATEMENTS. */
static void gather_loops(struct region *r, struct list *loops, struct list statements)
{
    FOR_EACH_ITEM (struct statement, statement, statements) {
        const struct list inner = loops_inside(r, statement->stmt);
        for (int k = 0; k < statement->stmt->scope->depth; k++)
            add_loop(r, loops, statement->stmt->scope->loops[k]);
        add_loops(r, loops, inner);
    }
}

struct list loops_of_kernel(struct region *r, const struct plan *plan, const struct kernel *kernel)
{
    struct list loops = {0};
    gather_loops(r, &loops, head_of(plan, kernel)->statements);
    gather_loops(r, &loops, kernel->statements);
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
        [TECHNIQUE_COLUMNS] = {"coarsening", "a thread takes several iterations"},
    };
    const struct kernel *kernel = f->kernel;
    long points = 1;
    for (int d = 0; d < kernel->rank; d++)
        points *= (long)kernel->axes[d].size;
    if (kernel->technique == TECHNIQUE_PRODUCT) {
        points /= block_threads(kernel);
        set_sizes(
            found(f, "register-tile", loops, "a thread keeps %ld results in registers", points),
            points, 0);
    } else if (kernel->technique) {
        found(f, phrases[kernel->technique].kind, loops, "%s", phrases[kernel->technique].text);
    }
}

static void add_memories(const struct finder *f, struct list loops)
{
    const long bytes = shared_bytes(f->kernel);
    if (bytes)
        set_sizes(
            found(f, "shared-memory", loops, "a block uses %ld bytes of shared memory", bytes),
            bytes, 0);
    FOR_EACH_ITEM (struct table, table, f->kernel->tables)
        found(f, "constants", loops, "'%s' is passed by value", table->array->name);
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
    FOR_EACH_ITEM (struct stmt, s, f->kernel->dealt) {
        struct list dealt = {0};
        add_loop(f->r, &dealt, s);
        found(f, "threads", dealt, "threads share out '%s'", counter_name(s));
    }
    if (head == f->kernel)
        found(f, "reduction", loops,
              "parts of the loop run in parallel, and their results are merged");
    else
        found(f, "reduction", (struct list){0}, "this continues the reduction of kernel %d",
              head->number);
    return loops;
}

static void add_kernel(struct finder *f)
{
    const struct kernel *kernel = f->kernel, *twin = tiled_twin(f->plan, kernel);
    if (twin) {
        found(f, "untiled", (struct list){0},
              "this runs instead of kernel %d if its tiles would be nearly empty", twin->number);
        return;
    }
    add_dimensions(f);
    struct list loops = add_reduction(f, head_of(f->plan, kernel));
    if (!loops.count) {
        loops = loops_followed(f, false);
        if (!kernel->rank)
            found(f, "one-thread", loops, "one thread runs this kernel");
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
    struct list own = {0}, split = {0};
    if (tiled_twin(f->plan, f->kernel) || head_of(f->plan, f->kernel) != f->kernel)
        return;
    gather_loops(f->r, &own, f->kernel->statements);
    const struct list hosts = loops_followed(f, true);
    FOR_EACH_ITEM (struct loop, loop, own)
        if (list_find(&hosts, loop) < 0)
            list_add(f->r->arena, list_find(seen, loop) < 0 ? seen : &split, loop);
    if (split.count)
        found(f, "distribution", split, "the loop%s of line%s %s %s split over several kernels",
              split.count > 1 ? "s" : "", split.count > 1 ? "s" : "", lines_of(f->r, split),
              split.count > 1 ? "are" : "is");
}

static void add_plan(struct region *r, const struct plan *plan, struct list *all)
{
    struct list seen = {0};
    for (int i = 0; plan && i < plan->kernels.count; i++) {
        struct finder f = {.r = r,
                           .plan = plan,
                           .kernel = plan->kernels.items[i],
                           .all = all,
                           .first = all->count,
                           .isa = isa_in_use(r, C2CUDA_ISA_AVX2)};
        budget_renew(r);
        add_kernel(&f);
        add_distribution(&f, &seen);
    }
}

struct list find_transformations(struct region *r)
{
    struct list all = {0};
    add_plan(r, r->cpu_plan, &all);
    add_plan(r, r->gpu_plan, &all);
    return all;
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
