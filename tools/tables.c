/* tables.c: the variables, dependences and entry checks of a region's pieces. */
#include <string.h>

#include "tools/page.h"

typedef void row_printer(FILE *out, const json_t *item);

/* A range is subscripts in brackets, or else a phrase. */
static void print_range(FILE *out, const char *range)
{
    html(out, *range == '[' ? "<td><code>%s</code></td>" : "<td>%s</td>", range);
}

/* How subscripts make an address, where that is not as plain as "a[i]". */
static void print_layout(FILE *out, const json_t *variable)
{
    const size_t rank = count_of(variable, "strides");
    if (rank && !*text_of(variable, "type"))
        html(out, "<br><span class=\"muted\">in units of %b</span>",
             number_of(variable, "unit_bytes"));
    FOR_EACH_MEMBER_ITEM (stride, variable, "strides")
        if (rank > 1)
            html(out, stride_at ? ", %s" : "<br><span class=\"muted\">strides %s", as_text(stride));
    fputs(rank > 1 ? "</span>" : "", out);
    if (rank && number_of(variable, "private_bytes") > 0)
        fputs("<br><span class=\"muted\">with a private copy for each iteration</span>", out);
}

static void print_variable(FILE *out, const json_t *variable)
{
    const char *class = text_of(variable, "class");
    const char *kind = text_of(variable, "kind");
    html(out, "<td><code>%s</code></td><td><span class=\"chip %s\">%s</span></td><td>%s %s",
         text_of(variable, "name"), strcmp(class, "reduction") == 0 ? "reduction" : "", class,
         text_of(variable, "type"), strcmp(kind, "scalar") == 0 ? "" : kind);
    print_layout(out, variable);
    fputs("</td>", out);
    print_range(out, text_of(variable, "read"));
    print_range(out, text_of(variable, "written"));
}

static void print_access(FILE *out, const json_t *access)
{
    html(out, "<td><code>%s</code> <span class=\"muted\">line&nbsp;%d</span></td>",
         text_of(access, "text"), line_of(access));
}

/* The phrase for KEY in PAIRS, which end in null; or KEY itself. */
static const char *phrase_for(const char *key, const char *const *pairs)
{
    for (; *pairs; pairs += 2)
        if (strcmp(*pairs, key) == 0)
            return pairs[1];
    return key;
}

static void print_dependence(FILE *out, const json_t *dependence)
{
    static const char *const kinds[] = {"flow",   "write, then read",  "anti", "read, then write",
                                        "output", "write, then write", NULL};
    static const char *const cures[] = {
        "reduction",   "made a reduction",   "clause",   "ruled out on your word",
        "entry-check", "ruled out on entry", "partners", "proved not to occur",
        NULL};
    const json_t *loop = json_object_get(dependence, "carried_by");
    const char *kind = text_of(dependence, "kind"), *cure = text_of(dependence, "resolved_by");
    html(out, "<td>%s%s <span class=\"muted\">(%s)</span></td>",
         json_is_false(json_object_get(dependence, "certain")) ? "possible " : "", kind,
         phrase_for(kind, kinds));
    print_access(out, json_object_get(dependence, "source"));
    print_access(out, json_object_get(dependence, "sink"));
    if (json_is_object(loop))
        html(out, "<td><code>%s</code> <span class=\"muted\">line&nbsp;%d</span>",
             text_of(loop, "counter"), line_of(loop));
    else
        fputs("<td><span class=\"muted\">no loop</span>", out);
    if (*cure)
        html(out, " <span class=\"chip reduction\">%s</span>", phrase_for(cure, cures));
    html(out,
         *text_of(dependence, "direction")
             ? "</td><td><code>(%s)</code></td><td><code>(%s)</code></td>"
             : "</td><td></td><td></td>",
         text_of(dependence, "direction"), text_of(dependence, "distance"));
}

static void print_check(FILE *out, const json_t *check)
{
    html(out, "<td>%P", text_of(check, "fails_if"));
    if (*text_of(check, "requires"))
        html(out, " <span class=\"muted\">It requires</span> <code>%s</code>",
             text_of(check, "requires"));
    html(out, "</td><td><span class=\"chip\">%s</span></td>", text_of(check, "kind"));
}

enum {
    MOST_COLUMNS = 6,
    MOST_OPEN_ROWS = 12
};

static const struct table {
    const char *key, *title, *columns[MOST_COLUMNS];
    row_printer *print_row;
} tables[] = {
    {"variables", "Variables", {"Name", "Class", "Type", "Read", "Written"}, print_variable},
    {"dependences",
     "Dependences",
     {"Kind", "First", "Then", "Carried by", "Direction", "Distance"},
     print_dependence},
    {"checks", "Entry checks", {"A call runs the original loops if", "Tests"}, print_check},
};

static bool is_split(const json_t *region)
{
    return *text_of(region, "refusal") != '\0';
}

static void print_rows(FILE *out, const json_t *region, const struct table *table)
{
    FOR_EACH_MEMBER_ITEM (piece, region, "pieces") {
        if (is_split(region) && count_of(piece, table->key))
            html(out, "<tr><th colspan=\"%d\">The piece at line %d</th></tr>\n", (long)MOST_COLUMNS,
                 line_of(piece));
        FOR_EACH_MEMBER_ITEM (item, piece, table->key) {
            fputs("<tr>", out);
            table->print_row(out, item);
            fputs("</tr>\n", out);
        }
        if (table->print_row == print_dependence &&
            json_is_false(json_object_get(piece, "has_all_dependences")))
            html(out, "<tr><td colspan=\"%d\">There may be more, which are not listed.</td></tr>\n",
                 (long)MOST_COLUMNS);
    }
}

void print_table(FILE *out, const json_t *region, enum table_kind kind)
{
    const struct table *table = &tables[kind];
    size_t rows = 0;
    bool applies = false;
    FOR_EACH_MEMBER_ITEM (piece, region, "pieces") {
        rows += count_of(piece, table->key);
        applies |= json_object_get(piece, table->key) != NULL;
    }
    if (!applies)
        return;
    if (!rows) {
        html(out, "<p class=\"facts\"><b>%s</b> <span class=\"muted\">none%s</span></p>\n",
             table->title, is_split(region) ? " in its pieces" : "");
        return;
    }
    html(out,
         "<details class=\"facts\"%s><summary><b>%s</b> <span class=\"muted\">%d</span></summary>"
         "<div class=\"wide\"><table><thead><tr>",
         rows <= MOST_OPEN_ROWS ? " open" : "", table->title, (long)rows);
    for (int i = 0; i < MOST_COLUMNS && table->columns[i]; i++)
        html(out, "<th>%s</th>", table->columns[i]);
    fputs("</tr></thead><tbody>\n", out);
    print_rows(out, region, table);
    fputs("</tbody></table></div></details>\n", out);
}
