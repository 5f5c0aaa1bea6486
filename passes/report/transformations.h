/* transformations.h: what the plans did to the loops of the source. */
#ifndef C2CUDA_REPORT_TRANSFORMATIONS_H
#define C2CUDA_REPORT_TRANSFORMATIONS_H

#include "passes/report/json.h"
#include "passes/transform/plan.h"

struct transformation {
    const char *kind, *text;
    bool is_for_gpu;
    const struct kernel *kernel;
    struct list loops; /* struct loop: those that it changed, as source_loop gives them. */
    long sizes[MAX_KERNEL_RANK];
    int size_count;
};

/* Return the struct transformations of both plans of R, kernel by kernel. */
struct list find_transformations(struct region *r);

void report_transformation(struct json *j, const struct transformation *t);

/* Return the struct loops that KERNEL of PLAN runs iterations of, or that the host runs around it.
 */
struct list loops_of_kernel(struct region *r, const struct plan *plan, const struct kernel *kernel);

/* The counters that DIMENSION of KERNEL runs along, as "i" or "t+i"; or null. */
const char *dimension_name(struct region *r, const struct kernel *kernel,
                           const struct dimension *dimension);

static inline struct loop *source_loop(const struct loop *loop)
{
    return loop->original ? loop->original : (struct loop *)loop;
}

#endif
