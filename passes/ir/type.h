/* type.h: the types of values.  Aggregates exist only in memory, as bytes at an address. */
#ifndef C2CUDA_TYPE_H
#define C2CUDA_TYPE_H

#include <stdbool.h>
#include <stdint.h>

enum type {
    TYPE_BOOL,
    TYPE_I8,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_POINTER, /* A host address, on every target. */
    TYPE_F32,
    TYPE_F64,
    TYPE_LONG_DOUBLE
};

int type_size(enum type type);
/* The number of value bits of an integer or pointer type. */
int type_bits(enum type type);
bool type_is_float(enum type type);
/* True for the signed integer types only. */
bool type_is_signed(enum type type);
/* Are both integer types, of which WIDE holds every value of NARROW? */
bool type_holds(enum type wide, enum type narrow);
/* The integer type of SIZE bytes, which is 1, 2, 4 or 8. */
enum type type_integer(int size, bool is_signed);
/* The spelling that C and CUDA share. */
const char *type_name(enum type type);

/* The limits of an integer type.  Those of 64-bit unsigned types stop at INT64_MAX. */
int64_t type_min(enum type type);
int64_t type_max(enum type type);
/* VALUE converted to the integer type TYPE, as a bit pattern. */
int64_t type_wrap(enum type type, int64_t value);

#endif
