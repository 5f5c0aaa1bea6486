/* algebra.c: contractions, factorisations and triangular solves.  */
#include "testsuite/c2cuda.random/large.h"

static const char *maybe_transposed(const struct kernel *k, char matrix, const char *row,
                                    const char *column)
{
    return chance(30) ? at(k, matrix, column, row) : at(k, matrix, row, column);
}

/* Fold LEFT and RIGHT into TARGET, in some semiring.  */
static void emit_fold(const struct kernel *k, const char *target, const char *left,
                      const char *right)
{
    static const char *const terms[] = {"%s * %s", "%s * %s", "%s * %s", "3 * %s * %s", "%s - %s"};
    int roll = below(100);

    if (roll < 12) {
        emit_extreme(target, chance(70) ? '<' : '>', text("%s + %s", left, right));
    } else if (roll < 20 && !is_real(k)) {
        emit("%s %c= %s & %s;\n", target, chance(50) ? '|' : '^', left, right);
    } else if (roll < 28) {
        emit("%s += (%s - %s) * (%s - %s);\n", target, left, right, left, right);
    } else {
        const char *term = text(PICK(terms), left, right);

        if (roll < 36)
            emit("%s = %s + %s;\n", target, term, target);
        else
            emit("%s %c= %s;\n", target, roll < 50 ? '-' : '+', term);
    }
}

/* A loop of a product: up to SIZE, or now and then on one side of the counter OUTER.  */
static void open_side(const struct kernel *k, const char *counter, const char *size,
                      const char *outer)
{
    int roll = outer ? below(100) : 100;
    const char *low = roll < 6 ? outer : roll < 12 ? text("%s + 1", outer) : "0";
    const char *high = roll < 12 || roll >= 24 ? size : roll < 18 ? outer : text("%s + 1", outer);

    (chance(6) ? loop_down : loop_up)(k, counter, low, high);
}

static void emit_start(const char *target)
{
    if (chance(70))
        emit(chance(60) ? "%s = 0;\n" : "%s *= 3;\n", target);
}

static void emit_accumulated(const struct kernel *k, const char *target, const char *left,
                             const char *right)
{
    static const char *const ends[] = {"sum", "sum", "2 * sum + u[i]", "sum > 0 ? sum : 0"};

    open_side(k, "i", "n", NULL);
    open_side(k, "j", "m", "i");
    emit("%s sum = %s;\n", k->wide->name, chance(70) ? "0" : target);
    open_side(k, "l", "p", chance(50) ? "i" : "j");
    emit_fold(k, "sum", left, right);
    emit("}\n%s %s ", target, chance(75) ? "=" : "+=");
    emit("%s;\n", PICK(ends));
    if (chance(8))
        emit("%s = %s;\n", at(k, 'd', "j", "i"), target);
    close_loops(2);
}

static void emit_in_memory(const struct kernel *k, const char *target, const char *left,
                           const char *right)
{
    static const char *const orders[] = {"ijl", "ijl", "ilj", "ilj", "jil", "jli", "lij", "lji"};
    const char *order = PICK(orders), *outer = NULL;

    for (int depth = 0; depth < 3; depth++) {
        const char *counter = text("%c", order[depth]);

        if (order[depth] == 'l' && depth == 2)
            emit_start(target);
        if (order[depth] == 'l' && depth == 1 && order[0] == 'i' && chance(50)) {
            loop_up(k, "j", "0", "m");
            emit_start(target);
            close_loops(1);
        }
        open_side(k, counter, *counter == 'i' ? "n" : *counter == 'j' ? "m" : "p", outer);
        outer = outer && chance(50) ? outer : counter;
    }
    emit_fold(k, target, left, right);
    if (chance(10))
        emit_fold(k, chance(50) ? target : at(k, 'd', "i", "j"), at(k, 'b', "i", "l"), right);
    close_loops(3);
}

/* An operand may be the result itself, if it is real.  */
static void emit_one_product(const struct kernel *k, char result, char first, char second)
{
    const char *target = chance(12) ? at(k, result, "j", "i") : at(k, result, "i", "j");
    const char *left = maybe_transposed(k, first, "i", "l");
    const char *right = maybe_transposed(k, is_real(k) && chance(8) ? result : second, "l", "j");

    if (chance(30))
        left = text("(%s)%s", k->wide->name, left);
    (chance(45) ? emit_accumulated : emit_in_memory)(k, target, left, right);
}

void emit_product(const struct kernel *k)
{
    emit_one_product(k, 'c', 'a', chance(80) ? 'b' : 'a');
    if (is_real(k) && chance(20))
        emit_one_product(k, 'd', 'c', 'b');
}

/* A batch of products over the slabs of x, or a convolution.  */
void emit_deep_product(const struct kernel *k)
{
    bool is_batch = chance(50);
    const char *target = at(k, 'c', is_batch ? "r * (m / 4) + i" : "i", "j");

    if (is_batch)
        loop_up(k, "r", "0", "n % 5");
    loop_up(k, "i", "0", is_batch ? "m / 4" : "n - 4");
    loop_up(k, "j", "0", is_batch ? "p" : "m - 6");
    emit_start(target);
    if (!is_batch)
        loop_up(k, "r", "0", chance(50) ? "3" : "p % 6");
    loop_up(k, "l", "0", is_batch ? "n" : chance(50) ? "5" : "n % 8");
    if (is_batch)
        emit_fold(k, target, "x[(r * (m / 4) + i) * n + l]", maybe_transposed(k, 'b', "l", "j"));
    else
        emit_fold(k, target, at(k, 'a', "i + r", "j + l"), at(k, 'b', "r", "l"));
    close_loops(4);
}

