/* Correct kernels in which threads work together.  kernels.c checks their results. */
#define KERNEL extern "C" __global__ void
#define ALL_LANES 0xffffffffu

enum {
    TILE = 8
};

struct record {
    char tag;
    double weight;
    short parts[3];
};

__constant__ int weights[4] = {1, 2, 3, -4};
__device__ int counters[3];
__device__ int *middle_counter = &counters[1];

static __device__ int position()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL saxpy(long first, long last, float a, const float *__restrict__ x, float *__restrict__ y)
{
    for (long i = first + position(); i <= last; i += (long)gridDim.x * blockDim.x)
        y[i] = a * x[i] + y[i];
}

KERNEL coordinates(int *out)
{
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int i = block * blockDim.x * blockDim.y * blockDim.z + thread;

    out[i] = i;
}

KERNEL parameters(char c, record r, bool b, short s, int which, double *out)
{
    *out = c + r.tag * r.weight + r.parts[which] + (b ? s : 0);
}

KERNEL tiled_product(int n, const double *a, const double *b, double *c)
{
    __shared__ double a_tile[TILE][TILE], b_tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.y * TILE + y, j = blockIdx.x * TILE + x;
    double sum = 0;

    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[i * n + start + x];
        b_tile[y][x] = b[(start + y) * n + j];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum = fma(a_tile[y][k], b_tile[k][x], sum);
        __syncthreads();
    }
    c[i * n + j] = sum;
}

/* Shuffles, dynamic shared memory, and a warp that is ordered by __syncwarp alone. */
KERNEL total(const int4 *in, int *out)
{
    extern __shared__ int partial[];
    int4 four = in[position()];
    int sum = four.x + four.y + four.z + four.w, t = threadIdx.x;

    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    if (t % 32 == 0)
        partial[t / 32] = sum;
    __syncthreads();
    if (t >= 32)
        return;
    for (int half = blockDim.x / 64; half > 0; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncwarp();
    }
    if (t == 0)
        atomicAdd(out, partial[0]);
}

KERNEL histogram(const unsigned char *in, int *bins)
{
    __shared__ int local[16];

    if (threadIdx.x < 16)
        local[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&local[in[position()] % 16], 1);
    __syncthreads();
    if (threadIdx.x < 16)
        atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

KERNEL atomics(int *out, double *sum)
{
    int i = position(), seen = 0;

    atomicOr(&out[0], 1 << i % 8);
    atomicAnd(&out[1], ~(1 << i % 8));
    atomicXor(&out[2], i * i);
    atomicMin(&out[3], 5 - i);
    atomicMax((unsigned *)&out[4], 5 - i);
    atomicInc((unsigned *)&out[5], 6);
    atomicDec((unsigned *)&out[6], 6);
    atomicAdd(&out[7], atomicExch(&out[8], 1));
    for (int old; (old = atomicCAS(&out[9], seen, seen + 2)) != seen;)
        seen = old;
    asm volatile("red.add.s32 [%0], 3;" ::"l"(&out[10]));
    atomicAdd(sum, 0.5 * i);
}

/* Fold every STEPth of VALUES into the seven CELLS, each in a different way. */
template <typename Signed, typename Unsigned>
static __device__ void fold(Unsigned *cells, const Unsigned *values, int step)
{
    Unsigned seen = 0;

    atomicAdd(&cells[0], values[0]);
    atomicMin((Signed *)&cells[1], (Signed)values[1 * step]);
    atomicMax(&cells[2], values[2 * step]);
    atomicAnd(&cells[3], values[3 * step]);
    atomicOr(&cells[4], values[4 * step]);
    atomicXor(&cells[5], values[5 * step]);
    for (Unsigned old; (old = atomicCAS(&cells[6], seen, seen + values[6 * step])) != seen;)
        seen = old;
}

template <typename Signed, typename Unsigned>
static __device__ void fold_in_two_steps(Unsigned *out, const unsigned long long *in)
{
    __shared__ Unsigned cells[7];
    Unsigned value = in[position()];

    if (threadIdx.x < 7)
        cells[threadIdx.x] = threadIdx.x == 3 ? ~(Unsigned)0 : 0;
    __syncthreads();
    value = __shfl_xor_sync(ALL_LANES, value, 9);
    fold<Signed>(cells, &value, 0);
    __syncthreads();
    if (threadIdx.x == 0)
        fold<Signed>(out, cells, 1);
}

KERNEL folds(unsigned *narrow, unsigned long long *wide, const unsigned long long *in)
{
    fold_in_two_steps<int>(narrow, in);
    fold_in_two_steps<long long>(wide, in);
}

KERNEL collectives(unsigned (*out)[12])
{
    unsigned t = threadIdx.x, *mine = out[t], lane;
    int alike;

    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    mine[0] = __shfl_up_sync(ALL_LANES, t, 3, 8);
    mine[1] = __shfl_down_sync(ALL_LANES, t, 3, 16);
    mine[2] = __shfl_xor_sync(ALL_LANES, t, 5);
    mine[3] = __shfl_sync(ALL_LANES, 1.5 * t, 2, 4) * 2;
    mine[4] = __ballot_sync(ALL_LANES, t % 4 == 1);
    mine[5] = __any_sync(ALL_LANES, t == 40) + 2 * __all_sync(ALL_LANES, t < 40);
    mine[6] = __match_any_sync(ALL_LANES, t / 8);
    mine[7] = __match_all_sync(ALL_LANES, t < 40, &alike) & alike;
    mine[8] = __syncthreads_count(t % 3 == 0);
    mine[9] = __syncthreads_or(t == 40) + 2 * __syncthreads_and(t < 40);
    mine[10] = __shfl_sync(t % 2 ? 0xaaaaaaaa : 0x55555555, t, t % 2);
    mine[11] = lane;
}

/* Neighbouring bytes belong to different blocks, in memory that was first used in words. */
KERNEL bytes(unsigned *words, unsigned char *same)
{
    if (position() == 0)
        words[0] = 0x01010101;
    same[4 + threadIdx.x * gridDim.x + blockIdx.x] = blockIdx.x;
}

KERNEL variables(int *out)
{
    out[threadIdx.x] = weights[threadIdx.x] * *middle_counter + counters[2];
}
