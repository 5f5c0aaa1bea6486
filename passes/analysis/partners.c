/* partners.c: the partner of i is its reversal or i ^ mask, so it has i as its own partner.

   Then no two iterations have one partner.  And if a test lets only one of each two run, such as
   "i < partner" or "!(i & mask)", none has another as its partner. */
#include "passes/analysis/partners.h"

struct pairing {
    struct region *r;
    const struct stmt *loop;
    struct list accesses;
    struct poly own, partner;
    const struct expr *form; /* The partner, if it is an operation on the counter and a constant. */
    struct poly mask;        /* The constant, if the partner is the counter with it added in. */
};

static struct poly exactly(struct region *r, struct expr *e)
{
    bool is_exact;
    const struct poly value = poly_modular(r, e, NULL, &is_exact);
    return is_exact ? value : poly_atom(r, e);
}

/* The operand of the binary E that is constant, if the other is the counter; or null. */
static struct expr *beside_counter(const struct pairing *p, const struct expr *e)
{
    for (int i = 0; i < 2; i++)
        if (poly_equal(exactly(p->r, e->args[i]), p->own) && expr_is_invariant(p->r, e->args[!i]))
            return e->args[!i];
    return NULL;
}

/* Take the partner from the SUBSCRIPT that has it times FACTOR. */
static bool take_partner(struct pairing *p, struct poly subscript, int64_t factor)
{
    p->partner = poly_divide(p->r, subscript, factor);
    const struct term *term = p->partner.terms;
    const struct expr *atom = term->atoms[0];
    if (p->partner.count > 1 || term->degree > 1 || term->coefficient != 1 || atom->arity != 2) {
        p->mask = poly_subtract(p->r, p->partner, p->own);
        return expr_is_invariant(p->r, poly_to_expr(p->r, p->mask));
    }
    if ((atom->op != OP_REVERSE && atom->op != OP_BIT_XOR && atom->op != OP_BIT_OR) ||
        !beside_counter(p, atom))
        return false;
    p->form = atom;
    if (atom->op != OP_REVERSE)
        p->mask = exactly(p->r, beside_counter(p, atom));
    return true;
}

/* An operand of a test.  A counter that is reversed fits in any type of 32 bits. */
static struct poly compared(const struct pairing *p, struct expr *e)
{
    const bool is_counter = e->op == OP_CONVERT && e->args[0]->var == p->loop->var &&
                            type_size(e->type) >= 4 && p->form->op == OP_REVERSE;
    return is_counter ? p->own : exactly(p->r, e);
}

static bool is_involution(const struct pairing *p)
{
    return p->form && p->form->op != OP_BIT_OR;
}

static bool has_no_bit_of_mask(const struct pairing *p, const struct expr *zero)
{
    struct expr *mask = zero->op == OP_BIT_AND ? beside_counter(p, zero) : NULL;
    return mask && p->mask.count && poly_equal(exactly(p->r, mask), p->mask);
}

/* The tests that choose one of two partners.  All accesses must be under the same one. */
enum choice {
    CHOICE_LOWER,
    CHOICE_HIGHER,
    CHOICE_CLEAR,
    CHOICES
};

/* Does TEST make CHOICE when it holds? */
static bool chooses(const struct pairing *p, const struct expr *test, enum choice choice)
{
    if (test->op == OP_AND)
        return chooses(p, test->args[0], choice) || chooses(p, test->args[1], choice);
    if (choice == CHOICE_CLEAR)
        return test->op == OP_EQUAL && expr_is_integer(test->args[1], 0) &&
               has_no_bit_of_mask(p, test->args[0]);
    if (test->op < OP_LESS || test->op > OP_GREATER_EQUAL || !is_involution(p) ||
        type_is_float(test->args[0]->type))
        return false;
    const int side = (test->op <= OP_LESS_EQUAL) != (choice == CHOICE_LOWER);
    return poly_equal(compared(p, test->args[side]), p->own) &&
           poly_equal(compared(p, test->args[!side]), p->partner);
}

static bool chooses_when(const struct pairing *p, struct expr *test, bool holds, enum choice choice)
{
    return chooses(p, holds ? test : expr_unary(p->r, OP_NOT, test), choice);
}

/* Might E make ACCESS without having made CHOICE first? */
static bool reaches_freely(const struct pairing *p, const struct expr *e,
                           const struct access *access, enum choice choice)
{
    for (int i = 0; i < e->arity; i++)
        if (!(may_skip_operand(e, i) &&
              chooses_when(p, e->args[0], e->op != OP_OR && i == 1, choice)) &&
            reaches_freely(p, e->args[i], access, choice))
            return true;
    return e->access == access;
}

static bool is_in_list(const struct stmt *first, const struct stmt *wanted)
{
    while (first && first != wanted)
        first = first->next;
    return first != NULL;
}

static bool follows_choice(const struct pairing *p, const struct access *access, enum choice choice)
{
    const struct stmt *s = access->stmt;
    if (s->kind == STMT_IF && !reaches_freely(p, s->value, access, choice))
        return true;
    for (; s != p->loop; s = s->parent)
        if (s->parent->kind == STMT_IF &&
            chooses_when(p, s->parent->value, is_in_list(s->parent->body, s), choice))
            return true;
    return false;
}

