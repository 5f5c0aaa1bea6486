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

#define unsigned_to_double(lanes, a) \
    without_signs(long, lanes, \
                  (vector(double, lanes))(wider(unsigned long, lanes, a) | 0x4330000000000000) - 0x1p52)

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

/* For targets that have no instruction for them.  A lane that is off is loaded only if it shares
   a page with one that is on. */
#define any_lane(mask) \
    ({ __auto_type x = (mask); __typeof__(x[0] + 0) y = 0; each_lane(x) y |= x[l]; y != 0; })
#define load_lanes(type, lanes, address, mask, is_some_on) \
    ({ static const vector(type, lanes) none; \
       const type *at = (is_some_on) ? (const void *)(address) : &none; vector(type, lanes) y = {0}; \
       if (__builtin_expect(((unsigned long)at & 4095) <= 4096 - sizeof y, 1)) { \
           y = vector_at(type, lanes, at); \
       } else { \
           __auto_type x = (mask); \
           _Pragma("GCC unroll 1") each_lane(x) if (x[l]) y[l] = at[l]; \
       } \
       y; })
#define store_lanes(type, address, mask, value) \
    ({ __auto_type x = (mask); __auto_type y = (value); type *at = (void *)(address); \
       each_lane(x) if (x[l]) at[l] = y[l]; })
#define gather_lanes(type, lanes, address, indices, mask, scale) \
    ({ __auto_type x = (mask); __auto_type index = (indices); const char *at = (const void *)(address); \
       vector(type, lanes) y = {0}; \
       each_lane(x) if (x[l]) y[l] = *(const type *)(at + (long)index[l] * scale); \
       y; })

/* On x86: the sums of the distances between 16 pairs of bytes, or 8, in two longs. */
#define distances16(a, b) \
    ((vector(long, 2))__builtin_ia32_psadbw128((vector(char, 16))(a), (vector(char, 16))(b)))
#define distances8(a, b) distances16(((vector(long, 2)){(long)(a)}), ((vector(long, 2)){(long)(b)}))

/* With AVX-512.  The last operand 4 asks for the current rounding mode. */
#define mask_bits16(mask) __builtin_ia32_cvtd2mask512((vector(int, 16))(mask))
#define mask_bits8(mask) __builtin_ia32_cvtq2mask512((vector(long long, 8))(mask))
#define wide_root(kind, a) ({ __auto_type x = (a); __builtin_ia32_sqrt##kind##512_mask(x, x, -1, 4); })
#define wide_round(kind, a, mode) \
    ({ __auto_type x = (a); __builtin_ia32_rndscale##kind##_mask(x, mode, x, -1, 4); })

/* With AVX2: eight narrow elements that are a few apart, as ints.  The two loads start at the first
   and end at the last, and the other operands pick their bytes.  GCC is not shown the address, or
   it would keep the overlapping loads of later iterations on the stack. */
#define spaced_elements(first, span, ...) \
    ({ const char *at = (const char *)(first); \
       __asm__("" : "+r"(at)); \
       __auto_type x = __builtin_ia32_vinsertf128_si256(__builtin_ia32_si256_si(vector_at(int, 4, at)), \
                                                        vector_at(int, 4, at + span - 16), 1); \
       (vector(int, 8))__builtin_ia32_pshufb256((vector(char, 32))x, (vector(char, 32)){__VA_ARGS__}); })

/* With AVX-512: sixteen of them, STEP bytes apart.  One load covers just their span, and each quarter
   of the register then gets the words that hold its four. */
#define word_of_quarter(l) (l) / 4 * words + (l) % 4
#define many_spaced_elements(first, span, step, ...) \
    ({ enum { words = step }; \
       const char *at = (const char *)(first); \
       __asm__("" : "+r"(at)); \
       __auto_type x = __builtin_ia32_loaddquqi512_mask(at, (vector(char, 64)){0}, -1UL >> (64 - span)); \
       __auto_type y = (vector(char, 64))__builtin_shufflevector((vector(int, 16))x, (vector(int, 16))x, \
                                                                 times16(word_of_quarter, 0)); \
       (vector(int, 16))__builtin_ia32_pshufb512_mask(y, (vector(char, 64)){__VA_ARGS__}, y, -1); })
// clang-format on
