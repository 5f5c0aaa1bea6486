#include "passes/tuning/records.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/text.h"

enum {
    VERSION = 1
};

static const char magic[] = "c2cuda-tuning", blanks[] = " \t";
static const double LARGEST_NUMBER = 1e30;

/* What the fields that this version reads must look like. */
static const struct rule {
    const char *kind, *name;
    bool is_numeric, is_required;
} rules[] = {
    {"winner", "region", false, true},   {"winner", "plan", true, false},
    {"winner", "target", false, true},   {"study", "id", false, true},
    {"study", "region", false, true},    {"study", "features", true, false},
    {"study", "machine", true, false},   {"trial", "study", false, true},
    {"trial", "plan", true, false},      {"trial", "seconds", true, false},
    {"trial", "usual", true, false},     {"network", "bias", true, false},
    {"network", "machine", true, false}, {"input", "name", false, true},
    {"input", "weights", true, false},   {"input", "centre", true, false},
};

struct record *record_new(struct arena *arena, const char *kind)
{
    struct record *record = NEW(arena, struct record);
    record->kind = kind;
    return record;
}

void record_add(struct arena *arena, struct record *record, const char *name, const char *value)
{
    struct field *field = NEW(arena, struct field);
    *field = (struct field){name, value};
    list_add(arena, &record->fields, field);
}

bool record_is(const struct record *record, const char *kind)
{
    return strcmp(record->kind, kind) == 0;
}

const char *record_text(const struct record *record, const char *name)
{
    FOR_EACH_ITEM (struct field, field, record->fields)
        if (strcmp(field->name, name) == 0)
            return field->value;
    return "";
}

bool record_says(const struct record *record, const char *name, const char *value)
{
    return strcmp(record_text(record, name), value) == 0;
}

struct record *record_find(struct list records, const char *kind, const char *name,
                           const char *value)
{
    for (int i = records.count - 1; i >= 0; i--)
        if (record_is(records.items[i], kind) && record_says(records.items[i], name, value))
            return records.items[i];
    return NULL;
}

struct record *find_winner(struct list records, const char *region, const char *target)
{
    struct record *found = NULL;
    FOR_EACH_ITEM (struct record, record, records)
        if (record_is(record, "winner") && record_says(record, "region", region) &&
            record_says(record, "target", target))
            found = record;
    return found;
}

void numbers_add(struct arena *arena, struct list *numbers, const char *name, double value)
{
    struct number *number = NEW(arena, struct number);
    *number = (struct number){name, value};
    list_add(arena, numbers, number);
}

bool numbers_parse(struct arena *arena, const char *text, struct list *numbers)
{
    while (*text) {
        const size_t length = strcspn(text, ":,");
        const bool is_named = text[length] == ':';
        const char *digits = is_named ? text + length + 1 : text;
        char *end = NULL;
        const double value = strtod(digits, &end);
        if (end == digits || !(fabs(value) < LARGEST_NUMBER) || (*end && *end != ','))
            return false;
        numbers_add(arena, numbers, is_named ? arena_printf(arena, "%.*s", (int)length, text) : "",
                    value);
        text = end + (*end == ',');
    }
    return true;
}

const char *numbers_text(struct arena *arena, struct list numbers)
{
    enum {
        LONGEST_VALUE = 16
    };
    size_t size = 1, used = 0;
    FOR_EACH_ITEM (struct number, number, numbers)
        size += strlen(number->name) + LONGEST_VALUE;
    char *text = arena_alloc(arena, size);
    FOR_EACH_ITEM (struct number, number, numbers)
        used += (size_t)snprintf(text + used, size - used, "%s%s%s%.5g", used ? "," : "",
                                 number->name, *number->name ? ":" : "", number->value);
    return text;
}

struct list record_numbers(struct arena *arena, const struct record *record, const char *name)
{
    struct list numbers = {0};
    numbers_parse(arena, record_text(record, name), &numbers);
    return numbers;
}

/* It covers what a record means, so spacing, comments and line endings may change. */
static uint64_t add_to_checksum(uint64_t sum, const struct record *record)
{
    sum = hash_bytes(sum, record->kind, strlen(record->kind) + 1);
    FOR_EACH_ITEM (struct field, field, record->fields) {
        sum = hash_bytes(sum, field->name, strlen(field->name) + 1);
        sum = hash_bytes(sum, field->value, strlen(field->value) + 1);
    }
    return sum;
}

struct reader {
    struct arena *arena;
    struct list *records;
    uint64_t checksum;
    bool has_started, has_ended;
};

static bool is_word(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

/* Decode each %XX of TEXT in place.  Return false if one is malformed. */
static bool unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++, to++) {
        *to = *from;
        if (*from != '%')
            continue;
        if (strspn(from + 1, "0123456789abcdefABCDEF") < 2)
            return false;
        *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        from += 2;
    }
    *to = '\0';
    return true;
}

