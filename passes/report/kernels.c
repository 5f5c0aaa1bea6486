/* kernels.c: each kernel's origin, shape and text. */
#include <stdlib.h>
#include <string.h>

#include "passes/analysis/context.h"
#include "passes/cpu/cpu.h"
#include "passes/emit/emit.h"
#include "passes/gpu/blocks.h"
#include "passes/ir/print.h"
#include "passes/report/report.h"
#include "passes/report/transformations.h"
#include "passes/report/wording.h"

typedef void kernel_emitter(struct emitter *e, const struct kernel *kernel);

/* Add what EMIT writes for KERNEL as the lines KEY, or throw it away if J is null. */
static void report_text(struct json *j, const char *key, struct emitter *e, kernel_emitter *emit,
                        const struct kernel *kernel)
{
    char *text = NULL;
    size_t size = 0;
    e->out = open_memstream(&text, &size);
    if (!e->out)
        return;
    emit(e, kernel);
    if (fclose(e->out) == 0 && j) {
        json_open(j, key, '[');
        for (char *rest = text; rest && rest[strspn(rest, "\n")];)
            json_string(j, NULL, strsep(&rest, "\n"));
        json_close(j, ']');
    }
    free(text);
}

/* Variables get their spellings from the environment. */
static void emit_spellings(struct emitter *e, const struct kernel *kernel)
{
    (void)kernel;
    emit_environment(e, e->r->gpu_plan != NULL);
}

/* The axes of reductions, teams and a device's wavefronts count parts, groups and tiles. */
static const char *axis_name(struct region *r, const struct kernel *kernel, int d)
{
    const int at = kernel->dimensions.count - kernel->rank + d;
    const struct dimension *dimension = at < 0 ? NULL : kernel->dimensions.items[at];
    const struct axis *axis = &kernel->axes[d];
    if (dimension && !dimension->is_on_host && !dimension->size &&
        (d || kernel->technique != TECHNIQUE_TEAMS))
        return dimension_name(r, kernel, dimension);
    return axis->low == axis->high ? axis->low->name : "part";
}

/* A bound that has cases says less than the kernel's text does. */
static const char *bound_text(struct region *r, struct expr *bound)
{
    const struct expr *plain = brief_form(r, bound);
    return plain && !expr_has_op(plain, OP_SELECT) ? expr_describe(r, plain) : NULL;
}

static void report_axes(struct json *j, struct region *r, const struct kernel *kernel, bool is_gpu)
{
    budget_renew(r);
    json_open(j, "axes", '[');
    for (int d = 0; d < kernel->rank; d++) {
        const struct axis *axis = &kernel->axes[d];
        json_open_flat(j, NULL, '{');
        json_string(j, "name", axis_name(r, kernel, d));
        json_string(j, "first", bound_text(r, axis->first));
        json_string(j, "last", bound_text(r, axis->last));
        json_integer(j, "size", axis->size == UNCUT ? 0 : (long)axis->size);
        json_truth(j, "independent", is_gpu || d < kernel->independent);
        json_close(j, '}');
    }
    json_close(j, ']');
}

static void report_launch(struct json *j, struct region *r, const struct kernel *kernel,
                          bool is_gpu)
{
    json_open(j, "launch", '{');
    report_axes(j, r, kernel, is_gpu);
    if (is_gpu) {
        json_open_flat(j, "block", '[');
        for (int d = 0; d < GRID_RANK; d++) {
            const long points = d < kernel->rank ? (long)kernel->axes[d].size : 1;
            json_integer(j, NULL, kernel->is_blockwise ? kernel->block[d] : points);
        }
        json_close(j, ']');
        json_integer(j, "shared_bytes", shared_bytes(kernel));
    }
    json_open_flat(j, "for_each", '[');
    FOR_EACH_ITEM (struct var, counter, kernel->outer)
        if (counter->name)
            json_string(j, NULL, counter->name);
    json_close(j, ']');
    json_close(j, '}');
}

static void report_origin(struct json *j, struct region *r, const struct plan *plan,
                          const struct kernel *kernel, struct list transformations)
{
    const struct list loops = loops_of_kernel(r, plan, kernel);
    json_open(j, "loops", '[');
    FOR_EACH_ITEM (struct loop, loop, loops) {
        json_open_flat(j, NULL, '{');
        json_string(j, "counter", loop->name);
        json_location(j, loop->location);
        json_close(j, '}');
    }
    json_close(j, ']');
    json_open(j, "transformations", '[');
    FOR_EACH_ITEM (struct transformation, t, transformations)
        if (t->kernel == kernel)
            report_transformation(j, t);
    json_close(j, ']');
}

static void report_code(struct json *j, struct emitter *e, const struct report_unit *unit,
                        const struct kernel *kernel, bool is_gpu)
{
    json_open(j, "code", '{');
    e->dialect = DIALECT_C;
    if (!is_gpu)
        report_text(j, "c", e, emit_cpu_kernel, kernel);
    e->dialect = DIALECT_CUDA;
    if (is_gpu && unit->has_cuda)
        report_text(j, "cuda", e, emit_device_kernel, kernel);
    e->dialect = DIALECT_OPENCL;
    if (is_gpu && unit->has_opencl)
        report_text(j, "opencl", e, emit_device_kernel, kernel);
    json_close(j, '}');
}

static void report_plan(struct json *j, struct region *r, const struct report_unit *unit,
                        const struct plan *plan, struct list transformations)
{
    const bool is_gpu = plan == r->gpu_plan;
    struct emitter e = emitter_for(r, NULL);
    if (!is_gpu)
        report_text(NULL, NULL, &e, emit_spellings, NULL);
    json_open(j, is_gpu ? "gpu" : "cpu", '{');
    if (is_gpu)
        json_truth(j, "can_run_in_slabs", plan->slabs != NULL);
    json_open(j, "kernels", '[');
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels) {
        json_open(j, NULL, '{');
        json_integer(j, "number", kernel->number);
        report_origin(j, r, plan, kernel, transformations);
        report_launch(j, r, kernel, is_gpu);
        report_code(j, &e, unit, kernel, is_gpu);
        json_close(j, '}');
    }
    json_close(j, ']');
    json_close(j, '}');
}

void report_plans(struct json *j, struct region *r, const struct report_unit *unit,
                  struct list transformations)
{
    if (r->cpu_plan)
        report_plan(j, r, unit, r->cpu_plan, transformations);
    if (r->gpu_plan)
        report_plan(j, r, unit, r->gpu_plan, transformations);
    else
        json_string(j, "why_no_gpu", r->why_no_gpu);
}
