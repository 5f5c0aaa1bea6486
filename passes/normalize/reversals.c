/* reversals.c: a loop that reverses the bits of a counter becomes OP_REVERSE.

   Such loops have many spellings, so none is matched.  The loop is run for each width in turn, on
   values whose bits are each 0, 1, some bit of the counter or unknown. */
#include <string.h>

#include "passes/analysis/assume.h"
#include "passes/normalize/normalize.h"

enum {
    WORD = 64,
    COUNTER_BITS = 31, /* The entry checks that the counter has no more. */
    WIDEST = 30,
    MOST_ITERATIONS = 64
};

enum {
    BIT_UNKNOWN,
    BIT_ZERO,
    BIT_ONE,
    BIT_OF_COUNTER /* Plus the place of that bit. */
};

/* Extended to a word as its type says. */
struct bits {
    unsigned char at[WORD];
};

struct trial {
    struct region *r;
    const struct stmt *outer, *loop;
    struct var *parameter; /* The constant that says how many bits there are, or null. */
    int64_t argument;
    struct bits *values;     /* By variable. */
    const struct stmt *jump; /* That is being taken. */
    bool has_failed;
};

static const struct bits unknown;

static struct bits from_integer(int64_t value)
{
    struct bits bits;
    for (int i = 0; i < WORD; i++)
        bits.at[i] = (uint64_t)value >> i & 1 ? BIT_ONE : BIT_ZERO;
    return bits;
}

static bool to_integer(struct bits bits, int64_t *value)
{
    uint64_t word = 0;
    for (int i = 0; i < WORD; i++) {
        if (bits.at[i] != BIT_ZERO && bits.at[i] != BIT_ONE)
            return false;
        word |= (uint64_t)(bits.at[i] == BIT_ONE) << i;
    }
    *value = (int64_t)word;
    return true;
}

/* The low WIDTH bits of the counter, in their order or in reverse. */
static struct bits counter_bits(int width, bool is_reversed)
{
    struct bits bits = from_integer(0);
    for (int i = 0; i < width; i++)
        bits.at[i] = (unsigned char)(BIT_OF_COUNTER + (is_reversed ? width - 1 - i : i));
    return bits;
}

static struct bits truth_of(struct bits bits)
{
    struct bits truth = from_integer(0);
    for (int i = 0; i < WORD; i++)
        if (bits.at[i] != BIT_ZERO && bits.at[i] != truth.at[0])
            truth.at[0] = truth.at[0] == BIT_ZERO ? bits.at[i] : BIT_UNKNOWN;
    return truth;
}

static struct bits converted(struct bits bits, enum type type)
{
    if (type == TYPE_BOOL)
        return truth_of(bits);
    for (int i = type_bits(type); i < WORD; i++)
        bits.at[i] = type_is_signed(type) ? bits.at[i - 1] : BIT_ZERO;
    return bits;
}

/* To the right if PLACES is negative. */
static struct bits shifted(struct bits bits, int places, enum type type)
{
    const unsigned char sign = type_is_signed(type) ? bits.at[WORD - 1] : BIT_ZERO;
    struct bits result;
    for (int i = 0; i < WORD; i++)
        result.at[i] = i < places ? BIT_ZERO : i - places < WORD ? bits.at[i - places] : sign;
    return result;
}

static struct bits masked(struct bits a, struct bits b)
{
    for (int i = 0; i < WORD; i++)
        if (a.at[i] != BIT_ZERO && b.at[i] != BIT_ONE)
            a.at[i] = a.at[i] == BIT_ONE || b.at[i] == BIT_ZERO ? b.at[i] : BIT_UNKNOWN;
    return a;
}

/* A sum, or either kind of "or", if no place has two bits that may be set. */
static struct bits joined(struct bits a, struct bits b)
{
    for (int i = 0; i < WORD; i++) {
        if (a.at[i] != BIT_ZERO && b.at[i] != BIT_ZERO)
            return unknown;
        a.at[i] = a.at[i] == BIT_ZERO ? b.at[i] : a.at[i];
    }
    return a;
}

static struct bits chosen(unsigned char test, struct bits if_true, struct bits if_false)
{
    if (test == BIT_ONE || test == BIT_ZERO)
        return test == BIT_ONE ? if_true : if_false;
    for (int i = 0; i < WORD; i++)
        if (if_true.at[i] != if_false.at[i])
            if_true.at[i] =
                if_true.at[i] == BIT_ONE && if_false.at[i] == BIT_ZERO ? test : BIT_UNKNOWN;
    return if_true;
}

/* The operation of E on A and the number K. */
static struct bits with_number(const struct expr *e, struct bits a, int64_t k)
{
    const bool is_power = k > 0 && !(k & (k - 1)), is_place = k >= 0 && k < type_bits(e->type);
    const bool divides = is_power && a.at[WORD - 1] == BIT_ZERO;
    if ((e->op == OP_SHIFT_LEFT || e->op == OP_SHIFT_RIGHT) && is_place)
        return shifted(a, (int)(e->op == OP_SHIFT_LEFT ? k : -k), e->type);
    if (e->op == OP_MULTIPLY && is_power)
        return shifted(a, __builtin_ctzll((uint64_t)k), e->type);
    if (e->op == OP_DIVIDE && divides)
        return shifted(a, -__builtin_ctzll((uint64_t)k), e->type);
    if (e->op == OP_REMAINDER && divides)
        return masked(a, from_integer(k - 1));
    return e->op == OP_NOT_EQUAL && k == 0 ? truth_of(a) : unknown;
}

