#include "tools/study.h"

#include <stdlib.h>
#include <string.h>

const struct target_names target_names[TARGETS] = {
    {"cuda", "CUDA"}, {"opencl", "OpenCL"}, {"cpu", "CPU"}, {"serial", "Original loops"}};

const char *as_text(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *text_of(const json_t *object, const char *key)
{
    return as_text(json_object_get(object, key));
}

double number_of(const json_t *object, const char *key)
{
    const double number = json_number_value(json_object_get(object, key));
    return number > 0 && number < 1e19 ? number : 0;
}

long line_of(const json_t *object)
{
    return (int)json_integer_value(json_object_get(object, "line"));
}

bool same_place(const struct place *a, const struct place *b)
{
    return a->line == b->line && strcmp(a->function, b->function) == 0 &&
           strcmp(a->file, b->file) == 0;
}

void study_notice(struct study *study, const char *text)
{
    FOR_EACH_ITEM (const char, other, study->notices)
        if (strcmp(other, text) == 0)
            return;
    list_add(study->arena, &study->notices, (void *)text);
    fputs("c2cuda-report: note: ", stderr);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fputc(*c < ' ' ? '?' : *c, stderr);
    fputc('\n', stderr);
}

static void add_reason(struct arena *arena, struct usage *usage, const struct reason *more)
{
    FOR_EACH_ITEM (struct reason, reason, usage->reasons)
        if (strcmp(reason->text, more->text) == 0) {
            reason->calls += more->calls;
            return;
        }
    struct reason *copy = NEW(arena, struct reason);
    *copy = *more;
    list_add(arena, &usage->reasons, copy);
}

void usage_add(struct arena *arena, struct usage *sum, const struct usage *more)
{
    for (int t = 0; t < TARGETS; t++) {
        sum->targets[t].calls += more->targets[t].calls;
        sum->targets[t].total += more->targets[t].total;
        sum->targets[t].kernels += more->targets[t].kernels;
        sum->targets[t].transfers += more->targets[t].transfers;
    }
    sum->timed_originals += more->timed_originals;
    sum->bytes_to_device += more->bytes_to_device;
    sum->bytes_from_device += more->bytes_from_device;
    sum->verified += more->verified;
    sum->undecided += more->undecided;
    sum->differences += more->differences;
    FOR_EACH_ITEM (struct reason, reason, more->reasons)
        add_reason(arena, sum, reason);
}

double usage_seconds(const struct usage *usage)
{
    double seconds = 0;
    for (int t = 0; t < TARGETS; t++)
        seconds += usage->targets[t].total;
    return seconds;
}

double usage_calls(const struct usage *usage)
{
    double calls = 0;
    for (int t = 0; t < TARGETS; t++)
        calls += usage->targets[t].calls;
    return calls;
}

static void claim(struct study *study, struct region *region, struct record *record)
{
    record->is_claimed = true;
    list_add(study->arena, &region->records, record);
    usage_add(study->arena, &region->usage, &record->usage);
}

/* A profile has an entry for each piece that was called. */
static void claim_records(struct study *study, struct region *region)
{
    FOR_EACH_MEMBER_ITEM (piece, region->report, "pieces") {
        const struct place place = {text_of(piece, "file"), region->place.function, line_of(piece)};
        FOR_EACH_ITEM (struct record, record, study->records)
            if (!record->is_claimed && json_is_true(json_object_get(piece, "improved")) &&
                same_place(&record->place, &place))
                claim(study, region, record);
    }
}

static void count_loops(struct region *region)
{
    FOR_EACH_MEMBER_ITEM (loop, region->report, "loops") {
        region->loops += strcmp(text_of(loop, "verdict"), "note") != 0;
        region->improved_loops += strcmp(text_of(loop, "verdict"), "improved") == 0;
    }
}

static void add_unreported(struct study *study, struct record *record)
{
    struct region *region = NEW(study->arena, struct region);
    region->place = record->place;
    claim(study, region, record);
    list_add(study->arena, &study->regions, region);
    if (study->reports)
        study_notice(study, "A profile has regions that no report describes.  Either their files "
                            "were compiled without report=, or it comes from another build.");
}

static int slowest_first(const void *left, const void *right)
{
    const struct region *a = *(struct region *const *)left, *b = *(struct region *const *)right;
    const double gap = usage_seconds(&b->usage) - usage_seconds(&a->usage);
    return gap != 0 ? (gap > 0) - (gap < 0) : a->number - b->number;
}

void study_match(struct study *study)
{
    FOR_EACH_ITEM (struct region, region, study->regions) {
        claim_records(study, region);
        count_loops(region);
    }
    FOR_EACH_ITEM (struct record, record, study->records)
        if (!record->is_claimed)
            add_unreported(study, record);
    for (int i = 0; i < study->regions.count; i++)
        ((struct region *)study->regions.items[i])->number = i + 1;
    if (study->regions.count)
        qsort(study->regions.items, (size_t)study->regions.count, sizeof(void *), slowest_first);
}
