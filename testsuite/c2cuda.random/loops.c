/* loops.c: counters, bounds and the syntax of loops.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

/* The counter stays in [low, high), which may be empty or reversed.  Both bounds are signed.  */
struct range {
    const char *low, *high;
    bool high_may_be_negative;
    const char *variable; /* Holds the counter, plus any bias that the bounds have.  */
};

static void choose_low(struct range *range, struct loop *loop, const struct loop *outer)
{
    int roll = below(outer ? 100 : 84);

    loop->skips_zero = roll >= 56 && roll < 80;
    if (roll < 56)
        range->low = "0";
    else if (roll < 80)
        range->low = roll < 75 ? "1" : "2";
    else if (roll < 84 || !outer)
        range->low = text("%s / 3", loop->size);
    else if (roll < 95)
        range->low = roll < 90 ? outer->value : text("%s + 1", outer->value);
    else
        range->low = text("MAX(%s - 3, 0)", outer->value);
}

static void choose_high(struct range *range, struct loop *loop, const struct loop *outer,
                        bool may_be_negative)
{
    int roll = below(outer ? 100 : 84);

    range->high = loop->size;
    if (roll < 58)
        return;
    if (roll < 72) {
        range->high_may_be_negative = may_be_negative;
        if (may_be_negative)
            range->high = text("%s - 1", loop->size);
    } else if (roll < 78) {
        range->high = text("(%s + 1) / 2", loop->size);
    } else if (roll < 84 || !outer) {
        range->high = text("MIN(%s, m)", loop->size);
    } else if (roll < 95) {
        loop->size = outer->size;
        range->high = roll < 90 ? outer->value : text("%s + 1", outer->value);
    } else {
        range->high = text("MIN(%s + 4, %s)", outer->value, loop->size);
    }
}

/* With no plugin, GCC 12.2 folds a large bias into a thread-local array's address, and the
   program then fails to link.  */
static bool takes_large_bias(const struct function *f, const struct type *type)
{
    for (int i = 0; i < f->array_count; i++)
        if (f->arrays[i].shape == SHAPE_THREAD_LOCAL)
            return false;
    return type->bits >= 32;
}

/* Move the loop below zero, or to near the limit of its type.  */
static void add_bias(const struct function *f, struct range *range, struct loop *loop,
                     const struct type *type)
{
    long bias = type->is_signed && chance(65) ? -5 : takes_large_bias(f, type) ? 2147483570 : 50;

    use(USES_BIASED_COUNTER);
    range->low = text("%s + %ld", range->low, bias);
    range->high = text("%s + %ld", range->high, bias);
    loop->counter = text("(%s - %ld)", range->variable, bias);
}

static const char *random_step(const char *counter, char sign, bool unit)
{
    if (unit)
        return text("%s%c%c", counter, sign, sign);
    use(USES_LONG_STEP);
    return chance(30) ? text("%s %c= step", counter, sign)
                      : text("%s %c= %d", counter, sign, 2 + below(3));
}

/* These two set the test and the step, and return the first value.  */
static const char *count_up(struct loop *loop, const struct range *range, bool signed_test,
                            bool unit)
{
    const char *i = range->variable;
    bool doubles = !unit && strcmp(range->low, "1") == 0 && signed_test && chance(30);

    loop->step = doubles ? text("%s += MIN(%s, 50)", i, i) : random_step(i, '+', unit);
    if (unit && strcmp(range->low, "0") == 0 && !range->high_may_be_negative && chance(15))
        loop->test = text("%s != %s", i, range->high);
    else if (signed_test && chance(15))
        loop->test = text("%s <= %s - 1", i, range->high);
    else if (chance(6))
        loop->test = text("%s > %s", range->high, i);
    else
        loop->test = text("%s < %s", i, range->high);
    return range->low;
}

static const char *count_down(struct loop *loop, const struct range *range, bool is_signed,
                              bool unit)
{
    const char *i = range->variable;

    use(USES_COUNTING_DOWN);
    if (!is_signed) {
        loop->test = text("%s-- > %s", i, range->low);
        loop->step = "";
        return range->high;
    }
    loop->step = random_step(i, '-', unit);
    loop->test = chance(60) ? text("%s >= %s", i, range->low) : text("%s > %s - 1", i, range->low);
    return text("%s - 1", range->high);
}

