/* accesses.c: every load, store and use of a local, as an access to some array. */
#include <string.h>

#include "passes/analysis/assume.h"
#include "passes/analysis/scopes.h"
#include "passes/ir/print.h"
#include "passes/normalize/bases.h"

struct finder {
    struct region *r;
    const struct bases *bases;
    struct list whole_bases; /* Those that are accessed other than through a member. */
    struct list loads;       /* The new expressions, whose operands are still addresses. */
    struct stmt *stmt;
    bool is_lazy; /* Inside an operand that may be skipped. */
};

static struct array *array_new(struct region *r, enum array_kind kind, const char *name,
                               struct expr *base)
{
    struct array *array = NEW(r->arena, struct array);
    *array = (struct array){.kind = kind, .name = name, .base = base, .var = base->var};
    list_add(r->arena, &r->analysis->arrays, array);
    return array;
}

static struct array *array_of_var(struct region *r, struct var *var)
{
    if (!var->array)
        var->array = array_new(r, var->kind == VAR_STORAGE ? ARRAY_STORAGE : ARRAY_SCALAR,
                               var->name ? var->name : "a temporary", expr_var(r, var));
    return var->array;
}

/* VAR is the base of ADDRESS. */
static struct array *array_at(struct finder *f, struct var *var, struct expr *address)
{
    struct region *r = f->r;
    if (var->kind == VAR_STORAGE)
        return array_of_var(r, var);

    struct expr *member = list_find(&f->whole_bases, var) < 0 ? member_of(r, address) : NULL;
    struct expr *base = member ? member : expr_var(r, var);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->kind == ARRAY_MEMORY && !array->table_depth && expr_equal(array->base, base))
            return array;
    return array_new(r, ARRAY_MEMORY, member ? member->name : expr_describe(r, base), base);
}

/* Return a copy of E that is an access to ARRAY. */
static struct expr *new_access(struct finder *f, const struct expr *e, struct array *array,
                               struct scope *scope, bool is_store)
{
    struct arena *arena = f->r->arena;
    struct expr *copy = NEW(arena, struct expr);
    *copy = *e;
    copy->access = NEW(arena, struct access);
    *copy->access = (struct access){
        .array = array, .type = e->type, .is_store = is_store, .stmt = f->stmt, .scope = scope};
    copy->access->is_lazy = f->is_lazy;
    list_add(arena, &array->accesses, copy->access);
    array->is_stored |= is_store;
    return copy;
}

static struct poly bytes_of(struct region *r, struct scope *scope, struct expr *address)
{
    struct list obligations = {0};
    const struct poly p = poly_modular(r, address, &obligations, NULL);
    if (discharge(r, scope, obligations))
        return p;
    /* A column that may wrap around must not change how its row is written. */
    if (address->op == OP_ADD && address->type == TYPE_POINTER)
        return poly_add(r, bytes_of(r, scope, address->args[0]),
                        bytes_of(r, scope, address->args[1]));
    return poly_modular(r, address, NULL, NULL);
}

static struct expr *resolve(struct finder *f, struct expr *e, struct scope *scope, bool is_store);

/* Resolve operand I of E, which the earlier operands may skip. */
static struct expr *resolve_operand(struct finder *f, struct expr *e, int i, struct scope *scope)
{
    const bool is_lazy = may_skip_operand(e, i);
    const bool was_lazy = f->is_lazy;
    bool is_exact = true;
    if (is_lazy && expr_any(e->args[i], expr_is_data, NULL))
        scope = scope_where(f->r, scope, e->args[0], e->op != OP_OR && i == 1, &is_exact);
    f->is_lazy |= is_lazy;
    struct expr *operand = resolve(f, e->args[i], scope, false);
    f->is_lazy = was_lazy;
    return operand;
}

/* ROWS is the base that stands for what DEPTH tables lead to, starting from TABLE. */
static struct array *new_rows(struct region *r, struct var *rows, struct var *table, int depth)
{
    struct expr *base = expr_var(r, table);
    struct array *array = array_new(r, ARRAY_MEMORY, expr_describe(r, base), base);
    array->var = rows;
    array->table_depth = depth;
    for (int level = 0; level < depth; level++) {
        array->table_strides[level] = var_new(r, VAR_DERIVED, TYPE_I64, "row");
        array->table_strides[level]->definition = expr_index(r, 0);
    }
    return array;
}

