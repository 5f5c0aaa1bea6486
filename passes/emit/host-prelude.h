/* SPDX-License-Identifier: MIT-0 */
/* What generated host code is written in terms of.  It follows the bootstrap. */

#define bool _Bool
#define INLINE static inline __attribute__((always_inline))
#define FOR_AVX2 __attribute__((target("avx2,fma,bmi,bmi2")))
#define FOR_AVX512                                                                                 \
    __attribute__((                                                                                \
        target("avx2,fma,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq,prefer-vector-width=512")))

/* An entry also evaluates what the original would skip, which may overflow. */
#define ENTRY __attribute__((weak, visibility("hidden"), optimize("wrapv", "fp-contract=off")))

/* What the code between the pieces of a region calls, when its stay holds something. */
__attribute__((weak, visibility("hidden"))) void C2CUDA_LOCAL(visit)(struct c2cuda_stay *stay,
                                                                     enum c2cuda_visit visit,
                                                                     const void *address, long size)
{
    C2CUDA_LOCAL(runtime)()->visit(stay, visit, address, size);
}

// clang-format off
#define least(a, b) ({ __auto_type x = (a); __auto_type y = (b); x < y ? x : y; })
#define greatest(a, b) ({ __auto_type x = (a); __auto_type y = (b); x > y ? x : y; })
#define magnitude(a) ({ __auto_type x = (a); x < 0 ? -x : x; })
#define floor_divide(a, b) ({ __auto_type x = (a); __auto_type y = (b); x / y - (x % y < 0); })
#define same_bits(to, from, a) ((union { from given; to wanted; }){a}.wanted)

#define is_minus_one(y) ((y) < 0 && (y) + 1 == 0)
#define safe_divide(a, b) \
    ({ __auto_type x = (a); __auto_type y = (b); !y ? 0 : is_minus_one(y) ? -x : x / y; })
#define safe_remainder(a, b) \
    ({ __auto_type x = (a); __auto_type y = (b); !y || is_minus_one(y) ? 0 : x % y; })
#define safe_floor_divide(a, b) ({ long n = (a), d = (b); d > 0 ? floor_divide(n, d) : 0; })

#define stay_scalar() __asm__("")
#define vector(type, lanes) type __attribute__((vector_size(lanes * sizeof(type))))
#define vector_at(type, lanes, address) \
    (((struct __attribute__((packed, may_alias)) { vector(type, lanes) value; } *)(address))->value)

/* In an entry.  A scalar that cannot be read is one that the original does not read. */
#define slot(type, offset) (*(type *)(slots + (offset)))
#define is_held() (stay && stay->held)
#define will(what, address, size) \
    (is_held() ? runtime->visit(stay, C2CUDA_VISIT_##what, (void *)(address), size) : (void)0)
#define give_up(region, reason) (will(LEAVE, 0, 0), runtime->decline(region, reason))
#define if_readable(type, address) \
    ({ const unsigned long at = (address), page = at & -4096uL; \
       page == readable_page || (runtime->readable((void *)at, sizeof(type)) && (readable_page = page)) \
           ? *(type *)at : 0; })
#define store_if_changed(type, address, before, after) \
    if (__builtin_memcmp(&(before), &(after), sizeof(type) == 16 && __LDBL_MANT_DIG__ == 64 ? 10 : sizeof(type))) \
        will(WRITE, address, sizeof(type)), *(type *)(address) = (after)

/* In a kernel whose only failing call is sqrt. */
#define flagged_root(root, a) ({ __auto_type x = (a); is_negative |= x < 0; root(x); })
#define pass_on_domain_error() \
    if (is_negative) \
        environment->call->runtime->note_errno(environment->call, C2CUDA_EDOM, (long[]){0}, 1)

/* In a kernel with other such calls. */
#define cleared_errno() ({ int *location = C2CUDA_LOCAL(errno_location)(); *location = 0; location; })
#define pass_on_errno(length, ...) \
    if (__builtin_expect(*error, 0)) { \
        environment->call->runtime->note_errno(environment->call, *error, (long[]){__VA_ARGS__}, length); \
        *error = 0; \
    }

/* For the calls that are put off. */
#define with_record(words) \
    for (long *record = environment->call->runtime->note_output(environment->call); record; record = 0)
#define put_argument(type, at, value) __builtin_memcpy(record + at, &(type){value}, sizeof(type))
#define get_argument(type, at) ({ type value; __builtin_memcpy(&value, record + at, sizeof value); value; })

/* In the function that drives a device. */
#define by_value(object) {C2CUDA_ARGUMENT_VALUE, 0, sizeof(object), &(object)}
#define launch_kernel(kernel, x, y, z) \
    call->runtime->launch(call, &(struct c2cuda_launch){ \
        kernel, {last[0] - first[0] + 1, last[1] - first[1] + 1, last[2] - first[2] + 1}, {x, y, z}, \
        sizeof arguments / sizeof *arguments, arguments})
// clang-format on
