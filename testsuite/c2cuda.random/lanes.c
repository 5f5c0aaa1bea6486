/* lanes.c: independent iterations with inner loops, exits, borders or divisions, and reductions. */
#include "testsuite/c2cuda.random/large.h"

static void open_pixels(const struct kernel *k)
{
    loop_up(k, "i", "0", "n");
    loop_up(k, "j", "0", "m");
}

void emit_escape(const struct kernel *k)
{
    const char *step = "r = r & 1 ? 3 * r + 1 : r / 2;\n", *stays = "r > 1";
    const char *seed = at(k, 'a', "i", "j");
    int roll = below(4);

    open_pixels(k);
    if (is_real(k)) {
        emit("%s r = 0, s = 0;\n", k->wide->name);
        step = text("%s next = r * r - s * s + %s;\ns = 2 * r * s + v[j];\nr = next;\n",
                    k->wide->name, seed);
        stays = "r * r + s * s <= 4";
    } else {
        emit("%s r = %s + i * j;\n", k->wide->arithmetic, seed);
    }
    emit("int count = 0;\n");
    if (roll == 0)
        emit("while (count < steps && %s) {\n%scount++;\n}\n", stays, step);
    else if (roll == 1)
        emit("for (; count < steps; count++) {\nif (!(%s)) break;\n%s}\n", stays, step);
    else if (roll == 2)
        emit("do {\n%s} while (%s && ++count < steps);\n", step, stays);
    else
        emit("for (int t = 0; t < keys[j] && %s; t++) {\n%sif (r < 1) continue;\ncount++;\n}\n",
             stays, step);
    emit("%s%s = count;\n", chance(25) ? "if (count < steps) " : "", at(k, 'c', "i", "j"));
    if (chance(40))
        emit("%s = r;\n", at(k, 'd', "i", "j"));
    if (chance(25))
        emit("place += count;\n");
    close_loops(2);
}

/* The loads that a finished search skips would reach the fence.  */
void emit_search(const struct kernel *k)
{
    const char *found = at(k, 'c', "i", "j");
    int roll = below(3);

    open_pixels(k);
    emit("%s low = 0, high = p;\n", k->counter);
    if (roll == 0) {
        emit("while (low < high && u[low] <= %s) low++;\n", at(k, 'a', "i", "j"));
    } else {
        emit("int key = keys[i * m + j] * keys[j] / 2;\nwhile (low < high) {\n");
        emit("%s middle = %s;\n", k->counter,
             chance(50) ? "(low + high) / 2" : "low + ((high - low) >> 1)");
        if (roll == 1)
            emit("if (starts[middle] == key) {\nlow = middle;\nbreak;\n}\n");
        emit("if (starts[middle] < key) low = middle + 1;\nelse high = middle;\n}\n");
    }
    emit("%s = %s;\n", found, chance(50) ? "low" : "low < p ? v[low] : 0");
    close_loops(2);
}

/* Formats of a place and the size of its axis.  */
static const char *const borders[] = {"clamp(%1$s, 0, %2$s - 1)", "MIN(MAX(%1$s, 0), %2$s - 1)",
                                      "(%1$s + 3 * %2$s) %% %2$s",
                                      "(%1$s < 0 ? 0 : %1$s >= %2$s ? %2$s - 1 : %1$s)"};

void emit_filter(const struct kernel *k)
{
    static const char *const radii[] = {"1", "2", "(p % 4)"};
    const char *radius = PICK(radii), *row = "i + r", *column = "j + s";
    bool skips = chance(30);

    open_pixels(k);
    emit("%s sum = 0;\nint count = 0;\n", k->wide->name);
    loop_up(k, "r", text("-%s", radius), text("%s + 1", radius));
    loop_up(k, "s", text("-%s", radius), text("%s + 1", radius));
    if (skips) {
        emit("if (i + r < 0 || i + r >= n || j + s < 0 || j + s >= m) continue;\n");
    } else {
        const char *border = PICK(borders);

        row = text(border, row, "n");
        column = text(border, column, "m");
    }
    const char *pixel = at(k, 'a', row, column);
    if (chance(20))
        emit_extreme("sum", '>', pixel);
    else
        emit("sum += %s%s;\n", pixel, chance(50) ? "" : " * table[(r + s + 6) % 5]");
    emit("count++;\n}\n}\n");
    const char *target = at(k, chance(50) ? 'b' : 'c', "i", "j");
    emit("%s = sum / %s;\n}\n}\n", target, chance(50) ? "count" : "9");
}

