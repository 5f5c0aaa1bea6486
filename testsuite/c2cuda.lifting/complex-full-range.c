// By default, infinities are rescued and a division is scaled.
// { dg-levels -O0 -O2 }
#include "complex-pairs.h"

// { dg-optimized "runs in parallel" 0 }
// { dg-parallel in=in_float }
// { dg-parallel in=in_double }
// { dg-parallel in=in_long_double cpu }
