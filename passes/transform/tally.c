#include "passes/transform/tally.h"

#include <math.h>

enum {
    CACHE_LINE = 64,
    SPARING = 16 /* A thread has several copies only if the loop could repay this many of each. */
};

bool tally_is_atomic(const struct tally *tally)
{
    return tally->kind != TALLY_OPERATOR ||
           (!type_is_float(old_value(tally)->type) && tally->how.op != OP_MULTIPLY);
}

/* A count that saturates in a copy stops at the greatest value of its type, which is enough to take
   any element to its limit.  An atomic one cannot stop, and must not wrap. */
static enum type bin_type(const struct tally *tally, bool is_atomic)
{
    const enum type element = old_value(tally)->type;
    if (tally->kind == TALLY_MARKING)
        return is_atomic ? TYPE_U32 : TYPE_U8;
    if (tally->kind == TALLY_SATURATING && is_atomic)
        return TYPE_U64;
    const enum type type = accumulator_type(&tally->how, element);
    return is_atomic && type_size(type) < 4 ? type_integer(4, type_is_signed(type)) : type;
}

int tally_room(const struct tally *tally, int bytes)
{
    return bytes / type_size(bin_type(tally, true));
}

static bool depends_on_parts(const struct loop *loop)
{
    bool has_reals = false;
    FOR_EACH_ITEM (struct tally, tally, loop->tallies)
        has_reals |= type_is_float(old_value(tally)->type);
    FOR_EACH_ITEM (struct reduction, reduction, loop->reductions)
        FOR_EACH_ITEM (struct var, var, reduction->vars)
            has_reals |= type_is_float(var->type);
    return has_reals;
}

struct expr *parts_for_threads(struct region *r, const struct loop *loop, struct expr *most)
{
    if (depends_on_parts(loop))
        return most;
    if (!r->analysis->threads)
        r->analysis->threads = var_new(r, VAR_DERIVED, TYPE_I64, "threads");
    struct expr *threads = expr_var(r, r->analysis->threads);
    most = expr_once(r, most, "most parts");
    struct expr *each = expr_binary(r, OP_DIVIDE, most,
                                    expr_binary(r, OP_MULTIPLY, threads, expr_index(r, SPARING)));
    each = expr_binary(r, OP_MAX, each, expr_index(r, 1));
    return expr_binary(r, OP_MIN, most, expr_binary(r, OP_MULTIPLY, each, threads));
}

static bool adds_other_than_one(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_ASSIGN && !expr_is_integer(s->value, 1);
}

static bool counts_bytes_by_ones(const struct bins *bins)
{
    FOR_EACH_ITEM (struct update, update, bins->tally->updates)
        if (stmts_any(update->code, adds_other_than_one, NULL))
            return false;
    return bins->tally->kind == TALLY_SATURATING && bins->type == TYPE_U8;
}

/* An odd number of cache lines, so that copies share neither a line nor a set of the cache. */
static struct expr *padded(struct region *r, struct expr *length, enum type type)
{
    struct expr *line = expr_index(r, CACHE_LINE / type_size(type));
    struct expr *lines =
        expr_binary(r, OP_ADD, expr_binary(r, OP_DIVIDE, length, line), expr_index(r, 1));
    return expr_binary(r, OP_MULTIPLY, expr_binary(r, OP_BIT_OR, lines, expr_index(r, 1)), line);
}

struct bins *bins_new(struct region *r, const struct tally *tally, bool is_device,
                      struct expr *parts, int block_bytes)
{
    const char *name = arena_printf(r->arena, "%s bins", tally->cover.array->name);
    struct bins *bins = NEW(r->arena, struct bins);
    *bins = (struct bins){.tally = tally, .type = bin_type(tally, !parts), .parts = parts};
    struct expr *length = tally->cover.length;
    if (parts) {
        bins->stride = expr_once(r, padded(r, length, bins->type), "stride");
        bins->carries = counts_bytes_by_ones(bins) ? bins->stride : NULL;
        if (bins->carries)
            bins->stride = expr_binary(r, OP_ADD, bins->stride, bins->carries);
        length =
            expr_var(r, var_derived(r, expr_binary(r, OP_MULTIPLY, parts, bins->stride), "length"));
    }
    bins->array =
        array_of_length(r, is_device ? ARRAY_DEVICE_PARTS : ARRAY_COPIES, name, bins->type, length);
    list_add(r->arena, &r->analysis->arrays, bins->array);

