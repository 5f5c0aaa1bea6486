/* large.h: programs whose region is a well-known kernel, spelt at random, at sizes that span many
   tiles.  Each array ends, or in some calls starts, at a page that cannot be read.

   The region has these, with w the greatest of the sizes n, m and p:
   - matrices a and b of the narrow type and c and d of the wide one, each w by w;
   - vectors u and v (narrow) and z (wide) of w elements, and x and y (narrow) of w * w;
   - keys, w * w ints below w, and starts, w + 1 rising ints up to w * w;
   - the ints steps (0 to 40), divisor (not 0 or -1) and far (about a thousand million);
   - the results best (narrow), total (wide) and place (long).

   Integers start from -8 to 16, or anywhere if they have 8 bits.  So a sum of w * w products of two
   cannot overflow if it is unsigned or its terms are small, nor any sum of w.  A region of integers
   has one kernel, since a second would start from larger values.  */
#ifndef C2CUDA_RANDOM_LARGE_H
#define C2CUDA_RANDOM_LARGE_H

#include "testsuite/c2cuda.random/generate.h"

enum layout {
    LAYOUT_FLAT,   /* a[i * ld + j] */
    LAYOUT_ROWS,   /* T (*a)[WIDEST] */
    LAYOUT_VLA,    /* T (*a)[ld] */
    LAYOUT_TABLE,  /* T **a */
    LAYOUT_MEMBERS /* a[i].cells[j] */
};

enum {
    LARGE_MATRICES = 4
};

struct kernel {
    unsigned long seed;
    const struct type *narrow, *wide; /* Often the same.  */
    const char *counter;              /* The type of loop counters.  */
    enum layout layouts[LARGE_MATRICES];
};

/* large.c.  MATRIX is one of 'a' to 'd'.  */
const char *at(const struct kernel *k, char matrix, const char *row, const char *column);
/* Open a loop in which COUNTER takes the values from LOW up to but not including HIGH.  */
void loop_up(const struct kernel *k, const char *counter, const char *low, const char *high);
void loop_down(const struct kernel *k, const char *counter, const char *low, const char *high);
void close_loops(int count);
bool is_real(const struct kernel *k);
/* Emit a spelling of "TARGET becomes VALUE if VALUE BEATS it", where BEATS is '<' or '>'.  */
void emit_extreme(const char *target, char beats, const char *value);

/* algebra.c.  The last three need reals.  */
void emit_product(const struct kernel *k);
void emit_deep_product(const struct kernel *k);
void emit_vector_products(const struct kernel *k);
void emit_shortest_paths(const struct kernel *k);
void emit_lu(const struct kernel *k);
void emit_cholesky(const struct kernel *k);
void emit_solve(const struct kernel *k);

/* sweeps.c */
void emit_time_stencil(const struct kernel *k);
void emit_in_place_sweep(const struct kernel *k);
void emit_alignment(const struct kernel *k);
void emit_row_table(const struct kernel *k);
void emit_interval_table(const struct kernel *k);

/* lanes.c */
void emit_escape(const struct kernel *k);
void emit_search(const struct kernel *k);
void emit_filter(const struct kernel *k);
void emit_division(const struct kernel *k);
void emit_pairs(const struct kernel *k);
void emit_long_reduction(const struct kernel *k);

/* layouts.c */
void emit_transpose(const struct kernel *k);
void emit_structures(const struct kernel *k);
void emit_row_walks(const struct kernel *k);
void emit_moving_window(const struct kernel *k);

/* irregular.c */
void emit_gather(const struct kernel *k);
void emit_sparse_product(const struct kernel *k);
void emit_binning(const struct kernel *k);
void emit_network(const struct kernel *k);

#endif
