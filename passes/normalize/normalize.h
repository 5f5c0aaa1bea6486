/* normalize.h: from the lifted flow graph to a tree of counted loops with simple subscripts. */
#ifndef C2CUDA_NORMALIZE_H
#define C2CUDA_NORMALIZE_H

#include "passes/ir/region.h"

/* Fold temporaries into expression trees, and chains of tests into && and ||. */
bool build_expressions(struct region *r);

/* Build the tree from the flow graph, which is left as it is. */
bool build_structure(struct region *r);

/* Remove the jumps and blocks that the order of the statements makes needless. */
bool remove_jumps(struct region *r);

/* Turn scalars at fixed addresses into variables: bounds and pointers in structures, global
   counters, and locals whose address is taken. */
bool promote_memory(struct region *r);

/* Turn loops into STMT_FORs, with every induction variable a function of the counter. */
bool count_loops(struct region *r);

/* Replace variables by their values where those depend only on constants and counters, turn
   branches between two assignments into selections, and remove what has no effect. */
bool simplify(struct region *r);

/* Replace each loop that reverses the bits of the counter around it by a formula. */
bool replace_reversals(struct region *r);

/* Replace a subscript that is loaded right after it was stored by the value itself. */
bool forward_stores(struct region *r);

/* Write counters, pointers and subscripts that start in some row as offsets from that row. */
bool rebase_positions(struct region *r);

/* Move loads from memory that the region does not store to, and cheap arithmetic on them, to
   where they are used.  Loops that only such a statement kept apart can then be reordered. */
bool sink_loads(struct region *r);

/* The parts of simplify. */
void propagate_values(struct region *r, bool with_loads);
void convert_branches(struct region *r);
/* Newer versions of GCC give "x = c ? a : x" no temporary.  Find it before "x = x" goes as dead. */
void restore_selections(struct region *r, struct stmt **list);
void remove_dead_code(struct region *r);

/* Refuse a piece that has too many statements or accesses. */
bool check_size(struct region *r);

/* Drop the requests to unroll that would give too much code. */
bool limit_unrolling(struct region *r);

#endif
