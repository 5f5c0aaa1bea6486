/* generate.h: a seeded generator of programs, each with one random region.

   The programs have no undefined behaviour, by construction:
   - In a loop's body, its counter is at least 0 and less than the loop's size, at most 71.
   - So every subscript is at least 0 and less than twice the largest size plus 30.
   - Integer arithmetic is unsigned, or has small operands.
   - Only pointers of one type overlap, and rows overlap whole.

   Nor does their output depend on what c2cuda leaves open: they never see a NaN's sign, call only
   libm's exact functions, and permit regrouping only where no sum is rounded.

   No expression here may draw two random numbers in an unspecified order, so that a seed means the
   same program under any compiler.  */
#ifndef C2CUDA_RANDOM_GENERATE_H
#define C2CUDA_RANDOM_GENERATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PICK(array) ((array)[below(COUNT(array))])

enum mechanism {
#define MECHANISM(symbol) USES_##symbol,
#include "testsuite/c2cuda.random/mechanisms.def"
#undef MECHANISM
    MECHANISMS
};

/* A function's arrays are its vectors, its matrices, the bins of its histograms, and in some
   functions a cube.  */
enum {
    VECTORS = 2,
    MATRICES = 4,
    BINS = VECTORS + MATRICES,
    CUBE,
    MAX_ARRAYS
};

enum {
    MAX_DEPTH = 4,
    MAX_SCOPE = 200
};

struct type {
    const char *name;
    const char *arithmetic; /* The type to compute in, where nothing overflows.  */
    const char *suffix;     /* Of floating constants and libm's functions.  NULL for integers.  */
    int bits;
    bool is_signed;
};

/* In the order of the table in types.c.  */
enum type_name {
    TYPE_INT,
    TYPE_UNSIGNED,
    TYPE_LONG,
    TYPE_FLOAT,
    TYPE_DOUBLE
};

enum shape {
    SHAPE_POINTER, /* T *a, as a[i] or a[i * ld + j].  */
    SHAPE_MEMBER,  /* The same, read from a struct.  */
    SHAPE_GLOBAL,
    SHAPE_THREAD_LOCAL,
    SHAPE_STACK,
    SHAPE_ROWS, /* T (*a)[DIM] */
    SHAPE_VLA,  /* T (*a)[w] */
    SHAPE_TABLE /* T **a or T ***a */
};

/* What an array is made of.  An "element" is a number in a cell.  */
enum cell {
    CELL_NUMBER,
    CELL_STRUCT, /* With padding.  */
    CELL_NESTED, /* With a struct and an array inside.  */
    CELL_BITS,
    CELL_UNION,
    CELL_COMPLEX
};

struct array {
    const char *name;
    const struct type *type;
    enum shape shape;
    enum cell cell;
    const char *cell_type;
    int rank;
    bool overlaps, repeats_rows; /* In some calls.  */
};

enum storage {
    STORAGE_LOCAL,
    STORAGE_GLOBAL,
    STORAGE_THREAD_LOCAL,
    STORAGE_MEMBER,  /* Of a local struct.  */
    STORAGE_POINTER, /* (*p) */
    STORAGE_ELEMENT  /* p[k + 3] */
};

struct variable {
    const char *name; /* An expression.  */
    const struct type *type;
    const char *identifier; /* This and the storage matter only for a function's scalars.  */
    enum storage storage;
};

/* The scalars that are live before and after the region.  */
enum role {
    ROLE_FACTOR, /* No nest writes it.  */
    ROLE_FIRST,
    ROLE_SECOND,
    ROLE_PLACE, /* Where an extreme was found, or a walk ended.  */
    ROLE_TALLY, /* Takes small terms, in signed arithmetic.  */
    ROLE_TOTAL, /* Takes floating terms whose sums are exact.  */
    ROLE_SIGN,  /* Takes the floating factors 1 and -1.  */
    ROLES
};

