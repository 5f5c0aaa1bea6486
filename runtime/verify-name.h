/* SPDX-License-Identifier: MIT-0 */
/* verify-name.h: the element at an address, and its value, as the user would write them. */
#ifndef C2CUDA_RUNTIME_VERIFY_NAME_H
#define C2CUDA_RUNTIME_VERIFY_NAME_H

#include "runtime/verify-copy.h"

struct text {
    char chars[160];
};

struct element {
    struct text name;    /* Such as "p[5].x". */
    const char *address; /* Of its first byte. */
    int type;            /* As in script.h.  The size is that of the bytes that it lies in. */
    int first_bit, bits; /* For a bit-field; otherwise 0. */
    bool is_padding;     /* The types are known, and no member has that bit. */
    bool is_guess;       /* They are not known, so it is taken to be just what was stored. */
};

/* Describe what holds bit BIT of the byte at ADDRESS in TRACT.  A value of TYPE is stored at START,
   or would be, by a statement whose pointer has LAYOUT, which may be empty. */
struct element element_at(const struct tract *tract, const char *address, int bit,
                          const char *start, int type, const char *layout);

/* The value of ELEMENT if BYTES are its bytes, with the digits that tell it from any other. */
struct text element_value(const struct element *element, const char *bytes);

/* Append to TEXT, as far as it has room. */
void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