static bool runs_one_of_two(const struct pairing *p)
{
    for (enum choice choice = 0; choice < CHOICES; choice++) {
        bool is_made = true;
        FOR_EACH_ITEM (struct access, access, p->accesses)
            is_made &= follows_choice(p, access, choice);
        if (is_made)
            return true;
    }
    return false;
}

/* Is each subscript D one multiple of the counter or its partner, plus less than that factor? */
static bool is_apart_in(struct pairing *p, const struct array *array, int d)
{
    struct region *r = p->r;
    int64_t factor = 0;
    bool has_own = false;
    FOR_EACH_ITEM (struct access, access, p->accesses) {
        const int64_t start = poly_constant_part(access->subscripts[d]);
        const int width = d == array->rank - 1 ? type_size(access->type) / array->unit : 1;
        const struct poly moving = poly_subtract(r, access->subscripts[d], poly_constant(r, start));
        factor = factor ? factor : poly_content(moving);
        if (!factor || poly_content(moving) != factor || start < 0 || start > factor - width)
            return false;
        if (poly_equal(moving, poly_scale(r, p->own, factor)))
            has_own = true;
        else if (p->partner.count ? !poly_equal(moving, poly_scale(r, p->partner, factor))
                                  : !take_partner(p, moving, factor))
            return false;
    }
    return p->partner.count && ((!has_own && is_involution(p)) || runs_one_of_two(p));
}

/* A reversal drops the bits beyond its width. */
static struct expr *keeps_all_bits(const struct pairing *p)
{
    struct region *r = p->r;
    if (!p->form || p->form->op != OP_REVERSE)
        return expr_integer(r, TYPE_BOOL, 1);
    return expr_binary(r, OP_LESS, p->loop->last, p->form->args[1]);
}

struct expr *partners_are_apart(struct region *r, const struct stmt *loop,
                                const struct array *array)
{
    struct list accesses = {0};
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (stmt_encloses(loop, access->stmt))
            list_add(r->arena, &accesses, access);
    for (int d = 0; d < array->rank && !loop->scope->depth; d++) {
        struct pairing p = {r, loop, accesses, .own = poly_atom(r, expr_var(r, loop->var))};
        if (is_apart_in(&p, array, d))
            return keeps_all_bits(&p);
    }
    return NULL;
}

/* The invariant MASK with every bit set that is below one of its own.  A negative one gives a value
   that is too large for the entry to accept. */
static struct expr *filled_downwards(struct region *r, struct expr *mask)
{
    struct expr *filled = expr_convert(r, TYPE_U64, mask);
    for (int places = 1; places < 64; places *= 2) {
        filled = expr_once(r, filled, NULL);
        filled = expr_binary(r, OP_BIT_OR, filled,
                             expr_binary(r, OP_SHIFT_RIGHT, filled, expr_index(r, places)));
    }
    return expr_convert(r, TYPE_I64,
                        expr_binary(r, OP_MIN, filled, expr_integer(r, TYPE_U64, INT64_MAX)));
}

/* The greatest that E can be, if it flips or sets bits in the counter of LOOP; or null. */
static struct expr *greatest_partner(struct region *r, const struct stmt *loop,
                                     const struct expr *e)
{
    if ((e->op != OP_BIT_XOR && e->op != OP_BIT_OR) || loop->step < 0 ||
        loop->first->op != OP_INTEGER || loop->first->integer < 0 ||
        !expr_is_invariant(r, loop->last))
        return NULL;
    struct expr *mask =
        beside_counter(&(struct pairing){r, .own = poly_atom(r, expr_var(r, loop->var))}, e);
    struct expr *last = expr_binary(r, OP_MAX, loop->last, expr_index(r, 0));
    return mask ? expr_binary(r, OP_BIT_OR, last, filled_downwards(r, mask)) : NULL;
}

struct interval partner_bounds(struct region *r, struct scope *scope, struct poly subscript)
{
    enum {
        LARGEST_FACTOR = 64
    };
    const struct poly start = poly_constant(r, poly_constant_part(subscript));
    const struct poly moving = poly_subtract(r, subscript, start);
    const struct term *term = moving.terms;
    if (moving.count != 1 || term->degree != 1 || term->coefficient < 0 ||
        term->coefficient > LARGEST_FACTOR)
        return (struct interval){0};
    for (int depth = 0; depth < scope->depth; depth++) {
        struct expr *greatest = greatest_partner(r, scope->loops[depth], term->atoms[0]);
        if (!greatest)
            continue;
        const struct poly span =
            poly_scale(r, poly_atom(r, expr_once(r, greatest, "partner")), term->coefficient);
        const struct interval low = interval_of_poly(r, scope, start);
        const struct interval high = interval_of_poly(r, scope, poly_add(r, start, span));
        isl_pw_aff_free(low.high);
        isl_pw_aff_free(high.low);
        return (struct interval){low.low, high.high};
    }
    return (struct interval){0};
}
