/* sweeps.c: stencils over time, and the tables of dynamic programming.  */
#include "testsuite/c2cuda.random/large.h"

enum {
    MOST_AXES = 3
};

/* Two axes are those of the matrices a and b.  One or three are laid out in x and y.  */
struct grid {
    int rank, radius;
    const char *const *sizes;
};

static const char *axis(int d)
{
    return d == 0 ? "i" : d == 1 ? "j" : "l";
}

static struct grid random_grid(void)
{
    static const char *const sizes[][MOST_AXES] = {
        {"n * m"}, {"n", "m"}, {"(n / 6)", "(m / 6)", "(p % 37)"}};
    static const int rank_weights[] = {25, 50, 25};
    int rank = 1 + weighted(rank_weights, COUNT(rank_weights));

    return (struct grid){rank, chance(75) ? 1 : 2, sizes[rank - 1]};
}

/* A point of the first or the second array, at most REACH from the counters along each axis.  */
static const char *point(const struct kernel *k, const struct grid *grid, bool second, int reach)
{
    const char *places[MOST_AXES] = {"i", "j", "l"};
    char vector = second ? 'y' : 'x';

    for (int d = 0; d < grid->rank; d++) {
        int offset = chance(35) ? 0 : below(2 * reach + 1) - reach;

        places[d] = offset ? text("%s %+d", axis(d), offset) : axis(d);
    }
    if (grid->rank == 2)
        return at(k, second ? 'b' : 'a', places[0], places[1]);
    if (grid->rank == 1)
        return text("%c[%s]", vector, places[0]);
    return text("%c[((%s) * %s + %s) * %s + %s]", vector, places[0], grid->sizes[1], places[1],
                grid->sizes[2], places[2]);
}

/* A mean, so integers stay as small as they were.  */
static const char *neighbourhood(const struct kernel *k, const struct grid *grid, bool second)
{
    int count = 2 + below(3 * grid->rank);
    const char *sum = point(k, grid, second, grid->radius);

    for (int i = 1; i < count; i++) {
        char sign = chance(85) ? '+' : '-';

        sum = text("%s %c %s", sum, sign, point(k, grid, second, grid->radius));
    }
    if (is_real(k) && chance(80))
        return text("%.3f%s * (%s)", 1.0 / count, k->narrow->suffix, sum);
    return text("(%s) / %d", sum, count);
}

static void emit_sweep(const struct kernel *k, const struct grid *grid, bool second,
                       const char *value, bool is_backward)
{
    for (int d = 0; d < grid->rank; d++)
        (is_backward ? loop_down : loop_up)(k, axis(d), text("%d", grid->radius),
                                            text("%s - %d", grid->sizes[d], grid->radius));
    emit("%s = %s;\n", point(k, grid, second, 0), value);
    close_loops(grid->rank);
}

/* The way back is another stencil, a copy, an update as in a leapfrog, or a swap of pointers.  */
void emit_time_stencil(const struct kernel *k)
{
    const struct grid grid = random_grid();
    bool can_swap = grid.rank != 2 || k->layouts[0] == k->layouts[1];
    int roll = below(can_swap ? 4 : 3);

    loop_up(k, "t", "0", "steps");
    if (chance(15))
        emit("if (n > 0 && m > 0) %s = t;\n", grid.rank == 2 ? at(k, 'a', "0", "0") : "x[0]");
    emit_sweep(k, &grid, true, neighbourhood(k, &grid, false), false);
    if (roll == 3) {
        const char *first = grid.rank == 2 ? "a" : "x", *second = grid.rank == 2 ? "b" : "y";

        emit("void *spare = %s;\n%s = (void *)%s;\n%s = spare;\n", first, first, second, second);
    } else {
        const char *value = roll == 0 ? point(k, &grid, true, 0) : neighbourhood(k, &grid, true);

        if (roll == 2)
            value = text("(%s - %s) / 2", point(k, &grid, false, 0), value);
        emit_sweep(k, &grid, false, value, false);
    }
    close_loops(1);
}

