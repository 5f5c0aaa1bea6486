/* SPDX-License-Identifier: MIT-0 */
/* What generated kernels are written in terms of.  OpenCL C has no overloading, so a macro that
   serves several types takes the type first. */

/* The runtime describes the device, so that the regions that need more are left out. */
#ifndef DEVICE_FEATURES
#define device_has(features, local_bytes, threads, parameter_bytes) 1
#else
#define device_has(features, local_bytes, threads, parameter_bytes)                                \
    (((features) & ~DEVICE_FEATURES) == 0 && (local_bytes) <= DEVICE_LOCAL_BYTES &&                \
     (threads) <= DEVICE_THREADS && (parameter_bytes) <= DEVICE_PARAMETER_BYTES)
#endif

/* Some drivers would print a count of the warnings on the program's stderr, even under -w. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define axis_x 0
#define axis_y 1
#define axis_z 2
#define thread(axis) ((long)get_global_id(axis_##axis))
#define threads(axis) ((long)get_global_size(axis_##axis))
#define block(axis) ((long)get_group_id(axis_##axis))
#define blocks(axis) ((long)get_num_groups(axis_##axis))
#define place_in_block(axis, size) ((uint)get_local_id(axis_##axis))
#define thread_in_block()                                                                          \
    ((uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +          \
            get_local_id(0)))
#define threads_in_block() ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))

#define __shared__ __local
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define __builtin_expect(value, usual) (value)
#define __builtin_nan(tag) ((double)NAN)
#define __builtin_nanf(tag) NAN
#define __builtin_huge_val() ((double)INFINITY)
#define __builtin_huge_valf() INFINITY
#define nearbyint rint

/* A pointer arrives as a buffer and an offset.  A table holds the runtime's own addresses, among
   which the buffer of its rows starts at an origin. */
#define find_array(type, name) __global type *name = (__global type *)(name##buffer + name##offset)
#define row(type, table, index)                                                                    \
    ((__global type *)(table##rows + (long)(table[index] - table##origin)))
/* Private memory may start at 0, which the program would take for a null pointer. */
#define address_of(array) ((ulong)(size_t)(array) + (1uL << 62))

#define by_value(tag) const struct tag
#define misalignment(element) ((long)((size_t)&(element) % 16))
#define move_together(count, to, from) vstore##count(vload##count(0, &(from)), 0, &(to))
#define share_together move_together

#define same_bits(to, from, a) as_##to((from)(a))
#define least(type, a, b) least_##type(a, b)
#define greatest(type, a, b) greatest_##type(a, b)
#define magnitude(type, a) ((type)abs((type)(a)))
#define from_lane_above(type, value, distance) from_lane_above_##type(lanes, value, distance)
#define checked1(type, underflows, function, a)                                                    \
    note_errors_##type(errors, underflows, function(a), a, 1)
#define checked2(type, underflows, function, a, b)                                                 \
    note_errors_##type(errors, underflows, function(a, b), a, b)
#define with_record(words)                                                                         \
    for (__global long *record = next_record(output, words); record; record = 0)
#define put_argument(type, at, value) (*(__global any_##type *)&record[at] = (value))

/* The 64-bit atomics come from an extension, and have other names. */
#define word(address) (address)
#define for_int(narrow, wide) narrow
#define for_uint(narrow, wide) narrow
#define for_long(narrow, wide) wide
#define for_ulong(narrow, wide) wide
#define atomicAdd(type, at, value) for_##type(atomic_add, atom_add)(at, (type)(value))
#define atomicMin(type, at, value) for_##type(atomic_min, atom_min)(at, (type)(value))
#define atomicMax(type, at, value) for_##type(atomic_max, atom_max)(at, (type)(value))
#define atomicAnd(type, at, value) for_##type(atomic_and, atom_and)(at, (type)(value))
#define atomicOr(type, at, value) for_##type(atomic_or, atom_or)(at, (type)(value))
#define atomicXor(type, at, value) for_##type(atomic_xor, atom_xor)(at, (type)(value))

/* Every thread of a block must come to a shuffle. */
#define define_type(T)                                                                             \
    typedef T __attribute__((may_alias)) any_##T;                                                  \
    static inline T least_##T(T a, T b)                                                            \
    {                                                                                              \
        return a < b ? a : b;                                                                      \
    }                                                                                              \
    static inline T greatest_##T(T a, T b)                                                         \
    {                                                                                              \
        return a > b ? a : b;                                                                      \
    }                                                                                              \
    static inline T from_lane_above_##T(__local long *lanes, T value, long distance)               \
    {                                                                                              \
        __local any_##T *values = (__local any_##T *)lanes;                                        \
        const uint own = thread_in_block();                                                        \
        values[own] = value;                                                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        value = values[own % 32 + distance < 32 ? own + distance : own];                           \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return value;                                                                              \
    }

/* A device's library sets no errno, so tell from RESULT what the host's would have set: 1 for a
   domain error and 2 for a range error.  At the edge of underflow only the host can tell, and
   both bits send the region there. */
#define define_real_type(T)                                                                        \
    define_type(T)                                                                                 \
    static inline T note_errors_##T(__global uint *errors, bool underflows, T result, T a, T b)    \
    {                                                                                              \
        if (isnan(result) && !isnan(a) && !isnan(b))                                               \
            atomic_or(errors, 1u);                                                                 \
        else if ((isinf(result) || (underflows && result == 0 && a != 0)) && isfinite(a) &&        \
                 isfinite(b))                                                                      \
            atomic_or(errors, 2u);                                                                 \
        else if (underflows && result != 0 && result * 0.25f == 0)                               \
            atomic_or(errors, 3u);                                                                 \
        return result;                                                                             \
    }

define_type(char)
define_type(uchar)
define_type(short)
define_type(ushort)
define_type(int)
define_type(uint)
define_type(long)
define_type(ulong)
define_real_type(float)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
define_real_type(double)
#endif

static inline long floor_divide(long a, long b)
{
    return a / b - (a % b < 0);
}

static inline long reverse_bits(uint a, long size)
{
    a = (a & 0x55555555u) << 1 | (a >> 1 & 0x55555555u);
    a = (a & 0x33333333u) << 2 | (a >> 2 & 0x33333333u);
    a = (a & 0x0f0f0f0fu) << 4 | (a >> 4 & 0x0f0f0f0fu);
    a = (a & 0x00ff00ffu) << 8 | (a >> 8 & 0x00ff00ffu);
    return rotate(a, 16u) * size >> 32;
}

/* Null if the log is full, which the host sees from the count.  That goes up in halves, which needs
   no 64-bit atomics.  If the low one ever wraps, the host drops the whole log. */
static inline __global long *next_record(__global long *output, int words)
{
    const uint index = atomic_inc((__global uint *)output);
    if (index == UINT_MAX)
        atomic_inc((__global uint *)output + 1);
    return index < output[1] ? output + 2 + (long)index * words : 0;
}
