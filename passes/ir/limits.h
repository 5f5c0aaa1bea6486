/* limits.h: how much the compiler takes on.  doc/limits.md gives the reasons for the figures. */
#ifndef C2CUDA_LIMITS_H
#define C2CUDA_LIMITS_H

/* For one piece of a region, with the functions that it calls.  The passes take time that grows
   faster than these counts, and with the depth even exponentially. */
enum {
    MAX_NESTING = 12,
    MAX_LOOPS = 256,
    MAX_NESTS = 32,                /* The loops that could each become a kernel. */
    MAX_LIFTED_STATEMENTS = 20000, /* GCC's, of one operation each. */
    MAX_STATEMENTS = 4000,
    MAX_ACCESSES = 2000,
    MAX_ARRAYS = 160,
    MAX_PAIRS_TESTED = 100 * 1000, /* Of accesses, for dependence. */
    /* Past this, the body of each parallel loop is one statement of the model. */
    MAX_MODEL_STATEMENTS = 96
};

/* In nodes of expressions. */
enum {
    MAX_TUNED_SIZE = 4000, /* Of a kernel. */
    MAX_UNROLLED_SIZE = 4000
};

/* In operations of isl.  The most that a pass needs for a PolyBench kernel is a third of
 * PASS_BUDGET. */
enum {
    PASS_BUDGET = 1000 * 1000,
    BUDGET_FOR_EACH_LOOP = 20 * 1000,
    /* Once the budgets that a region has exhausted add up to the first of these, later ones are
       smaller.  At the second, its remaining pieces are refused. */
    WASTE_FOR_THRIFT = 3 * PASS_BUDGET,
    MAX_WASTE = 6 * PASS_BUDGET,
    THRIFT = 8
};

/* For a region that has too many nests to be one piece. */
enum {
    NESTS_IN_RUN = 16,
    MAX_TUNED_KERNELS = 6, /* For each of the CPU and the GPU. */
    MAX_NESTS_IN_REGION = 512,
    MAX_NESTS_OPTIMISED = 1000 /* By GCC itself, in full. */
};

#endif