static struct bits operated(struct region *r, const struct expr *e, struct bits a, struct bits b)
{
    int64_t left = 0, right = 0;
    const bool has_right = to_integer(b, &right);
    if (has_right && to_integer(a, &left)) {
        const struct expr *folded = expr_binary(r, e->op, expr_integer(r, e->args[0]->type, left),
                                                expr_integer(r, e->args[1]->type, right));
        return folded->op == OP_INTEGER ? from_integer(folded->integer) : unknown;
    }
    if (e->op == OP_BIT_AND)
        return masked(a, b);
    if (e->op == OP_ADD || e->op == OP_BIT_OR || e->op == OP_BIT_XOR)
        return joined(a, b);
    return has_right ? with_number(e, a, right) : unknown;
}

static struct bits evaluate(const struct trial *t, const struct expr *e)
{
    if (e->type >= TYPE_POINTER)
        return unknown;
    if (e->op == OP_INTEGER || (e->var && e->var == t->parameter))
        return converted(from_integer(e->var ? t->argument : e->integer), e->type);
    if (e->var)
        return e->var == t->outer->var ? counter_bits(COUNTER_BITS, false) : t->values[e->var->id];
    if (e->op == OP_CONVERT)
        return converted(evaluate(t, e->args[0]), e->type);
    if (e->op == OP_SELECT)
        return chosen(evaluate(t, e->args[0]).at[0], evaluate(t, e->args[1]),
                      evaluate(t, e->args[2]));
    if (e->op < OP_ADD || e->op > OP_NOT_EQUAL)
        return unknown;
    return converted(operated(t->r, e, evaluate(t, e->args[0]), evaluate(t, e->args[1])), e->type);
}

static void run_list(struct trial *t, const struct stmt *first);

/* An arm that depends on the counter may only assign. */
static void run_branch(struct trial *t, const struct stmt *s)
{
    const unsigned char test = evaluate(t, s->value).at[0];
    if (test == BIT_ZERO || test == BIT_ONE) {
        run_list(t, test == BIT_ONE ? s->body : s->otherwise);
        return;
    }
    struct var *var = s->body && !s->body->next && !s->otherwise ? stmt_assigned(s->body) : NULL;
    t->has_failed |= !var;
    if (var)
        t->values[var->id] = chosen(test, evaluate(t, s->body->value), t->values[var->id]);
}

static void run_loop(struct trial *t, const struct stmt *s)
{
    int64_t first = 0, last = MOST_ITERATIONS;
    const int64_t step = s->var ? s->step : 1;
    if (s->var && !(to_integer(evaluate(t, s->first), &first) &&
                    to_integer(evaluate(t, s->last), &last) && first == (int32_t)first))
        t->has_failed = true;
    for (int64_t i = first; !t->jump && !t->has_failed && (step > 0 ? i <= last : i >= last);
         i += step) {
        if (s->var)
            t->values[s->var->id] = from_integer(i);
        run_list(t, s->body);
        t->has_failed |= (i - first) * step == MOST_ITERATIONS;
    }
    t->has_failed |= t->jump && (t->jump->kind != STMT_LEAVE || t->jump->label != s);
    t->jump = NULL;
}

static void run_list(struct trial *t, const struct stmt *first)
{
    for (const struct stmt *s = first; s && !t->jump && !t->has_failed; s = s->next) {
        if (stmt_assigned(s))
            t->values[stmt_assigned(s)->id] = evaluate(t, s->value);
        else if (s->kind == STMT_IF)
            run_branch(t, s);
        else if (stmt_is_jump(s))
            t->jump = s;
        else
            t->has_failed = true;
    }
}

/* Return what the loop leaves in RESULT if the parameter is ARGUMENT. */
static struct bits outcome(struct trial *t, const struct var *result, int64_t argument)
{
    const size_t size = (size_t)t->r->vars.count * sizeof *t->values;
    t->argument = argument;
    t->has_failed = false;
    memset(t->values, BIT_UNKNOWN, size);
    for (const struct stmt *s = t->outer->body; s != t->loop; s = s->next) {
        if (stmt_assigned(s))
            t->values[stmt_assigned(s)->id] = evaluate(t, s->value);
        else if (s->kind != STMT_ASSIGN)
            memset(t->values, BIT_UNKNOWN, size);
    }
    run_loop(t, t->loop);
    return t->has_failed ? unknown : t->values[result->id];
}

static bool is_reversal(struct bits bits, int width)
{
    const struct bits wanted = counter_bits(width, true);
    return memcmp(bits.at, wanted.at, WORD) == 0;
}