static const char *random_unrolling(void)
{
    if (!chance(8))
        return "";
    bool gnu = chance(50);
    use(gnu ? USES_GCC_UNROLL : USES_UNROLL);
    return text("#pragma %sunroll %d\n", gnu ? "GCC " : "", 1 + below(4));
}

static void emit_header(const struct loop *loop, const char *start)
{
    const char *pragma = random_unrolling();

    if (loop->syntax == LOOP_FOR) {
        emit("%sfor (%s; %s; %s) {\n", pragma, start, loop->test, loop->step);
    } else if (loop->syntax == LOOP_WHILE) {
        use(USES_WHILE);
        emit("{\n%s;\n%swhile (%s) {\n", start, pragma, loop->test);
    } else {
        use(USES_DO);
        emit("{\n%s;\nif (%s) {\n%sdo {\n", start, loop->test, pragma);
    }
}

/* The deepest loop is short, to bound the time that a program takes.  */
static const char *random_size(const struct function *f)
{
    if (f->depth == MAX_DEPTH - 1)
        return text("%d", 2 + below(2));
    if (chance(6))
        return text("%d", 2 + below(7));
    if (f->bounds_in_struct && !f->nest.is_small)
        use(USES_BOUND_IN_STRUCT);
    return chance(75) ? f->nest.sizes[f->depth] : PICK(f->nest.sizes);
}

static struct variable choose_counter(const struct function *f, bool kept)
{
    static const char *const names[MAX_DEPTH] = {"i", "j", "l", "q"};
    struct variable counter = f->kept_counters[f->depth];

    if (!kept)
        counter = (struct variable){.name = names[f->depth], .type = random_counter_type()};
    if (is_narrow(counter.type))
        use(USES_NARROW_COUNTER);
    if (!counter.type->is_signed)
        use(USES_UNSIGNED_COUNTER);
    return counter;
}

const struct loop *open_loop(struct function *f, bool plain)
{
    static const int syntax_weights[] = {84, 10, 6};
    struct loop *loop = &f->loops[f->depth];
    const struct loop *outer = f->depth ? &f->loops[below(f->depth)] : NULL;
    bool kept = !f->vouched && chance(12);
    struct variable counter = choose_counter(f, kept);
    const struct type *type = counter.type;
    bool signed_test = type->is_signed || is_narrow(type);
    bool unit = plain || chance(82);
    struct range range = {.variable = counter.name};

    *loop = (struct loop){.counter = counter.name, .size = random_size(f), .outside = f->scope};
    loop->written = random_subscript(f, true);
    loop->syntax = plain ? LOOP_FOR : weighted(syntax_weights, COUNT(syntax_weights));
    choose_low(&range, loop, outer);
    choose_high(&range, loop, f->depth < MAX_DEPTH - 1 ? outer : NULL, type->is_signed);
    if (!plain && chance(6))
        add_bias(f, &range, loop, type);
    loop->value = signed_test ? loop->counter : text("(int)%s", loop->counter);

    const char *first = plain || chance(84) ? count_up(loop, &range, signed_test, unit)
                                            : count_down(loop, &range, type->is_signed, unit);
    const char *prefix = kept ? "" : text("%s ", type->name);
    if (!kept)
        bind(f, (struct binding){prefix, counter.name, "", false});
    emit_header(loop, text("%s%s = %s", prefix, counter.name, first));
    f->depth++;
    return loop;
}

void enter_loop(struct function *f, const char *counter, const char *size)
{
    f->loops[f->depth++] =
        (struct loop){.counter = counter, .value = counter, .size = size, .outside = f->scope};
}

void leave_loop(struct function *f)
{
    const struct loop *loop = &f->loops[--f->depth];

    if (loop->label)
        emit("%s:;\n", loop->label);
    f->scope = loop->outside;
}

void close_loop(struct function *f)
{
    const struct loop *loop = &f->loops[f->depth - 1];

    leave_loop(f);
    if (loop->syntax == LOOP_FOR)
        emit("}\n");
    else if (loop->syntax == LOOP_WHILE)
        emit("%s;\n}\n}\n", loop->step);
    else
        emit("%s;\n} while (%s);\n}\n}\n", loop->step, loop->test);
}
