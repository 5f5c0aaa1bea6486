/* The kernels of streams.c. */
__constant__ int table[1];

extern "C" __global__ void increment(int *data, int stride)
{
    data[threadIdx.x * stride] += 1;
}

extern "C" __global__ void gather(int *to, const int *from)
{
    to[threadIdx.x] = from[threadIdx.x] + table[0];
}