enum subscript {
    SUBSCRIPT_PLAIN,
    SUBSCRIPT_NEIGHBOUR,
    SUBSCRIPT_OFFSET,
    SUBSCRIPT_REVERSED,
    SUBSCRIPT_STRIDED,
    SUBSCRIPT_PERMUTED,
    SUBSCRIPT_INDIRECT, /* This and the rest give several iterations one element.  */
    SUBSCRIPT_SHIFTED,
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

/* A variable that a helper would need as a parameter, declared as PREFIX NAME SUFFIX.  */
struct binding {
    const char *prefix, *name, *suffix;
    bool is_array; /* Or a pointer that never changes.  */
};

/* What the end of a block restores.  */
struct scope {
    int bindings;
    struct variable temporary; /* The latest in scope, if it has a name.  */
};

struct loop {
    const char *counter;
    const char *value; /* The counter as a signed number.  */
    const char *size;  /* Exceeds the counter.  */
    const char *test, *step;
    const char *label; /* At the end of the body, if a goto wants one.  */
    enum loop_syntax syntax;
    bool skips_zero;
    enum subscript written; /* How stores use the counter.  */
    struct scope outside;
};

struct nest {
    const struct array *vector, *matrix; /* What it writes.  */
    bool transposed;                     /* Whether it writes the matrix by columns.  */
    bool unruly;                         /* Whether it may do what hinders parallelism.  */
    bool is_small;                       /* Whether its sizes fit the cube.  */
    bool writes_cube;
    bool claimed[ROLES], has_histogram; /* What a statement has already updated.  */
    const char *sizes[3];
    const char *position; /* Tells iterations apart, if the loops' counters do not.  */
};

struct function {
    unsigned long seed;
    const struct type *type; /* Of the first vector and the first three matrices.  */
    struct array arrays[MAX_ARRAYS];
    int array_count;
    int rotated; /* How many of the first matrices the time loop exchanges, if any.  */
    struct variable scalars[ROLES];
    struct variable kept_counters[MAX_DEPTH];
    bool bounds_in_struct;
    bool vouched; /* Whether the "independent" clause must hold.  */

    /* What the region has come to need.  */
    const char *before, *after; /* Helpers and their prototypes.  */
    bool uses_libm, leaves, uses_scratch, uses_pair;
    bool regroups_total, regroups_sign, regroups_bins;

