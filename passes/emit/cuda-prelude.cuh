/* SPDX-License-Identifier: MIT-0 */
/* What generated kernels are written in terms of. */

#define thread(axis) ((long)blockIdx.axis * blockDim.axis + threadIdx.axis)
#define threads(axis) ((long)gridDim.axis * blockDim.axis)
#define block(axis) ((long)blockIdx.axis)
#define blocks(axis) ((long)gridDim.axis)
#define place_in_block(axis, size)                                                                 \
    (threadIdx.axis % (size)) /* Which tells the compiler its range. */
#define thread_in_block() ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define threads_in_block() (blockDim.x * blockDim.y * blockDim.z)
#define by_value(tag) const __grid_constant__ struct tag
#define read_only(element) __ldg(&(element))
#define misalignment(element) ((long)((size_t) & (element) % 16))
#define move_together(count, to, from) move_piece<count>(&(to), &(from))
#define share_together(count, to, from) share_piece<count>(&(to), &(from))
#define same_bits(to, from, a) copy_bits<to, from>(a)
#define checked1(underflows, function, a) note_errors(errors, underflows, function(a), a)
#define checked2(underflows, function, a, b) note_errors(errors, underflows, function(a, b), a, b)
#define with_record(words) if (long *record = next_record(output, words))
#define put_argument(type, at, value) record[at] = as_word<type>(value)

template <class A, class B> static __device__ inline auto least(A a, B b) -> decltype(a + b)
{
    return a < b ? a : b;
}

template <class A, class B> static __device__ inline auto greatest(A a, B b) -> decltype(a + b)
{
    return a > b ? a : b;
}

template <class T> static __device__ inline T magnitude(T a)
{
    return a < 0 ? -a : a;
}

static __device__ inline long floor_divide(long a, long b)
{
    return a / b - (a % b < 0);
}

static __device__ inline long reverse_bits(unsigned a, long size)
{
    return __brev(a) * size >> 32;
}

template <class To, class From> static __device__ inline To copy_bits(From given)
{
    To wanted;
    memcpy(&wanted, &given, sizeof wanted < sizeof given ? sizeof wanted : sizeof given);
    return wanted;
}

template <int count, class T> static __device__ inline void move_piece(T *to, const T *from)
{
    struct alignas(count * sizeof(T)) piece {
        T elements[count];
    };
    *(piece *)to = *(const piece *)from;
}

template <class T> static __device__ inline long as_word(T value)
{
    long word = 0;
    memcpy(&word, &value, sizeof value);
    return word;
}

/* Left to itself, nvcc may split a store to shared memory, whose parts then meet in the banks. */
template <int count, class T> static __device__ inline void share_piece(T *to, const T *from)
{
    const unsigned at = (unsigned)__cvta_generic_to_shared(to);
    // clang-format off
    if (count == 2 && sizeof(T) == 8)
        asm volatile("st.shared.v2.f64 [%0], {%1, %2};"
                     : : "r"(at), "d"(copy_bits<double>(from[0])), "d"(copy_bits<double>(from[1]))
                     : "memory");
    else if (count == 4 && sizeof(T) == 4)
        asm volatile("st.shared.v4.f32 [%0], {%1, %2, %3, %4};"
                     : : "r"(at), "f"(copy_bits<float>(from[0])), "f"(copy_bits<float>(from[1])),
                         "f"(copy_bits<float>(from[2])), "f"(copy_bits<float>(from[3])) : "memory");
    else
        move_piece<count>(to, from);
    // clang-format on
}

template <class T> static __device__ inline T from_lane_above(T value, long distance)
{
    __syncwarp();
    return (T)__shfl_down_sync(~0u, +value, (unsigned)distance);
}

/* What the atomic functions take. */
template <class T> static __device__ inline T *word(T *address)
{
    return address;
}

static __device__ inline long long *word(long *address)
{
    return (long long *)address;
}

static __device__ inline unsigned long long *word(unsigned long *address)
{
    return (unsigned long long *)address;
}

/* Null if the log is full, which the host sees from the count. */
static __device__ inline long *next_record(long *output, int words)
{
    const long index = (long)atomicAdd((unsigned long long *)output, 1);
    return index < output[1] ? output + 2 + index * words : nullptr;
}

/* A device's library sets no errno, so tell from RESULT what the host's would have set: 1 for a
   domain error and 2 for a range error.  At the edge of underflow only the host can tell, and
   both bits send the region there. */
template <class T>
static __device__ inline T note_errors(unsigned *errors, bool underflows, T result, T a, T b = 1)
{
    if (isnan(result) && !isnan(a) && !isnan(b))
        atomicOr(errors, 1u);
    else if ((isinf(result) || (underflows && result == 0 && a != 0)) && isfinite(a) && isfinite(b))
        atomicOr(errors, 2u);
    else if (underflows && result != 0 && result / 4 == 0)
        atomicOr(errors, 3u);
    return result;
}
