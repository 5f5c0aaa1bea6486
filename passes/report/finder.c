#include "passes/report/finder.h"

#include <stdarg.h>
#include <string.h>

enum {
    LONGEST_TEXT = 1024,
    MOST_NAMED = 8
};

void add_loop(struct region *r, struct list *loops, const struct stmt *s)
{
    if (s->loop && s->loop->location.line)
        list_add_once(r->arena, loops, source_loop(s->loop));
}

void add_loops(struct region *r, struct list *loops, struct list more)
{
    FOR_EACH_ITEM (struct loop, loop, more)
        list_add_once(r->arena, loops, loop);
}

struct gathering {
    struct region *r;
    struct list loops;
};

static void gather_loop(struct stmt *s, void *data)
{
    struct gathering *g = data;
    if (stmt_is_loop(s))
        add_loop(g->r, &g->loops, s);
}

struct list loops_inside(struct region *r, const struct stmt *s)
{
    struct gathering g = {r, {0}};
    stmt_visit((struct stmt *)s, gather_loop, &g);
    return g.loops;
}

struct transformation *found(const struct finder *f, const char *kind, struct list loops,
                             const char *format, ...)
{
    struct region *r = f->r;
    char text[LONGEST_TEXT];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    struct transformation *t = NULL;
    for (int i = f->first; i < f->all->count; i++)
        if (strcmp(((struct transformation *)f->all->items[i])->text, text) == 0)
            t = f->all->items[i];
    if (!t) {
        t = NEW(r->arena, struct transformation);
        *t = (struct transformation){.kind = kind,
                                     .text = arena_printf(r->arena, "%s", text),
                                     .is_for_gpu = f->plan == r->gpu_plan,
                                     .kernel = f->kernel};
        list_add(r->arena, f->all, t);
    }
    add_loops(r, &t->loops, loops);
    t->size_count = 0;
    return t;
}

void set_sizes(struct transformation *t, long rows, long lanes)
{
    t->sizes[0] = rows;
    t->sizes[1] = lanes;
    t->size_count = lanes ? 2 : 1;
}

bool is_named(const struct stmt *s, const char *name)
{
    return s->kind == STMT_FOR && s->var->name && name && strcmp(s->var->name, name) == 0;
}

struct stmt *loop_named(const struct scope *scope, const char *name)
{
    struct stmt *found = NULL;
    int count = 0;
    for (int k = 0; k < scope->depth; k++)
        if (is_named(scope->loops[k], name) && ++count)
            found = scope->loops[k];
    return count == 1 ? found : NULL;
}

const char *lines_of(struct region *r, struct list loops)
{
    struct list lines = {0};
    FOR_EACH_ITEM (struct loop, loop, loops)
        if (lines.count <= MOST_NAMED)
            list_add(r->arena, &lines,
                     lines.count == MOST_NAMED ? "others"
                                               : arena_printf(r->arena, "%d", loop->location.line));
    return series(r, lines, "and");
}
