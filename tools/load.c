/* load.c: reading reports and profiles, and refusing what is neither. */
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "tools/study.h"

enum {
    NEWEST_VERSION = 1 /* Of both formats. */
};

__attribute__((format(printf, 2, 3))) static bool reject(const char *path, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "c2cuda-report: %s: ", path);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    return false;
}

/* Store the place of ENTRY, which must have the member PROOF too. */
static bool read_place(const char *path, json_t *entry, const char *proof, struct place *place)
{
    json_error_t error;
    json_t *value = NULL;
    int line = 0;
    *place = (struct place){"", "", 0};
    if (json_unpack_ex(entry, &error, 0, "{s:s, s:s, s:i, s:o}", "file", &place->file, "function",
                       &place->function, "line", &line, proof, &value) != 0)
        return reject(path, "a region is damaged: %s", error.text);
    place->line = line;
    return true;
}

/* Two sources may have one name, in different folders. */
static const char *path_of(const json_t *region)
{
    return text_of(json_array_get(json_object_get(region, "listings"), 0), "path");
}

/* A region of a header is reported by each file that includes it, and the last report stands.  It
   replaces one of EARLIER, which are from other units: a macro may put several on one line. */
static bool add_region(struct study *study, const char *path, json_t *report, struct list earlier)
{
    struct region *region = NEW(study->arena, struct region);
    if (!read_place(path, report, "loops", &region->place))
        return false;
    region->report = report;
    FOR_EACH_ITEM (struct region, other, earlier)
        if (same_place(&other->place, &region->place) &&
            strcmp(path_of(other->report), path_of(report)) == 0) {
            other->report = report;
            return true;
        }
    list_add(study->arena, &study->regions, region);
    return true;
}

static bool add_report(struct study *study, const char *path, json_t *report)
{
    FOR_EACH_MEMBER_ITEM (unit, report, "units") {
        const struct list earlier = study->regions;
        if (!json_is_array(json_object_get(unit, "regions")))
            return reject(path, "a unit is damaged: it has no list of regions");
        FOR_EACH_MEMBER_ITEM (region, unit, "regions")
            if (!add_region(study, path, region, earlier))
                return false;
    }
    study->reports++;
    return true;
}

static void read_times(struct usage *usage, const json_t *entry)
{
    FOR_EACH_MEMBER_ITEM (times, entry, "times")
        for (int t = 0; t < TARGETS; t++) {
            if (strcmp(text_of(times, "target"), target_names[t].key) != 0)
                continue;
            const double original = number_of(times, "original");
            usage->targets[t].total = number_of(times, "total") + original;
            usage->targets[t].kernels = t == TARGET_SERIAL ? original : number_of(times, "kernels");
            usage->targets[t].transfers = number_of(times, "transfers");
            usage->timed_originals += number_of(times, "timed");
        }
}

/* Without "times", the target that had most calls gets all of the time. */
static void guess_times(struct usage *usage, const json_t *entry)
{
    struct times *busiest = usage->targets;
    for (int t = 0; t < TARGET_SERIAL; t++)
        busiest = usage->targets[t].calls > busiest->calls ? &usage->targets[t] : busiest;
    busiest = busiest->calls > 0 ? busiest : &usage->targets[TARGET_SERIAL];
    busiest->total = number_of(entry, "seconds");
    busiest->kernels = number_of(entry, "kernel_seconds");
    busiest->transfers = number_of(entry, "transfer_seconds");
}

static struct usage read_usage(struct arena *arena, const json_t *entry)
{
    struct usage usage = {.bytes_to_device = number_of(entry, "bytes_to_device"),
                          .bytes_from_device = number_of(entry, "bytes_from_device"),
                          .verified = number_of(entry, "verified"),
                          .undecided = number_of(entry, "undecided"),
                          .differences = number_of(entry, "differences")};
    for (int t = 0; t < TARGETS; t++)
        usage.targets[t].calls = number_of(json_object_get(entry, "calls"), target_names[t].key);
    (json_object_get(entry, "times") ? read_times : guess_times)(&usage, entry);
    FOR_EACH_MEMBER_ITEM (text, entry, "reasons") {
        struct reason *reason = NEW(arena, struct reason);
        reason->text = as_text(text);
        reason->calls =
            json_number_value(json_array_get(json_object_get(entry, "reason_calls"), text_at));
        list_add(arena, &usage.reasons, reason);
    }
    return usage;
}

static struct record *record_at(struct study *study, const struct place *place)
{
    FOR_EACH_ITEM (struct record, record, study->records)
        if (same_place(&record->place, place))
            return record;
    struct record *record = NEW(study->arena, struct record);
    record->place = *place;
    list_add(study->arena, &study->records, record);
    return record;
}

static bool add_profile(struct study *study, const char *path, json_t *profile)
{
    FOR_EACH_MEMBER_ITEM (entry, profile, "regions") {
        struct place place;
        if (!read_place(path, entry, "calls", &place))
            return false;
        const struct usage usage = read_usage(study->arena, entry);
        usage_add(study->arena, &record_at(study, &place)->usage, &usage);
    }
    if (*text_of(profile, "reason"))
        study_notice(study, arena_printf(study->arena, "%s has no calls, because %s.", path,
                                         text_of(profile, "reason")));
    study->profiles++;
    return true;
}

static bool add_document(struct study *study, const char *path, json_t *document)
{
    const json_t *kind = json_object_get(document, "kind");
    const json_int_t version = json_integer_value(json_object_get(document, "version"));
    const bool is_report = strcmp(as_text(kind), "c2cuda-report") == 0;
    const bool is_profile = !kind && json_is_array(json_object_get(document, "regions"));
    if (version < 1 || (!is_report && !is_profile))
        return reject(path, "this JSON is neither a report (-fplugin-arg-c2cuda-report=FILE) nor "
                            "a profile (C2CUDA_PROFILE=FILE)");
    if (version > NEWEST_VERSION)
        return reject(path, "this %s has version %lld, which needs a newer c2cuda-report",
                      is_report ? "report" : "profile", (long long)version);
    if (is_report && !json_is_array(json_object_get(document, "units")))
        return reject(path, "the report is damaged: it has no list of units");
    return (is_report ? add_report : add_profile)(study, path, document);
}

bool study_load(struct study *study, const char *path)
{
    FILE *in = fopen(path, "r");
    if (!in)
        return reject(path, "%s", strerror(errno));
    json_error_t error;
    json_t *document = json_loadf(in, JSON_DECODE_ANY, &error);
    const int problem = ferror(in) ? errno : 0;
    (void)fclose(in);
    if (problem)
        return reject(path, "%s", strerror(problem));
    if (!document && !error.position)
        return reject(path, "the file is empty");
    if (!document)
        return reject(path, "line %d is not valid JSON: %s", error.line, error.text);
    list_add(study->arena, &study->documents, document);
    list_add(study->arena, &study->inputs, (void *)path);
    return add_document(study, path, document);
}