    const int64_t room = tally_room(tally, block_bytes);
    const bool is_constant = length->op == OP_INTEGER;
    if (!parts && (!is_constant || (length->integer > 0 && length->integer <= room)))
        bins->block = array_of_length(r, ARRAY_BLOCK, name, bins->type,
                                      is_constant ? length : expr_index(r, room));
    return bins;
}

struct expr *bins_work(struct region *r, const struct bins *bins)
{
    return expr_var(r, var_derived(r, expr_convert(r, TYPE_F64, bins->array->length), "work"));
}

static enum op operator_of(const struct tally *tally)
{
    return tally->kind == TALLY_MARKING ? OP_BIT_OR : tally->how.op;
}

static struct expr *empty_bin(struct region *r, const struct bins *bins)
{
    const enum op op = operator_of(bins->tally);
    const enum type element = old_value(bins->tally)->type;
    if (op != OP_MIN && op != OP_MAX)
        return identity_of(r, op, bins->type);
    if (type_is_float(element))
        return expr_real(r, element, op == OP_MIN ? INFINITY : -INFINITY);
    const bool is_all_ones = op == OP_MIN && element == TYPE_U64;
    return expr_integer(r, bins->type,
                        is_all_ones    ? -1
                        : op == OP_MIN ? type_max(element)
                                       : type_min(element));
}

static struct expr *is_filled(struct region *r, const struct bins *bins, struct expr *bin)
{
    const enum type bits = type_integer(type_size(bins->type), false);
    return expr_binary(r, OP_NOT_EQUAL, expr_bitcast(r, bits, bin),
                       expr_bitcast(r, bits, empty_bin(r, bins)));
}

static struct expr *index_in(struct region *r, const struct bins *bins, struct expr *part,
                             struct expr *slot)
{
    return bins->parts
               ? expr_binary(r, OP_ADD, expr_binary(r, OP_MULTIPLY, part, bins->stride), slot)
               : slot;
}

static struct stmt *atomic_update(struct region *r, const struct bins *bins, struct array *array,
                                  struct expr *slot, struct expr *term)
{
    struct stmt *s = stmt_assign(r, nowhere, array_element(r, array, slot, true), term);
    s->kind = STMT_ATOMIC;
    s->op = operator_of(bins->tally);
    return s;
}

static struct expr *fits_in_block(struct region *r, const struct bins *bins)
{
    return expr_binary(r, OP_LESS_EQUAL, bins->tally->cover.length, bins->block->length);
}

static struct stmt *in_block_if_it_fits(struct region *r, const struct bins *bins, struct stmt *own,
                                        struct stmt *otherwise)
{
    struct expr *fits = fits_in_block(r, bins);
    return expr_is_integer(fits, 1) ? own : stmt_if(r, nowhere, fits, own, otherwise);
}

/* What BIN becomes by an update whose assignment has VALUE. */
static struct expr *updated(struct region *r, const struct bins *bins, struct expr *bin,
                            struct expr *value)
{
    const struct tally *tally = bins->tally;
    if (tally->kind == TALLY_OPERATOR)
        return accumulation_into(r, value, old_value(tally), bin);
    if (tally->kind == TALLY_MARKING || !bins->parts)
        return expr_convert(r, bins->type, value);
    if (bins->carries)
        return expr_binary(r, OP_ADD, bin, expr_integer(r, bins->type, 1));
    struct expr *sum =
        expr_binary(r, OP_ADD, expr_convert(r, TYPE_I64, bin), expr_convert(r, TYPE_I64, value));
    return expr_convert(r, bins->type,
                        expr_binary(r, OP_MIN, sum, expr_index(r, type_max(bins->type))));
}

static struct expr *carry_of(struct region *r, const struct bins *bins, struct expr *index,
                             bool is_store)
{
    return array_element(r, bins->array, expr_binary(r, OP_ADD, index, bins->carries), is_store);
}

/* Return what notes that BIN, which has just been updated, has wrapped around; or null. */
static struct stmt *note_carry(struct region *r, const struct bins *bins, struct expr *bin)
{
    if (!bins->carries)
        return NULL;
    return stmt_if(r, nowhere, expr_binary(r, OP_EQUAL, bin, empty_bin(r, bins)),
                   stmt_assign(r, nowhere, carry_of(r, bins, bin->args[0], true),
                               expr_integer(r, bins->type, 1)),
                   NULL);
}

/* The index of the bin of PART for OFFSET, with all that the loop does not change summed first. */
static struct expr *bin_for(struct region *r, const struct bins *bins, struct expr *part,
                            struct expr *offset)
{
    const struct cover *cover = &bins->tally->cover;
    if (cover->rows)
        return index_in(r, bins, part, cover_slot(r, cover, offset));
    return expr_binary(r, OP_ADD, index_in(r, bins, part, cover_slot(r, cover, expr_index(r, 0))),
                       offset);
}