/* Is RESULT reversed for every width, if the parameter is that width or else 2 to its power? */
static bool always_reverses(struct trial *t, const struct var *result, bool is_width)
{
    for (int width = WIDEST; width >= 0; width--)
        if (!is_reversal(outcome(t, result, is_width ? width : 1 << width), width))
            return false;
    return true;
}

static void assume_up_to(struct region *r, struct expr *value, int64_t most, const char *reason)
{
    assume(r,
           expr_binary(r, OP_LESS_EQUAL, expr_convert(r, TYPE_U64, value),
                       expr_integer(r, TYPE_U64, most)),
           reason);
}

/* Return 2 to the power of the width, having assumed what that needs, or null. */
static struct expr *size_by_parameter(struct trial *t, const struct var *result, const char *reason)
{
    struct region *r = t->r;
    struct expr *given = expr_convert(r, TYPE_I64, expr_var(r, t->parameter));
    struct expr *one = expr_index(r, 1), *less = expr_binary(r, OP_SUBTRACT, given, one);
    if (always_reverses(t, result, true)) {
        assume_up_to(r, given, WIDEST, reason);
        return expr_binary(r, OP_SHIFT_LEFT, one, given);
    }
    if (!always_reverses(t, result, false))
        return NULL;
    assume_up_to(r, less, (1 << WIDEST) - 1, reason);
    assume_up_to(r, expr_binary(r, OP_BIT_AND, given, less), 0, reason);
    return given;
}

static struct expr *find_size(struct trial *t, const struct var *result, const char *reason)
{
    const struct bits fixed = outcome(t, result, 0);
    for (int width = 1; width <= WIDEST; width++)
        if (is_reversal(fixed, width))
            return expr_index(t->r, 1 << width);
    FOR_EACH_VAR (var, t->r) {
        const bool may_tell =
            var_is_constant(var) && var->type < TYPE_POINTER && stmts_use(t->outer->body, var);
        t->parameter = var;
        struct expr *size = may_tell ? size_by_parameter(t, result, reason) : NULL;
        if (size)
            return size;
    }
    return NULL;
}

/* The one variable that LOOP assigns and anything else reads, or null. */
static struct var *only_result(struct region *r, struct stmt *loop)
{
    int *all = NEW_ARRAY(r->arena, int, r->vars.count);
    int *inside = NEW_ARRAY(r->arena, int, r->vars.count);
    struct list assigned = {0}, results = {0};
    stmts_count_reads(r->body, all);
    stmts_count_reads(loop->body, inside);
    stmt_collect_assigned(r, loop, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned)
        if (all[var->id] != inside[var->id] || var_is_result(var))
            list_add(r->arena, &results, var);
    return results.count == 1 ? results.items[0] : NULL;
}

static bool is_more_than_arithmetic(const struct expr *e, const void *data)
{
    (void)data;
    return e->type >= TYPE_POINTER;
}

static bool is_integer_local(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && e->var->kind == VAR_LOCAL && e->type < TYPE_POINTER;
}

static bool has_local_subscript(const struct expr *e, const void *data)
{
    return e->type == TYPE_POINTER && expr_any(e, is_integer_local, data);
}

static void replace_reversal(struct region *r, const struct stmt *outer, struct stmt *loop)
{
    const char *reason = "a loop reverses too many bits, or a size is no power of two";
    struct var *result =
        stmt_any_expr(loop, is_more_than_arithmetic, NULL) ? NULL : only_result(r, loop);
    if (!result)
        return;
    struct trial t = {r, outer, loop, .values = NEW_ARRAY(r->arena, struct bits, r->vars.count)};
    struct expr *size = find_size(&t, result, reason);
    if (!size)
        return;
    if (loop->requirement)
        assume(r, loop->requirement, reason);
    assume(r, expr_binary(r, OP_LESS_EQUAL, outer->last, expr_index(r, INT32_MAX)), reason);
    struct expr *reversed = expr_binary(r, OP_REVERSE, expr_var(r, outer->var), size);
    struct stmt *formula =
        stmt_set(r, loop->location, result, expr_convert_fitting(r, result->type, reversed));
    loop->loop->is_reversal = true;
    formula->next = loop->next;
    *loop = *formula;
}

/* What is assumed holds for subscripts, but need not for a hash or a sequence of samples. */
static bool may_permute(const struct region *r, const struct stmt *s)
{
    return s->kind == STMT_FOR && s->step == 1 && s->first->op == OP_INTEGER &&
           s->first->integer >= 0 && expr_is_invariant(r, s->last) &&
           stmt_any_expr(s, has_local_subscript, NULL);
}

static void replace_in(struct stmt *outer, void *r)
{
    FOR_EACH_STMT (s, outer->body)
        if (stmt_is_loop(s) && (!s->requirement || expr_is_invariant(r, s->requirement)) &&
            may_permute(r, outer))
            replace_reversal(r, outer, s);
}

bool replace_reversals(struct region *r)
{
    stmts_visit(r->body, replace_in, r);
    return true;
}
