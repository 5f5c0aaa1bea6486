/* expr.h: variables, and expressions without side effects.

   Expressions are immutable, and may be shared.  Signed arithmetic never overflows; unsigned and
   pointer arithmetic wraps.  No operand is promoted: an operation is done in its own type. */
#ifndef C2CUDA_EXPR_H
#define C2CUDA_EXPR_H

#include "passes/ir/arena.h"
#include "passes/ir/type.h"

struct region;
struct access;

enum var_kind {
    VAR_INPUT,   /* Given by the caller, and constant. */
    VAR_DERIVED, /* Computed on entry from its DEFINITION, and constant. */
    VAR_STORAGE, /* The address of an object whose whole life is inside the region. */
    VAR_LOCAL,   /* Assigned in the region.  It has no value on entry. */
    VAR_COUNTER  /* Set by one STMT_FOR, and seen only in its body. */
};

struct var {
    int id; /* The position in the region's list. */
    enum var_kind kind;
    enum type type;
    const char *name; /* The user's, in UTF-8.  Null for a compiler temporary.  Not unique. */
    /* The byte offset in the argument block of an input, or of the final value of a local that is
       used after the region.  Otherwise -1. */
    int slot;
    /* For an input or storage that is the address of a declared object, whose name NAME is: the
       object's size if that is a constant, and otherwise 0. */
    int64_t object_size;
    const char *layout; /* For an input or a cell that is a pointer: null, or as in script.h. */
    bool is_object;
    bool is_unshared;  /* That object is automatic, and only the region mentions it. */
    bool is_stand_in;  /* It stands for OpenMP's private copies, so the original never uses it. */
    bool wants_shared; /* That object is declared "shared kernel". */
    int unroll;        /* For a counter: as in struct block. */
    struct expr *definition;
    /* For a counter that is not the user's: that one, with a DEFINITION.  Only messages use it. */
    struct var *source;
    struct survey *survey; /* What finds a derived variable that has no definition. */
    int lanes;             /* For a local that is a vector. */
    /* A base that holds pointers, and the base that stands for all that they point to. */
    struct var *rows, *table;
    bool is_stored_back; /* A local that stands for memory. */
    struct array *array; /* Of a local or storage, once accesses are known. */
};

enum {
    WIDEST_MOVE = 16
};

enum op {
    OP_INTEGER, /* Also a truth value or a null pointer. */
    OP_REAL,
    OP_VAR,
    OP_LOAD,   /* From the address ARGS[0], which is aligned for the type. */
    OP_MEMBER, /* ARGS[0], marked as the address of the structure member NAME. */
    OP_CONVERT,
    OP_BITCAST,
    OP_NEGATE,
    OP_COMPLEMENT,
    OP_NOT,
    OP_ABS,
    OP_ADD, /* A pointer sum has the pointer first, then a 64-bit count of bytes. */
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_FLOOR_DIVIDE, /* By a positive number. */
    OP_MIN,          /* ARGS[0] < ARGS[1] ? ARGS[0] : ARGS[1] */
    OP_MAX,          /* ARGS[0] > ARGS[1] ? ARGS[0] : ARGS[1] */
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_SHIFT_LEFT, /* The count has any integer type.  Bits that leave the type are lost. */
    OP_SHIFT_RIGHT,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_AND, /* These three evaluate only the operands that C would. */
    OP_OR,
    OP_SELECT,
    /* ARGS[0] as the thread has it that is ARGS[1] lanes further on in a full warp.  It stands in
       the body of a blockwise kernel, where every thread of the block comes to it together. */
    OP_SHUFFLE,
    OP_LANES, /* A vector of the OP_ARGUMENTS ARGS[0], or with any other ARGS[0] in each lane. */
    OP_SLIDE, /* The last lane of ARGS[0], and then those of ARGS[1] but for its last. */
    OP_ANY,   /* Is the vector ARGS[0] true in some lane? */
    /* The low bits of ARGS[0] in reverse order, as many as leave it below ARGS[1].  That is a power
       of two, up to 2 to the 30.  Both are of TYPE_I64, and ARGS[0] is from 0 to INT32_MAX. */
    OP_REVERSE,
    OP_DISTANCES, /* For each eight lanes of two vectors of bytes, the sum of their distances. */
    /* On a device: the address of the load ARGS[0], which is not made, modulo WIDEST_MOVE. */
    OP_MISALIGNMENT,
    OP_ADDRESS, /* On the CPU: the address of the load ARGS[0], which is not made. */
    OP_CALL,
    OP_INVOKE, /* The CALLEE at the address ARGS[0], with the OP_ARGUMENTS ARGS[1] if it has any. */
    OP_ARGUMENTS /* ARGS[0], and then those of ARGS[1] if there are more. */
};

enum callee_kind {
    /* Its result depends on its arguments and on memory that the region does not store to. */
    CALLEE_PURE,
    /* It prints, and reads no memory that the region stores to.  The call is made after the region,
       in the original order.  It is the whole value of an assignment to a local that nothing reads.
     */
    CALLEE_OUTPUT,
    /* Likewise, and it never returns.  The code after it is what runs when it is not called. */
    CALLEE_FAILURE
};