/* Return the pointer that ADDRESS adds to, and store the bytes that it adds in SUM. */
static struct expr *split_address(struct region *r, struct expr *address, struct expr **sum)
{
    *sum = expr_integer(r, TYPE_POINTER, 0);
    for (; address->op == OP_ADD || address->op == OP_MEMBER; address = address->args[0])
        if (address->op == OP_ADD)
            *sum = expr_binary(r, OP_ADD, *sum, address->args[1]);
    return address;
}

/* Such as "nodes[].edges" for the member at ADDRESS in the array TABLE. */
static const char *member_name(struct region *r, const struct expr *address, const char *table)
{
    while (address->op == OP_ADD)
        address = address->args[0];
    const char *name = address->name + strlen(address->name);
    while (name > address->name && name[-1] != '.' && name[-1] != '>')
        name--;
    return arena_printf(r->arena, "%s[].%s", table, name);
}

static bool is_in_member(const struct expr *address)
{
    return address->op == OP_MEMBER || (address->op == OP_ADD && is_in_member(address->args[0]));
}

/* The rows that the member POINTER leads to, which is at ENTRY in the table of ROWS, counting in
   pointers.  Set ENTRY to the number of the row. */
static struct array *rows_of_member(struct finder *f, struct var *rows, struct expr *pointer,
                                    struct poly *entry, struct scope *scope)
{
    struct region *r = f->r;
    const int64_t constant = poly_constant_part(*entry);
    const int64_t step = poly_content(poly_subtract(r, *entry, poly_constant(r, constant)));
    const struct access *member = resolve(f, pointer, scope, false)->access;
    if (!step || !member)
        return NULL;
    const int64_t first = (constant % step + step) % step;
    *entry = poly_divide(r, poly_subtract(r, *entry, poly_constant(r, first)), step);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->member && array->member->array == member->array && array->entry_step == step &&
            array->first_entry == first)
            return array;

    struct array *array = new_rows(r, rows, rows->table, 1);
    array->member = member;
    array->first_entry = first;
    array->entry_step = step;
    array->name = member_name(r, pointer->args[0], array->name);
    return array;
}

/* The load E has the base ROWS.  Return null unless its pointer is "table[i]", "table[i][j]" or
   "table[i].member". */
static struct expr *resolve_in_row(struct finder *f, struct expr *e, struct var *rows,
                                   struct scope *scope, bool is_store)
{
    struct region *r = f->r;
    const int depth = rows->table->table ? 2 : 1, size = type_size(TYPE_POINTER);
    struct var *table = depth == 2 ? rows->table->table : rows->table;
    struct poly entries[MAX_TABLE_DEPTH];
    struct expr *column, *entry;
    struct expr *pointer = split_address(r, e->args[0], &column), *row = pointer;
    for (int level = depth - 1; level >= 0; level--) {
        if (pointer->op != OP_LOAD || (depth > 1 && is_in_member(pointer->args[0])))
            return NULL;
        pointer = split_address(r, pointer->args[0], &entry);
        entries[level] = bytes_of(r, scope, resolve(f, entry, scope, false));
        if (poly_content(entries[level]) % size != 0 || poly_degree(entries[level]) == MAX_DEGREE)
            return NULL;
        entries[level] = poly_divide(r, entries[level], size);
    }
    if (pointer->var != table)
        return NULL;
    const bool is_member = is_in_member(row->args[0]);
    if (!is_member && !rows->array)
        rows->array = new_rows(r, rows, table, depth);
    struct array *array = is_member ? rows_of_member(f, rows, row, entries, scope) : rows->array;
    if (!array)
        return NULL;

    struct expr *load = new_access(f, e, array, scope, is_store);
    load->access->offset = bytes_of(r, scope, resolve(f, column, scope, false));
    for (int level = 0; level < depth; level++)
        load->access->subscripts[level] = entries[level];
    return load;
}

