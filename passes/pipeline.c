/* pipeline.c: the passes, in order. */
#include "passes/pipeline.h"

#include <string.h>

#include "passes/analysis/context.h"
#include "passes/analysis/inspect.h"
#include "passes/analysis/prospects.h"
#include "passes/cpu/cpu.h"
#include "passes/dump.h"
#include "passes/emit/emit.h"
#include "passes/gpu/gpu.h"
#include "passes/normalize/normalize.h"
#include "passes/port/port.h"
#include "passes/report/report.h"
#include "passes/rules/apply.h"
#include "passes/rules/stand_in.h"
#include "passes/transform/appraisal.h"
#include "passes/transform/extremes.h"
#include "passes/transform/homes.h"
#include "passes/transform/rotate.h"
#include "passes/transform/watchers.h"
#include "passes/transform/work.h"
#include "passes/tuning/tuning.h"
#include "passes/verdicts.h"

struct pass {
    const char *name;
    bool (*run)(struct region *r); /* False, with a refusal, leaves the original loops. */
    void (*dump)(FILE *out, const struct region *r);
};

// clang-format off
static const struct pass pipeline[] = {
    {"expressions", build_expressions,   dump_graph},
    {"structure",   build_structure,     dump_tree},
    {"jumps",       remove_jumps,        dump_tree},
    {"limits",      check_size,          dump_tree},
    {"promote",     promote_memory,      dump_tree},
    {"count",       count_loops,         dump_tree},
    {"simplify",    simplify,            dump_tree},
    {"form",        screen_form,         dump_tree},
    {"unrolling",   limit_unrolling,     dump_tree},
    {"sizes",       size_storage,        dump_assumptions},
    {"reversals",   replace_reversals,   dump_tree},
    {"rotate",      unroll_rotations,    dump_tree},
    {"forward",     forward_stores,      dump_tree},
    {"sink",        sink_loads,          dump_tree},
    {"extremes",    expose_extremes,     dump_tree},
    {"rebase",      rebase_positions,    dump_tree},
    {"rules",       apply_rules,         dump_tree},
    {"scopes",      find_scopes,         dump_assumptions},
    {"failures",    confine_failures,    dump_tree},
    {"last-values", keep_last_values,    dump_tree},
    {"accesses",    find_accesses,       dump_tree},
    {"subscripts",  recover_subscripts,  dump_arrays},
    {"inspect",     inspect_ranges,      dump_surveys},
    {"private",     find_private,        dump_arrays},
    {"watchers",    separate_watchers,   dump_tree},
    {"homes",       move_home,           dump_tree},
    {"loops",       test_loops,          dump_loops},
    {"conflicts",   screen_conflicts,    dump_loops},
    {"model",       build_model,         dump_model},
    {"dependences", compute_dependences, dump_dependences},
    {"footprints",  compute_footprints,  dump_assumptions},
    {"work",        estimate_work,       dump_work},
    {"stand-ins",   settle_stand_ins,    dump_tree},
    {"checks",      screen_checks,       dump_work},
    {"tuning",      look_up_choices,     dump_choices},
    {"cpu",         map_to_cpu,          dump_cpu_plan},
    {"gpu",         map_to_gpu,          dump_gpu_plan},
    {"appraisal",   appraise_region,     dump_appraisal},
    {"verdicts",    give_verdicts,       dump_verdicts},
};
// clang-format on

/* Where to go back to when a loop must be left uncounted after all. */
enum {
    RESTART = 1
};

static void dump(const struct region *r, const struct pass *pass)
{
    const struct options *options = &r->options;
    if (!options->dump || (options->dump_pass && strcmp(options->dump_pass, pass->name) != 0))
        return;
    fprintf(options->dump, "%s, line %d, after %s:\n", r->function, r->location.line, pass->name);
    pass->dump(options->dump, r);
}

static bool run_from(struct region *r, size_t first)
{
    r->must_restart = false;
    if (r->options.allowance.waste >= MAX_WASTE)
        return refuse(r, WHY_TOO_COMPLEX, r->location,
                      "other loops have used up the region's budget for analysis");
    analysis_close(r);
    analysis_open(r);
    for (size_t i = first; i < COUNT(pipeline); i++) {
        if (r->options.is_port && pipeline[i].run == move_home) /* It only serves tiles. */
            continue;
        budget_renew(r);
        const bool has_run = pipeline[i].run(r);
        if (!budget_held(r)) {
            budget_renew(r);
            r->refusal = NULL;
            r->must_restart = false;
            return refuse(r, WHY_TOO_COMPLEX, r->location, "its analysis needs too much work (%s)",
                          pipeline[i].name);
        }
        if (!has_run)
            return false;
        dump(r, &pipeline[i]);
        if (r->options.is_port && pipeline[i].run == test_loops)
            break;
    }
    return true;
}

bool run_pipeline(struct region *r)
{
    bool has_run = run_from(r, 0);
    while (!has_run && r->must_restart && !r->refusal)
        has_run = run_from(r, RESTART);
    return has_run;
}

static enum outcome run(struct region *r)
{
    if (!run_pipeline(r))
        return OUTCOME_REFUSED;
    return r->cpu_plan || r->gpu_plan ? OUTCOME_IMPROVED : OUTCOME_UNCHANGED;
}

static void release(struct region *r)
{
    analysis_close(r);
    arena_free(r->arena);
}

static const char *pass_name(int index)
{
    return (size_t)index < COUNT(pipeline) ? pipeline[index].name : NULL;
}

__attribute__((visibility("default"))) const struct passes c2cuda_passes = {
    run,          name_unit,   write_kernels, write_host,  release,          pass_name,
    write_report, write_ports, read_rules,    open_tuning, describe_choices, write_trial};
