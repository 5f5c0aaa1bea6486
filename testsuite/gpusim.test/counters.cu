/* Kernels whose counts gpusim.exp knows.  Each runs as one warp, on 1,024 zeros. */
#define KERNEL(name) extern "C" __global__ void name(float *out, float *in, int one)
#define LANE threadIdx.x

__constant__ float table[4];

KERNEL(coalesced)
{
    out[LANE] = in[LANE];
}

KERNEL(shifted)
{
    out[LANE] = __ldg(&in[LANE + 1]);
}

KERNEL(reversed)
{
    out[LANE] = in[31 - LANE];
}

KERNEL(strided)
{
    out[LANE * 2] = in[LANE * 32];
}

KERNEL(broadcast)
{
    out[LANE] = in[LANE / 16];
}

KERNEL(wide)
{
    ((float4 *)out)[LANE] = ((float4 *)in)[LANE];
}

/* Each lane stores an item at a multiple of STRIDE, and loads that of the lane FROM. */
template <typename item>
static __device__ void exchange(float *out, item value, int stride, int from)
{
    __shared__ item tile[32 * 33];

    tile[LANE * stride] = value;
    __syncthreads();
    ((item *)out)[LANE] = tile[from * stride];
}

#define EXCHANGE(name, value, stride, from)                                                        \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        exchange(out, value, stride, from);                                                        \
    }
EXCHANGE(shared_column, 1.0F, 32, 31 - LANE)
EXCHANGE(shared_padded, 1.0F, 33, 31 - LANE)
EXCHANGE(shared_same, 1.0F, 1, one)
EXCHANGE(shared_bytes, 'a', 1, 31 - LANE)
EXCHANGE(shared_double, 1.0, 1, 31 - LANE)
EXCHANGE(shared_double_strided, 1.0, 2, 31 - LANE)
EXCHANGE(shared_quad, ((float4 *)in)[LANE], 1, 31 - LANE)
EXCHANGE(shared_quad_strided, ((float4 *)in)[LANE], 2, 31 - LANE)

KERNEL(constants)
{
    out[LANE] = table[LANE % 4];
}

KERNEL(locals)
{
    float values[8];

    values[one] = in[LANE];
    out[LANE] = values[one * one];
}

KERNEL(atomics)
{
    __shared__ int total;

    if (LANE == 0)
        total = 0;
    __syncthreads();
    atomicMax((int *)in + LANE, atomicAdd(&total + (one - 1) * LANE, LANE));
    if (LANE < 2)
        atomicAdd(in + 32, 1);
}

KERNEL(arithmetic)
{
    float x = in[LANE];

    for (int i = 0; i < 40 * one; i++)
        x = x * x - 1;
    out[LANE] = fmaf(x, x, x);
}

KERNEL(divergent)
{
    if (LANE < 5)
        out[LANE] = in[LANE];
}
