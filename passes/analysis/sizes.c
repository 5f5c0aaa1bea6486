/* sizes.c: room for storage whose size is not a constant of the source. */
#include "passes/analysis/assume.h"
#include "passes/ir/walk.h"

/* As much as a GPU thread may have. */
enum {
    ROOM_BYTES = 1 << 14
};

static bool find_room(struct region *r, const struct stmt *s, bool is_in_loop)
{
    struct var *storage = s->var;
    struct expr *size = s->value;
    int64_t room = ROOM_BYTES;
    if (size->op == OP_INTEGER && size->integer > 0)
        room = size->integer;
    else if (!is_in_loop || !expr_is_invariant(r, size))
        return refuse(r, WHY_UNSUPPORTED, s->location,
                      "it allocates '%s', whose size is not known before the loop runs",
                      storage->name);
    else
        assume(r, expr_binary(r, OP_LESS_EQUAL, size, expr_integer(r, size->type, room)),
               arena_printf(r->arena, "'%s' is too long to copy for each thread", storage->name));
    if (room > storage->object_size)
        storage->object_size = room;
    return true;
}

static bool size_list(struct region *r, struct stmt **at, bool is_in_loop)
{
    while (*at) {
        struct stmt *s = *at;
        if (s->kind == STMT_FORGET && s->value) {
            if (!find_room(r, s, is_in_loop))
                return false;
            *at = s->next;
        } else if (size_list(r, &s->body, is_in_loop || stmt_is_loop(s)) &&
                   size_list(r, &s->otherwise, is_in_loop)) {
            at = &s->next;
        } else {
            return false;
        }
    }
    return true;
}

bool size_storage(struct region *r)
{
    return size_list(r, &r->body, false);
}
