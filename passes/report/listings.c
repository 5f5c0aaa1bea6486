/* listings.c: the source of a region and of the functions that it calls, as it was compiled. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "passes/ir/walk.h"
#include "passes/report/report.h"
#include "runtime/text.h"

enum {
    MARGIN = 3 /* Lines shown on either side of one in a callee. */
};

struct source {
    const char *name, *path, *hash;
    struct list lines; /* char.  Empty if it cannot be read. */
    bool *is_shown;    /* By line, from 0, for the region at hand. */
};

/* Lines end where GCC has them end: at a line feed, a carriage return, or both. */
static void split_lines(struct arena *arena, struct source *source, char *bytes, size_t size)
{
    static const char order_mark[] = "\xef\xbb\xbf";
    for (char *c = bytes; (c = memchr(c, '\0', size - (size_t)(c - bytes)));)
        *c = ' ';
    if (strncmp(bytes, order_mark, strlen(order_mark)) == 0)
        bytes += strlen(order_mark);
    while (*bytes) {
        const size_t length = strcspn(bytes, "\r\n");
        list_add(arena, &source->lines, arena_printf(arena, "%.*s", (int)length, bytes));
        bytes += length;
        bytes += *bytes == '\r';
        bytes += *bytes == '\n';
    }
}

/* JSON cannot tell a byte that is not UTF-8 from a character, and the file must be found again. */
static const char *percent_encoded(struct arena *arena, const char *path)
{
    char *text = NEW_ARRAY(arena, char, 3 * strlen(path) + 1), *end = text;
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        end += snprintf(end, sizeof "%00", *c == '%' || *c > '~' ? "%%%02X" : "%c", *c);
    return text;
}

static void read_source(struct arena *arena, struct source *source)
{
    char *path = realpath(source->name, NULL);
    const int descriptor = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    size_t size = 0;
    char *bytes = descriptor < 0 ? NULL : read_regular_file(descriptor, &size);
    if (bytes) {
        source->path = percent_encoded(arena, path);
        source->hash = arena_printf(arena, "%016" PRIx64, hash_bytes(FIRST_HASH, bytes, size));
        split_lines(arena, source, bytes, size);
    }
    if (descriptor >= 0)
        close(descriptor);
    free(bytes);
    free(path);
    source->is_shown = NEW_ARRAY(arena, bool, source->lines.count + 1);
}

static struct source *source_named(struct library *library, const char *name)
{
    FOR_EACH_ITEM (struct source, source, library->files)
        if (strcmp(source->name, name) == 0)
            return source;
    struct source *source = NEW(library->arena, struct source);
    source->name = name;
    read_source(library->arena, source);
    list_add(library->arena, &library->files, source);
    return source;
}

static void show(struct source *source, long first, long last)
{
    for (long line = first < 1 ? 1 : first; line <= last && line <= source->lines.count; line++)
        source->is_shown[line - 1] = true;
}

struct selection {
    struct library *library;
    const struct report_region *region;
};

static void show_around(const struct selection *s, struct location at)
{
    const struct location start = s->region->start;
    if (at.file && (!start.file || strcmp(at.file, start.file) != 0 || at.line < start.line ||
                    at.line > s->region->end.line))
        show(source_named(s->library, at.file), (long)at.line - MARGIN, (long)at.line + MARGIN);
}

static void show_statement(struct stmt *s, void *selection)
{
    show_around(selection, s->location);
}

/* List the run of lines that starts at FIRST, which are then no longer shown. */
static void report_listing(struct json *j, struct source *source, int first)
{
    json_open(j, NULL, '{');
    json_string(j, "file", source->name);
    json_integer(j, "line", first + 1);
    json_string(j, "path", source->path);
    json_string(j, "hash", source->hash);
    json_open(j, "text", '[');
    for (int i = first; source->is_shown[i]; i++) {
        json_string(j, NULL, source->lines.items[i]);
        source->is_shown[i] = false;
    }
    json_close(j, ']');
    json_close(j, '}');
}

void report_listings(struct json *j, struct library *library, const struct report_region *region)
{
    struct selection selection = {library, region};
    if (region->start.file)
        show(source_named(library, region->start.file), region->start.line, region->end.line);
    for (int i = 0; i < region->verdict_count; i++)
        show_around(&selection, region->verdicts[i].location);
    for (int i = 0; i < region->piece_count; i++)
        stmts_visit(region->pieces[i].region->body, show_statement, &selection);

    json_open(j, "listings", '[');
    FOR_EACH_ITEM (struct source, source, library->files)
        for (int i = 0; i < source->lines.count; i++)
            if (source->is_shown[i])
                report_listing(j, source, i);
    json_close(j, ']');
}