    /* The state at the point being printed.  */
    struct nest nest;
    struct loop loops[MAX_DEPTH];
    int depth;
    int branches; /* Around the statement.  */
    struct binding bindings[MAX_SCOPE];
    struct scope scope;
    bool in_helper;
    int helper_depth; /* How many of the loops are outside the helper.  */
    int names;
};

/* support.c */
void seed_random(uint64_t seed);
int below(int limit);
bool chance(int percent);
/* Return an index into WEIGHTS, each as likely as its weight.  */
int weighted(const int *weights, int count);
/* Return a string that lives until release_texts.  */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void release_texts(void);
/* Add to the pending output, from which "cut" takes back all that follows an earlier "mark".  */
void emit(const char *format, ...) __attribute__((format(printf, 1, 2)));
size_t mark(void);
const char *cut(size_t start);
void print_indented(const char *code);
/* Record that the program uses a mechanism.  Taking the record clears it.  */
void use(enum mechanism mechanism);
bool take_use(enum mechanism mechanism);

/* types.c */
const struct type *named_type(enum type_name name);
const struct type *random_element_type(void);
const struct type *random_counter_type(void);
bool is_narrow(const struct type *type);
void use_type(const struct type *type);

/* helpers.c: scopes, and moving code into functions.  */
struct helper {
    bool is_open;
    size_t start;
    struct scope outside;
    bool was_in_helper;
    int outer_depth;
};
void bind(struct function *f, struct binding binding);
/* Return a new name that starts with STEM, bound as a variable of TYPE.  */
const char *new_variable(struct function *f, const char *type, const char *stem);
/* With a chance of PERCENT, what is emitted between these two becomes a call of a helper.  */
struct helper open_helper(struct function *f, int percent);
void close_helper(struct function *f, const struct helper *helper);
/* Return a call of a new helper, whose BODY returns a TYPE.  */
const char *helper_call(struct function *f, const char *type, const char *body);

/* data.c */
void choose_data(struct function *f);
bool is_on_heap(const struct array *array);
bool may_overlap(const struct array *a, const struct array *b);
/* How ARRAY is declared as a pointer.  */
struct binding array_pointer(const struct array *array);
const char *declaration(struct binding binding);
void emit_globals(const struct function *f);
void emit_locals(struct function *f);
/* Apply MACRO, which is FILL or SHOW, to the arrays that are on the stack, or to the others.  */
void emit_sweeps(const struct function *f, const char *macro, bool on_stack);

/* accesses.c.  A vector ignores ROW.  The random ones need an open loop.  */
const struct variable *scalar(const struct function *f, enum role role);
enum subscript random_subscript(const struct function *f, bool for_store);
const char *cell(const struct array *array, const char *row, const char *column);
const char *member(const struct array *array, const char *whole);
const char *element(const struct array *array, const char *row, const char *column);
const char *loaded_cell(const struct function *f, const struct array **array);
const char *stored_cell(const struct function *f, const struct array **array);
const char *stored_subscript(const struct function *f, int depth);
const char *random_load(const struct function *f, const struct type **type);

/* expressions.c.  Values have TYPE's arithmetic type.  The random ones need an open loop.  */
const char *convert(const char *value, const struct type *from, const struct type *to);
const char *random_counter(const struct function *f);
const char *random_value(struct function *f, const struct type *type, int depth);
/* Return an int from 0 to LIMIT - 1.  */
const char *small_value(struct function *f, int limit);
const char *random_condition(struct function *f);

/* loops.c.  A PLAIN loop is a "for" that counts up by one.  */
const struct loop *open_loop(struct function *f, bool plain);
/* Treat COUNTER, an int below SIZE, as the counter of a "for" whose body has been opened.  */
void enter_loop(struct function *f, const char *counter, const char *size);
void leave_loop(struct function *f);
/* Leave the loop, and end its text.  */
void close_loop(struct function *f);

/* statements.c */
void emit_assignment(struct function *f, const char *target, const struct type *type, bool update);
void emit_store(struct function *f);
/* Declare a variable with VALUE, for later expressions to use.  */
const char *emit_variable(struct function *f, const struct type *type, const char *value);
void emit_statement(struct function *f);

/* The kinds of statement in privates.c, */
void emit_temporary(struct function *f);
void emit_last_value(struct function *f);
void emit_induction(struct function *f);
void emit_private_struct(struct function *f);
void emit_local_array(struct function *f);
void emit_allocated_array(struct function *f);
void emit_stack_scratch(struct function *f);
/* Return whether the nest may update the scalar, which unless it is unruly it does once.  */
bool claim(struct function *f, enum role role);

/* in reductions.c, */
void emit_reduction(struct function *f);
void emit_histogram(struct function *f);

/* in searches.c, */
void emit_sparse_row(struct function *f);
void emit_binary_search(struct function *f);
void emit_uncounted_loop(struct function *f);

/* and in calls.c.  */
void emit_print(struct function *f);
void emit_assert(struct function *f);
void emit_block_move(struct function *f);
void emit_hindrance(struct function *f);

/* idioms.c: kinds of nest.  */
void emit_stencil(struct function *f);
void emit_contraction(struct function *f);
void emit_walk(struct function *f);
void emit_scratch(struct function *f);
void emit_knapsack(struct function *f);
void emit_butterflies(struct function *f);

/* nests.c.  A nest writes MATRIX, or any if that is NULL.  */
void emit_nest(struct function *f, const struct array *matrix);

/* region.c */
void emit_region(struct function *f);

/* program.c: emit function fSEED, and runSEED, which calls it as an entry of callsSEED says.  */
void emit_program(unsigned long seed);

/* large.c: likewise, for a seed from FIRST_LARGE_SEED on.  */
enum {
    FIRST_LARGE_SEED = 1000000
};
void emit_large_program(unsigned long seed);

/* prelude.c */
void emit_prelude(void);

#endif
