/* opencl-prototypes.c: it compiles if the runtime's account of OpenCL agrees with CL/cl.h. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define OPENCL_FUNCTION(name, symbol, result, parameters)                                          \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), result parameters), #symbol);
#include "runtime/opencl-functions.def"

#define OPENCL_CONSTANT(name, value) _Static_assert(name == (value), #name);
#include "runtime/opencl-constants.def"

/* As runtime/opencl.h has them. */
_Static_assert(__builtin_types_compatible_p(cl_int, int32_t), "cl_int");
_Static_assert(__builtin_types_compatible_p(cl_uint, uint32_t), "cl_uint");
_Static_assert(__builtin_types_compatible_p(cl_ulong, uint64_t), "cl_ulong");
