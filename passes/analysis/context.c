#include "passes/analysis/context.h"

#include <isl/options.h>

enum kept_kind {
    KEPT_SET,
    KEPT_MAP,
    KEPT_ID,
    KEPT_UNION_SET,
    KEPT_UNION_MAP,
    KEPT_SCHEDULE,
    KEPT_TIME
};

struct kept {
    enum kept_kind kind;
    void *object;
};

static void *keep(struct region *r, enum kept_kind kind, void *object)
{
    struct kept *kept = NEW(r->arena, struct kept);
    *kept = (struct kept){kind, object};
    list_add(r->arena, &r->analysis->kept, kept);
    return object;
}

static void release(const struct kept *kept)
{
    // clang-format off
    switch (kept->kind) {
    case KEPT_SET:       isl_set_free(kept->object);       break;
    case KEPT_MAP:       isl_map_free(kept->object);       break;
    case KEPT_ID:        isl_id_free(kept->object);        break;
    case KEPT_UNION_SET: isl_union_set_free(kept->object); break;
    case KEPT_UNION_MAP: isl_union_map_free(kept->object); break;
    case KEPT_SCHEDULE:  isl_schedule_free(kept->object);  break;
    case KEPT_TIME:      isl_union_pw_aff_free(kept->object); break;
    }
    // clang-format on
}

isl_set *keep_set(struct region *r, isl_set *set)
{
    return keep(r, KEPT_SET, set);
}

isl_map *keep_map(struct region *r, isl_map *map)
{
    return keep(r, KEPT_MAP, map);
}

isl_id *keep_id(struct region *r, isl_id *id)
{
    return keep(r, KEPT_ID, id);
}

isl_union_set *keep_union_set(struct region *r, isl_union_set *set)
{
    return keep(r, KEPT_UNION_SET, set);
}

isl_union_map *keep_union_map(struct region *r, isl_union_map *map)
{
    return keep(r, KEPT_UNION_MAP, map);
}

isl_schedule *keep_schedule(struct region *r, isl_schedule *schedule)
{
    return keep(r, KEPT_SCHEDULE, schedule);
}

isl_union_pw_aff *keep_time(struct region *r, isl_union_pw_aff *time)
{
    return keep(r, KEPT_TIME, time);
}

void analysis_open(struct region *r)
{
    isl_ctx *ctx = isl_ctx_alloc();
    isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
    r->analysis = NEW(r->arena, struct analysis);
    r->analysis->ctx = ctx;
    r->analysis->context = keep_set(r, isl_set_universe(isl_space_params_alloc(ctx, 0)));
}

void analysis_close(struct region *r)
{
    if (!r->analysis)
        return;
    FOR_EACH_ITEM (struct kept, kept, r->analysis->kept)
        release(kept);
    isl_ctx_free(r->analysis->ctx);
    r->analysis = NULL;
}

void budget_renew(struct region *r)
{
    isl_ctx *ctx = r->analysis->ctx;
    long *waste = &r->options.allowance.waste;
    if (isl_ctx_last_error(ctx) != isl_error_none)
        *waste += (long)isl_ctx_get_max_operations(ctx);
    const unsigned long whole = PASS_BUDGET + BUDGET_FOR_EACH_LOOP * (unsigned long)r->loops.count;
    isl_ctx_set_max_operations(ctx, *waste < WASTE_FOR_THRIFT ? whole : whole / THRIFT);
    isl_ctx_reset_operations(ctx);
    isl_ctx_reset_error(ctx);
}

void budget_scale(struct region *r, double share)
{
    isl_ctx *ctx = r->analysis->ctx;
    isl_ctx_set_max_operations(
        ctx, 1 + (unsigned long)(share * (double)isl_ctx_get_max_operations(ctx)));
}

void budget_exhaust(struct region *r)
{
    isl_ctx_set_error(r->analysis->ctx, isl_error_quota);
}

bool budget_held(const struct region *r)
{
    return isl_ctx_last_error(r->analysis->ctx) == isl_error_none;
}

bool set_was_empty(isl_set *set)
{
    const bool is_empty = isl_set_is_empty(set) == isl_bool_true;
    isl_set_free(set);
    return is_empty;
}