/* A function of the program or its libraries, whose body the region does not have. */
struct callee {
    enum callee_kind kind;
    const char *name;
    int fixed_count; /* How many arguments come before its "...", or -1 if it has none. */
    /* For a CALLEE_PURE that a rewrite rule calls: it does more than give a result after all, or
       gives none.  See passes/rules/stand_in.h. */
    bool acts, is_void;
};

/* A function of the C library that depends on its arguments alone; see libm.def. */
struct math_function {
    const char *name; /* Of the double version. */
    int arity;
    unsigned errors; /* The c2cuda_error bits that it can raise. */
    bool is_exact;   /* Every target gives the same bits. */
    bool underflows; /* A zero from finite, nonzero arguments raises a range error. */
};

/* Return the function whose double version is NAME, or null. */
const struct math_function *math_function_find(const char *name);
/* Is it fmin or fmax?  Given zeros of unlike sign, those may return either. */
bool math_function_is_extreme(const struct math_function *function);

struct expr {
    enum op op;
    enum type type;
    int arity;
    struct expr *args[3];
    int64_t integer; /* Wrapped to the type. */
    long double real;
    struct var *var;
    const char *name;                     /* Of a member, as the user would write it: "s->n". */
    const struct math_function *function; /* Its arguments and result all have the call's type. */
    const struct callee *callee;
    const char *layout; /* For a load of a pointer to a structure: null, or as in struct var. */
    bool fits;          /* A conversion that is known to keep the value. */
    /* For a load, once its array is known.  ARGS[0] is then an index in the array's unit. */
    struct access *access;
    int atom_number; /* Orders the atoms of polynomials. */
    /* If not 0, it is a vector, and operands that are not stand for every lane.  All operands are
       evaluated, and a call sets no errno.  A vector load has the index of its first lane, then the
       step from one to the next, or else a base and a vector of indices from it.  Unless its lanes
       are spaced apart, a third operand may say which of them reach memory.  One lane of a variable
       has its index as an operand.  Truth values are kept as their OP_BITCAST, which is 0 or -1. */
    int lanes;
};

/* Add a variable without a slot to R.  NAME is copied. */
struct var *var_new(struct region *r, enum var_kind kind, enum type type, const char *name);
bool var_is_constant(const struct var *var);
/* Is VAR a local whose final value is needed after the region? */
bool var_is_result(const struct var *var);

/* These fold integer constants and trivial identities. */
struct expr *expr_integer(struct region *r, enum type type, int64_t value);
struct expr *expr_real(struct region *r, enum type type, long double value);
struct expr *expr_var(struct region *r, struct var *var);
struct expr *expr_load(struct region *r, enum type type, struct expr *address);
struct expr *expr_member(struct region *r, struct expr *address, const char *name);
struct expr *expr_convert(struct region *r, enum type type, struct expr *value);
struct expr *expr_bitcast(struct region *r, enum type type, struct expr *value);
struct expr *expr_unary(struct region *r, enum op op, struct expr *value);
/* The result has the type of LEFT, or is a truth value if OP compares. */
struct expr *expr_binary(struct region *r, enum op op, struct expr *left, struct expr *right);
struct expr *expr_select(struct region *r, struct expr *condition, struct expr *if_true,
                         struct expr *if_false);
struct expr *expr_call(struct region *r, const struct math_function *function,
                       struct expr *const *args);
/* CALLEE is copied, and ADDRESS is an input.  The arguments have the types that it is passed.  TYPE
   is that of its result, or any for a callee that is not pure. */
struct expr *expr_invoke(struct region *r, enum type type, const struct callee *callee,
                         struct expr *address, struct expr *const *args, int count);
/* The arguments of the OP_INVOKE E. */
struct list invoke_arguments(struct region *r, const struct expr *e);

/* An operation on vectors of LANES, which is not folded.  The operands that it lacks are null. */
struct expr *expr_vector(struct region *r, enum op op, enum type type, int lanes,
                         struct expr *first, struct expr *second, struct expr *third);

/* Convert an integer VALUE that is known to be in the range of TYPE. */
struct expr *expr_convert_fitting(struct region *r, enum type type, struct expr *value);
/* A constant of TYPE_I64, the type of counters and subscripts. */
struct expr *expr_index(struct region *r, int64_t value);
/* For such values: A + B, A - B, E + CONSTANT and E * FACTOR. */
struct expr *expr_plus(struct region *r, struct expr *a, struct expr *b);
struct expr *expr_minus(struct region *r, struct expr *a, struct expr *b);
struct expr *expr_shifted(struct region *r, struct expr *e, int64_t constant);
struct expr *expr_times(struct region *r, struct expr *e, int64_t factor);
struct expr *expr_and(struct region *r, struct expr *a, struct expr *b);
struct expr *expr_at_most(struct region *r, struct expr *a, struct expr *b);
struct expr *expr_zero(struct region *r, enum type type);
/* How many bytes past a multiple of WIDEST_MOVE the element of LOAD lies. */
struct expr *expr_misalignment(struct region *r, struct expr *load);
/* E with other operands, folded again. */
struct expr *expr_rebuild(struct region *r, struct expr *e, struct expr *const *args);

bool op_compares(enum op op);
/* The comparison that gives what OP does, with its operands swapped. */
enum op op_mirrored(enum op op);
bool expr_is_integer(const struct expr *e, int64_t value);
bool expr_equal(const struct expr *a, const struct expr *b);

#endif
