#define KERNEL extern "C" __global__
#define GLOBAL
#define SHARED_PARAMETER
#define SHARED_ARRAY extern __shared__ int tile[];
#define ONLY_64 __launch_bounds__(64)
#define INDEX(d, axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define PLACE threadIdx.x
#define WIDTH blockDim.x
#define BARRIER __syncthreads()

#include "kernels.cl"

__global__ void mangled()
{
}
