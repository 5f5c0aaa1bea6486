/* jumps.c: keep only the jumps that the source needed a break, continue or goto for. */
#include "passes/ir/walk.h"
#include "passes/normalize/normalize.h"

/* The jumps that do the same as reaching the end of a list. */
struct ending {
    enum stmt_kind kind;
    const struct stmt *label;
    const struct ending *also;
};

static bool is_ending(const struct stmt *jump, const struct ending *ending)
{
    for (; ending; ending = ending->also)
        if (jump->kind == ending->kind && jump->label == ending->label)
            return true;
    return false;
}

static bool always_jumps(const struct stmt *first)
{
    while (first && first->next)
        first = first->next;
    if (first && first->kind == STMT_IF)
        return always_jumps(first->body) && always_jumps(first->otherwise);
    return first && stmt_is_jump(first);
}

static void leave_loop_instead(struct stmt *first, struct stmt *loop, const struct ending *ending)
{
    FOR_EACH_STMT (s, first) {
        if (stmt_is_jump(s) && is_ending(s, ending)) {
            s->kind = STMT_LEAVE;
            s->label = loop;
        }
        leave_loop_instead(s->body, loop, ending);
        leave_loop_instead(s->otherwise, loop, ending);
    }
}

static struct stmt *tidy_list(struct region *r, struct stmt *first, const struct ending *ending);

static void swap_arms(struct region *r, struct stmt *s)
{
    struct stmt *body = s->body;
    s->body = s->otherwise;
    s->otherwise = body;
    s->value = expr_unary(r, OP_NOT, s->value);
}

static struct stmt *tidy_branch(struct region *r, struct stmt *s, const struct ending *ending)
{
    s->body = tidy_list(r, s->body, ending);
    s->otherwise = tidy_list(r, s->otherwise, ending);
    if (!s->body && !s->otherwise)
        return NULL;

    const bool is_bare_jump = s->otherwise && stmt_is_jump(s->otherwise);
    if (!s->body || is_bare_jump || (always_jumps(s->otherwise) && !always_jumps(s->body)))
        swap_arms(r, s);
    if (always_jumps(s->body)) {
        s->next = s->otherwise;
        s->otherwise = NULL;
    }
    return s;
}

/* Return the statements that replace S, which is on its own. */
static struct stmt *tidy(struct region *r, struct stmt *s, const struct ending *ending)
{
    switch (s->kind) {
    case STMT_LEAVE:
    case STMT_REPEAT:
        return is_ending(s, ending) ? NULL : s;
    case STMT_IF:
        return tidy_branch(r, s, ending);
    case STMT_LOOP:
        leave_loop_instead(s->body, s, ending);
        s->body = tidy_list(r, s->body, &(struct ending){STMT_REPEAT, s, NULL});
        return s;
    case STMT_BLOCK:
        s->body = tidy_list(r, s->body, &(struct ending){STMT_LEAVE, s, ending});
        return stmts_jump_to(s->body, s) ? s : s->body;
    default:
        return s;
    }
}

/* Work backwards, since a statement is last once those after it are gone. */
static struct stmt *tidy_list(struct region *r, struct stmt *first, const struct ending *ending)
{
    struct list stmts = {0};
    FOR_EACH_STMT (s, first)
        list_add(r->arena, &stmts, s);

    struct stmt *rest = NULL;
    for (int i = stmts.count - 1; i >= 0; i--) {
        struct stmt *s = stmts.items[i];
        s->next = NULL;
        rest = stmts_join(tidy(r, s, rest ? NULL : ending), rest);
    }
    return rest;
}

bool remove_jumps(struct region *r)
{
    r->body = tidy_list(r, r->body, NULL);
    return true;
}
