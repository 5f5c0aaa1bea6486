/* tiles.h: cache tiles for the nests that keep the order that a rule has given them. */
#ifndef C2CUDA_RULES_TILES_H
#define C2CUDA_RULES_TILES_H

#include <isl/schedule.h>

#include "passes/analysis/analysis.h"

/* SCHEDULE has a band for each loop.  Return it in the same order, with one permutable band for
   each run of perfectly nested loops that allows tiles and has a parallel loop. */
__isl_give isl_schedule *join_loops_for_tiles(struct region *r, __isl_take isl_schedule *schedule);

#endif
