/* Kernels with one fault each.  Each runs as 2 blocks of 64 threads, with 128 ints in DATA, 128
   uninitialised ones in FRESH, 64 bytes of dynamic shared memory, and a ZERO that nvcc cannot see.
 */
#define KERNEL(name) extern "C" __global__ void name(int *data, int *fresh, int zero)
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(correct)
{
    fresh[I] = data[I];
}

KERNEL(past_end)
{
    data[I + 1] = 1;
}

KERNEL(before_start)
{
    fresh[I] = data[(int)I - 1];
}

KERNEL(misaligned)
{
    fresh[I] = *(int *)((char *)data + 2 + zero);
}

KERNEL(misaligned_vector)
{
    *(int4 *)(data + 2) = make_int4(zero, 1, 2, 3);
}

KERNEL(past_shared)
{
    __shared__ int first[63], second[64];

    first[T] = second[T] = 1;
    __syncthreads();
    data[I] = first[zero] + second[zero];
}

KERNEL(past_dynamic_shared)
{
    extern __shared__ int dynamic[];

    dynamic[T] = 1;
}

KERNEL(past_local)
{
    int table[40];

    for (int i = 0; i < 40; i++)
        table[i] = data[i];
    fresh[I] = table[T];
}

__constant__ int constants[8];

KERNEL(past_constant)
{
    data[I] = constants[T];
}

KERNEL(unset_global)
{
    data[I] = fresh[I];
}

KERNEL(half_set_global)
{
    ((short *)fresh)[2 * I] = 1;
    data[I] = fresh[I + zero];
}

KERNEL(unset_atomic)
{
    atomicOr(fresh, 1);
}

/* The first block sets it, which must not help the second. */
KERNEL(unset_shared)
{
    __shared__ int tile[64];

    if (blockIdx.x == 0)
        tile[T] = 1;
    __syncthreads();
    data[I] = tile[T + zero];
}

/* Likewise for the first warp. */
KERNEL(unset_local)
{
    int table[40];

    table[T / 32 + zero] = data[I];
    fresh[I] = table[zero];
}

KERNEL(blocks_write)
{
    data[T] = 1;
}

KERNEL(blocks_write_across_barrier)
{
    __syncthreads();
    data[T] = 1;
}

KERNEL(read_after_write)
{
    fresh[I] = blockIdx.x ? data[5] : (data[T] = 1);
}

/* The writer is also the last reader. */
KERNEL(write_after_reads)
{
    fresh[I] = data[0];
    __syncthreads();
    if (I == 127)
        data[0] = 1;
}

KERNEL(write_after_reads_in_block)
{
    fresh[I] = data[blockIdx.x];
    if (T == 63)
        data[blockIdx.x] = 1;
}

KERNEL(one_byte)
{
    if (I == 0)
        data[0] = 1;
    if (I == 64)
        ((char *)data)[3] = 1;
}

KERNEL(atomic_and_plain)
{
    if (I == 70)
        data[0] = 1;
    else
        atomicAdd(data, 1);
}

KERNEL(no_barrier)
{
    __shared__ int tile[64];

    tile[T] = data[I];
    fresh[I] = tile[T % 32];
}

KERNEL(no_second_barrier)
{
    __shared__ int tile[64];

    for (int step = 0; step < 2 + zero; step++) {
        tile[T] = step;
        __syncthreads();
        data[I] += tile[63 - T];
    }
}

KERNEL(no_warp_barrier)
{
    __shared__ int tile[64];

    tile[T] = data[I];
    fresh[I] = tile[T ^ 1];
}

KERNEL(half_warp_barrier)
{
    __shared__ int tile[64];

    tile[T] = data[I];
    __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
    fresh[I] = tile[T ^ 16];
}

KERNEL(stale_load)
{
    data[I] = 1;
    __syncthreads();
    fresh[I] = __ldg(&data[I ^ 1]);
}

KERNEL(skipped_barrier)
{
    if (T < 40)
        __syncthreads();
    data[I] = 1;
}

KERNEL(absent_lane)
{
    if (T % 32 != 3)
        data[I] = __shfl_sync(0xffffffff, T, 0);
    __syncthreads();
}

KERNEL(not_a_member)
{
    data[I] = __ballot_sync(0xffff, 1);
}

KERNEL(trapping)
{
    if (I == 65)
        __trap();
}

KERNEL(unknown_opcode)
{
    if (zero)
        asm volatile("pmevent 1;");
}

static __device__ __noinline__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL(recursive)
{
    data[I] = fibonacci(zero);
}
