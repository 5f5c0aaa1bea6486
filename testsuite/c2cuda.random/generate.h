/* generate.h: a seeded generator of programs with random regions.

   The programs have no undefined behaviour, by construction:
   - In a loop's body, its counter is at least 0 and less than the loop's size, at most 70.
   - So every subscript is at least 0 and less than twice the largest size plus 20.
   - Integer arithmetic is unsigned, or has small operands.
   - Only pointers of one type overlap, and rows overlap whole.

   The text goes straight to stdout.  No expression may draw two random numbers in an unspecified
   order, so that a seed means the same program under any compiler.  */
#ifndef C2CUDA_RANDOM_GENERATE_H
#define C2CUDA_RANDOM_GENERATE_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PICK(array) ((array)[below(COUNT(array))])

enum {
    VECTORS = 2,
    MATRICES = 4,
    ARRAYS = VECTORS + MATRICES,
    SCALARS = 3,
    MAX_DEPTH = 4
};

struct type {
    const char *name;
    const char *arithmetic; /* The type to compute in, where nothing overflows.  */
    const char *suffix;     /* Of floating constants and libm's functions.  NULL for integers.  */
    bool is_signed;
    bool is_narrow; /* Promoted to int.  */
};

enum shape {
    SHAPE_POINTER, /* T *a, as a[i] or a[i * ld + j].  */
    SHAPE_MEMBER,  /* The same, read from a struct.  */
    SHAPE_STRUCTS, /* The same, with structs for elements.  */
    SHAPE_GLOBAL,
    SHAPE_STACK,
    SHAPE_ROWS, /* T (*a)[DIM] */
    SHAPE_VLA,  /* T (*a)[w] */
    SHAPE_TABLE /* T **a */
};

/* The first VECTORS arrays have one subscript, and the others two.  */
struct array {
    const char *name;
    const struct type *type;
    enum shape shape;
    bool is_matrix;
};

enum subscript {
    SUBSCRIPT_PLAIN,
    SUBSCRIPT_NEIGHBOUR,
    SUBSCRIPT_OFFSET,
    SUBSCRIPT_REVERSED,
    SUBSCRIPT_STRIDED,
    SUBSCRIPT_SKEWED,
    SUBSCRIPT_MODULO,
    SUBSCRIPT_HALVED,
    SUBSCRIPT_CONSTANT
};

enum loop_syntax {
    LOOP_FOR,
    LOOP_WHILE,
    LOOP_DO
};

struct loop {
    const char *counter;
    const char *value; /* The counter as a signed number.  */
    const char *size;  /* Exceeds the counter.  */
    const char *test, *step;
    enum loop_syntax syntax;
    bool skips_zero;
    enum subscript written; /* How stores use the counter.  */
};

struct variable {
    const char *name;
    const struct type *type;
};

struct function {
    int index;
    const struct type *type; /* Of all arrays but the last vector and the last matrix.  */
    struct array arrays[ARRAYS];
    struct variable scalars[SCALARS];         /* Live before and after the region.  */
    struct variable kept_counters[MAX_DEPTH]; /* Likewise.  */
    const char *sizes[3];

    /* The state at the point being printed.  */
    struct loop loops[MAX_DEPTH];
    int depth;
    struct variable temporary;           /* The latest in scope, if it has a name.  */
    const struct array *vector, *matrix; /* What this nest writes.  */
    bool transposed;                     /* Whether it writes the matrix by columns.  */
    bool unruly;                         /* Whether it may do what hinders parallelism.  */
    int names;
    bool uses_libm;
};

/* support.c */
void seed_random(uint64_t seed);
int below(int limit);
bool chance(int percent);
/* Return an index into WEIGHTS, each as likely as its weight.  */
int weighted(const int *weights, int count);
void emit(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Return a string that lives until release_texts.  */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void release_texts(void);

/* types.c */
const struct type *random_element_type(void);
const struct type *random_counter_type(void);

/* accesses.c.  These need an open loop.  */
enum subscript random_subscript(bool for_store);
const char *element(const struct array *array, const char *row, const char *column);
const char *random_load(struct function *f, const struct type **type);
const char *stored_element(struct function *f, const struct type **type);

/* expressions.c.  These need an open loop.  */
const char *random_value(struct function *f, const struct type *type, int depth);
const char *random_condition(struct function *f);

/* loops.c.  A PLAIN loop is a "for" that counts up by one.  */
const struct loop *open_loop(struct function *f, bool plain);
void close_loop(struct function *f);

/* statements.c */
void emit_store(struct function *f);
void emit_statement(struct function *f);

/* idioms.c */
void emit_reduction(struct function *f);
void emit_scratch(struct function *f);
void emit_gather(struct function *f);

/* nests.c */
void emit_region(struct function *f);

/* function.c: print function fINDEX, and runINDEX, which calls it and prints the hashes.  */
void emit_function(int index);

#endif
