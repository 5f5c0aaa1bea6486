/* source.c: a region's source, with each verdict under its line. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/text.h"
#include "tools/page.h"

struct source {
    const char *path, *hash;
};

static const char *percent_decoded(struct arena *arena, const char *path)
{
    char *bytes = NEW_ARRAY(arena, char, strlen(path) + 1), *end = bytes;
    for (const char *c = path; *c; c++) {
        const bool is_code = *c == '%' && strspn(c + 1, "0123456789ABCDEF") >= 2;
        *end++ = (char)(is_code ? strtol((char[]){c[1], c[2], '\0'}, NULL, 16) : *c);
        c += is_code ? 2 : 0;
    }
    return bytes;
}

/* Return null unless PATH is a regular file that can be read. */
static const char *hash_of(struct arena *arena, const char *path)
{
    struct stat status;
    FILE *in = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!in)
        return NULL;
    char bytes[BUFSIZ];
    uint64_t hash = FIRST_HASH;
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, in));)
        hash = hash_bytes(hash, bytes, size);
    (void)fclose(in);
    return arena_printf(arena, "%016" PRIx64, hash);
}

static void check_listing(struct study *study, struct list *checked, const json_t *listing)
{
    struct source *source = NEW(study->arena, struct source);
    *source = (struct source){text_of(listing, "path"), text_of(listing, "hash")};
    FOR_EACH_ITEM (struct source, other, *checked)
        if (strcmp(other->hash, source->hash) == 0 && strcmp(other->path, source->path) == 0)
            return;
    list_add(study->arena, checked, source);

    const char *path = percent_decoded(study->arena, source->path);
    const char *hash = hash_of(study->arena, path);
    if (!hash || strcmp(hash, source->hash) != 0)
        study_notice(study,
                     arena_printf(study->arena, "%s %s.  The page shows it as it was compiled.",
                                  path, hash ? "has changed" : "is missing or unreadable"));
}

void check_sources(struct study *study)
{
    struct list checked = {0};
    FOR_EACH_ITEM (struct region, region, study->regions)
        FOR_EACH_MEMBER_ITEM (listing, region->report, "listings")
            check_listing(study, &checked, listing);
}

/* Does an item of LIST before position AT have the same text as that one under KEY? */
static bool is_repeated(const json_t *list, size_t at, const char *key)
{
    for (size_t i = 0; i < at; i++)
        if (!strcmp(text_of(json_array_get(list, i), key), text_of(json_array_get(list, at), key)))
            return true;
    return false;
}

static void print_changes(FILE *out, const json_t *all, const char *key, const char *title)
{
    const json_t *list = json_object_get(all, key);
    if (!json_array_size(list))
        return;
    html(out, "<details class=\"changes\"><summary><b>%s</b>", title);
    FOR_EACH_MEMBER_ITEM (change, all, key)
        if (!is_repeated(list, change_at, "kind"))
            html(out, " <span class=\"chip\">%s</span>", text_of(change, "kind"));
    fputs("</summary><ul>", out);
    FOR_EACH_MEMBER_ITEM (change, all, key)
        if (!is_repeated(list, change_at, "text"))
            html(out, "<li>%P</li>", text_of(change, "text"));
    fputs("</ul></details>", out);
}

static const char *style_of(const json_t *loop)
{
    return *text_of(loop, "identifier") ? "missed" : "improved";
}

static void print_verdict(FILE *out, const json_t *loop)
{
    const json_t *changes = json_object_get(loop, "transformations");
    html(out, "<div class=\"verdict %s\"><p>%P", style_of(loop), text_of(loop, "text"));
    if (*text_of(loop, "identifier"))
        html(out, " <span class=\"chip\">%s</span>", text_of(loop, "identifier"));
    fputs("</p>", out);
    if (*text_of(loop, "remedy"))
        html(out, "<p><b>Remedy:</b> %p</p>", text_of(loop, "remedy"));
    print_changes(out, changes, "cpu", "CPU");
    print_changes(out, changes, "gpu", "GPU");
    fputs("</div>\n", out);
}

static bool holds(const json_t *listing, const json_t *loop)
{
    const long offset = line_of(loop) - line_of(listing);
    return offset >= 0 && (size_t)offset < count_of(listing, "text") &&
           strcmp(text_of(loop, "file"), text_of(listing, "file")) == 0;
}

static void print_listing(FILE *out, const json_t *region, const json_t *listing)
{
    const long first = line_of(listing);
    const bool is_own = strcmp(text_of(listing, "file"), text_of(region, "file")) == 0;
    fputs("<div class=\"listing\">", out);
    if (!is_own)
        html(out, "<p class=\"place\">%s</p>", text_of(listing, "file"));
    FOR_EACH_MEMBER_ITEM (text, listing, "text") {
        const long line = first + (long)text_at;
        html(out, "<div class=\"line\" data-line=\"%d\"><code>%s</code></div>\n", line,
             as_text(text));
        FOR_EACH_MEMBER_ITEM (loop, region, "loops")
            if (line_of(loop) == line && holds(listing, loop))
                print_verdict(out, loop);
    }
    fputs("</div>\n", out);
}

static bool is_listed(const json_t *region, const json_t *loop)
{
    FOR_EACH_MEMBER_ITEM (listing, region, "listings")
        if (holds(listing, loop))
            return true;
    return false;
}

void print_source(FILE *out, const json_t *region)
{
    fputs("<h3>Source and verdicts</h3>\n", out);
    FOR_EACH_MEMBER_ITEM (listing, region, "listings")
        print_listing(out, region, listing);
    FOR_EACH_MEMBER_ITEM (loop, region, "loops") {
        if (is_listed(region, loop))
            continue;
        html(out,
             "<div class=\"listing\"><p class=\"place\">%s:%d could not be read when it was "
             "compiled.</p>",
             text_of(loop, "file"), line_of(loop));
        print_verdict(out, loop);
        fputs("</div>\n", out);
    }
}
