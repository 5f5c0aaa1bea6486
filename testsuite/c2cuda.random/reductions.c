/* reductions.c: statements that reduce into scalars, elements and histograms.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

static const char *const orderings[] = {"<", "<=", ">", ">="};

static void emit_update(const char *target, const char *sign, const char *value)
{
    int roll = below(100);

    if (roll < 75)
        emit("%s %s= %s;\n", target, sign, value);
    else if (roll < 90)
        emit("%s = %s %s %s;\n", target, target, sign, value);
    else /* With a minus, this is no reduction.  */
        emit("%s = %s %s %s;\n", target, value, sign, target);
}

static void emit_guard(struct function *f)
{
    if (chance(30))
        emit("if (%s) ", random_condition(f));
}

static void emit_accumulation(struct function *f, const char *target, const struct type *type)
{
    static const char *const operators[] = {"+", "+", "-", "*", "*", "*", "^", "|", "&"};
    const char *sign = PICK(operators);
    const char *value = random_value(f, type, 1);

    use(*sign == '*' ? USES_PRODUCT : strchr("+-", *sign) ? USES_SUM : USES_BITWISE_REDUCTION);
    emit_guard(f);
    /* The operands are such that the total does not soon settle.  */
    if (*sign == '*')
        value = text("(%s | 1)", value);
    else if (*sign == '|' || *sign == '&')
        value = text("%s(%s & 1u << %s %% 32)", *sign == '&' ? "~" : "", value, random_counter(f));
    emit_update(target, sign, value);
}

static const char *emit_candidate(struct function *f, const struct type *type)
{
    const char *value = random_value(f, type, 1);

    /* Few distinct values make ties.  */
    if (chance(50))
        value = type->suffix ? text("quantise(%s) %% 3", value) : text("%s %% 40", value);
    return emit_variable(f, type, value);
}

static void emit_companions(struct function *f)
{
    const char *position = text("100 * %s + %s", f->loops[0].value, f->loops[f->depth - 1].value);

    use(USES_ARGMIN);
    emit("%s = %s;\n", scalar(f, ROLE_PLACE)->name, f->nest.position ? f->nest.position : position);
    if (chance(30) && claim(f, ROLE_TALLY))
        emit("%s = %s;\n", scalar(f, ROLE_TALLY)->name, small_value(f, 64));
}

static void emit_choice(struct function *f, const char *key, const char *candidate,
                        bool has_companions)
{
    const char *ordering = PICK(orderings);
    const char *test = chance(70) ? text("%s %s %s", candidate, ordering, key)
                                  : text("%s %s %s", key, ordering, candidate);

    if (chance(20))
        test = text("%s && %s", random_condition(f), test);
    if (!has_companions && chance(50)) {
        emit("%s = %s ? %s : %s;\n", key, test, candidate, key);
        return;
    }
    emit("if (%s) {\n%s = %s;\n", test, key, candidate);
    if (has_companions)
        emit_companions(f);
    emit("}\n");
}

static void emit_extreme(struct function *f, const struct variable *key)
{
    const char *candidate = emit_candidate(f, key->type);

    use(USES_EXTREME);
    if (key->type->suffix && chance(20)) {
        const char *name = chance(50) ? "fmin" : "fmax";

        /* Neither operand is a negative zero, or else either zero may be returned.  */
        emit("%s = %s%s(%s, %s + 0.03125%s);\n", key->name, name, key->type->suffix, key->name,
             candidate, key->type->suffix);
    } else {
        emit_choice(f, key->name, candidate, chance(55) && claim(f, ROLE_PLACE));
    }
}

/* With at most two loops around it, a float holds any sum of these exactly.  */
static const char *exact_term(struct function *f, const struct type *type)
{
    return text("(%s - 3) * 0.25%s", small_value(f, 8), type->suffix);
}

static void emit_floating_reduction(struct function *f, enum role role)
{
    const struct variable *total = scalar(f, role);

    use(USES_FLOAT_REDUCTION);
    emit_guard(f);
    if (role == ROLE_SIGN) {
        f->regroups_sign = true;
        emit("%s *= %s ? -1 : 1;\n", total->name, random_condition(f));
    } else {
        const char *sign = chance(80) ? "+" : "-";

        f->regroups_total = true;
        emit_update(total->name, sign, exact_term(f, total->type));
    }
}

