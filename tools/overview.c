/* overview.c: where the time went. */
#include "tools/page.h"

enum share {
    SHARE_GPU,
    SHARE_TRANSFERS,
    SHARE_CPU,
    SHARE_ORIGINAL,
    SHARE_OTHER,
    SHARES
};

static const struct {
    const char *style, *title;
} shares[SHARES] = {{"gpu", "GPU kernels"},
                    {"transfers", "Transfers"},
                    {"cpu", "CPU kernels"},
                    {"original", "Original loops"},
                    {"other", "Start-up, checks and waiting"}};

/* Kernels and transfers may overlap.  They then share the time of the calls in proportion. */
static void split_time(const struct usage *usage, double seconds[SHARES])
{
    static const enum share by_target[TARGETS] = {SHARE_GPU, SHARE_GPU, SHARE_CPU, SHARE_ORIGINAL};
    for (int t = 0; t < TARGETS; t++) {
        const struct times *times = &usage->targets[t];
        const double busy = times->kernels + times->transfers;
        const double scale = busy > times->total ? times->total / busy : 1;
        seconds[by_target[t]] += times->kernels * scale;
        seconds[SHARE_TRANSFERS] += times->transfers * scale;
        seconds[SHARE_OTHER] += busy < times->total ? times->total - busy : 0;
    }
}

/* The whole width stands for FULL seconds. */
static void print_bar(FILE *out, const double seconds[SHARES], double full)
{
    fputs("<div class=\"bar\">", out);
    for (int s = 0; s < SHARES; s++)
        if (seconds[s] > 0)
            html(out, "<i class=\"%s\" style=\"width:%f%%\" title=\"%s: %t\"></i>", shares[s].style,
                 100 * seconds[s] / full, shares[s].title, seconds[s]);
    fputs("</div>", out);
}

void print_score(FILE *out, const struct region *region)
{
    const char *style = !region->improved_loops                  ? "missed"
                        : region->improved_loops < region->loops ? "partly"
                                                                 : "improved";
    if (region->loops)
        html(out, "<span class=\"pill %s\">%d of %d loop%s improved</span>", style,
             (long)region->improved_loops, (long)region->loops, plural(region->loops));
    else
        html(out, "<span class=\"pill\">%s</span>", region->report ? "no loops" : "no report");
}

static void print_calls(FILE *out, const struct region *region)
{
    const struct usage *usage = &region->usage;
    for (int t = 0; t < TARGETS; t++)
        if (usage->targets[t].calls > 0)
            html(out, "<span class=\"calls\">%n %s</span> ", usage->targets[t].calls,
                 t == TARGET_SERIAL ? "original" : target_names[t].title);
    if (usage->differences > 0)
        html(out, "<span class=\"pill missed\">%n different</span> ", usage->differences);
    if (usage->undecided > 0)
        html(out, "<span class=\"pill partly\">%n undecided</span> ", usage->undecided);
    if (!region->records.count)
        html(out, "<span class=\"muted\">%s</span>",
             region->improved_loops ? "not called" : "not counted");
}

static bool is_untimed(const struct usage *usage)
{
    return usage_calls(usage) == usage->targets[TARGET_SERIAL].calls && !usage->timed_originals;
}

static void print_row(FILE *out, const struct study *study, const struct region *region)
{
    const struct region *slowest = study->regions.items[0];
    html(out, "<tr><td><a href=\"#region-%d\">%s</a> <span class=\"place\">%s:%d</span></td><td>",
         (long)region->number, region->place.function, region->place.file, region->place.line);
    print_score(out, region);
    if (study->profiles) {
        double seconds[SHARES] = {0};
        split_time(&region->usage, seconds);
        fputs("</td><td>", out);
        print_calls(out, region);
        fputs("</td><td class=\"number\">", out);
        if (!is_untimed(&region->usage))
            html(out, "%t", usage_seconds(&region->usage));
        else if (region->records.count)
            fputs("<span class=\"muted\">not timed</span>", out);
        fputs("</td><td class=\"chart\">", out);
        print_bar(out, seconds, usage_seconds(&slowest->usage));
    }
    fputs("</td></tr>\n", out);
}

static void print_figures(FILE *out, const struct study *study, const struct usage *all)
{
    double loops = 0, improved = 0;
    FOR_EACH_ITEM (struct region, region, study->regions) {
        loops += region->loops;
        improved += region->improved_loops;
    }
    html(out, "<div class=\"figures\"><div><b>%n</b>region%s</div>", (double)study->regions.count,
         plural(study->regions.count));
    if (study->reports)
        html(out, "<div><b>%n</b>of %n loop%s improved</div>", improved, loops, plural(loops));
    if (study->profiles)
        html(out,
             "<div><b>%t</b>measured in regions</div>"
             "<div><b>%n</b>of %n call%s ran the original loops</div>",
             usage_seconds(all), all->targets[TARGET_SERIAL].calls, usage_calls(all),
             plural(usage_calls(all)));
    if (all->bytes_to_device + all->bytes_from_device > 0)
        html(out, "<div><b>%b</b>moved to and from a GPU</div>",
             all->bytes_to_device + all->bytes_from_device);
    fputs("</div>\n", out);
}

