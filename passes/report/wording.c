#include "passes/report/wording.h"

#include "passes/analysis/footprint.h"
#include "passes/ir/print.h"

enum {
    MOST_NODES = 48
};

/* Bounds are that far out when there is nothing to bound. */
static bool stands_for_nothing(const struct expr *e)
{
    return e->op == OP_INTEGER && (e->integer >= FAR || e->integer <= -FAR);
}

static bool is_made_up(const struct var *var)
{
    return var && var->definition && !var->name;
}

static bool is_truth(const struct expr *e)
{
    if (is_made_up(e->var))
        return is_truth(e->var->definition);
    return e->op == OP_CONVERT ? is_truth(e->args[0]) : e->type == TYPE_BOOL;
}

/* ROOM is for how many more nodes. */
static struct expr *spelt_out(struct region *r, struct expr *e, int *room)
{
    if (is_made_up(e->var))
        return spelt_out(r, e->var->definition, room);
    if (e->op == OP_SELECT && stands_for_nothing(e->args[2]))
        return spelt_out(r, e->args[1], room);
    if (e->op == OP_GREATER && expr_is_integer(e->args[1], 0) && is_truth(e->args[0]))
        return spelt_out(r, e->args[0], room);
    if (--*room < 0 || (e->var && e->var->survey))
        return NULL;
    struct expr *args[COUNT(e->args)] = {0};
    for (int i = 0; i < e->arity; i++) {
        args[i] = spelt_out(r, e->args[i], room);
        if (!args[i])
            return NULL;
    }
    if ((e->op == OP_MIN || e->op == OP_MAX) && expr_equal(args[0], args[1]))
        return args[0];
    return e->arity ? expr_rebuild(r, e, args) : e;
}

struct expr *brief_form(struct region *r, struct expr *e)
{
    int room = MOST_NODES;
    return spelt_out(r, e, &room);
}

const char *brief_text(struct region *r, struct expr *e)
{
    const struct expr *plain = brief_form(r, e);
    return plain ? expr_describe(r, plain) : NULL;
}

static const char *join(struct region *r, struct list words, const char *usual, const char *last)
{
    const char *text = "";
    for (int i = 0; i < words.count; i++) {
        const char *separator = i == words.count - 1 ? last : usual;
        text = arena_printf(r->arena, "%s%s%s", text, i ? separator : "", (char *)words.items[i]);
    }
    return text;
}

const char *series(struct region *r, struct list words, const char *last)
{
    return join(r, words, ", ", arena_printf(r->arena, " %s ", last));
}

const char *joined(struct region *r, struct list words, const char *separator)
{
    return join(r, words, separator, separator);
}

const char *quoted(struct region *r, const char *name)
{
    return arena_printf(r->arena, "'%s'", name);
}

const char *counter_name(const struct stmt *s)
{
    if (s->loop && s->loop->name)
        return s->loop->name;
    return s->var && s->var->name ? s->var->name : "iteration";
}

void json_location(struct json *j, struct location location)
{
    json_string(j, "file", location.file);
    json_integer(j, "line", location.line);
}
