/* outer.c: which loops of a kernel go in lanes.

   Register tiles come first.  Of the other loops, an outer one is taken only if that is expected to
   be clearly faster than the best that can be done inside it. */
#include <stdlib.h>

#include "passes/cpu/cpu.h"
#include "passes/cpu/widen.h"
#include "passes/tuning/tuning.h"

static const double LEAST_GAIN = 1.25, GAIN_OF_TILES = 8;

struct tuner {
    struct region *r;
    enum c2cuda_isa isa;
    const struct stmt *root;
    bool uses_masks;
    bool has_changed, regroups;
};

static void replace(struct region *r, struct stmt *s, const struct stmt *other,
                    enum technique technique)
{
    struct stmt *replaced = NEW(r->arena, struct stmt);
    *replaced = *s;
    *s = *other;
    s->next = replaced->next;
    s->technique = technique;
    s->replaced = replaced->replaced ? replaced->replaced : replaced;
}

static bool is_candidate(struct region *r, const struct stmt *s)
{
    return s->kind == STMT_FOR && llabs(s->step) == 1 && expected_trips(s) >= 8 &&
           !stmts_jump_to(s->body, s) && !stmt_jumps_out(s) && is_free_in_memory(r, s);
}

static double tune_list(struct tuner *t, struct stmt *first);

/* Tune what is inside S, and return what S then costs. */
static double tune_inside(struct tuner *t, struct stmt *s)
{
    struct region *r = t->r;
    const double own = cost_of_one(r, s);
    const double before = cost_of(r, s->body) + cost_of(r, s->otherwise);
    const double after = tune_list(t, s->body) + tune_list(t, s->otherwise);
    return before > 0 ? own * after / before : own;
}

/* Tune the candidate LOOP, and return what it then costs. */
static double tune_loop(struct tuner *t, struct stmt *loop)
{
    struct region *r = t->r;
    if (suits_compiler(r, loop))
        return cost_of_one(r, loop);
    const struct strips strips =
        t->uses_masks ? loop_in_lanes(r, t->root, loop, t->isa) : (struct strips){0};
    const bool regroups = t->regroups;
    const double otherwise = tune_inside(t, loop);
    if (!strips.code || !choose(r, CHOICE_LANES, strips.cost * LEAST_GAIN <= otherwise))
        return otherwise;
    if (loop->loop && loop->step > 0)
        loop->loop->lanes = strips.lanes;
    replace(r, loop, strips.code, TECHNIQUE_LANES);
    t->regroups = regroups || strips.regroups;
    t->has_changed = true;
    return strips.cost;
}

static double tune_candidate(struct tuner *t, struct stmt *s)
{
    struct region *r = t->r;
    struct stmt *interior = NULL;
    const struct stmt *split = s->step > 0 ? split_interior(r, s, &interior) : NULL;
    if (!split)
        return tune_loop(t, s);
    struct tuner trial = *t;
    const double whole = tune_loop(t, s);
    const struct stmt unsplit = *s;
    replace(r, s, split, TECHNIQUE_INTERIOR);
    const double cost = tune_loop(&trial, interior);
    if (cost * LEAST_GAIN > whole) {
        *s = unsplit;
        return whole;
    }
    *t = trial;
    t->has_changed = true;
    return cost;
}

static double tune_stmt(struct tuner *t, struct stmt *s)
{
    const double cost = cost_of_one(t->r, s);
    const struct stmt *tiles = (s->is_swept ? sweep_diagonals : register_tile)(t->r, s, t->isa);
    enum technique technique = s->is_swept ? TECHNIQUE_DIAGONALS : TECHNIQUE_REGISTER_TILE;
    if (!tiles) {
        tiles = sum_distances(t->r, s);
        technique = TECHNIQUE_DISTANCES;
    }
    if (tiles) {
        replace(t->r, s, tiles, technique);
        t->has_changed = true;
        return cost / GAIN_OF_TILES;
    }
    if (is_candidate(t->r, s))
        return tune_candidate(t, s);
    const bool is_plain = s->kind == STMT_IF || s->kind == STMT_BLOCK || stmt_is_loop(s);
    return is_plain ? tune_inside(t, s) : cost;
}

static double tune_list(struct tuner *t, struct stmt *first)
{
    double cost = 0;
    FOR_EACH_STMT (s, first)
        cost += tune_stmt(t, s);
    return cost;
}

static struct tuner tuned(struct region *r, const struct stmt *body, enum c2cuda_isa isa,
                          bool uses_masks)
{
    struct stmt *copy = stmts_copy(r, body);
    struct tuner t = {.r = r, .isa = isa, .root = copy, .uses_masks = uses_masks};
    tune_list(&t, copy);
    return t;
}

struct stmt *tile_registers(struct region *r, const struct stmt *body, enum c2cuda_isa isa)
{
    struct tuner t = tuned(r, body, isa, r->options.is_x86);
    /* Masks gain little without AVX2, but a sum must be grouped alike everywhere. */
    if (t.uses_masks && isa == C2CUDA_ISA_BASELINE && !t.regroups)
        t = tuned(r, body, isa, false);
    return t.has_changed ? (struct stmt *)t.root : NULL;
}

/* Automatic regions are many, and AVX-512 would take two fifths of the code of their kernels. */
int widest_variant(const struct region *r)
{
    if (!r->options.is_x86)
        return C2CUDA_ISA_BASELINE;
    const bool is_spared = r->options.is_automatic && r->options.least_isa <= C2CUDA_ISA_AVX2;
    return !is_spared && choose(r, CHOICE_AVX512, true) ? C2CUDA_ISA_AVX512 : C2CUDA_ISA_AVX2;
}

void add_variants(struct region *r, struct kernel *kernel)
{
    for (int isa = r->options.least_isa; isa <= widest_variant(r) && !kernel->is_brief; isa++)
        kernel->variants[isa] = tile_registers(r, kernel->body, isa);
}