static void print_totals(FILE *out, const struct usage *all)
{
    const double untimed = all->targets[TARGET_SERIAL].calls - all->timed_originals;
    double seconds[SHARES] = {0};
    split_time(all, seconds);
    print_bar(out, seconds, usage_seconds(all));
    fputs("<p class=\"legend\">", out);
    for (int s = 0; s < SHARES; s++)
        if (seconds[s] > 0)
            html(out, "<span><i class=\"%s\"></i>%s <b>%t</b></span> ", shares[s].style,
                 shares[s].title, seconds[s]);
    fputs("</p>\n<p class=\"muted\">This leaves out regions that run as they were written", out);
    if (untimed > 0)
        html(out, ", and %n call%s whose original loops ran untimed", untimed, plural(untimed));
    fputs(".</p>\n", out);
}

static void print_verification(FILE *out, const struct usage *usage)
{
    const double doubtful = usage->undecided + usage->differences;
    if (usage->verified + doubtful > 0)
        html(out,
             "<p class=\"%s\">Calls verified: %n.  Undecided: %n.  With differences: %n.</p>\n",
             doubtful > 0 ? "notice" : "muted", usage->verified, usage->undecided,
             usage->differences);
}

void print_overview(FILE *out, const struct study *study)
{
    struct usage all = {0};
    FOR_EACH_ITEM (struct region, region, study->regions)
        usage_add(study->arena, &all, &region->usage);
    print_figures(out, study, &all);
    print_verification(out, &all);
    html(out, "<section class=\"overview\"><h2>%s</h2>\n",
         study->profiles ? "Where the time went" : "Regions");
    if (usage_seconds(&all) > 0)
        print_totals(out, &all);
    if (!study->regions.count) {
        fputs("<p>These files describe no region.</p></section>\n", out);
        return;
    }
    if (!study->profiles)
        fputs("<p class=\"muted\">To see where the time goes, run the program with "
              "<code>C2CUDA_PROFILE=FILE</code> and add that file.</p>\n",
              out);
    fputs("<div class=\"list\"><table><thead><tr><th>Region</th><th>Loops</th>", out);
    if (study->profiles)
        fputs("<th>Calls</th><th class=\"number\">Time</th><th></th>", out);
    fputs("</tr></thead><tbody>\n", out);
    FOR_EACH_ITEM (struct region, region, study->regions)
        print_row(out, study, region);
    fputs("</tbody></table></div></section>\n", out);
}

static void print_time_cell(FILE *out, double seconds)
{
    html(out, seconds > 0 ? "<td class=\"number\">%t</td>" : "<td class=\"number\"></td>", seconds);
}

static void print_target(FILE *out, const struct record *record, enum target t, bool has_pieces)
{
    const struct times *times = &record->usage.targets[t];
    const double timed = record->usage.timed_originals;
    html(out, has_pieces ? "<tr><td>line %d</td>" : "<tr>", record->place.line);
    html(out, "<td>%s</td><td class=\"number\">%n</td>", target_names[t].title, times->calls);
    if (t != TARGET_SERIAL) {
        print_time_cell(out, times->total);
        print_time_cell(out, times->total / times->calls);
        print_time_cell(out, times->kernels);
        print_time_cell(out, times->transfers);
    } else if (timed > 0) {
        print_time_cell(out, times->total);
        print_time_cell(out, times->kernels / timed);
        html(out, "<td class=\"number muted\" colspan=\"2\">%n timed</td>", timed);
    } else {
        fputs("<td class=\"number muted\">not timed</td><td colspan=\"3\"></td>", out);
    }
    fputs("</tr>\n", out);
}

static void print_reasons(FILE *out, const struct usage *usage)
{
    if (!usage->reasons.count)
        return;
    fputs("<section><h3>Why calls fell back</h3><ul class=\"reasons\">\n", out);
    FOR_EACH_ITEM (struct reason, reason, usage->reasons)
        html(out,
             reason->calls > 0 ? "<li>%P <span class=\"muted\">(%n&nbsp;call%s)</span></li>\n"
                               : "<li>%P</li>\n",
             reason->text, reason->calls, plural(reason->calls));
    fputs("</ul></section>\n", out);
}

void print_usage(FILE *out, const struct region *region)
{
    const struct usage *usage = &region->usage;
    const bool has_pieces = region->records.count > 1;
    if (!region->records.count)
        return;
    fprintf(out,
            "<div class=\"columns\"><section><h3>Calls</h3><div class=\"wide\"><table><thead><tr>%s"
            "<th>Ran on</th>",
            has_pieces ? "<th>Piece</th>" : "");
    static const char *const titles[] = {"Calls", "Time", "Each", "In kernels", "In transfers"};
    for (size_t i = 0; i < COUNT(titles); i++)
        html(out, "<th class=\"number\">%s</th>", titles[i]);
    fputs("</tr></thead><tbody>\n", out);
    FOR_EACH_ITEM (struct record, record, region->records)
        for (enum target t = 0; t < TARGETS; t++)
            if (record->usage.targets[t].calls > 0)
                print_target(out, record, t, has_pieces);
    fputs("</tbody></table></div>\n", out);
    if (usage->bytes_to_device + usage->bytes_from_device > 0)
        html(out, "<p class=\"muted\">%b went to the GPU, and %b came back.</p>\n",
             usage->bytes_to_device, usage->bytes_from_device);
    print_verification(out, usage);
    fputs("</section>\n", out);
    print_reasons(out, usage);
    fputs("</div>\n", out);
}
