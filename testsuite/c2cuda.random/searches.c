/* searches.c: inner loops whose lengths depend on data.  */
#include "testsuite/c2cuda.random/generate.h"

/* The column of each entry stands for a counter, so loads gather and stores scatter.  */
void emit_sparse_row(struct function *f)
{
    const char *i = f->loops[f->depth - 1].counter;
    const char *sum = emit_variable(f, f->type, "0");
    struct helper helper = open_helper(f, 15);
    struct scope outside = f->scope;
    const char *entry = new_variable(f, "int", "entry");
    const char *column = new_variable(f, "int", "column");

    use(USES_CSR);
    if (chance(80))
        emit("for (int %s = starts[%s]; %s < starts[%s + 1]; %s++) {\n", entry, i, entry, i, entry);
    else
        emit("for (int %s = starts[%s + 1] - 1; %s >= starts[%s]; %s--) {\n", entry, i, entry, i,
             entry);
    emit("int %s = indices[%s] + 6;\n", column, entry);
    enter_loop(f, column, "14");
    if (chance(20))
        emit_store(f);
    else
        emit_assignment(f, sum, f->type, true);
    close_loop(f);
    f->scope = outside;
    close_helper(f, &helper);
}

/* The search is in "starts", and the place that it finds stands for a counter.  */
void emit_binary_search(struct function *f)
{
    const struct type *type = named_type(TYPE_INT);
    const char *size = PICK(f->nest.sizes);
    const char *key = emit_variable(f, type, small_value(f, 32));
    const char *low = emit_variable(f, type, "0");
    struct helper helper = open_helper(f, 40);

    use(USES_BINARY_SEARCH);
    emit("{\nint high = %s;\nwhile (%s < high) {\nint middle = %s;\n", size, low,
         chance(50) ? text("(%s + high) / 2", low) : text("%s + ((high - %s) >> 1)", low, low));
    if (chance(30))
        emit("if (starts[middle] == %s) {\n%s = middle;\nbreak;\n}\n", key, low);
    emit("if (starts[middle] < %s) %s = middle + 1;\nelse high = middle;\n}\n}\n", key, low);
    close_helper(f, &helper);
    if (chance(50)) {
        enter_loop(f, low, text("(%s + 1)", size));
        const char *found = random_value(f, f->type, 1);
        leave_loop(f);
        emit_variable(f, f->type, found);
    }
}

void emit_uncounted_loop(struct function *f)
{
    const struct type *type = named_type(TYPE_UNSIGNED);
    const char *x = emit_variable(f, type, random_value(f, type, 1));
    const char *count = emit_variable(f, named_type(TYPE_INT), "0");
    struct helper helper = open_helper(f, 25);
    int roll = below(3);

    use(USES_UNCOUNTED_INNER_LOOP);
    if (roll == 0)
        emit("while (%s > 1 && %s < 9) {\n%s = %s & 1 ? 3 * %s + 1 : %s / 2;\n%s++;\n}\n", x, count,
             x, x, x, x, count);
    else if (roll == 1)
        emit("do {\n%s += %s %% 10;\n%s /= 10;\n} while (%s);\n", count, x, x, x);
    else
        emit("for (;; %s /= 4) {\nif (%s %% 3 == 0) break;\nif (%s & 1) continue;\n%s++;\n}\n", x,
             x, x, count);
    close_helper(f, &helper);
}
