/* planted.c: each case has the runtime's own code commit a fault that a sanitizer must find. */
#include <limits.h>
#include <stdlib.h>

#include "runtime/memory.h"
#include "testsuite/runtime/support.h"

static void overflows_the_heap(void)
{
    char *byte = malloc(1);

    store_changes(byte, "ab", "cd", 2, 1);
    free(byte);
}

static void leaks(void)
{
    for (int i = 0; i < 10; i++)
        CHECK(c2cuda_runtime_open()->allocate(100));
}

static void overflows_an_integer(void)
{
    box_span(&(struct c2cuda_box){.start = LONG_MAX, .run = 1});
}

static void narrow(const void *environment, int dimension, struct c2cuda_range *box)
{
    (void)environment;
    box[dimension] = (struct c2cuda_range){0, 2};
}

static void store_to_one_byte(const void *environment, const struct c2cuda_range *tile)
{
    (void)tile;
    for (int i = 0; i < 100000; i++)
        store_changes((char *)environment, "a", "b", 1, 1);
}

/* The annotations of a team's fork and join must not order its members. */
static void races(void)
{
    const struct c2cuda_tiling tiling = line_tiling(narrow, store_to_one_byte);
    static char byte;

    CHECK(run_tiling(&tiling, &byte, 1, C2CUDA_TARGET_CPU, NULL) == 1);
}

const struct test_case test_cases[] = {
    {"heap", overflows_the_heap},
    {"leak", leaks},
    {"integer", overflows_an_integer},
    {"race", races},
    {NULL, NULL},
};
