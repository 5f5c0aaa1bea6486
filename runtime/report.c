/* SPDX-License-Identifier: MIT-0 */
/* report.c: the profile as JSON and as a table.  Neither depends on the program's locale. */
#include <string.h>

#include "runtime/profile.h"
#include "runtime/settings.h"

/* Return the length of the well-formed UTF-8 sequence of several bytes at TEXT, or 0. */
static int sequence_length(const unsigned char *text)
{
    static const unsigned least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    unsigned code = *text & (0x7fU >> length);

    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least_code[length] || code > 0x10ffff || surrogate ? 0 : length;
}

/* A byte that is not UTF-8 is taken for Latin-1. */
static void print_string(FILE *out, const char *string)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)string; *c;) {
        int length = sequence_length(c);

        if (length)
            fprintf(out, "%.*s", length, (const char *)c);
        else if (*c < ' ' || *c > '~')
            fprintf(out, "\\u%04x", *c);
        else
            fprintf(out, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
        c += length ? length : 1;
    }
    fputc('"', out);
}

static void print_seconds(FILE *out, const char *name, long nanoseconds)
{
    fprintf(out, " \"%s\": %ld.%09ld,", name, nanoseconds / 1000000000, nanoseconds % 1000000000);
}

static void print_json_record(FILE *out, const struct record *record)
{
    fputs("\n  {\"file\": ", out);
    print_string(out, record->file);
    fprintf(out, ", \"line\": %d, \"function\": ", record->line);
    print_string(out, record->function);
    fputs(",\n   \"calls\": {", out);
    for (enum c2cuda_target target = C2CUDA_TARGET_CUDA; target <= C2CUDA_TARGET_SERIAL; target++)
        fprintf(out, "\"%s\": %ld%s", target_name(target), record->calls[target],
                target == C2CUDA_TARGET_SERIAL ? "},\n" : ", ");
    fprintf(out, "   \"parallel_launches\": %ld,", record->counts.parallel_launches);
    print_seconds(out, "seconds", record->nanoseconds);
    fputs("\n  ", out);
    print_seconds(out, "kernel_seconds", record->counts.kernel_nanoseconds);
    print_seconds(out, "transfer_seconds", record->counts.transfer_nanoseconds);
    fputc('\n', out);
    fprintf(out, "   \"bytes_to_device\": %ld, \"bytes_from_device\": %ld,\n   \"reasons\": [",
            record->counts.bytes_to_device, record->counts.bytes_from_device);
    for (const struct reason *reason = record->reasons; reason; reason = reason->next) {
        print_string(out, reason->text);
        fputs(reason->next ? ", " : "", out);
    }
    fputs("]}", out);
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

static void print_row(FILE *out, const struct record *record)
{
    for (enum c2cuda_target target = C2CUDA_TARGET_CUDA; target <= C2CUDA_TARGET_SERIAL; target++)
        fprintf(out, "%7ld ", record->calls[target]);
    fprintf(out, "%9ld %4ld.%06ld %12ld %12ld  %s:%d (%s)\n", record->counts.parallel_launches,
            record->nanoseconds / 1000000000, record->nanoseconds % 1000000000 / 1000,
            record->counts.bytes_to_device, record->counts.bytes_from_device, record->file,
            record->line, record->function);
    for (const struct reason *reason = record->reasons; reason; reason = reason->next)
        fprintf(out, "        because %s\n", reason->text);
}

void report_table(FILE *out, const struct record *records)
{
    fputs("c2cuda profile\n", out);
    for (enum c2cuda_target target = C2CUDA_TARGET_CUDA; target <= C2CUDA_TARGET_SERIAL; target++)
        fprintf(out, "%7s ", target_name(target));
    fprintf(out, "%9s %11s %12s %12s  region\n", "parallel", "seconds", "bytes up", "bytes down");
    for (const struct record *record = records; record; record = record->next)
        if (record_has_calls(record))
            print_row(out, record);
}
