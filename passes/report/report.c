/* report.c: a source file's regions, their loops and their pieces. */
#include "passes/report/report.h"

#include <errno.h>
#include <stdlib.h>

#include "passes/report/transformations.h"
#include "passes/report/wording.h"

static bool is_improved(const struct region *r)
{
    return r->cpu_plan || r->gpu_plan;
}

static void report_changes_to(struct json *j, const struct loop *loop, struct list transformations,
                              bool is_for_gpu)
{
    json_open(j, is_for_gpu ? "gpu" : "cpu", '[');
    FOR_EACH_ITEM (struct transformation, t, transformations)
        if (t->is_for_gpu == is_for_gpu && list_find(&t->loops, source_loop(loop)) >= 0)
            report_transformation(j, t);
    json_close(j, ']');
}

/* The position of the piece that has LOOP, or -1. */
static int piece_with(const struct report_region *region, const struct loop *loop)
{
    for (int i = 0; loop && i < region->piece_count; i++)
        if (list_find(&region->pieces[i].region->loops, loop) >= 0)
            return i;
    return -1;
}

static const char *verdict_word(const struct report_region *region, const struct remark *verdict)
{
    if (verdict->rule ||
        (verdict->why == WHY_TOO_LONG && verdict->location.handle == region->start.handle))
        return "note";
    return verdict->why == WHY_NONE ? "improved" : "sequential";
}

/* TRANSFORMATIONS has a list for each piece. */
static void report_loop(struct json *j, const struct report_region *region,
                        const struct remark *verdict, const struct list *transformations)
{
    const int piece = piece_with(region, verdict->loop);
    json_open(j, NULL, '{');
    json_location(j, verdict->location);
    json_string(j, "verdict", verdict_word(region, verdict));
    json_string(j, "identifier", why_identifier(verdict->why));
    json_string(j, "text", verdict->text);
    json_string(j, "remedy", why_remedy(verdict->why));
    if (verdict->rule) {
        json_open(j, "rule", '{');
        json_string(j, "name", verdict->rule->name);
        json_string(j, "file", verdict->rule->file);
        json_integer(j, "line", verdict->rule->line);
        json_truth(j, "applied", verdict->why == WHY_NONE);
        json_close(j, '}');
    }
    if (piece >= 0) {
        json_string(j, "counter", verdict->loop->name);
        json_integer(j, "piece", piece);
        json_open(j, "transformations", '{');
        report_changes_to(j, verdict->loop, transformations[piece], false);
        report_changes_to(j, verdict->loop, transformations[piece], true);
        json_close(j, '}');
    }
    json_close(j, '}');
}

static void report_piece(struct json *j, const struct report_unit *unit,
                         const struct report_piece *piece, struct list transformations)
{
    struct region *r = piece->region;
    json_open(j, NULL, '{');
    json_string(j, "file", r->location.name); /* As the profile has it. */
    json_integer(j, "line", r->location.line);
    json_truth(j, "improved", is_improved(r));
    json_truth(j, "in_stay", piece->is_in_stay);
    report_variables(j, r);
    report_dependences(j, r);
    if (is_improved(r)) {
        report_checks(j, r);
        report_plans(j, r, unit, transformations);
    }
    json_close(j, '}');
}

static const char *outcome_of(const struct report_region *region)
{
    for (int i = 0; i < region->piece_count; i++)
        if (is_improved(region->pieces[i].region))
            return region->refusal ? "in-pieces" : "improved";
    return "unchanged";
}

static void report_region(struct json *j, struct library *library, const struct report_unit *unit,
                          const struct report_region *region)
{
    struct list *transformations = NEW_ARRAY(library->arena, struct list, region->piece_count);
    for (int i = 0; i < region->piece_count; i++)
        transformations[i] = find_transformations(region->pieces[i].region);

    json_open(j, NULL, '{');
    json_location(j, region->start);
    json_integer(j, "end_line", region->end.line);
    json_string(j, "function", region->function);
    json_string(j, "outcome", outcome_of(region));
    json_string(j, "refusal", region->refusal);
    json_open(j, "loops", '[');
    for (int i = 0; i < region->verdict_count; i++)
        report_loop(j, region, &region->verdicts[i], transformations);
    json_close(j, ']');
    json_open(j, "pieces", '[');
    for (int i = 0; i < region->piece_count; i++)
        report_piece(j, unit, &region->pieces[i], transformations[i]);
    json_close(j, ']');
    report_listings(j, library, region);
    json_close(j, '}');
}

static void report_unit(FILE *out, const struct report_unit *unit)
{
    struct library library = {arena_new(), {0}};
    struct json j = {.out = out, .depth = 1, .flat_from = 1};
    char *source = realpath(unit->source, NULL);
    fputc('{', out);
    json_string(&j, "source", source ? source : unit->source);
    free(source);
    j.flat_from = 0;
    json_open(&j, "regions", '[');
    for (int i = 0; i < unit->region_count; i++)
        report_region(&j, &library, unit, &unit->regions[i]);
    json_close(&j, ']');
    json_close(&j, '}');
    arena_free(library.arena);
}

int write_report(const struct report_unit *unit, const char *path)
{
    char *entry = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&entry, &size);
    if (!out)
        return errno;
    report_unit(out, unit);
    const int problem = fclose(out) == 0 ? store_entry(path, entry, !unit->region_count) : errno;
    free(entry);
    return problem;
}