void emit_vector_products(const struct kernel *k)
{
    const char *element = maybe_transposed(k, 'a', "i", "j");
    int roll = below(3);

    loop_up(k, "i", "0", "n");
    emit_start("z[i]");
    open_side(k, "j", "m", "i");
    emit_fold(k, "z[i]", element, "u[j]");
    if (roll == 1 && is_real(k)) {
        close_loops(1);
        loop_up(k, "j", "0", "m");
    }
    if (roll > 0)
        emit_fold(k, at(k, 'c', "0", "j"), element, roll == 1 && is_real(k) ? "z[i]" : "v[i]");
    close_loops(2);
}

/* Without negative cycles, unless the weights are real.  */
void emit_shortest_paths(const struct kernel *k)
{
    const char *path = at(k, 'c', "i", "j");

    if (!is_real(k) || chance(70)) {
        loop_up(k, "i", "0", "n");
        loop_up(k, "j", "0", "n");
        emit("%s = %s * %s + 1;\n}\n}\n", path, path, path);
    }
    loop_up(k, "l", "0", "n");
    loop_up(k, "i", "0", "n");
    loop_up(k, "j", "0", "n");
    emit_extreme(path, '<', text("%s + %s", at(k, 'c', "i", "l"), at(k, 'c', "l", "j")));
    close_loops(3);
}

/* TARGET becomes FINISH, a format, of itself less PRODUCT for each l from LOW to HIGH.  */
static void emit_residual(const struct kernel *k, const char *target, const char *low,
                          const char *high, const char *product, const char *finish)
{
    bool has_scalar = chance(40);
    const char *rest = has_scalar ? "rest" : target;

    emit("{\n");
    if (has_scalar)
        emit("%s rest = %s;\n", k->wide->name, target);
    loop_up(k, "l", low, high);
    emit("%s -= %s;\n}\n", rest, product);
    emit("%s = %s;\n}\n", target, text(finish, rest));
}

static const char *product_in(const struct kernel *k, const char *row, const char *right)
{
    return text("%s * %s", at(k, 'd', row, "l"), right);
}

static const char *over_pivot(const struct kernel *k, const char *place)
{
    return text("%%s / %s", at(k, 'd', place, place));
}

static void emit_elimination(const struct kernel *k)
{
    const char *factor = at(k, 'd', "i", "l"), *pivot = at(k, 'd', "l", "l");
    int roll = below(3);

    loop_up(k, "l", "0", "n");
    loop_up(k, "i", "l + 1", "n");
    if (roll == 0)
        emit("%s factor = %s / %s;\n", k->wide->name, factor, pivot);
    else
        emit("%s /= %s;\n", factor, pivot);
    if (roll == 1) {
        close_loops(1);
        loop_up(k, "i", "l + 1", "n");
    }
    factor = roll == 0 ? "factor" : factor;
    const char *low = roll == 0 && chance(50) ? "l" : "l + 1";
    loop_up(k, "j", low, chance(80) ? "n" : "m");
    emit("%s -= %s * %s;\n}\n", at(k, 'd', "i", "j"), factor, at(k, 'd', "l", "j"));
    if (chance(25))
        emit("z[i] -= %s * z[l];\n", factor);
    close_loops(2);
}

void emit_lu(const struct kernel *k)
{
    const char *target = at(k, 'd', "i", "j"), *product = product_in(k, "i", at(k, 'd', "l", "j"));

    if (chance(55)) {
        emit_elimination(k);
        return;
    }
    loop_up(k, "i", "0", "n");
    loop_up(k, "j", "0", "i");
    emit_residual(k, target, "0", "j", product, over_pivot(k, "j"));
    close_loops(1);
    loop_up(k, "j", "i", "n");
    emit_residual(k, target, "0", "i", product, "%s");
    close_loops(2);
}

/* By rows or by columns.  */
void emit_cholesky(const struct kernel *k)
{
    const char *root = text("sqrt%s(%%s)", k->wide->suffix);
    bool by_rows = chance(50);
    const char *outer = by_rows ? "i" : "j";

    loop_up(k, outer, "0", "n");
    for (int part = 0; part < 2; part++) {
        if (part == by_rows) {
            emit_residual(k, at(k, 'd', outer, outer), "0", outer,
                          product_in(k, outer, at(k, 'd', outer, "l")), root);
            continue;
        }
        loop_up(k, by_rows ? "j" : "i", by_rows ? "0" : "j + 1", by_rows ? "i" : "n");
        emit_residual(k, at(k, 'd', "i", "j"), "0", "j", product_in(k, "i", at(k, 'd', "j", "l")),
                      over_pivot(k, "j"));
        close_loops(1);
    }
    close_loops(1);
}

/* Forwards or backwards, for one right-hand side or for many.  */
void emit_solve(const struct kernel *k)
{
    bool is_backward = chance(35), has_many = chance(65), by_columns = chance(50);
    const char *unknown = has_many ? at(k, 'c', "i", "j") : "z[i]";
    const char *known = has_many ? at(k, 'c', "l", "j") : "z[l]";

    if (has_many && by_columns)
        loop_up(k, "j", "0", "m");
    (is_backward ? loop_down : loop_up)(k, "i", "0", "n");
    if (has_many && !by_columns)
        loop_up(k, "j", "0", "m");
    emit_residual(k, unknown, is_backward ? "i + 1" : "0", is_backward ? "n" : "i",
                  product_in(k, "i", known), chance(75) ? over_pivot(k, "i") : "%s");
    close_loops(1 + has_many);
}