/* Return what replaces S, an assignment of an update. */
static struct stmt *update_bin(struct region *r, const struct bins *bins, const struct stmt *s,
                               struct expr *part)
{
    if (bins->parts) {
        struct var *index = var_new(r, VAR_LOCAL, TYPE_I64, "bin");
        struct expr *bin = array_element(r, bins->array, expr_var(r, index), false);
        struct stmt *block = stmt_block(
            r,
            stmts_join(stmt_set(r, s->location, index, bin_for(r, bins, part, s->target->args[0])),
                       stmt_assign(r, s->location,
                                   array_element(r, bins->array, expr_var(r, index), true),
                                   updated(r, bins, bin, s->value))));
        block->body = stmts_join(block->body, note_carry(r, bins, bin));
        list_add(r->arena, &block->locals, index);
        return block;
    }
    struct expr *slot = cover_slot(r, &bins->tally->cover, s->target->args[0]);
    struct expr *term = updated(r, bins, empty_bin(r, bins), s->value);
    struct stmt *shared = atomic_update(r, bins, bins->array, slot, term);
    if (!bins->block)
        return shared;
    return in_block_if_it_fits(r, bins, atomic_update(r, bins, bins->block, slot, term), shared);
}

static struct stmt *update_code(struct region *r, const struct bins *bins, const struct stmt *s,
                                struct expr *part)
{
    if (!s || s->kind == STMT_ASSIGN)
        return s ? update_bin(r, bins, s, part) : NULL;
    return stmt_if(r, s->location, s->value, update_code(r, bins, s->body, part),
                   update_code(r, bins, s->otherwise, part));
}

/* Put CODE, which may be null, in place of the copy of MEMBER. */
static void replace_member(struct stmt **at, const struct stmt *member, struct stmt *code)
{
    for (; *at; at = &(*at)->next) {
        if ((*at)->number == member->number && (*at)->kind == member->kind && (*at)->scope) {
            *at = stmts_join(code, (*at)->next);
            return;
        }
        replace_member(&(*at)->body, member, code);
        replace_member(&(*at)->otherwise, member, code);
    }
}

void update_replace(const struct update *update, struct stmt **list, struct stmt *code)
{
    const struct stmt *last = update->members.items[update->members.count - 1];
    FOR_EACH_ITEM (struct stmt, member, update->members)
        replace_member(list, member, member == last ? code : NULL);
}

void bins_take_updates(struct region *r, const struct bins *bins, struct stmt *code,
                       struct expr *part)
{
    FOR_EACH_ITEM (struct update, update, bins->tally->updates)
        update_replace(update, &code->body, update_code(r, bins, update->code, part));
}

static struct stmt *over_slots(struct region *r, const struct bins *bins)
{
    return stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "slot"), expr_index(r, 0),
                    expr_binary(r, OP_SUBTRACT, bins->tally->cover.length, expr_index(r, 1)), NULL);
}

struct stmt *bins_clear_slot(struct region *r, const struct bins *bins, struct expr *slot)
{
    return stmt_assign(r, nowhere, array_element(r, bins->array, slot, true), empty_bin(r, bins));
}

struct stmt *bins_clear_part(struct region *r, const struct bins *bins, struct expr *part)
{
    struct stmt *loop = over_slots(r, bins);
    loop->role = ROLE_VECTOR;
    if (bins->carries)
        loop->last = expr_binary(r, OP_ADD, loop->last, bins->carries);
    loop->body = bins_clear_slot(r, bins, index_in(r, bins, part, expr_var(r, loop->var)));
    return loop;
}

void bins_give_to_blocks(struct region *r, const struct bins *bins, struct kernel *kernel)
{
    if (!bins->block)
        return;
    struct stmt *clear = over_slots(r, bins), *pass_on = over_slots(r, bins);
    struct expr *slot = expr_var(r, pass_on->var),
                *bin = array_element(r, bins->block, slot, false);
    clear->role = pass_on->role = ROLE_BLOCK;
    clear->body =
        stmt_assign(r, nowhere, array_element(r, bins->block, expr_var(r, clear->var), true),
                    empty_bin(r, bins));
    pass_on->body = stmt_if(r, nowhere, is_filled(r, bins, bin),
                            atomic_update(r, bins, bins->array, slot, bin), NULL);
    list_add(r->arena, &kernel->block_arrays, bins->block);
    kernel->before = stmts_join(kernel->before, in_block_if_it_fits(r, bins, clear, NULL));
    kernel->after = stmts_join(kernel->after, in_block_if_it_fits(r, bins, pass_on, NULL));
}

