/* types.c: the types of elements and counters.  */
#include "testsuite/c2cuda.random/generate.h"

static const struct type types[] = {
    {"int", "unsigned", NULL, 32, true},        {"unsigned", "unsigned", NULL, 32, false},
    {"long", "unsigned long", NULL, 64, true},  {"float", "float", "f", 32, true},
    {"double", "double", "", 64, true},         {"unsigned long", "unsigned long", NULL, 64, false},
    {"signed char", "unsigned", NULL, 8, true}, {"unsigned char", "unsigned", NULL, 8, false},
    {"short", "unsigned", NULL, 16, true},      {"unsigned short", "unsigned", NULL, 16, false},
    {"_Bool", "unsigned", NULL, 1, false},      {"long double", "long double", "l", 80, true},
};

const struct type *named_type(enum type_name name)
{
    return &types[name];
}

const struct type *random_element_type(void)
{
    static const int weights[COUNT(types)] = {14, 10, 4, 22, 27, 4, 3, 5, 4, 2, 3, 2};

    return &types[weighted(weights, COUNT(weights))];
}

const struct type *random_counter_type(void)
{
    static const int weights[COUNT(types)] = {63, 8, 10, 0, 0, 10, 2, 2, 3, 2, 0, 0};

    return &types[weighted(weights, COUNT(weights))];
}

/* Return whether TYPE is promoted to int.  */
bool is_narrow(const struct type *type)
{
    return type->bits < 32;
}

void use_type(const struct type *type)
{
    if (type->bits == 1)
        use(USES_BOOL);
    if (type->bits > 64)
        use(USES_LONG_DOUBLE);
}
