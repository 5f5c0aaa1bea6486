/* quick_tests.h: dependence tests that need no solver.

   Each asks whether FIRST, in some iteration of the loop at DEPTH around both, can reach what
   SECOND reaches in a later one while the outer loops stand still: the direction vector
   (=, ..., =, <, *, ..., *).  True means that it certainly cannot. */
#ifndef C2CUDA_QUICK_TESTS_H
#define C2CUDA_QUICK_TESTS_H

#include "passes/analysis/analysis.h"

bool gcd_test_separates(struct region *r, const struct access *first, const struct access *second,
                        int depth);
bool banerjee_test_separates(struct region *r, const struct access *first,
                             const struct access *second, int depth);

#endif
