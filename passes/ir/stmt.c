#include "passes/ir/stmt.h"

#include "passes/ir/region.h"

struct stmt *stmt_new(struct region *r, enum stmt_kind kind, struct location location)
{
    struct stmt *s = NEW(r->arena, struct stmt);
    s->kind = kind;
    s->location = location;
    return s;
}

struct stmt *stmt_assign(struct region *r, struct location location, struct expr *target,
                         struct expr *value)
{
    struct stmt *s = stmt_new(r, STMT_ASSIGN, location);
    s->target = target;
    s->value = value;
    return s;
}

struct block *block_new(struct region *r)
{
    struct block *block = NEW(r->arena, struct block);
    block->id = r->blocks.count;
    list_add(r->arena, &r->blocks, block);
    return block;
}

void block_append(struct block *block, struct stmt *stmt)
{
    if (block->last)
        block->last->next = stmt;
    else
        block->first = stmt;
    block->last = stmt;
}
