/* plan.h: a region as sequential host loops that launch kernels. */
#ifndef C2CUDA_PLAN_H
#define C2CUDA_PLAN_H

#include <isl/ctx.h>
#include <isl/schedule_node.h>

#include "passes/analysis/analysis.h"

enum {
    MAX_KERNEL_RANK = C2CUDA_MAX_TILE_RANK,
    GRID_RANK = 3,
    BLOCK_BYTES = 32768 /* Of a device's shared memory, for one kernel. */
};

/* One dimension of the space that a kernel's work is spread over. */
struct axis {
    /* The points that one tile or thread covers.  For a thread they are one variable. */
    struct var *low, *high;
    /* Bounds on all the points.  On the CPU they depend on the tile's earlier axes. */
    struct expr *first, *last;
    int64_t size, multiple; /* Of a tile, or of the points that a thread block takes at once. */
    struct list ranges; /* isl_set: FIRST and LAST are the least and the greatest value in these. */
    struct timing *timing; /* On a device, or null; see slabs.h. */
};

/* The elements of ARRAY from FIRST on, as the ARRAY_CONSTANT COPY. */
struct table {
    struct array *array, *copy;
    int64_t first;
};

/* A dimension of the schedule that a kernel's launches, tiles or threads follow. */
struct dimension {
    isl_union_pw_aff *time;
    enum spread spread;
    bool is_on_host;
    int size; /* Of a tile of a device's wavefront, whose axes count tiles.  Otherwise 0. */
};

struct kernel {
    int number;
    struct list statements; /* struct statement */
    struct list outer;      /* struct var: the counters of the host loops around it. */
    int rank;               /* 0 if it runs on one thread. */
    struct axis axes[MAX_KERNEL_RANK];
    int independent; /* As in struct c2cuda_tiling. */
    bool is_uneven;
    bool is_brief; /* It gets the least code that runs in parallel, so that it compiles quickly. */
    bool packs;    /* As in struct c2cuda_tiling. */
    unsigned elastic;        /* Likewise. */
    struct expr *is_regular; /* Likewise, in terms of the corners of a tile; or null. */
    struct stmt *body;
    /* On a device: the ARRAY_BLOCKs, and what each block runs with a barrier from its points. */
    struct list block_arrays;
    struct stmt *before, *after;
    /* On a device: every thread of a block runs BODY for one tile, so that it may have barriers.
       Tiles start at multiples of their size from each axis's FIRST.  A block has exactly the shape
       BLOCK, and THREADS give a thread's place in it.  It may take another tile straight after. */
    bool is_blockwise;
    int block[GRID_RANK];
    struct var *threads[GRID_RANK];
    /* Null, or one with the same axes and a thread for each point.  It is launched instead if the
       points would leave the tiles nearly empty. */
    struct kernel *untiled;
    struct list tables; /* struct table */
    /* If it has a LOW, the kernel is launched for each value of that, the last outer counter. */
    struct axis waves;
    /* It is one block that merges results, and only its first thread stores to memory. */
    bool is_finish;
    struct stmt *variants[C2CUDA_ISA_COUNT]; /* Bodies tuned to an instruction set, or null. */
    struct expr *work;                       /* Of an average launch. */
    struct kernel *next;                     /* Launched right after it, with the same counters. */
    /* For the report: the host's struct dimensions and then the axes', and what reshaped BODY. */
    struct list dimensions;
    enum technique technique;
    struct list dealt; /* struct stmt: the loops of a reduction that a device's threads share. */
};

struct plan {
    struct stmt *host;
    struct list kernels;
    struct expr *launches;
    struct expr *is_futile; /* On the CPU, the original loops would be as fast. */
    struct slabs *slabs;    /* On a device, or null. */
};