/* The dividends take the whole range of their type.  */
void emit_division(const struct kernel *k)
{
    static const char *const types[] = {"int",   "unsigned",      "long",          "unsigned long",
                                        "short", "unsigned char", "unsigned short"};
    static const char *const divisors[] = {"divisor", "divisor", "(keys[i] + 1)", "(i + 2)"};
    const char *type = PICK(types), *divisor = PICK(divisors);

    open_pixels(k);
    emit("%s whole = (keys[i * m + j] + j) * 0x9e3779b97f4a7c15u;\n", type);
    emit("%s = whole %c %s;\n", at(k, 'c', "i", "j"), chance(50) ? '/' : '%', divisor);
    if (chance(40))
        emit("if (steps) %s = whole %% steps;\n", at(k, 'd', "i", "j"));
    close_loops(2);
}

/* Forces with a cut-off, the nearest of some points, or a recurrence along each row.  */
void emit_pairs(const struct kernel *k)
{
    int roll = below(3);

    loop_up(k, "i", "0", "n");
    emit("%s sum = %d;\nint nearest = -1;\n", k->wide->name, roll == 1 ? 50 : 0);
    loop_up(k, "j", "0", chance(80) ? "m" : "i");
    emit("%s gap = u[i] - %s;\n", k->wide->name,
         chance(75) ? "v[j]" : "v[keys[i * n / 2 + j / 2]]");
    if (roll == 0 && is_real(k))
        emit("if (j != i && gap * gap < 1) sum += gap / sqrt%s(gap * gap + 1);\n", k->wide->suffix);
    else if (roll == 0)
        emit("sum += abs((int)gap);\n");
    else if (roll == 1)
        emit("if (gap * gap %s sum) {\nsum = gap * gap;\nnearest = j;\n}\n",
             chance(50) ? "<" : "<=");
    else
        emit("%s = sum = sum / 2 + gap;\n", at(k, 'c', "i", "j"));
    emit("}\nz[i] = sum + nearest;\n}\n");
}

static void emit_reduction_step(const struct kernel *k, const char *i)
{
    static const char *const tests[] = {"<", "<=", ">", ">="};
    const char *test = PICK(tests);
    int roll = below(5);

    if (roll == 0)
        emit("if (x[%s] %s best) {\nbest = x[%s];\nplace = %s;\n}\n", i, test, i, i);
    else if (roll == 1)
        emit("if (x[%s] %s x[place]) place = %s;\n", i, test, i);
    else if (roll == 2)
        emit_extreme("best", *test, text("x[%s]", i));
    else if (roll == 3)
        emit("total += x[%s] %c y[%s];\n", i, k->narrow->bits == 8 ? '-' : '*', i);
    else
        emit("if (x[%s] %s y[%s]) place++;\n", i, test, i);
    if (roll == 1)
        use(USES_ARGMIN_BY_POSITION);
}

/* The counter may start far from 0.  */
void emit_long_reduction(const struct kernel *k)
{
    bool is_far = chance(30);
    const char *i = is_far ? "i - far" : "i";

    if (is_far)
        use(USES_FAR_START);
    (chance(15) ? loop_down : loop_up)(k, "i", is_far ? "far" : "0",
                                       is_far ? "far + n * m" : "n * m");
    if (chance(20))
        emit("if (keys[%s] & 1) continue;\n", i);
    emit_reduction_step(k, i);
    if (chance(25))
        emit("y[%s] = x[%s] / 2;\n", i, i);
    close_loops(1);
}
