/* slabs.h: running a region on a device in parts, each with only the data that it reaches.  The
   runtime decides whether to; see struct c2cuda_slabs. */
#ifndef C2CUDA_SLABS_H
#define C2CUDA_SLABS_H

#include "passes/transform/plan.h"

/* What the points of an axis are.  It holds while the axis has the bounds FIRST and LAST. */
struct timing {
    isl_union_map *points; /* From the instances of all the launches. */
    const struct expr *first, *last;
};

struct slabs {
    int rank;
    struct expr *first[C2CUDA_MAX_CUTS], *last[C2CUDA_MAX_CUTS];
    int64_t multiple[C2CUDA_MAX_CUTS], block_points;
    int (*axes)[C2CUDA_MAX_CUTS]; /* For each kernel, the axis of each cut. */
};

/* Before the mapping: give a variable for a stride to each array of which a slab might want only
   some columns, but every row.  Host code must have been generated. */
void free_pitches(struct region *r);

/* Record that a launch of AXIS, which has its bounds, runs just the instances at SITE whose TIME is
   within them, and loads only what those do. */
void note_axis(struct region *r, const struct site *site, struct axis *axis,
               __isl_keep isl_union_pw_aff *time);

/* After the mapping: give PLAN its slabs, if it can be cut, and the arrays their cuts. */
void find_cuts(struct region *r, struct plan *plan);

#endif
