/* routine.h: a region as a function, before it is spelt out. */
#ifndef C2CUDA_PORT_ROUTINE_H
#define C2CUDA_PORT_ROUTINE_H

#include "passes/analysis/analysis.h"

enum language {
    LANGUAGE_CUDA,
    LANGUAGE_OPENMP,
    LANGUAGE_COUNT
};

enum {
    MAX_THREAD_LOOPS = 3
};

/* A number in a structure, or an array of them. */
struct member {
    const char *path; /* As the user writes it, such as "at.x". */
    int offset;
    enum type type;
    int length; /* 0 unless it is an array. */
};

struct record {
    int size;
    struct list members; /* In order.  Those that overlap or are not aligned are left out. */
};

/* Some consecutive elements or rows. */
struct stretch {
    struct expr *first, *count;
};

/* One of the user's arrays. */
struct buffer {
    struct array *array;
    const struct record *record; /* Its elements, if they are structures. */
    struct stretch elements;     /* What is reached, in any row if it has tables. */
    struct stretch stored;       /* What of that may be stored to, if it has no tables. */
    struct stretch rows[MAX_TABLE_DEPTH];
    struct var *row[MAX_TABLE_DEPTH];
    struct stretch in_row; /* What is reached in the row that ROW picks. */
    bool is_jagged;        /* The data decide how long each row is, so IN_ROW may be too long. */
    /* The data may keep it from some of ELEMENTS or of STORED, which then need not exist. */
    bool has_unsure_elements, has_unsure_stores;
    bool is_overwritten; /* All of ELEMENTS are stored to, and none is loaded. */
};

/* Loops whose iterations are shared among threads, or code for one thread of a device. */
struct nest {
    struct stmt *block; /* Its body is the outermost loop, or that code. */
    int rank;
    struct stmt *loops[MAX_THREAD_LOOPS]; /* Each is the whole body of the one before. */
    struct list reductions;               /* struct reduction: by an operator, in any order. */
};

/* An assignment that has an OP is atomic.  It combines its target with its value by OP or, if that
   is OP_VAR, stores a value in which its VAR stands for the old one. */
struct mapped_code {
    struct stmt *body;
    struct list nests;
};

struct parameter {
    /* At most one is null.  VAR is an input, a cell's initial value or a result. */
    struct buffer *buffer;
    struct var *var;
    const struct expr *call; /* Of the function that VAR points to, or null. */
    const char *argument;    /* What the region's own function passes, or null if it has no name. */
};

struct routine {
    struct region *r;
    const char *name;
    const char *tag; /* Ends the names of its structures. */
    struct list buffers, parameters;
    struct list sizes;  /* struct expr: those that must be moderate for the checks to be right. */
    struct list checks; /* In the order of testing. */
    struct list sweeps; /* struct sweep_code */
    struct list stand_ins; /* struct stand_in: see plain.c. */
    struct mapped_code code[LANGUAGE_COUNT];
};

/* A call for which FAILS holds is declined. */
struct check {
    struct expr *fails;
    const char *reason;
};

struct sweep_code {
    const struct survey *survey;
    struct stmt *code; /* It assigns the values of the findings. */
};

/* Return the routine for the lifted R, or null with a refusal in R. */
struct routine *routine_new(struct region *r, const char *name, const char *tag);

/* Return the structure that the pointer VAR leads to, or null. */
struct record *record_of(struct region *r, const struct var *var);
/* The member that a value of TYPE at OFFSET is, or is an element of; or null. */
struct member *record_member(const struct record *record, int64_t offset, enum type type);
/* Could the user's name for TYPE be another type to the compiler, as "long long" is? */
bool has_namesake(enum type type);
/* Does VAR point to plain numbers of TYPE, as far as is known, and has that no namesake? */
bool points_to(const struct var *var, enum type type);

/* Give ROUTINE a buffer for each array that it uses, as yet without stretches. */
void find_buffers(struct routine *routine);
struct buffer *buffer_of(const struct routine *routine, const struct array *array);
/* Split OFFSET, in units of the array of BUFFER, into a number of records and the BYTES beyond.
   Return false if those are not constant. */
bool split_at_record(struct region *r, const struct buffer *buffer, struct poly *offset,
                     int64_t *bytes);
/* Find the stretches of the buffers, and check what the subscripts of every array must obey. */
void measure_buffers(struct routine *routine);
void add_check(struct routine *routine, struct expr *holds, const char *reason);

/* Return E as it is to be written.  The operand of a load becomes the index of an element, after
   the subscripts of any tables as OP_ARGUMENTS, and in a record its INTEGER is the member's offset.
   Derived variables are left only for cells, findings and what plain_constant gives. */
struct expr *plain(struct routine *routine, struct expr *e);
void make_plain(struct routine *routine, struct stmt *first);
/* Return the plain E as a variable with a definition, unless it is a number or a variable. */
struct expr *plain_constant(struct region *r, struct expr *e, const char *name);
/* Return the shorter of the integer E and its polynomial. */
struct expr *tidy(struct region *r, struct expr *e);
/* Store in RANGE the least and greatest values that the types in E allow, if they are not vast. */
bool range_by_type(const struct expr *e, int64_t *range);
/* Have plain replace the sizes that are only unsigned by name with signed ones. */
void sign_sizes(struct routine *routine);
/* The variable that plain gives for the constant VAR. */
struct var *plain_var(const struct routine *routine, struct var *var);

/* Return a copy of R's statements with its parallel loops as nests, not yet plain. */
struct mapped_code map_nests(struct region *r, enum language language);
struct nest *nest_new(struct region *r, struct mapped_code *code, struct stmt *body);
const struct nest *nest_at(const struct mapped_code *code, const struct stmt *block);
bool is_nest(const struct stmt *s, const void *code);
/* Could E, a bound of LOOP, have another value after an iteration? */
bool bound_may_change(const struct stmt *loop, const struct expr *e);

/* The pairs of iterations of the COUNT perfectly nested loops from LOOP that may conflict, but for
   its reductions.  The region keeps the result, which is null if they cannot be told. */
isl_map *conflicting_points(struct region *r, const struct stmt *loop, int count);
/* Do all of PAIRS that agree in the dimensions that are bits of SAME agree in D too? */
bool stay_together(isl_map *pairs, unsigned same, int d);
/* Return the W for which W * I + J orders the PAIRS of the two loops from LOOP as they do, or 0. */
int wave_weight(isl_map *pairs, const struct stmt *loop);
/* May those two loops run in rectangular tiles? */
bool allows_tiles(isl_map *pairs, const struct stmt *loop);

/* Can threads do the updates of arrays that LOOP has? */
bool has_atomic_updates(const struct loop *loop);
void make_updates_atomic(struct region *r, struct stmt *loop, enum language language);
/* Is each reduction of LOOP by an operator that OpenMP and a block of threads can apply? */
bool reduces_by_operators(const struct loop *loop);
/* Return a block that cuts LOOP into at most MOST parts in the loop PARTS, and merges in order. */
struct stmt *reduce_in_parts(struct region *r, struct stmt *loop, int most, struct stmt **parts);

/* Take needless blocks out of CODE, and aim jumps at loops where that means the same. */
void straighten(struct mapped_code *code);

/* Give variables to the long subscripts that are repeated in the plain list at AT. */
void share_subscripts(struct region *r, struct stmt **at);

void find_parameters(struct routine *routine);

#endif