/* EARLIER combined with LATER, both of one type. */
static struct expr *merged(struct region *r, const struct tally *tally, struct expr *earlier,
                           struct expr *later)
{
    struct reduction how = tally->how;
    how.op = operator_of(tally);
    return how.op == OP_MIN || how.op == OP_MAX ? combined(r, &how, later, earlier)
                                                : combined(r, &how, earlier, later);
}

struct expr *tally_settled(struct region *r, const struct tally *tally, struct expr *old,
                           struct expr *total)
{
    if (tally->kind == TALLY_MARKING)
        return tally->limit;
    struct expr *start = expr_convert(r, total->type, old);
    struct expr *value = merged(r, tally, start, total);
    if (tally->kind == TALLY_SATURATING)
        value = expr_binary(r, OP_MIN, value, tally->limit);
    if (tally->keeps_excess)
        value = expr_binary(r, OP_MAX, value, start);
    return expr_convert(r, old->type, value);
}

static struct expr *user_element(struct region *r, const struct tally *tally, struct expr *slot,
                                 bool is_store)
{
    struct expr *element =
        expr_load(r, old_value(tally)->type, cover_offset(r, &tally->cover, slot));
    return as_access(r, element, tally->cover.array, is_store);
}

static struct expr *content_of(struct region *r, const struct bins *bins, struct expr *index,
                               enum type type)
{
    struct expr *content = expr_convert(r, type, array_element(r, bins->array, index, false));
    if (!bins->carries)
        return content;
    struct expr *carry = expr_convert(r, type, carry_of(r, bins, index, false));
    return expr_binary(r, OP_ADD, content,
                       expr_binary(r, OP_MULTIPLY, carry, expr_index(r, type_max(bins->type) + 1)));
}

/* Return a block whose variable *TOTAL merges the bins for SLOT of COUNT parts, or of the one set
   if that is null.  They are STEP apart, from FIRST on. */
static struct stmt *add_up(struct region *r, const struct bins *bins, struct expr *slot,
                           struct expr *first, struct expr *step, struct expr *count,
                           struct expr **total)
{
    const enum type type = bins->tally->kind == TALLY_SATURATING ? TYPE_I64 : bins->type;
    struct var *var = var_new(r, VAR_LOCAL, type, "total");
    struct expr *start = expr_is_integer(first, 0) ? slot : index_in(r, bins, first, slot);
    struct stmt *block = stmt_block(r, stmt_set(r, nowhere, var, content_of(r, bins, start, type)));
    list_add(r->arena, &block->locals, var);
    *total = expr_var(r, var);
    if (!count)
        return block;
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "part"), expr_index(r, 1),
                                 expr_shifted(r, count, -1), NULL);
    struct expr *part =
        expr_plus(r, first, expr_binary(r, OP_MULTIPLY, expr_var(r, loop->var), step));
    struct expr *bin = content_of(r, bins, index_in(r, bins, part, slot), type);
    loop->body = stmt_set(r, nowhere, var, merged(r, bins->tally, *total, bin));
    block->body = stmts_join(block->body, loop);
    return block;
}

struct stmt *bins_fold(struct region *r, const struct bins *bins, struct expr *slot,
                       struct expr *run)
{
    struct expr *first = expr_binary(r, OP_MULTIPLY, run, bins->run), *total;
    struct stmt *block = add_up(r, bins, slot, first, expr_index(r, 1), bins->run, &total);
    struct expr *bin = array_element(r, bins->array, index_in(r, bins, first, slot), true);
    block->body = stmts_join(block->body, stmt_assign(r, nowhere, bin, total));
    return block;
}

struct stmt *bins_settle(struct region *r, const struct bins *bins, struct expr *slot)
{
    const struct tally *tally = bins->tally;
    struct expr *step = bins->run ? bins->run : expr_index(r, 1), *total;
    struct expr *count = bins->parts ? expr_binary(r, OP_DIVIDE, bins->parts, step) : NULL;
    struct stmt *block = add_up(r, bins, slot, expr_index(r, 0), step, count, &total);
    struct stmt *store =
        stmt_assign(r, nowhere, user_element(r, tally, slot, true),
                    tally_settled(r, tally, user_element(r, tally, slot, false), total));
    struct expr *is_reached = tally->kind == TALLY_SATURATING ? expr_convert(r, TYPE_BOOL, total)
                                                              : is_filled(r, bins, total);
    block->body = stmts_join(block->body, stmt_if(r, nowhere, is_reached, store, NULL));
    return block;
}
