/* SPDX-License-Identifier: MIT-0 */
/* report.c: the profile as JSON and as a table.  Neither depends on the program's locale. */
#include "runtime/profile.h"
#include "runtime/settings.h"
#include "runtime/text.h"

#define FOR_EACH_TARGET(name)                                                                      \
    for (enum c2cuda_target name = C2CUDA_TARGET_CUDA; (name) <= C2CUDA_TARGET_SERIAL; (name)++)

enum {
    BILLION = 1000000000
};

/* A device's kernels and the CPU's, of which a call has both if a device failed. */
static long kernel_time(const struct totals *totals)
{
    return totals->counts.kernel_nanoseconds + totals->counts.cpu_nanoseconds;
}

static void print_seconds(FILE *out, const char *before, long nanoseconds)
{
    fprintf(out, "%s%ld.%09ld", before, nanoseconds / BILLION, nanoseconds % BILLION);
}

static void print_json_times(FILE *out, const struct record *record)
{
    const char *separator = "";

    fputs("   \"times\": [", out);
    FOR_EACH_TARGET (target) {
        const struct totals *totals = &record->totals[target];

        if (!record->calls[target])
            continue;
        fprintf(out, "%s\n    {\"target\": \"%s\"", separator, target_name(target));
        print_seconds(out, ", \"total\": ", totals->nanoseconds);
        print_seconds(out, ", \"kernels\": ", kernel_time(totals));
        print_seconds(out, ", \"transfers\": ", totals->counts.transfer_nanoseconds);
        if (target == C2CUDA_TARGET_SERIAL) {
            print_seconds(out, ", \"original\": ", record->original_nanoseconds);
            fprintf(out, ", \"timed\": %ld", record->timed_originals);
        }
        fputc('}', out);
        separator = ",";
    }
    fputs("],\n", out);
}

static void print_json_reasons(FILE *out, const struct record *record)
{
    fputs("   \"reason_calls\": [", out);
    for (const struct reason *reason = record->reasons; reason; reason = reason->next)
        fprintf(out, "%ld%s", reason->calls, reason->next ? ", " : "");
    fputs("],\n   \"reasons\": [", out);
    for (const struct reason *reason = record->reasons; reason; reason = reason->next) {
        print_json_string(out, reason->text);
        fputs(reason->next ? ", " : "", out);
    }
    fputc(']', out);
}

static void print_json_record(FILE *out, const struct record *record)
{
    fputs("\n  {\"file\": ", out);
    print_json_string(out, record->file);
    fprintf(out, ", \"line\": %d, \"function\": ", record->line);
    print_json_string(out, record->function);
    fputs(",\n   \"calls\": {", out);
    FOR_EACH_TARGET (target)
        fprintf(out, "\"%s\": %ld%s", target_name(target), record->calls[target],
                target == C2CUDA_TARGET_SERIAL ? "},\n" : ", ");
    fprintf(out, "   \"parallel_launches\": %ld,", record->counts.parallel_launches);
    print_seconds(out, " \"seconds\": ", record->nanoseconds);
    print_seconds(out, ",\n   \"kernel_seconds\": ", record->counts.kernel_nanoseconds);
    print_seconds(out, ", \"transfer_seconds\": ", record->counts.transfer_nanoseconds);
    print_seconds(out, ", \"opening_seconds\": ", record->counts.opening_nanoseconds);
    fprintf(out, ",\n   \"bytes_to_device\": %ld, \"bytes_from_device\": %ld,\n",
            record->counts.bytes_to_device, record->counts.bytes_from_device);
    if (settings.verifying)
        fprintf(out, "   \"verified\": %ld, \"undecided\": %ld, \"differences\": %ld,\n",
                record->counts.verified, record->counts.undecided, record->counts.differences);
    print_json_times(out, record);
    print_json_reasons(out, record);
    fputc('}', out);
}

void report_json(FILE *out, const struct record *records)
{
    const char *separator = "";

    fputs("{\"version\": 1, \"regions\": [", out);
    for (const struct record *record = records; record; record = record->next)
        if (record_has_calls(record)) {
            fputs(separator, out);
            print_json_record(out, record);
            separator = ",";
        }
    fputs("]}\n", out);
}

/* Control characters would break the table, or command the terminal. */
static void print_plainly(FILE *out, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, *c < ' ' || *c == 0x7f ? "\\%03o" : "%c", *c);
}

static void print_time_cell(FILE *out, long nanoseconds)
{
    fprintf(out, " %4ld.%06ld", nanoseconds / BILLION, nanoseconds % BILLION / 1000);
}

static void print_row(FILE *out, const struct record *record, enum c2cuda_target target)
{
    const struct totals *totals = &record->totals[target];
    const struct call_counts *counts = &totals->counts;

    fprintf(out, "  %-6s %9ld %9ld", target_name(target), record->calls[target],
            counts->parallel_launches);
    print_time_cell(out, totals->nanoseconds);
    print_time_cell(out, kernel_time(totals));
    if (target != C2CUDA_TARGET_CPU || counts->bytes_to_device) {
        print_time_cell(out, counts->transfer_nanoseconds);
        fprintf(out, " %12ld %12ld", counts->bytes_to_device, counts->bytes_from_device);
    }
    fputc('\n', out);
}

static void print_serial_row(FILE *out, const struct record *record)
{
    const struct totals *totals = &record->totals[C2CUDA_TARGET_SERIAL];
    const long calls = record->calls[C2CUDA_TARGET_SERIAL];

    fprintf(out, "  %-6s %9ld %9s", target_name(C2CUDA_TARGET_SERIAL), calls, "");
    if (record->timed_originals)
        print_time_cell(out, totals->nanoseconds + record->original_nanoseconds);
    if (!record->timed_originals)
        fprintf(out, " %11s", "not timed");
    else if (record->timed_originals < calls)
        fprintf(out, "  for the %ld that were timed", record->timed_originals);
    fputc('\n', out);
}

static void print_rows(FILE *out, const struct record *record)
{
    print_plainly(out, record->file);
    if (record->line) /* A hand-written kernel has none. */
        fprintf(out, ":%d", record->line);
    fputs(" (", out);
    print_plainly(out, record->function);
    fputs(")\n", out);
    for (enum c2cuda_target target = C2CUDA_TARGET_CUDA; target < C2CUDA_TARGET_SERIAL; target++)
        if (record->calls[target])
            print_row(out, record, target);
    if (record->calls[C2CUDA_TARGET_SERIAL])
        print_serial_row(out, record);
    if (settings.verifying)
        fprintf(out, "    calls verified: %ld, undecided: %ld, different: %ld\n",
                record->counts.verified, record->counts.undecided, record->counts.differences);
    for (const struct reason *reason = record->reasons; reason; reason = reason->next) {
        fputs("    because ", out);
        print_plainly(out, reason->text);
        fprintf(out, " (%ld call%s)\n", reason->calls, reason->calls == 1 ? "" : "s");
    }
}

void report_table(FILE *out, const struct record *records)
{
    fprintf(out, "c2cuda profile\n  %-6s %9s %9s %11s %11s %11s %12s %12s\n", "target", "calls",
            "parallel", "seconds", "in kernels", "transfers", "bytes up", "bytes down");
    for (const struct record *record = records; record; record = record->next)
        if (record_has_calls(record))
            print_rows(out, record);
}