/* Return null if the array of the load E cannot be told. */
static struct expr *resolve_load(struct finder *f, struct expr *e, struct scope *scope,
                                 bool is_store)
{
    struct region *r = f->r;
    struct var *base = base_of(f->bases, e->args[0]);
    if (!base || base->table)
        return base ? resolve_in_row(f, e, base, scope, is_store) : NULL;

    struct expr *address = resolve(f, e->args[0], scope, false);
    struct array *array = array_at(f, base, e->args[0]);
    struct expr *load = new_access(f, e, array, scope, is_store);
    load->access->offset =
        poly_subtract(r, bytes_of(r, scope, address), poly_modular(r, array->base, NULL, NULL));
    return load;
}

static struct expr *resolve(struct finder *f, struct expr *e, struct scope *scope, bool is_store)
{
    struct region *r = f->r;
    if (e->var && e->var->kind == VAR_STORAGE)
        array_of_var(r, e->var);
    if (e->var && e->var->kind == VAR_LOCAL)
        return new_access(f, e, array_of_var(r, e->var), scope, is_store);

    if (e->op != OP_LOAD) {
        struct expr *args[COUNT(e->args)] = {NULL};
        for (int i = 0; i < e->arity; i++)
            args[i] = resolve_operand(f, e, i, scope);
        return expr_rebuild(r, e, args);
    }

    struct expr *load = resolve_load(f, e, scope, is_store);
    if (load)
        list_add(r->arena, &f->loads, load);
    else
        refuse(r, WHY_POINTER, f->stmt->location,
               "line %d goes through a pointer that can change to another array",
               f->stmt->location.line);
    return load ? load : e;
}

static void resolve_stmt(struct stmt *s, void *data)
{
    struct finder *f = data;
    struct expr **const exprs[] = {&s->value, &s->first, &s->last, &s->target};
    f->stmt = s;
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (*exprs[i] && !f->r->refusal)
            *exprs[i] = resolve(f, *exprs[i], s->scope, exprs[i] == &s->target);
}

static void note_whole_base(struct expr *e, void *data)
{
    struct finder *f = data;
    struct var *base = e->op == OP_LOAD ? base_of(f->bases, e->args[0]) : NULL;
    if (base && !member_of(f->r, e->args[0]))
        list_add_once(f->r->arena, &f->whole_bases, base);
}

/* Count the offsets of ARRAY in the largest unit that divides them all. */
static void choose_unit(struct region *r, struct array *array)
{
    int64_t unit = 0;
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        array->type = unit ? array->type : access->type;
        unit = gcd(gcd(unit, type_size(access->type)), poly_content(access->offset));
    }
    array->unit = unit ? (int)unit : 1;
    array->is_uniform = type_size(array->type) == array->unit;
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        access->offset = poly_divide(r, access->offset, array->unit);
        array->is_uniform &= access->type == array->type;
        for (int level = 0; level < array->table_depth; level++) {
            const struct poly stride = poly_atom(r, expr_var(r, array->table_strides[level]));
            access->offset =
                poly_add(r, access->offset, poly_multiply(r, access->subscripts[level], stride));
        }
    }
}

/* The rows of ARRAY are listed on entry, so the region must leave their pointers alone. */
static bool keeps_its_rows(struct region *r, const struct array *array)
{
    FOR_EACH_ITEM (struct access, store, array->member->array->accesses)
        if (store->is_store && !are_interleaved(r, store, array->member))
            return refuse(r, WHY_POINTER, store->stmt->location, "line %d may change '%s'",
                          store->stmt->location.line, array->name);
    return true;
}

bool find_accesses(struct region *r)
{
    struct finder f = {.r = r, .bases = bases_find(r)};
    stmts_visit_exprs(r->body, note_whole_base, &f);
    stmts_visit(r->body, resolve_stmt, &f);
    if (r->refusal)
        return false;

    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->kind != ARRAY_VALUES)
            choose_unit(r, array);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->member && !keeps_its_rows(r, array))
            return false;
    /* An atom is a copy of its expression, so a load inside an offset is found by its access. */
    FOR_EACH_ITEM (struct expr, load, f.loads) {
        load->args[0] = poly_to_expr(r, load->access->offset);
        FOR_EACH_ITEM (struct expr, atom, r->atoms)
            if (atom->access == load->access)
                atom->args[0] = load->args[0];
    }
    return true;
}
