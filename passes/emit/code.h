/* code.h: expressions and statements as C, CUDA or OpenCL text. */
#ifndef C2CUDA_CODE_H
#define C2CUDA_CODE_H

#include "passes/transform/plan.h"

enum dialect {
    DIALECT_ENTRY, /* C that must not trap, since the original might not evaluate it. */
    DIALECT_C,
    DIALECT_CUDA,
    DIALECT_OPENCL
};

/* The calls that a region puts off. */
struct output {
    struct list sites; /* struct expr: one call for each place in the source. */
    int order, words;  /* As in struct c2cuda_output. */
};

struct output find_output(struct region *r);

/* The library calls of the region's kernels that may set errno. */
enum errno_use {
    ERRNO_UNUSED,
    ERRNO_BY_SQRT, /* Only sqrt, so a flag is enough. */
    ERRNO_BY_ANY
};

enum errno_use errno_use(struct region *r);

struct emitter {
    struct region *r;
    FILE *out;
    enum dialect dialect;
    bool stays_rolled;   /* In a brief kernel: a device's compiler would spend long on unrolling. */
    enum c2cuda_isa isa; /* What the function that is being written may use. */
    int depth;
    const char *prefix;       /* Of the region's symbols. */
    struct list named, names; /* The variables and arrays of this function, and their spellings. */
    struct list labels, contractions;
    struct list cached; /* The arrays whose loads must ask for CUDA's read-only cache. */
    struct output output;
    enum errno_use errno_use;
    const struct stmt *iteration; /* On the CPU, the block with a value that this code is in. */
    bool is_in_vector_loop;
    void (*emit_launch)(struct emitter *e, const struct stmt *launch);
};

static inline bool is_for_device(const struct emitter *e)
{
    return e->dialect == DIALECT_CUDA || e->dialect == DIALECT_OPENCL;
}

/* Write one indented line.  Beside %s, %d and %ld, FORMAT has %E for a struct expr, %V for a
   struct var, %A for a struct array, %Q for a string to quote and, without an argument, %P for the
   prefix and %K for a device kernel's.  Lines between one that ends in '{' and its '}' move in. */
void line(struct emitter *e, const char *format, ...);
/* Likewise for part of a line, with no indentation or newline. */
void text(struct emitter *e, const char *format, ...);
void indent(struct emitter *e);

void emit_expr(struct emitter *e, const struct expr *expr);
void emit_stmts(struct emitter *e, const struct stmt *first);
/* These serve those two, for an expression that has lanes, an OP_ANY and a store to lanes. */
void emit_vector(struct emitter *e, const struct expr *expr);
void emit_any_lane(struct emitter *e, const struct expr *any);
void emit_vector_assignment(struct emitter *e, const struct stmt *s);
/* The OP_INVOKE CALL of a pure function. */
void emit_invocation(struct emitter *e, const struct expr *call);
void emit_contraction(struct emitter *e, const struct stmt *s);
/* Record the call that S puts off. */
void emit_record(struct emitter *e, const struct stmt *s);
/* The pragma for the next loop; COPIES is as in struct block. */
void emit_unrolling(struct emitter *e, int copies);
/* A #line directive, if LOCATION is known. */
void emit_location(struct emitter *e, struct location location);

/* The spelling of OWNER, a variable or array that the user calls NAME.  It is unlike any other
   that E has given out, and any that the languages or the generated code use. */
const char *spelling(struct emitter *e, const void *owner, const char *name);
/* What ends the name of a function of libm, or a constant, of TYPE. */
const char *real_suffix(enum type type);
/* TYPE as it lies in memory.  For OpenCL that is one word, of which macros can make names. */
const char *stored_type(const struct emitter *e, enum type type);
const char *element_type(const struct emitter *e, const struct array *array);
/* The text before the operands of NAME, a macro of the preludes that works on any TYPE. */
const char *generic_start(const struct emitter *e, const char *name, enum type type);
/* What comes between an element's type and the name of a pointer to ARRAY. */
const char *stars(const struct array *array);
/* The C type of TYPE, or of a vector of LANES of it if that is not 0. */
const char *vector_type(struct region *r, enum type type, int lanes);

/* What some code needs from outside. */
struct needs {
    struct list vars;   /* Constants and counters that it does not set itself. */
    struct list arrays; /* Shared ones. */
    struct list stored; /* Those of them that it stores to. */
    bool sets_errno, has_output;
};

void needs_add_expr(struct region *r, struct needs *needs, struct expr *e);
void needs_add_stmts(struct region *r, struct needs *needs, struct stmt *first);
struct list constants_in(struct region *r, struct list vars);
/* Does a device mark its stores to ARRAY in a mask? */
bool needs_mask(const struct needs *needs, const struct array *array);
/* The needs of KERNEL's body but for its own axes. */
struct needs kernel_needs(struct region *r, const struct kernel *kernel);

#endif
