// Smith's division, with no rescue of infinities.
// { dg-levels -O0 -O2 }
// { dg-options -fcx-fortran-rules }
#include "complex-pairs.h"

// { dg-optimized "runs in parallel" 0 }
// { dg-parallel in=in_float }
// { dg-parallel in=in_double }
// { dg-parallel in=in_long_double cpu }
