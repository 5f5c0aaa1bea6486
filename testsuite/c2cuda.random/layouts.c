/* layouts.c: loops whose neighbouring iterations are apart in memory, or share most of it.  Values
   are means, so integers stay as small as they were.  */
#include "testsuite/c2cuda.random/large.h"

static const char *mean(const char *a, const char *b)
{
    return text("(%s + %s) / 2", a, b);
}

static const char *either_way(const struct kernel *k, char matrix)
{
    return chance(50) ? at(k, matrix, "i", "j") : at(k, matrix, "j", "i");
}

void emit_transpose(const struct kernel *k)
{
    const char *target = either_way(k, 'c'), *first = either_way(k, 'a');
    const int shape = below(4);

    loop_up(k, "i", "0", "n");
    loop_up(k, "j", shape == 0 ? "i" : "0", shape == 1 ? "i" : "m");
    if (shape == 1 && chance(50)) {
        emit("%s t = %s;\n", k->wide->name, at(k, 'c', "i", "j"));
        emit("%s = %s;\n%s = t;\n", at(k, 'c', "i", "j"), at(k, 'c', "j", "i"),
             at(k, 'c', "j", "i"));
    } else {
        if (chance(15))
            emit("if (%s > 0) ", either_way(k, 'b'));
        emit("%s = %s;\n", target, mean(first, chance(40) ? target : either_way(k, 'b')));
    }
    if (chance(30))
        emit("%s = %s;\n", either_way(k, 'd'), target);
    close_loops(2);
}

static const char *interleaved(char vector, int size)
{
    return text("%c[%d * i + %d]", vector, size, below(size));
}

void emit_structures(const struct kernel *k)
{
    const int size = 2 + below(7);

    (chance(85) ? loop_up : loop_down)(k, "i", chance(70) ? "0" : "1", text("n * m / %d", size));
    for (int count = 1 + below(2 * size); count > 0; count--) {
        const char *first = interleaved('x', size),
                   *second = interleaved(chance(50) ? 'x' : 'y', size);

        if (chance(8))
            emit("if (%s > 0) ", interleaved('x', size));
        emit("%s = %s;\n", interleaved('y', size), mean(first, second));
    }
    if (chance(30))
        emit("for (int e = 0; e < %d; e++) y[%d * i + e] = %s;\n", size, size,
             mean(text("x[%d * i + e]", size), interleaved('x', size)));
    close_loops(1);
}

static const char *nearby(const struct kernel *k, int reach)
{
    const char matrix = "accd"[below(4)];

    return at(k, matrix, "i", text("j %+d", below(2 * reach + 1) - reach));
}

/* A variable that goes along the row keeps its loops in order.  */
void emit_row_walks(const struct kernel *k)
{
    loop_up(k, "i", "0", "n");
    emit("%s level = u[i];\n", k->wide->name);
    for (int loops = 1 + below(3); loops > 0; loops--) {
        const int reach = below(4);

        (chance(65) ? loop_up : loop_down)(k, "j", text("%d", reach),
                                           text("%s - %d", chance(75) ? "m" : "i", reach));
        for (int count = 1 + below(3); count > 0; count--) {
            const char *first = nearby(k, reach), *second = nearby(k, reach);

            if (chance(10))
                emit("if (%s > 0) ", nearby(k, reach));
            emit("%s = %s;\n", at(k, chance(70) ? 'c' : 'd', "i", "j"), mean(first, "level"));
            emit("level = %s;\n", mean("level", second));
        }
        close_loops(1);
        if (chance(25))
            emit("%s = level;\n", at(k, 'c', "i", "0"));
    }
    emit("z[i] = level;\n");
    close_loops(1);
}

/* The loops over the window have bounds that move with the point.  */
void emit_moving_window(const struct kernel *k)
{
    const char *radius = chance(50) ? "steps % 4" : text("%d", 1 + below(3));
    const bool is_cut = chance(50), has_rows = chance(70);

    loop_up(k, "i", is_cut ? "0" : radius, is_cut ? "n" : text("n - %s", radius));
    loop_up(k, "j", is_cut ? "0" : radius, is_cut ? "m" : text("m - %s", radius));
    emit("%s sum = 0;\n", k->wide->name);
    loop_up(k, "r", has_rows ? text("i - %s", radius) : "i",
            text("i + %s + 1", has_rows ? radius : "0"));
    loop_up(k, "s", text("j - %s", radius), text("j + %s + 1", radius));
    if (is_cut)
        emit("if (r >= 0 && r < n && s >= 0 && s < m) ");
    emit("sum += %s;\n", chance(80) ? at(k, 'a', "r", "s") : at(k, 'a', "s", "r"));
    close_loops(2);
    emit("%s = sum / 49;\n", either_way(k, chance(50) ? 'b' : 'c'));
    close_loops(2);
}
