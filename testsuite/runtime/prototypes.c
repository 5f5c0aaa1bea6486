/* prototypes.c: it compiles if the runtime's account of the driver agrees with cuda.h. */
#include <cuda.h>

#include "runtime/cuda-structures.h"

/* The first version, which cuda.h no longer declares, has the same parameters. */
#ifdef cuEventElapsedTime
typedef __typeof__(cuEventElapsedTime) elapsed_time;
#undef cuEventElapsedTime
elapsed_time cuEventElapsedTime;
#endif

#define TEXT(token) #token
#define EXPANDED_TEXT(token) TEXT(token)

/* cuda.h turns a name into that of its current version by a macro, which makes it longer. */
#define DRIVER_FUNCTION(name, symbol, parameters)                                                  \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), CUresult parameters),          \
                   #symbol);                                                                       \
    _Static_assert(sizeof #symbol == sizeof EXPANDED_TEXT(symbol), #symbol " has a later "         \
                                                                           "version");
#define DRIVER_OPTION DRIVER_FUNCTION
#include "runtime/cuda-driver.def"

#define DRIVER_CONSTANT(name, value) _Static_assert(name == (value), #name);
#include "runtime/cuda-constants.def"

_Static_assert(__builtin_types_compatible_p(CUdeviceptr, device_address), "CUdeviceptr");
_Static_assert(__builtin_types_compatible_p(CUdevice, int), "CUdevice");
_Static_assert(sizeof(CUresult) == sizeof(device_status), "CUresult");
_Static_assert(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z == CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + 2, "z");
_Static_assert(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 2, "z");

#define SAME_PLACE(ours, our_field, theirs, their_field)                                           \
    _Static_assert(offsetof(struct ours, our_field) == offsetof(theirs, their_field), #their_field)
SAME_PLACE(cuda_copy, from.memory_type, CUDA_MEMCPY2D, srcMemoryType);
SAME_PLACE(cuda_copy, from.host, CUDA_MEMCPY2D, srcHost);
SAME_PLACE(cuda_copy, from.device, CUDA_MEMCPY2D, srcDevice);
SAME_PLACE(cuda_copy, from.pitch, CUDA_MEMCPY2D, srcPitch);
SAME_PLACE(cuda_copy, to.device, CUDA_MEMCPY2D, dstDevice);
SAME_PLACE(cuda_copy, width, CUDA_MEMCPY2D, WidthInBytes);
SAME_PLACE(cuda_copy, height, CUDA_MEMCPY2D, Height);
SAME_PLACE(cuda_node, grid, CUDA_KERNEL_NODE_PARAMS, gridDimX);
SAME_PLACE(cuda_node, block, CUDA_KERNEL_NODE_PARAMS, blockDimX);
SAME_PLACE(cuda_node, arguments, CUDA_KERNEL_NODE_PARAMS, kernelParams);
_Static_assert(sizeof(struct cuda_node) >= sizeof(CUDA_KERNEL_NODE_PARAMS), "a node");
