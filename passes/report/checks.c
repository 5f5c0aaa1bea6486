/* checks.c: what a call must pass, or else run the original loops. */
#include <string.h>

#include "passes/analysis/survey.h"
#include "passes/report/report.h"
#include "passes/report/wording.h"

enum {
    MOST_NAMED = 6
};

static void report_check(struct json *j, const char *kind, const char *failure,
                         const char *requirement)
{
    json_open_flat(j, NULL, '{');
    json_string(j, "kind", kind);
    json_string(j, "fails_if", failure);
    json_string(j, "requires", requirement);
    json_close(j, '}');
}

/* Like emit_check, which leaves out a test of cost if the region names its target. */
static void report_assumption(struct json *j, struct region *r, const struct assumption *a)
{
    if (!a->holds && r->options.preferred == C2CUDA_TARGET_AUTO)
        report_check(j, "cost", a->reason, NULL);
    else if (a->holds && last_survey_in(a->holds))
        report_check(j, "data", a->reason, NULL);
    else if (a->holds)
        report_check(j, "sizes", a->reason, a->excluded ? brief_text(r, a->holds) : NULL);
}

/* The runtime compares what is stored at OWNER, an array or a cell, with all other memory. */
static void report_overlap(struct json *j, struct region *r, const void *owner, const char *name)
{
    struct list others = {0};
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->footprint && array != owner && others.count <= MOST_NAMED)
            list_add(r->arena, &others, (void *)quoted(r, array->name));
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        if (cell != owner && cell->initial->name && others.count <= MOST_NAMED)
            list_add(r->arena, &others, (void *)quoted(r, cell->initial->name));
    if (others.count > MOST_NAMED)
        others.items[MOST_NAMED] = "any other array";
    if (others.count)
        report_check(j, "overlap",
                     arena_printf(r->arena, "'%s' overlaps %s", name, series(r, others, "or")),
                     NULL);
}

static void report_array_checks(struct json *j, struct region *r, const struct array *array)
{
    if (array->is_stored)
        report_overlap(j, r, array, array->name);
    if (array->is_stored && array->table_depth)
        report_check(j, "overlap", arena_printf(r->arena, "the rows of '%s' overlap", array->name),
                     NULL);
    if (array->must_be_mapped)
        report_check(j, "memory",
                     arena_printf(r->arena, "'%s' is shorter than the loop", array->name), NULL);
}

void report_checks(struct json *j, struct region *r)
{
    json_open(j, "checks", '[');
    const struct assumption *last = NULL;
    FOR_EACH_ITEM (struct assumption, assumption, r->analysis->assumptions) {
        /* The two ends of a range are tested one after the other. */
        if (!last || strcmp(last->reason, assumption->reason) != 0)
            report_assumption(j, r, assumption);
        last = assumption;
    }
    FOR_EACH_ITEM (struct survey, survey, r->analysis->surveys)
        report_check(j, "memory", survey->failure, NULL);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->footprint)
            report_array_checks(j, r, array);
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        if (cell->current && cell->initial->name)
            report_overlap(j, r, cell, cell->initial->name);
    json_close(j, ']');
}
