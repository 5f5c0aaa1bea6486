/* complex.h: complex arithmetic, rounded as GCC and its libraries round it. */
#ifndef C2CUDA_PLUGIN_COMPLEX_H
#define C2CUDA_PLUGIN_COMPLEX_H

#include "plugin/term.h"

namespace c2cuda
{

/* These add the computation at AT, as the current function's flags have it, and return variables
   that nothing else assigns. */
parts complex_product(cursor at, const parts &left, const parts &right);
parts complex_quotient(cursor at, const parts &dividend, const parts &divisor);
/* POWER has parts of type float or double. */
parts complex_exponential(cursor at, const parts &power);

/* Do the flags leave those operations to the support library? */
bool has_full_complex_range();

} // namespace c2cuda

#endif
