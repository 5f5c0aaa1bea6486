/* kernels.c: the generated kernels, with a pane for each language. */
#include <stdlib.h>
#include <string.h>

#include "tools/page.h"

static const struct language {
    const char *key, *plan, *title;
} languages[] = {{"c", "cpu", "CPU"}, {"cuda", "gpu", "CUDA"}, {"opencl", "gpu", "OpenCL"}};

static bool has_code(const json_t *region, const struct language *language)
{
    FOR_EACH_MEMBER_ITEM (piece, region, "pieces")
        FOR_EACH_MEMBER_ITEM (kernel, json_object_get(piece, language->plan), "kernels")
            if (count_of(json_object_get(kernel, "code"), language->key))
                return true;
    return false;
}

/* A #line directive is not shown, but ties the next line to the source. */
static void print_code(FILE *out, const json_t *code, const char *key)
{
    static const char directive[] = "#line ";
    long origin = 0;
    fputs("<pre tabindex=\"0\"><code>", out);
    FOR_EACH_MEMBER_ITEM (line, code, key) {
        const char *text = as_text(line);
        const bool is_directive = strncmp(text, directive, strlen(directive)) == 0;
        if (!is_directive && origin)
            html(out, "<span data-line=\"%d\">%s</span>\n", origin, text);
        else if (!is_directive)
            html(out, "%s\n", text);
        origin = is_directive ? strtol(text + strlen(directive), NULL, 10) : 0;
    }
    fputs("</code></pre>\n", out);
}

static void print_axis(FILE *out, const json_t *axis, const char *title, bool is_gpu)
{
    const char *first = text_of(axis, "first"), *last = text_of(axis, "last");
    html(out, "<dt>%s</dt><dd><code>%s</code>", title, text_of(axis, "name"));
    if (*first && *last)
        html(out, " from <code>%s</code> to <code>%s</code>", first, last);
    if (number_of(axis, "size") > 0)
        html(out, ", %n to a %s", number_of(axis, "size"), is_gpu ? "block" : "tile");
    else
        fputs(", not cut into tiles", out);
    html(out, "%s</dd>", json_is_false(json_object_get(axis, "independent")) ? ", in order" : "");
}

static void print_launch(FILE *out, const json_t *launch)
{
    static const char *const grid[] = {"Grid x", "Grid y", "Grid z"};
    const bool is_gpu = count_of(launch, "block") > 0;
    fputs("<dl>", out);
    FOR_EACH_MEMBER_ITEM (axis, launch, "axes")
        print_axis(out, axis, is_gpu && axis_at < COUNT(grid) ? grid[axis_at] : "Axis", is_gpu);
    FOR_EACH_MEMBER_ITEM (threads, launch, "block")
        html(out, threads_at ? " &times; %n" : "<dt>Block</dt><dd>%n", json_number_value(threads));
    if (is_gpu)
        html(out,
             number_of(launch, "shared_bytes") > 0 ? " threads, %b of shared memory</dd>"
                                                   : " threads</dd>",
             number_of(launch, "shared_bytes"));
    FOR_EACH_MEMBER_ITEM (counter, launch, "for_each")
        html(out,
             counter_at ? ", <code>%s</code>" : "<dt>Launched</dt><dd>for each <code>%s</code>",
             as_text(counter));
    fputs(count_of(launch, "for_each") ? "</dd></dl>\n" : "</dl>\n", out);
}

static bool starts_line(const json_t *kernel, size_t at)
{
    const json_t *loops = json_object_get(kernel, "loops");
    return !at || line_of(json_array_get(loops, at)) != line_of(json_array_get(loops, at - 1));
}

static void print_origin(FILE *out, const json_t *kernel)
{
    const size_t count = count_of(kernel, "loops");
    double lines = 0;
    for (size_t i = 0; i < count; i++)
        lines += starts_line(kernel, i);
    if (count)
        html(out, "from the loop%s of line%s", plural((double)count), plural(lines));
    else
        fputs("from code outside the loops", out);
    FOR_EACH_MEMBER_ITEM (loop, kernel, "loops")
        if (starts_line(kernel, loop_at))
            html(out, "%s %d", loop_at ? "," : "", line_of(loop));
}

static bool is_part_of_launch(const char *kind)
{
    return strcmp(kind, "threads") == 0 || strcmp(kind, "shared-memory") == 0;
}

static void print_kernel(FILE *out, const json_t *kernel, const char *key, bool is_open)
{
    html(out, "<details class=\"kernel\"%s><summary><b>Kernel %n</b> <span class=\"muted\">",
         is_open ? " open" : "", number_of(kernel, "number"));
    print_origin(out, kernel);
    fputs("</span></summary>\n", out);
    print_launch(out, json_object_get(kernel, "launch"));
    fputs("<ul>", out);
    FOR_EACH_MEMBER_ITEM (change, kernel, "transformations")
        if (!is_part_of_launch(text_of(change, "kind")))
            html(out, "<li>%P</li>", text_of(change, "text"));
    fputs("</ul>\n", out);
    print_code(out, json_object_get(kernel, "code"), key);
    fputs("</details>\n", out);
}

static void print_pane(FILE *out, const json_t *region, const struct language *language)
{
    bool is_first = true;
    html(out, "<div class=\"pane\" data-language=\"%s\"><h4>%s</h4>\n", language->key,
         language->title);
    FOR_EACH_MEMBER_ITEM (piece, region, "pieces") {
        const json_t *plan = json_object_get(piece, language->plan);
        if (plan && count_of(region, "pieces") > 1)
            html(out, "<p class=\"muted\">The piece at line %d</p>\n", line_of(piece));
        FOR_EACH_MEMBER_ITEM (kernel, plan, "kernels") {
            print_kernel(out, kernel, language->key, is_first);
            is_first = false;
        }
    }
    fputs("</div>\n", out);
}

void print_kernels(FILE *out, const json_t *region)
{
    bool has_any = false;
    for (const struct language *l = languages; l < languages + COUNT(languages); l++) {
        if (!has_code(region, l))
            continue;
        if (!has_any)
            fputs("<section class=\"kernels\"><h3>Generated kernels</h3>\n", out);
        has_any = true;
        print_pane(out, region, l);
    }
    if (!has_any)
        return;
    FOR_EACH_MEMBER_ITEM (piece, region, "pieces")
        if (*text_of(piece, "why_no_gpu"))
            html(out, "<p class=\"muted\">Line %d has no GPU kernel, because %p.</p>\n",
                 line_of(piece), text_of(piece, "why_no_gpu"));
    fputs("</section>\n", out);
}
