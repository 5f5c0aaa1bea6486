/* expressions.c: undo the gimplifier's splitting of expressions, inside the flow graph. */
#include "passes/ir/walk.h"
#include "passes/normalize/normalize.h"

/* Bounds on the depth of recursion over one expression, and on the search for a use. */
enum {
    LARGEST_TREE = 400,
    FARTHEST_USE = 1000
};

struct tally {
    int *uses, *definitions;
};

static struct tally count_uses(struct region *r)
{
    struct tally tally = {NEW_ARRAY(r->arena, int, r->vars.count),
                          NEW_ARRAY(r->arena, int, r->vars.count)};
    FOR_EACH_ITEM (struct block, block, r->blocks) {
        stmts_count_reads(block->first, tally.uses);
        FOR_EACH_STMT (s, block->first)
            if (stmt_assigned(s))
                tally.definitions[stmt_assigned(s)->id]++;
        if (block->condition)
            expr_count_reads(block->condition, tally.uses);
    }
    return tally;
}

static bool is_foldable(const struct region *r, const struct tally *tally, const struct stmt *s)
{
    const struct var *var = stmt_assigned(s);
    return var && !var->name && var->slot < 0 && tally->uses[var->id] == 1 &&
           tally->definitions[var->id] == 1 && !expr_has_effect(r, s->value) &&
           expr_size(s->value, LARGEST_TREE) <= LARGEST_TREE;
}

static bool may_change(const struct stmt *s, const struct expr *value)
{
    return stmt_assigned(s) ? expr_uses(value, stmt_assigned(s)) : expr_has_op(value, OP_LOAD);
}

/* Move the value of DEFINITION to its one use, if that is in BLOCK and sees the same value. */
static bool fold_into_use(struct region *r, struct block *block, const struct stmt *definition)
{
    struct var *var = stmt_assigned(definition);
    int distance = 0;
    FOR_EACH_STMT (s, definition->next) {
        if (s->kind == STMT_ASSIGN && (expr_uses(s->value, var) || expr_uses(s->target, var))) {
            s->value = expr_replace(r, s->value, var, definition->value);
            s->target = expr_replace(r, s->target, var, definition->value);
            return true;
        }
        if (may_change(s, definition->value) || ++distance > FARTHEST_USE)
            return false;
    }
    if (!block->condition || !expr_uses(block->condition, var))
        return false;
    block->condition = expr_replace(r, block->condition, var, definition->value);
    return true;
}

static void fold_temporaries(struct region *r, const struct tally *tally, struct block *block)
{
    block->last = NULL;
    for (struct stmt **at = &block->first; *at;) {
        if (is_foldable(r, tally, *at) && fold_into_use(r, block, *at)) {
            *at = (*at)->next;
        } else {
            block->last = *at;
            at = &(*at)->next;
        }
    }
}

static struct block *past_empty_blocks(const struct region *r, struct block *block)
{
    for (int steps = 0; steps < r->blocks.count; steps++) {
        if (block->first || block->condition || !block->next[0])
            break;
        block = block->next[0];
    }
    return block;
}

/* Do A and B do the same?  The copies that stand for a PHI are repeated on each edge. */
static bool are_twins(const struct block *a, const struct block *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (a->condition || b->condition || a->next[0] != b->next[0])
        return false;
    const struct stmt *s = a->first, *t = b->first;
    for (; s && t; s = s->next, t = t->next)
        if (!stmt_assigned(s) || stmt_assigned(s) != stmt_assigned(t) ||
            !expr_equal(s->value, t->value))
            return false;
    return s == t;
}

/* If the block on SIDE of BLOCK is just another test with a common outcome, absorb it. */
static bool merge_test(struct region *r, const int *entries, struct block *block, int side)
{
    struct block *second = block->next[side];
    if (!second || second == block || second->first || !second->condition ||
        entries[second->id] != 1 || expr_size(block->condition, LARGEST_TREE) > LARGEST_TREE)
        return false;

    for (int shared = 0; shared < 2; shared++) {
        if (!are_twins(second->next[shared], block->next[!side]))
            continue;
        struct expr *test =
            shared != side ? second->condition : expr_unary(r, OP_NOT, second->condition);
        block->condition = expr_binary(r, side ? OP_OR : OP_AND, block->condition, test);
        block->next[side] = second->next[!shared];
        *second = (struct block){.id = second->id};
        return true;
    }
    return false;
}

static void count_entries(const struct block *block, int *entries)
{
    if (entries[block->id]++ == 0)
        for (int side = 0; side < 2; side++)
            if (block->next[side])
                count_entries(block->next[side], entries);
}

static bool merge_tests(struct region *r)
{
    int *entries = NEW_ARRAY(r->arena, int, r->blocks.count);
    count_entries(r->blocks.items[0], entries);
    bool has_merged = false;
    FOR_EACH_ITEM (struct block, block, r->blocks)
        if (block->condition && entries[block->id])
            has_merged |= merge_test(r, entries, block, 0) || merge_test(r, entries, block, 1);
    return has_merged;
}

bool build_expressions(struct region *r)
{
    const struct tally tally = count_uses(r);
    FOR_EACH_ITEM (struct block, block, r->blocks) {
        fold_temporaries(r, &tally, block);
        if (!block->condition)
            block->next[1] = NULL;
    }
    FOR_EACH_ITEM (struct block, block, r->blocks)
        for (int side = 0; side < 2; side++)
            if (block->next[side])
                block->next[side] = past_empty_blocks(r, block->next[side]);
    while (merge_tests(r))
        continue;
    return true;
}
