/* SPDX-License-Identifier: MIT-0 */
/* What generated host code does to vectors.  A mask is a vector of integers that are 0 or -1. */

// clang-format off
#define vector(type, lanes) type __attribute__((vector_size(lanes * sizeof(type))))
#define vector_at(type, lanes, address) \
    (((struct __attribute__((packed, may_alias)) { vector(type, lanes) value; } *)(address))->value)

#define times2(f, l) f(l), f(l + 1)
#define times4(f, l) times2(f, l), times2(f, l + 2)
#define times8(f, l) times4(f, l), times4(f, l + 4)
#define times16(f, l) times8(f, l), times8(f, l + 8)
#define times32(f, l) times16(f, l), times16(f, l + 16)
#define times64(f, l) times32(f, l), times32(f, l + 32)
#define whole_x(l) x
#define lane_of_x(l) x[l]
#define even_lane(l) 2 * (l)
#define lane_before(l) (int)(sizeof x / sizeof x[0]) - 1 - (l)
#define each_lane(x) for (unsigned l = 0; l < sizeof x / sizeof x[0]; l++)

#define spread(type, lanes, a) \
    ({ __auto_type x = (type)(a); (vector(type, lanes)){times##lanes(whole_x, 0)}; })
#define reversed(lanes, a) \
    ({ __auto_type x = (a); __builtin_shufflevector(x, x, times##lanes(lane_before, 0)); })

/* GCC makes one instruction of these, and several of __builtin_convertvector. */
#define wider(type, lanes, a) \
    ({ __auto_type x = (a); (vector(type, lanes)){times##lanes(lane_of_x, 0)}; })
#define low_halves(type, lanes, a) \
    ({ __auto_type x = (vector(type, 2 * lanes))(a); \
       __builtin_shufflevector(x, x, times##lanes(even_lane, 0)); })

/* Each half becomes the fraction of a double, and only their sum is rounded.  A zero is positive in
   every rounding mode. */
#define long_to_double(lanes, a) \
    ({ __auto_type x = (vector(unsigned long, lanes))(a); \
       __auto_type y = (vector(double, lanes))(x >> 32 ^ 0x4530000080000000) - 0x1.00000801p84 + \
                       (vector(double, lanes))(x & 0xffffffff | 0x4330000000000000); \
       (vector(double, lanes))((__typeof__(x))y & (x | 0x7fffffffffffffff)); })

#define blend(bits, type, lanes, mask, a, b) \
    ({ __auto_type x = (struct { vector(bits, lanes) on; vector(type, lanes) yes, no; }){mask, a, b}; \
       (vector(type, lanes))(x.on & (vector(bits, lanes))x.yes | ~x.on & (vector(bits, lanes))x.no); })
#define better(beats, type, lanes, first, second) \
    ({ __auto_type x = (struct { vector(type, lanes) a, b; }){first, second}; \
       __auto_type on = x.a beats x.b; \
       (vector(type, lanes))(on & (__typeof__(on))x.a | ~on & (__typeof__(on))x.b); })
#define lane_magnitudes(a) ({ __auto_type x = (a); (x ^ x < 0) - (x < 0); })
#define without_signs(bits, lanes, a) \
    ({ __auto_type x = (a); (__typeof__(x))((vector(unsigned bits, lanes))x & (unsigned bits)-1 >> 1); })

/* For targets that have no instruction for them.  A lane that is off touches no memory. */
#define any_lane(mask) \
    ({ __auto_type x = (mask); __typeof__(x[0] + 0) y = 0; each_lane(x) y |= x[l]; y != 0; })
#define load_lanes(type, lanes, address, mask) \
    ({ __auto_type x = (mask); const type *at = (const void *)(address); vector(type, lanes) y = {0}; \
       each_lane(x) if (x[l]) y[l] = at[l]; \
       y; })
#define store_lanes(type, address, mask, value) \
    ({ __auto_type x = (mask); __auto_type y = (value); type *at = (void *)(address); \
       each_lane(x) if (x[l]) at[l] = y[l]; })
#define gather_lanes(type, lanes, address, indices, mask, scale) \
    ({ __auto_type x = (mask); __auto_type index = (indices); const char *at = (const void *)(address); \
       vector(type, lanes) y = {0}; \
       each_lane(x) if (x[l]) y[l] = *(const type *)(at + (long)index[l] * scale); \
       y; })

/* Eight narrow elements that are a few apart, each at the bottom of an int.  The two loads start at
   the first and end at the last, and the INDICES count from them. */
#define spaced_elements(type, first, last, ...) \
    ({ __auto_type x = vector_at(long, 2, first); \
       __auto_type y = vector_at(long, 2, (const char *)(last) + sizeof(type) - 16); \
       __auto_type both = (vector(type, 32 / sizeof(type)))__builtin_shufflevector(x, y, 0, 1, 2, 3); \
       (vector(int, 8))__builtin_shufflevector(both, both, __VA_ARGS__); })
// clang-format on
