/* prototypes.c: it compiles if the runtime's account of the driver agrees with cuda.h. */
#include <cuda.h>

#include "runtime/backend.h"

#define TEXT(token) #token
#define EXPANDED_TEXT(token) TEXT(token)

/* cuda.h turns a name into that of its current version by a macro, which makes it longer. */
#define DRIVER_FUNCTION(name, symbol, parameters)                                                  \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), CUresult parameters),          \
                   #symbol);                                                                       \
    _Static_assert(sizeof #symbol == sizeof EXPANDED_TEXT(symbol), #symbol " has a later "         \
                                                                           "version");
#include "runtime/cuda-driver.def"

#define DRIVER_CONSTANT(name, value) _Static_assert(name == (value), #name);
#include "runtime/cuda-constants.def"

_Static_assert(__builtin_types_compatible_p(CUdeviceptr, device_address), "CUdeviceptr");
_Static_assert(__builtin_types_compatible_p(CUdevice, int), "CUdevice");
_Static_assert(sizeof(CUresult) == sizeof(device_status), "CUresult");
_Static_assert(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z == CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + 2, "z");
_Static_assert(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 2, "z");