/* These return null, or what is wrong with the line. */

static const char *check_fields(struct arena *arena, const struct record *record)
{
    for (const struct rule *rule = rules; rule < rules + COUNT(rules); rule++) {
        if (!record_is(record, rule->kind))
            continue;
        const char *value = record_text(record, rule->name);
        if (rule->is_required && !*value)
            return arena_printf(arena, "expected the field '%s'", rule->name);
        if (rule->is_numeric && !numbers_parse(arena, value, &(struct list){0}))
            return arena_printf(arena, "expected numbers in the field '%s'", rule->name);
    }
    return NULL;
}

static const char *read_heading(struct reader *reader, const char *kind, char *rest)
{
    const char *version = strtok_r(NULL, blanks, &rest);
    char *end = NULL;
    const long number = version ? strtol(version, &end, 10) : 0;
    reader->has_started = true;
    if (strcmp(kind, magic) != 0 || number < 1 || *end)
        return "this is not a tuning file: expected 'c2cuda-tuning 1'";
    return number == VERSION
               ? NULL
               : arena_printf(reader->arena, "version %ld of the format needs a later c2cuda",
                              number);
}

/* A file that is cut just after "end" has lost nothing but its checksum. */
static const char *read_end(struct reader *reader, const struct record *end)
{
    reader->has_ended = true;
    if (!end->fields.count ||
        record_says(end, "checksum", arena_printf(reader->arena, "%016" PRIx64, reader->checksum)))
        return NULL;
    return "the checksum does not match, so the file is damaged; if you edited it, leave just "
           "'end' on this line";
}

static const char *read_line(struct reader *reader, char *text)
{
    char *rest = NULL;
    const char *kind = strtok_r(text, blanks, &rest);
    if (!kind || *kind == '#')
        return NULL;
    if (!reader->has_started)
        return read_heading(reader, kind, rest);
    if (reader->has_ended)
        return "expected nothing after 'end'";
    if (!is_word(kind))
        return "expected a kind of record, such as 'winner'";

    struct record *record = record_new(reader->arena, kind);
    for (char *name; (name = strtok_r(NULL, blanks, &rest));) {
        char *value = strchr(name, '=');
        if (value)
            *value++ = '\0';
        if (!value || !is_word(name) || !unescape(value))
            return "expected NAME=VALUE";
        record_add(reader->arena, record, name, value);
    }
    if (record_is(record, "end"))
        return read_end(reader, record);
    reader->checksum = add_to_checksum(reader->checksum, record);
    list_add(reader->arena, reader->records, record);
    return check_fields(reader->arena, record);
}

/* Store in LINE the number of the last that was read. */
static const char *read_lines(struct reader *reader, FILE *in, int *line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *problem = NULL;
    char *text = NULL;
    size_t room = 0;
    for (ssize_t length; !problem && (length = getline(&text, &room, in)) > 0;) {
        const bool is_text = strlen(text) == (size_t)length;
        const int skipped = !(*line)++ && strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
        while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\r'))
            text[--length] = '\0';
        problem = is_text ? read_line(reader, arena_printf(reader->arena, "%s", text + skipped))
                          : "expected text, and found a null byte";
    }
    free(text);
    if (problem || reader->has_ended)
        return problem;
    if (ferror(in))
        return strerror(errno);
    return reader->has_started ? "the file is cut short: expected 'end'" : "the file is empty";
}

const char *records_read(struct arena *arena, const char *path, struct list *records)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return arena_printf(arena, "%s: this is not a regular file", path);
    FILE *in = fopen(path, "re");
    if (!in)
        return arena_printf(arena, "%s: %s", path, strerror(errno));
    struct reader reader = {.arena = arena, .records = records, .checksum = FIRST_HASH};
    int line = 0;
    const char *problem = read_lines(&reader, in, &line);
    (void)fclose(in);
    return problem ? arena_printf(arena, "%s:%d: %s", path, line ? line : 1, problem) : NULL;
}

static void write_record(FILE *out, const struct record *record)
{
    fputs(record->kind, out);
    FOR_EACH_ITEM (struct field, field, record->fields) {
        fprintf(out, " %s=", field->name);
        for (const unsigned char *c = (const unsigned char *)field->value; *c; c++)
            if (*c <= ' ' || *c > '~' || *c == '%')
                fprintf(out, "%%%02X", *c);
            else
                putc_unlocked(*c, out);
    }
    fputc('\n', out);
}

bool records_write(FILE *out, struct list records)
{
    uint64_t checksum = FIRST_HASH;
    fprintf(out, "%s %d\n", magic, VERSION);
    FOR_EACH_ITEM (struct record, record, records) {
        write_record(out, record);
        checksum = add_to_checksum(checksum, record);
    }
    fprintf(out, "end checksum=%016" PRIx64 "\n", checksum);
    const bool has_failed = ferror(out);
    return fclose(out) == 0 && !has_failed;
}