/* A subtree of a schedule that could be a kernel.  Everything is lent. */
struct site {
    isl_schedule_node *node;
    isl_union_set *instances;   /* For one value of the outer counters, which are parameters. */
    isl_set *context;           /* The values that those take. */
    isl_union_map *dependences; /* Among the instances. */
    /* The members of the band at NODE that take several values, those that no dependence crosses
       first.  Both counts are 0 if the subtree is to run on one thread. */
    int members[MAX_KERNEL_RANK];
    int count, independent;
};

struct mapping {
    bool is_cpu;
    bool has_wavefronts; /* It can run a band whose members are all crossed by dependences. */
    /* Diagonals may give way to stages or to wavefronts of tiles, and borders to their sides. */
    bool may_reshape;
    int *allowance; /* The target's, in the region's options. */
    /* Fill in the axes and the body of KERNEL. */
    void (*map)(struct region *r, const struct site *site, struct kernel *kernel);
    /* Likewise if SITE is one statement that reduces, chaining to KERNEL those that it needs. */
    void (*reduce)(struct region *r, const struct site *site, struct kernel *kernel);
};

/* Return a plan that has a kernel at each outermost band of SCHEDULE that has parallelism, or null
   if there is no such band. */
struct plan *plan_new(struct region *r, __isl_keep isl_schedule *schedule,
                      const struct mapping *mapping);

/* Return a plan that runs the whole region on one thread, or null if it has no statements. */
struct plan *plan_on_one_thread(struct region *r, const struct mapping *mapping);

/* Return a plan for the best schedule that can be found within the budget. */
struct plan *plan_best(struct region *r, const struct mapping *mapping);

/* Return a schedule for INSTANCES whose outermost bands are as deep as DEPENDENCES allow, though
   they may have no independent member; null if none is found. */
__isl_give isl_schedule *schedule_for_tiles(struct region *r, __isl_keep isl_union_set *instances,
                                            __isl_keep isl_union_map *dependences);

/* If no chain of DEPENDENCES among INSTANCES is longer than a few, return a sequence of stages
   that have none inside them.  Otherwise return null. */
__isl_give isl_schedule *schedule_in_stages(struct region *r, __isl_keep isl_union_set *instances,
                                            __isl_keep isl_union_map *dependences);

/* If the instances of SITE have no DEPENDENCES among them, and lie on a few sides of fewer
   dimensions than it has, return a band that runs along all sides at once.  Otherwise null. */
__isl_give isl_schedule *schedule_by_sides(struct region *r, const struct site *site,
                                           __isl_keep isl_union_map *dependences);

/* Dimension D of each of POINTS. */
__isl_give isl_union_pw_aff *coordinate_on(__isl_keep isl_union_set *points, int d);

/* Restrict INSTANCES to those for which TIME is one of COUNT values from the parameter LOW. */
__isl_give isl_union_set *instances_from(struct region *r, __isl_take isl_union_set *instances,
                                         __isl_take isl_union_pw_aff *time, struct var *low,
                                         int count);
/* Restrict INSTANCES to those for which TIME is between the parameters LOW and HIGH. */
__isl_give isl_union_set *instances_between(struct region *r, __isl_take isl_union_set *instances,
                                            __isl_take isl_union_pw_aff *time, struct var *low,
                                            struct var *high);

/* Set the bounds of AXIS to those of TIME on INSTANCES. */
void axis_set_bounds(struct region *r, struct axis *axis, __isl_keep isl_union_set *instances,
                     __isl_take isl_union_pw_aff *time);

/* Give KERNEL the dimension TIME, and record in the source loops that it depends on that they are
   spread over threads as HOW. */
struct dimension *add_dimension(struct region *r, struct kernel *kernel,
                                __isl_keep isl_union_pw_aff *time, enum spread how);

/* The source counter that TIME is mostly made of, for naming; null if there is none. */
const char *time_name(struct region *r, const struct kernel *kernel,
                      __isl_keep isl_union_pw_aff *time);

void plan_print(FILE *out, const struct plan *plan);

#endif
