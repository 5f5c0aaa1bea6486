#include "passes/dump.h"

#include <stdlib.h>

#include "passes/analysis/survey.h"
#include "passes/ir/print.h"
#include "passes/transform/plan.h"

/* Describing allocates in the region's arena, and changes nothing else. */
static const char *describe(const struct region *r, const struct expr *e)
{
    return expr_describe((struct region *)r, e);
}

static void print_isl(FILE *out, char *text)
{
    fprintf(out, "    %s\n", text ? text : "unknown");
    free(text);
}

void dump_graph(FILE *out, const struct region *r)
{
    region_print(out, r);
}

void dump_tree(FILE *out, const struct region *r)
{
    struct region tree = *r;
    tree.blocks = (struct list){0};
    region_print(out, &tree);
}

void dump_assumptions(FILE *out, const struct region *r)
{
    FOR_EACH_ITEM (struct assumption, assumption, r->analysis->assumptions)
        fprintf(out, "  check whether %s\n", assumption->reason);
}

void dump_arrays(FILE *out, const struct region *r)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        fprintf(out, "  %s '%s'", array->private_from ? "private" : "shared", array->name);
        for (int d = 0; d < array->rank; d++)
            fprintf(out, "%s %s", d ? "," : ", strides",
                    describe(r, poly_to_expr((struct region *)r, array->strides[d])));
        fputc('\n', out);
        FOR_EACH_ITEM (struct access, access, array->accesses) {
            if (!array->rank)
                break;
            fprintf(out, "  %s %s\n", access->is_store ? "store" : "load", access->text);
            print_isl(out, access->relation ? isl_map_to_str(access->relation) : NULL);
        }
    }
}

void dump_surveys(FILE *out, const struct region *r)
{
    FOR_EACH_ITEM (struct survey, survey, r->analysis->surveys)
        FOR_EACH_ITEM (struct stmt, sweep, survey->sweeps)
            stmts_print(out, sweep, 1);
}

void dump_loops(FILE *out, const struct region *r)
{
    const struct analysis *analysis = r->analysis;
    FOR_EACH_ITEM (struct loop, loop, r->loops)
        fprintf(out, "  line %d: %s\n", loop->location.line,
                loop->cause ? loop->cause : "independent");
    fprintf(out, "  pairs decided by gcd %d, banerjee %d, isl %d\n", analysis->decided_by_gcd,
            analysis->decided_by_banerjee, analysis->decided_by_isl);
}

void dump_model(FILE *out, const struct region *r)
{
    dump_tree(out, r);
    print_isl(out, isl_schedule_to_str(r->analysis->original));
}

void dump_dependences(FILE *out, const struct region *r)
{
    print_isl(out, isl_union_map_to_str(r->analysis->dependences));
}

void dump_work(FILE *out, const struct region *r)
{
    fprintf(out, "  %s\n", describe(r, r->work));
}

void dump_cpu_plan(FILE *out, const struct region *r)
{
    plan_print(out, r->cpu_plan);
}

void dump_gpu_plan(FILE *out, const struct region *r)
{
    plan_print(out, r->gpu_plan);
}

void dump_appraisal(FILE *out, const struct region *r)
{
    const struct appraisal *appraisal = &r->appraisal;
    fprintf(out, "  the same bits on %s\n",
            appraisal->flags & C2CUDA_REGION_SAME_ON_DEVICE ? "every target"
            : appraisal->flags & C2CUDA_REGION_SAME_ON_CPU  ? "the CPU"
                                                            : "no other target");
    fprintf(out, "  least work %d\n", appraisal->least_work);
    for (int i = 0; appraisal->least_length && i < appraisal->lengths.count; i++)
        fprintf(out, "  small if %s < %d\n", describe(r, appraisal->lengths.items[i]),
                appraisal->least_length);
    if (appraisal->chain)
        fprintf(out, "  chain %s\n", describe(r, appraisal->chain));
}

void dump_verdicts(FILE *out, const struct region *r)
{
    FOR_EACH_ITEM (struct remark, remark, r->remarks)
        fprintf(out, "  line %d: %s\n", remark->location.line, remark->text);
}
