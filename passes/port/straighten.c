/* straighten.c: "break" and "continue" in place of jumps to the ends of blocks. */
#include "passes/port/routine.h"

/* Is there a jump to LABEL inside a loop of the list FIRST? */
static bool jumps_from_loop(const struct stmt *first, const struct stmt *label)
{
    for (const struct stmt *s = first; s; s = s->next)
        if (stmt_is_loop(s)
                ? stmts_jump_to(s->body, label)
                : jumps_from_loop(s->body, label) || jumps_from_loop(s->otherwise, label))
            return true;
    return false;
}

static void repeat_instead(struct stmt *s, void *block)
{
    if (s->label == block)
        s->kind = STMT_REPEAT;
}

static bool is_last(const struct stmt *s)
{
    for (s = s->next; s && s->kind == STMT_FORGET;)
        s = s->next;
    return !s;
}

/* ENDED is the loop whose iteration is over after the list at AT, or null. */
static void straighten_list(const struct mapped_code *code, struct stmt **at, struct stmt *ended)
{
    for (struct stmt *s; (s = *at);) {
        struct stmt *own = stmt_is_loop(s) ? s : is_last(s) && !nest_at(code, s) ? ended : NULL;
        if (s->kind == STMT_BLOCK && s->body && !nest_at(code, s)) {
            struct stmt *last = s->body;
            while (!is_last(last))
                last = last->next;
            if (stmt_is_loop(last) || last->kind == STMT_BLOCK) {
                stmts_retarget(last->body, s, last);
            }
            if (own && !jumps_from_loop(s->body, s)) {
                stmts_visit(s->body, repeat_instead, s);
                stmts_retarget(s->body, s, own);
            }
        }
        if (s->kind == STMT_BLOCK && !nest_at(code, s) && !stmts_jump_to(s->body, s)) {
            *at = stmts_join(s->body, s->next);
            continue;
        }
        straighten_list(code, &s->body, own);
        straighten_list(code, &s->otherwise, own);
        at = &s->next;
    }
}

void straighten(struct mapped_code *code)
{
    straighten_list(code, &code->body, NULL);
}
