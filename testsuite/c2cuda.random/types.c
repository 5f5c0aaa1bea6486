/* types.c: the types of elements and counters.  */
#include "testsuite/c2cuda.random/generate.h"

#include <stddef.h>

static const struct type types[] = {
    {"signed char", "unsigned", NULL, true, true},
    {"unsigned char", "unsigned", NULL, false, true},
    {"short", "unsigned", NULL, true, true},
    {"unsigned short", "unsigned", NULL, false, true},
    {"int", "unsigned", NULL, true, false},
    {"unsigned", "unsigned", NULL, false, false},
    {"long", "unsigned long", NULL, true, false},
    {"unsigned long", "unsigned long", NULL, false, false},
    {"float", "float", "f", true, false},
    {"double", "double", "", true, false},
};

const struct type *random_element_type(void)
{
    static const int weights[COUNT(types)] = {3, 4, 4, 2, 10, 9, 4, 4, 28, 32};

    return &types[weighted(weights, COUNT(weights))];
}

const struct type *random_counter_type(void)
{
    static const int weights[COUNT(types)] = {2, 2, 3, 2, 63, 8, 10, 10, 0, 0};

    return &types[weighted(weights, COUNT(weights))];
}
