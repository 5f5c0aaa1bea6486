/* Kernels that load uninitialised memory, run as those of faults.cu are.  Inline PTX fixes the
   instructions where nvcc might otherwise avoid the load or choose another use. */
#define KERNEL(name) extern "C" __global__ void name(int *data, int *fresh, int zero)
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL_LANES 0xffffffff

static __device__ int load(const int *address)
{
    int value;

    asm volatile("ld.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
    return value;
}

static __device__ int choose(int condition, int a, int b)
{
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; selp.b32 %0, %0, %2, p; }"
                 : "+r"(a)
                 : "r"(condition), "r"(b));
    return a;
}

static __device__ int choose_by_sign(float sign, int a, int b)
{
    asm volatile("slct.s32.f32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "f"(sign));
    return a;
}

static __device__ __noinline__ int second_of(int a, int b, int zero)
{
    return choose(zero, a, b);
}

/* Return a value that is 7, but for being undefined in thread 5. */
static __device__ int undefined_in_5(const int *fresh)
{
    return choose(T == 5, load(fresh), 7);
}

static __device__ void expect(bool condition)
{
    if (!condition)
        __trap();
}

/* These discard what is undefined. */

KERNEL(speculated)
{
#pragma unroll 1
    for (int j = zero; j < 3; j++)
        fresh[I] = 2 + choose(j == 0, 0, load(&fresh[I]));
    expect(fresh[I] == 6);
}

/* Here it is nvcc that loads the sum before it is set. */
KERNEL(speculated_by_nvcc)
{
    int *__restrict__ sums = fresh;
    const int *__restrict__ terms = data;
    int i = I;

    for (long j = zero; j < 3 + zero; j++) {
        if (j == 0)
            sums[i] = 0;
        sums[i] = terms[(i + j) & 127] + sums[i];
    }
}

KERNEL(unchosen)
{
    int value = (int)(load(fresh) * 1.5) + 1;

    expect(choose(zero, value, 3) == 3);
    expect(choose_by_sign(zero - 1, value, 4) == 4);
    expect(choose_by_sign(-(float)zero, 5, value) == 5);
    asm volatile("slct.s32.s32 %0, %0, 6, %1;" : "+r"(value) : "r"(zero - 1));
    expect(value == 6);
}

KERNEL(short_circuit)
{
    asm volatile("{ .reg .pred no, yes, p, q;\n"
                 "setp.ne.s32 no, %1, 0; not.pred yes, no; setp.gt.s32 p, %0, 0;\n"
                 "and.pred q, p, no; @q trap;\n"
                 "or.pred q, yes, p; @!q trap;\n"
                 "setp.gt.and.s32 q, %0, 0, no; @q trap;\n"
                 "setp.gt.or.s32 q, %0, 0, yes; @!q trap; }" ::"r"(load(fresh)),
                 "r"(zero));
}

KERNEL(overwritten)
{
    volatile int table[8];

    table[T % 8] = load(fresh);
    table[T % 8 + zero] = 1;
    expect(table[T % 8] == 1);
    asm volatile("{ .reg .b32 r; ld.u32 r, [%0]; ld.u32 r, [%1]; st.u32 [%1], r;\n"
                 "ld.u32 r, [%0]; mov.b32 r, 1; st.u32 [%1], r; }" ::"l"(fresh),
                 "l"(&data[I]));
}

KERNEL(unused_argument)
{
    expect(second_of(load(fresh), T, zero) == T);
}

KERNEL(unused_lane)
{
    expect(__shfl_sync(ALL_LANES, undefined_in_5(fresh), 4) == 7);
}

KERNEL(unused_element)
{
    if (T % 2)
        return;
    fresh[I] = 1;
    asm volatile("{ .reg .b32 r; ld.v2.u32 {%0, r}, [%1]; }"
                 : "=r"(data[I])
                 : "l"(&fresh[I])
                 : "memory");
}

/* These use it. */

KERNEL(stored_global)
{
    data[I] = (int)(undefined_in_5(fresh) * 1.5 + zero);
}

KERNEL(stored_shared)
{
    __shared__ volatile int tile[64];

    tile[T] = undefined_in_5(fresh);
    data[I] = tile[T];
}

KERNEL(atomic_operand)
{
    atomicAdd(data, undefined_in_5(fresh));
}

KERNEL(load_address)
{
    load(&data[undefined_in_5(fresh)]);
}

KERNEL(store_address)
{
    data[I + undefined_in_5(fresh)] = 1;
}

KERNEL(atomic_address)
{
    atomicAdd(&data[undefined_in_5(fresh)], 1);
}

KERNEL(branch)
{
    expect(undefined_in_5(fresh) == 7);
}

KERNEL(guard)
{
    asm volatile("{ .reg .pred yes, p; setp.eq.s32 yes, %1, 0; setp.eq.s32 p, %0, 0;\n"
                 "and.pred p, p, yes; @p trap; }" ::"r"(undefined_in_5(fresh)),
                 "r"(zero));
}

KERNEL(member_mask)
{
    __syncwarp(undefined_in_5(fresh) | ~7);
}

KERNEL(barrier_vote)
{
    data[I] = __syncthreads_count(undefined_in_5(fresh));
}

KERNEL(condition)
{
    data[I] = choose(undefined_in_5(fresh), 1, 2);
}

KERNEL(chosen_by_sign)
{
    data[I] = choose_by_sign(zero, undefined_in_5(fresh), 1);
}

KERNEL(through_local)
{
    volatile int table[8];

    table[T % 8] = undefined_in_5(fresh);
    data[I] = table[T % 8 + zero];
}

KERNEL(through_call)
{
    data[I] = second_of(T, undefined_in_5(fresh), zero);
}

KERNEL(through_shuffle)
{
    data[I] = __shfl_xor_sync(ALL_LANES, undefined_in_5(fresh), 8);
}

KERNEL(through_vote)
{
    data[I] = __ballot_sync(ALL_LANES, undefined_in_5(fresh));
}

KERNEL(through_barrier)
{
    int value = undefined_in_5(fresh);

    __syncthreads();
    data[I] = value;
}

KERNEL(through_carry)
{
    asm volatile("{ .reg .b32 r; add.cc.u32 r, %1, 1; addc.cc.u32 r, 0, 0; addc.u32 %0, 0, 0; }"
                 : "=r"(data[I])
                 : "r"(undefined_in_5(fresh)));
}

KERNEL(through_halves)
{
    asm volatile("{ .reg .b32 r; .reg .b64 w; mov.b64 w, {%1, %1}; mov.b64 {r, %0}, w; }"
                 : "=r"(data[I])
                 : "r"(undefined_in_5(fresh)));
}

/* The message must name the first load, which is not the first operand. */
KERNEL(two_loads)
{
    asm volatile("{ .reg .b32 a, b; ld.u32 a, [%1]; ld.u8 b, [%1]; sub.s32 %0, b, a; }"
                 : "=r"(data[I])
                 : "l"(fresh));
}
