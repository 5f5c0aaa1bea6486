/* complex.h: complex products and quotients, rounded as GCC and its support library round them. */
#ifndef C2CUDA_PLUGIN_COMPLEX_H
#define C2CUDA_PLUGIN_COMPLEX_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* A scalar, or the real and the imaginary part of a complex number. */
using parts = std::vector<ir::expr *>;

/* The end of a flow graph that is being built. */
struct cursor {
    ir::region *r;
    ir::block *&block;
    ir::location where;
};

/* These add the computation at AT, as the current function's flags have it, and return variables
   that nothing else assigns. */
parts complex_product(cursor at, const parts &left, const parts &right);
parts complex_quotient(cursor at, const parts &dividend, const parts &divisor);

/* Do the flags leave those operations to the support library? */
bool has_full_complex_range();

} // namespace c2cuda

#endif
