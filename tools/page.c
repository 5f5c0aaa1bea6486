#include "tools/page.h"

#include <string.h>

/* The build makes page_css and page_js from the files of those names. */
#include "tools/assets.inc"

enum {
    MOST_OPEN = 12, /* Regions that are unfolded at first. */
    MOST_INPUTS = 6 /* That are named. */
};

static void print_head(FILE *out, const struct study *study)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
          out);
    html(out, "<title>c2cuda report: %s</title>\n", study->inputs.items[0]);
    fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", page_css);
    fputs("<header><h1>c2cuda report</h1><p class=\"muted\">Made from ", out);
    for (int i = 0; i < study->inputs.count && i < MOST_INPUTS; i++)
        html(out, "%s<code>%s</code>", i ? ", " : "", study->inputs.items[i]);
    if (study->inputs.count > MOST_INPUTS)
        html(out, " and %d more", (long)study->inputs.count - MOST_INPUTS);
    fputs("</p></header>\n<main>\n", out);
    FOR_EACH_ITEM (const char, notice, study->notices)
        html(out, "<p class=\"notice\">%s</p>\n", notice);
}

static void print_outcome(FILE *out, const json_t *report)
{
    bool has_stay = false;
    FOR_EACH_MEMBER_ITEM (piece, report, "pieces")
        has_stay |= json_is_true(json_object_get(piece, "in_stay"));
    if (strcmp(text_of(report, "outcome"), "in-pieces") == 0)
        html(out, "<p>This region runs as separate calls, because %p.%s</p>\n",
             text_of(report, "refusal"),
             has_stay ? "  Its arrays can stay on a GPU between them." : "");
    else if (strcmp(text_of(report, "outcome"), "unchanged") == 0)
        html(out, "<p>This region runs as it was written%s%p.</p>\n",
             *text_of(report, "refusal") ? ", because " : "", text_of(report, "refusal"));
}

static void print_report(FILE *out, const json_t *report)
{
    fputs("<div class=\"columns\"><section>\n", out);
    print_source(out, report);
    print_table(out, report, TABLE_VARIABLES);
    fputs("</section>\n", out);
    print_kernels(out, report);
    fputs("</div>\n", out);
    print_table(out, report, TABLE_DEPENDENCES);
    print_table(out, report, TABLE_CHECKS);
}

static void print_region(FILE *out, const struct region *region, bool is_open)
{
    html(out,
         "<details class=\"region\" id=\"region-%d\"%s><summary><h2>%s</h2>"
         "<span class=\"place\">%s:%d</span>",
         (long)region->number, is_open ? " open" : "", region->place.function, region->place.file,
         region->place.line);
    print_score(out, region);
    if (usage_seconds(&region->usage) > 0)
        html(out, "<b>%t</b>", usage_seconds(&region->usage));
    fputs("</summary>\n<div class=\"body\">\n", out);
    print_outcome(out, region->report);
    print_usage(out, region);
    if (region->report)
        print_report(out, region->report);
    else
        fputs("<p class=\"muted\">For its source, verdicts and kernels, compile with "
              "<code>-fplugin-arg-c2cuda-report=FILE</code> and add that file.</p>\n",
              out);
    fputs("</div></details>\n", out);
}

void print_page(FILE *out, struct study *study)
{
    check_sources(study);
    print_head(out, study);
    print_overview(out, study);
    for (int i = 0; i < study->regions.count; i++)
        print_region(out, study->regions.items[i], i < MOST_OPEN);
    fprintf(out,
            "</main>\n<a class=\"top\" href=\"#\" aria-label=\"To the top\">&uarr;</a>\n"
            "<script>\n%s</script>\n</body>\n</html>\n",
            page_js);
}
