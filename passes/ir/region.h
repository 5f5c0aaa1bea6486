/* region.h: a piece of a function with one entry and one exit, and all that is learnt about it. */
#ifndef C2CUDA_REGION_H
#define C2CUDA_REGION_H

#include <stdio.h>

#include "passes/ir/limits.h"
#include "passes/ir/remark.h"
#include "passes/ir/stmt.h"
#include "runtime/abi.h"

/* What the pieces of one marked region share. */
struct allowance {
    int cpu, gpu; /* How many more kernels may be tuned, if the region is long. */
    long waste;   /* The budgets that were exhausted, in operations. */
};

/* What the user's flags, plugin arguments and clauses allow. */
struct options {
    bool wants_cpu, wants_gpu;
    bool may_fuse;          /* GCC could contract a multiplication and an addition. */
    bool original_may_fuse; /* Likewise, though a survey has withdrawn that from our code. */
    bool is_loose;          /* Some flag lets GCC change a floating result in other ways. */
    bool may_reassociate;   /* -fassociative-math */
    bool fast_math;         /* -ffast-math */
    bool sets_errno;        /* -fmath-errno */
    bool is_gpu_plain;      /* One thread for each element, and no tiles. */
    bool is_vectorised;     /* GCC makes vector code of the original where it can. */
    bool is_x86;
    bool is_automatic; /* Nobody marked the piece, so it must be likely to gain, and quite safe. */
    bool is_port;      /* It is analysed only to be written out by passes/port. */
    /* The piece is one of a long region's, so its kernels are plain unless ALLOWANCE pays for them.
     */
    bool is_brief;
    struct allowance allowance;
    enum c2cuda_isa least_isa; /* What the program needs anyway. */
    enum c2cuda_target preferred;
    int block[3];                 /* The block clause, padded with ones; zeroes without it. */
    bool independent;             /* The clause. */
    FILE *dump;                   /* Where to print the IR, or null. */
    const char *dump_pass;        /* Null for every pass. */
    const struct rulebook *rules; /* Or null. */
    const struct tuning *tuning;  /* Likewise. */
};

/* What decides where a call runs. */
struct appraisal {
    unsigned flags;     /* Some of enum c2cuda_region_flag. */
    int original_speed; /* Of the original's operations, over those of scalar code. */
    int least_work;     /* A call with less takes the original loops. */
    /* It has less if each of LENGTHS is below LEAST_LENGTH and not negative.  Unless that is 0,
       they are short integer expressions that cannot trap, of inputs and of cells that are mapped.
     */
    struct list lengths;
    int least_length;
    struct expr *chain; /* See struct c2cuda_call; null without a plan for a device. */
};

struct region {
    struct arena *arena; /* Owns the region and all that it points to. */
    struct options options;
    const char *function;
    struct location location;
    struct list vars;              /* struct var */
    struct list blocks;            /* struct block: the region as it is lifted. */
    struct list regrouped;         /* struct var: named by a reduction clause. */
    struct list regrouped_members; /* char: the members that one names, as "s.sum" or "p->sum". */
    int argument_bytes;            /* The size of the argument block, which is aligned to 16. */

    struct stmt *body;
    struct list derived; /* struct var: each after those that it is computed from. */
    struct list atoms;   /* struct expr: see poly.h. */
    struct list cells;   /* struct cell */
    struct list loops;   /* struct loop, in source order. */
    int nest_count;      /* As MAX_NESTS counts them. */
    bool must_restart;   /* A loop turned out not to be countable after all. */
    struct list remarks; /* struct remark: the verdicts, in source order. */
    struct remark *refusal;
    struct list rule_remarks; /* struct remark: where rewrite rules were applied or declined. */
    /* struct var: inputs for the addresses of the functions that rules call, and named like them.
     */
    struct list rule_functions;
    bool is_rewritten; /* By a rule. */
    struct analysis *analysis;
    struct choices *choices; /* Null without tuning. */
    struct plan *cpu_plan, *gpu_plan;
    const char *why_no_gpu;
    struct expr *work;    /* About how many operations a call performs, as TYPE_F64. */
    struct expr *records; /* Likewise, how many calls it puts off if every branch is taken. */
    struct appraisal appraisal;

    /* The generated function "int SYMBOL(void *argument_block, struct c2cuda_stay *stay)".  It
       returns a c2cuda_outcome.  If that is C2CUDA_DONE it has stored the final values, and
       otherwise no device holds anything for STAY, which may be null.  After the original code of
       a watched call comes "void SYMBOL_finish(void *argument_block)". */
    const char *symbol;
    const char *kernel_symbol; /* What the names of its device kernels start with. */
};

#define FOR_EACH_VAR(name, region) FOR_EACH_ITEM (struct var, name, (region)->vars)

/* FUNCTION and the file name of LOCATION must outlive the region, like every location's. */
struct region *region_new(const struct options *options, const char *function,
                          struct location location);

/* Give VAR a place in the argument block: it is an input, or a local used after the region. */
void region_add_slot(struct region *r, struct var *var);

#endif
