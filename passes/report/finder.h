/* finder.h: collecting the transformations of one kernel. */
#ifndef C2CUDA_REPORT_FINDER_H
#define C2CUDA_REPORT_FINDER_H

#include "passes/report/transformations.h"
#include "passes/report/wording.h"

struct finder {
    struct region *r;
    const struct plan *plan;
    const struct kernel *kernel;
    struct list *all; /* struct transformation */
    int first;        /* The position there of the kernel's first. */
    bool is_skewed;
    int isa; /* Whose variant of a CPU kernel is described. */
};

/* Add a transformation of LOOPS.  If the kernel has one with that text, add LOOPS to that. */
struct transformation *found(const struct finder *f, const char *kind, struct list loops,
                             const char *format, ...) __attribute__((format(printf, 4, 5)));
/* LANES is 0 if there is one size. */
void set_sizes(struct transformation *t, long rows, long lanes);

/* Add to LOOPS the struct loop of S, if the user wrote one. */
void add_loop(struct region *r, struct list *loops, const struct stmt *s);
/* Add those of MORE that LOOPS lacks. */
void add_loops(struct region *r, struct list *loops, struct list more);
/* The struct loops of S and of the statements inside it. */
struct list loops_inside(struct region *r, const struct stmt *s);
/* "3, 7 and 9" for those struct loops. */
const char *lines_of(struct region *r, struct list loops);

/* Generated loops have the names of the counters that they stand for. */
bool is_named(const struct stmt *s, const char *name);
/* Return null unless just one loop of SCOPE has NAME. */
struct stmt *loop_named(const struct scope *scope, const char *name);

/* Host loops, threads, tiling, skewing, fusion and wavefronts. */
void add_dimensions(struct finder *f);
/* The interchange of the loops around STATEMENT.  On a device, x counts as the innermost of those
   that threads share out. */
void add_nesting(const struct finder *f, const struct statement *statement);
/* The loops that the host runs around the kernel, or else those that its axes follow. */
struct list loops_followed(const struct finder *f, bool on_host);

/* What the CPU's mapping made of the loops in FIRST. */
void add_tuning(const struct finder *f, const struct stmt *first);

#endif
