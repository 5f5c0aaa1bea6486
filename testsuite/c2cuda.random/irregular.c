/* irregular.c: subscripts that come from data, or from the bits of a counter.  */
#include "testsuite/c2cuda.random/large.h"

void emit_gather(const struct kernel *k)
{
    static const char *const values[] = {"u[keys[i]]", "x[keys[i] * n + keys[i / 2]] + v[keys[i]]",
                                         "keys[i] < p ? u[keys[i]] : 0", "u[keys[keys[i]]]",
                                         "x[starts[keys[i]] / 2]"};
    bool is_timed = chance(30);

    if (is_timed)
        emit("for (int t = 0; t < steps && n > 0 && u[0] != 3; t++) {\n");
    loop_up(k, "i", "0", "n * m");
    emit("y[i] = %s;\n}\n", PICK(values));
    if (is_timed) {
        loop_up(k, "i", "0", "MIN(n, n * m)");
        emit("u[i] = y[i] / 2 + t;\n}\n}\n");
    }
}

/* In compressed rows, in rows of one length, or as a list of entries.  */
void emit_sparse_product(const struct kernel *k)
{
    bool is_timed = is_real(k) && chance(50);
    int roll = below(4);

    if (is_timed)
        loop_up(k, "t", "0", "steps");
    if (roll == 0) {
        loop_up(k, "e", "0", "n * m / 2");
        emit("z[keys[2 * e]] += (x[e] > 0) * u[keys[2 * e + 1]];\n}\n");
    } else {
        const char *entry = roll == 1 ? chance(50) ? "i * m + e" : "e * n + i" : "e";

        loop_up(k, "i", "0", "n");
        emit("%s sum = 0;\n", k->wide->name);
        loop_up(k, "e", roll == 1 ? "0" : "starts[i]", roll == 1 ? "m" : "starts[i + 1]");
        emit("sum += x[%s] * u[keys[%s]];\n}\nz[i] = sum;\n}\n", entry, entry);
    }
    if (is_timed) {
        loop_up(k, "i", "0", "n");
        emit("u[i] = z[i] / m + v[i];\n}\n}\n");
    }
}

void emit_binning(const struct kernel *k)
{
    const char *const bins[] = {"z[keys[i]]", "u[keys[i]]", "y[keys[i] * n + keys[i / 2]]",
                                at(k, 'a', "keys[i]", "keys[i / 2]"),
                                at(k, 'c', "keys[i / 3]", "keys[i]")};
    const char *bin = PICK(bins);
    int roll = below(4);

    loop_up(k, "i", "0", "n * m");
    if (chance(20))
        emit("if (keys[i] >= p) continue;\n");
    if (roll == 0)
        emit("if (%s < 100) %s++;\n", bin, bin);
    else if (roll == 1)
        emit_extreme(bin, '>', "x[i]");
    else
        emit("%s += %s;\n", bin, roll == 2 ? "1" : "x[i]");
    close_loops(1);
}

static void emit_bit_reversal(const struct kernel *k)
{
    loop_up(k, "i", "0", "size");
    emit("int reversed = 0;\n");
    if (chance(50))
        emit("for (int bit = 0; bit < bits; bit++) reversed = reversed << 1 | (i >> bit & 1);\n");
    else
        emit("for (int bit = 1, rest = i; bit < size; bit *= 2, rest /= 2) "
             "reversed = 2 * reversed + rest %% 2;\n");
    if (chance(25))
        emit("y[reversed] = x[i];\n}\n");
    else
        emit("if (i < reversed) {\n%s old = x[i];\nx[i] = x[reversed];\nx[reversed] = old;\n}\n}\n",
             k->narrow->name);
}

static void emit_transform(const struct kernel *k)
{
    bool has_base_outside = chance(75);

    emit(chance(70) ? "for (int span = 2; span <= size; span *= 2) {\n"
                    : "for (int span = size; span >= 2; span >>= 1) {\n");
    emit("int half = span / 2, stride = size / span;\n");
    for (int depth = 0; depth < 2; depth++)
        if (depth == has_base_outside)
            loop_up(k, "j", "0", "half");
        else
            emit("for (%s base = 0; base < size; base += span) {\n", k->counter);
    emit("%s even = x[base + j], odd = x[base + j + half]%s;\n", k->wide->name,
         is_real(k) && chance(70) ? " * y[j * stride]" : "");
    emit("x[base + j] = even + odd;\nx[base + j + half] = even - odd;\n");
    close_loops(3);
}

static void emit_bitonic_sort(const struct kernel *k)
{
    emit("for (int run = 2; run <= size; run *= 2) {\n");
    emit("for (int gap = run / 2; gap > 0; gap /= 2) {\n");
    loop_up(k, "i", "0", "size");
    emit("int other = i ^ gap;\nif (other > i && (x[i] > x[other]) == !(i & run)) {\n");
    emit("%s old = x[i];\nx[i] = x[other];\nx[other] = old;\n", k->narrow->name);
    close_loops(4);
}

/* Over the greatest power of two that x holds.  */
void emit_network(const struct kernel *k)
{
    int roll = below(4);

    emit("if (n * m > 0) {\nint bits = 31 - __builtin_clz(n * m), size = 1 << bits;\n");
    if (roll < 2)
        emit_bit_reversal(k);
    (roll < 3 ? emit_transform : emit_bitonic_sort)(k);
    close_loops(1);
}
