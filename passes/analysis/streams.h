/* streams.h: the loops of a survey as long runs through memory, which a compiler can vectorise. */
#ifndef C2CUDA_STREAMS_H
#define C2CUDA_STREAMS_H

#include "passes/analysis/analysis.h"

/* INNER is directly in ROWS.  Both have free iterations, and INNER uses no local of ROWS but its
   own.  If each row starts where the last ended, return one loop that runs through all of them, to
   stand before ROWS, and leave INNER only those rows that stray from its range.  The new loop has
   the locals of INNER.  Otherwise return null. */
struct stmt *join_rows(struct region *r, const struct stmt *rows, struct stmt *inner);

/* Have the innermost loops from *LIST on probe the pages that they walk through before they start,
   in place of each element. */
void probe_ahead(struct region *r, struct stmt **list);

#endif
