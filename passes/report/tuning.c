/* tuning.c: the register tiles, vectors and sweeps in the body of a CPU kernel. */
#include "passes/cpu/contraction.h"
#include "passes/report/finder.h"

/* A search of generated code for the loops that go by NAME. */
struct namesakes {
    struct region *r;
    const char *name;
    struct list loops; /* Of the source. */
    long step;         /* The longest. */
    int lanes;         /* Of the widest vector. */
};

static void note_namesake(struct stmt *s, void *data)
{
    struct namesakes *n = data;
    const struct stmt *source = s->scope ? loop_named(s->scope, n->name) : NULL;
    if (source)
        add_loop(n->r, &n->loops, source);
    if (s->replaced)
        stmt_visit((struct stmt *)s->replaced, note_namesake, n);
    if (is_named(s, n->name)) {
        add_loop(n->r, &n->loops, s);
        n->step = s->step > n->step ? (long)s->step : n->step;
    }
}

static void note_lanes(struct expr *e, void *data)
{
    struct namesakes *n = data;
    n->lanes = e->lanes > n->lanes ? e->lanes : n->lanes;
}

/* What has become in CODE of LOOP, which is generated. */
static struct namesakes trace(struct region *r, const struct stmt *code, const struct stmt *loop)
{
    struct namesakes n = {r, loop->var->name, {0}, 1, 1};
    stmt_visit((struct stmt *)code, note_namesake, &n);
    stmt_visit_exprs((struct stmt *)code, note_lanes, &n);
    return n;
}

static const char *name_of(const struct namesakes *n)
{
    const struct loop *loop = n->loops.count ? n->loops.items[0] : NULL;
    return loop && loop->name ? loop->name : n->name ? n->name : "iteration";
}

static const char *isa_phrase(const struct finder *f)
{
    static const char *const phrases[C2CUDA_ISA_COUNT] = {"", " with AVX2", " with AVX-512"};
    return phrases[f->isa];
}

static void add_register_tile(const struct finder *f, const struct stmt *s, long rows, long lanes,
                              const char *subject)
{
    const struct stmt *outer = s->kind == STMT_CONTRACT ? s->body : s->replaced;
    struct list loops = trace(f->r, s, outer).loops;
    if (s->kind == STMT_CONTRACT || outer->role == ROLE_ROWS)
        add_loops(f->r, &loops, trace(f->r, s, outer->body).loops);
    set_sizes(found(f, "register-tile", loops, "%s %ld by %ld results in registers%s", subject,
                    rows, lanes, isa_phrase(f)),
              rows, lanes);
}

static void add_technique(const struct finder *f, const struct stmt *s)
{
    const struct stmt *loop = s->replaced;
    const struct namesakes n = trace(f->r, s, loop);
    const char *name = name_of(&n);
    if (s->technique == TECHNIQUE_REGISTER_TILE && loop->role == ROLE_ROWS)
        add_register_tile(f, s, n.step, trace(f->r, s, loop->body).step, "a thread keeps");
    else if (s->technique == TECHNIQUE_REGISTER_TILE)
        add_register_tile(f, s, 1, n.step, "a thread keeps");
    else if (s->technique == TECHNIQUE_LANES)
        set_sizes(found(f, "vectors", n.loops, "%d iterations of '%s' share a vector%s", n.lanes,
                        name, isa_phrase(f)),
                  n.lanes, 0);
    else if (s->technique == TECHNIQUE_DIAGONALS)
        set_sizes(found(f, "diagonals", n.loops,
                        "%ld iterations of '%s' go together, each one step behind the last", n.step,
                        name),
                  n.step, 0);
    else if (s->technique == TECHNIQUE_INTERIOR)
        found(f, "interior", n.loops, "the interior of '%s' runs without its borders' tests", name);
    else
        found(f, "interchange", n.loops,
              "where rows are short, '%s' runs outside the loop over them", name);
}

static void add_vector_loop(const struct finder *f, const struct stmt *s)
{
    const struct namesakes n = trace(f->r, s, s);
    if (n.loops.count)
        found(f, "vectors", n.loops, "'%s' is offered to GCC's vectoriser", name_of(&n));
}

/* Only an interior and a branch for short rows have code inside that was tuned by itself. */
void add_tuning(const struct finder *f, const struct stmt *first)
{
    for (const struct stmt *s = first; s; s = s->next) {
        if (s->kind == STMT_CONTRACT) {
            const struct register_tile *tile = &s->contraction->tiles[f->isa];
            add_register_tile(f, s, tile->rows, tile->lanes,
                              "operands are packed for the caches, and a thread keeps");
            continue;
        }
        if (s->technique == TECHNIQUE_DISTANCES)
            found(f, "vectors", loops_inside(f->r, s->replaced),
                  "the distances between bytes are summed in vectors");
        else if (s->technique)
            add_technique(f, s);
        else if (s->kind == STMT_FOR && s->role == ROLE_VECTOR &&
                 !stmts_any(s->body, stmt_is_long_loop, NULL))
            add_vector_loop(f, s);
        if (!s->technique || s->technique == TECHNIQUE_INTERIOR ||
            s->technique == TECHNIQUE_SHORT_ROWS) {
            add_tuning(f, s->body);
            add_tuning(f, s->otherwise);
        }
    }
}