static void emit_tally(struct function *f)
{
    const char *name = scalar(f, ROLE_TALLY)->name;
    int roll = below(100);

    use(USES_SUM);
    if (roll < 40)
        emit("if (%s) %s++;\n", random_condition(f), name);
    else if (roll < 55)
        emit("%s = %s %s %s;\n", name, name, roll & 1 ? "&&" : "||", random_condition(f));
    else
        emit_update(name, "+", small_value(f, 8));
}

void emit_reduction(struct function *f)
{
    static const int weights[ROLES] = {0, 34, 34, 0, 12, 16, 4};
    enum role role = weighted(weights, f->depth <= 2 ? ROLES : ROLE_TOTAL);

    if (!claim(f, role))
        return;
    const struct variable *variable = scalar(f, role);
    if (variable->storage >= STORAGE_POINTER)
        use(USES_ELEMENT_REDUCTION);
    if (role >= ROLE_TOTAL)
        emit_floating_reduction(f, role);
    else if (role == ROLE_TALLY)
        emit_tally(f);
    else if (variable->type->suffix || chance(30))
        emit_extreme(f, variable);
    else
        emit_accumulation(f, variable->name, variable->type);
}

static const char *random_bin(struct function *f)
{
    int roll = below(100);

    if (roll < 35) {
        use(USES_MASKED_HISTOGRAM);
        return small_value(f, roll < 25 ? 16 : 23);
    }
    if (roll < 60) {
        use(USES_CLAMPED_HISTOGRAM);
        const char *value = text("%s - 9", small_value(f, 64));
        if (roll < 45)
            return text("clamp(%s, 0, 29)", value);
        const char *bin = emit_variable(f, named_type(TYPE_INT), value);
        emit("if (%s < 0) %s = 0;\nif (%s >= side) %s = side - 1;\n", bin, bin, bin, bin);
        return bin;
    }
    if (roll < 90) {
        use(USES_INDIRECT_HISTOGRAM);
        return text("indices[%s] + 6", f->loops[f->depth - 1].counter);
    }
    return roll < 96 ? f->loops[f->depth - 1].counter : "2";
}

/* Some bins start above the limit.  */
static void emit_saturation(struct function *f, const char *bin)
{
    static const int limits[] = {20, 42, 127, 255};
    int limit = PICK(limits), roll = below(100);

    use(USES_SATURATING_HISTOGRAM);
    if (roll < 45) {
        emit("if (%s < %d) %s++;\n", bin, limit, bin);
    } else if (roll < 60) {
        emit("if (%s > 0) %s--;\n", bin, bin);
    } else if (roll < 75) {
        emit("%s = %s < %d ? %s + 1 : %d;\n", bin, bin, limit, bin, limit);
    } else {
        /* A negative term makes the order matter.  */
        int least = chance(25) ? -3 : 0;
        const char *term = text("%s + %d", small_value(f, 8), least);
        const char *sum = text("%s + %s", bin, emit_variable(f, named_type(TYPE_INT), term));

        emit("%s = MIN(%s, %d);\n", bin, sum, limit);
    }
}

/* Bins of signed and floating types only ever take small terms.  */
void emit_histogram(struct function *f)
{
    const struct array *bins = &f->arrays[BINS];
    const struct type *type = bins->type;

    if (f->nest.has_histogram && !f->nest.unruly)
        return;
    f->nest.has_histogram = true;
    const char *bin = element(bins, "0", random_bin(f));
    int roll = below(100);
    if (roll < 24) {
        use(USES_EXTREME_HISTOGRAM);
        emit_choice(f, bin, emit_variable(f, type, small_value(f, 64)), false);
    } else if (roll < (type->suffix ? 34 : 58)) {
        emit_saturation(f, bin);
    } else if (type->suffix) {
        use(USES_FLOAT_HISTOGRAM);
        f->regroups_bins = true;
        emit_guard(f);
        emit_update(bin, "+", exact_term(f, type));
    } else if (!type->is_signed && roll < 80) {
        emit_accumulation(f, bin, type);
    } else {
        emit_guard(f);
        emit("%s%s;\n", bin, chance(60) ? "++" : text(" += %s", small_value(f, 8)));
    }
}