void emit_in_place_sweep(const struct kernel *k)
{
    const struct grid grid = random_grid();
    bool is_timed = chance(75);

    if (is_timed)
        loop_up(k, "t", "0", "steps");
    for (int count = chance(80) ? 1 : 2; count > 0; count--) {
        const char *value = neighbourhood(k, &grid, false);

        emit_sweep(k, &grid, false, value, chance(20));
    }
    close_loops(is_timed);
}

/* A common subsequence, an edit distance or a local alignment, in a narrow or a wide table.  */
void emit_alignment(const struct kernel *k)
{
    char table = chance(70) ? 'c' : 'a';
    bool is_backward = chance(20);
    const char *row = is_backward ? "i + 1" : "i - 1", *column = is_backward ? "j + 1" : "j - 1";
    const char *here = at(k, table, "i", "j"), *corner = at(k, table, row, column);
    const char *above = at(k, table, row, "j"), *beside = at(k, table, "i", column);
    const char *match = text("u[%s] %s v[%s]", row, is_real(k) ? "<" : "==", column);
    int roll = below(3);

    (is_backward ? loop_down : loop_up)(k, "i", is_backward ? "0" : "1",
                                        is_backward ? "n - 1" : "n");
    (is_backward ? loop_down : loop_up)(k, "j", is_backward ? "0" : "1",
                                        is_backward ? "m - 1" : "m");
    if (roll == 0) {
        emit("if (%s) %s = %s + 1;\nelse %s = MAX(%s, %s);\n", match, here, corner, here, above,
             beside);
    } else {
        emit("%s score = %s + (%s ? 2 : -1);\n", k->wide->name, corner, match);
        emit_extreme("score", roll == 1 ? '<' : '>', text("%s - 1", above));
        emit_extreme("score", roll == 1 ? '<' : '>', text("%s - 1", beside));
        if (chance(30))
            emit_extreme("score", '>', "0");
        emit("%s = score;\n", here);
        if (chance(25))
            emit_extreme("total", '>', "score");
    }
    close_loops(2);
}

/* Each row follows from the last: a knapsack in a table or in place, or a cheapest path.  */
void emit_row_table(const struct kernel *k)
{
    const char *here = at(k, 'c', "i", "j"), *above = at(k, 'c', "i - 1", "j");
    int roll = below(3);

    loop_up(k, "i", "1", "n");
    if (roll == 0) {
        loop_down(k, "j", "keys[i]", "m");
        emit_extreme("z[j]", '>', "z[j - keys[i]] + u[i]");
    } else if (roll == 1) {
        loop_up(k, "j", "0", "m");
        emit("%s = %s;\nif (keys[i] <= j) {\n", here, above);
        emit_extreme(here, '>', text("%s + u[i]", at(k, 'c', "i - 1", "j - keys[i]")));
        close_loops(1);
    } else {
        loop_up(k, "j", "0", "m");
        emit("%s least = %s;\n", k->wide->name, above);
        emit_extreme("least", '<', at(k, 'c', "i - 1", "MAX(j - 1, 0)"));
        emit("if (j + 1 < m) {\n");
        emit_extreme("least", '<', at(k, 'c', "i - 1", "j + 1"));
        emit("}\n%s = least + %s;\n", here, at(k, 'a', "i", "j"));
    }
    close_loops(2);
}

/* As in folding a sequence, or in ordering a chain of products.  */
void emit_interval_table(const struct kernel *k)
{
    const char *here = at(k, 'c', "i", "j");
    char beats = chance(50) ? '<' : '>';

    if (chance(60)) {
        loop_down(k, "i", "0", "n");
        loop_up(k, "j", "i + 1", "n");
    } else {
        loop_up(k, "length", "1", "n");
        loop_up(k, "i", "0", "n - length");
        emit("%s j = i + length;\n", k->counter);
    }
    if (chance(50))
        emit_extreme(here, beats, text("%s + (u[i] < u[j])", at(k, 'c', "i + 1", "j - 1")));
    loop_up(k, "l", chance(50) ? "i" : "i + 1", "j");
    emit_extreme(here, beats, text("%s + %s", at(k, 'c', "i", "l"), at(k, 'c', "l + 1", "j")));
    close_loops(3);
}
