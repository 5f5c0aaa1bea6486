/* writer.h: a routine as text. */
#ifndef C2CUDA_PORT_WRITER_H
#define C2CUDA_PORT_WRITER_H

#include "passes/port/routine.h"

/* Text that is written before it is known what goes in front of it. */
struct draft {
    FILE *out;
    char *text;
    size_t size;
};

void draft_open(struct draft *draft);
/* Return what was written, which ARENA owns. */
const char *draft_close(struct draft *draft, struct arena *arena);

/* Device memory for a local, or for the blocks' results of a reduction. */
struct mirror {
    const void *owner;
    const char *name, *type, *bytes;
};

struct writer {
    struct routine *routine;
    struct region *r;
    enum language language;
    const struct mapped_code *code;
    FILE *out;
    int depth;
    struct list scope;       /* struct binding: the names that can be seen. */
    struct list lasting;     /* Likewise, of the whole function, wherever they were first needed. */
    struct list given;       /* Likewise, all so far. */
    struct list labels;      /* struct label */
    const struct stmt *loop; /* The innermost around the statement at hand. */
    const struct nest *nest; /* Likewise, or null. */
    struct list indirect;    /* The scalars that a kernel has pointers to. */
    bool is_early;           /* The original might not evaluate this, so it must not trap. */
    const char *obstacle;    /* Why the routine cannot be written in this language, or null. */
    FILE *kernels;
    struct list mirrors; /* struct mirror */
    int kernel_count;
};

static inline bool is_in_kernel(const struct writer *w)
{
    return w->nest && w->language == LANGUAGE_CUDA;
}

/* Write an indented line, which is broken if it is long.  One that ends in '{' indents those after
   it, until one that starts with '}'. */
void put(struct writer *w, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Write TEXT as a comment, whose paragraphs end at newlines.  An indented one is broken like code.
 */
void put_comment(struct writer *w, const char *text);
#define FORMAT(w, ...) arena_printf((w)->r->arena, __VA_ARGS__)
/* A and B with SEPARATOR between them, or one alone if the other is empty. */
const char *spliced(const struct writer *w, const char *a, const char *separator, const char *b);

/* Give OWNER a name like WANTED that hides no other, until the scope is cut back. */
const char *declare(struct writer *w, const void *owner, const char *wanted);
/* Likewise for the rest of the function, which declares it at its start. */
const char *declare_lasting(struct writer *w, const void *owner, const char *wanted);
void declare_alias(struct writer *w, const void *owner, const char *name);
/* These return null if OWNER has no such name. */
const char *name_of(const struct writer *w, const void *owner);
const char *lasting_name_of(const struct writer *w, const void *owner);
/* WANTED as an identifier that neither language reserves. */
const char *identifier(struct arena *arena, const char *wanted);

/* The C for the plain expression E.  Its type may be another signed one that holds the value. */
const char *code_of(struct writer *w, const struct expr *e);
/* Likewise, fit to be an operand of OP on its right. */
const char *operand_of(struct writer *w, const struct expr *e, enum op op);
const char *c_type(enum type type);
const char *element_of(const struct writer *w, const struct buffer *buffer);
/* The type of the elements of ARRAY, which is a local one, and how many it has. */
const char *unit_of(const struct array *array);
int64_t length_of(const struct array *array);
/* The row of BUFFER in the user's tables that its ROW variables pick. */
const char *host_row(struct writer *w, const struct buffer *buffer);

void put_statements(struct writer *w, const struct stmt *first);
/* The statements in LOOP and the brace that ends it.  SCOPE is how many names outlast it. */
void put_body(struct writer *w, const struct stmt *loop, int scope);
/* "i < n" for LOOP, whose counter has its name. */
const char *loop_test(struct writer *w, const struct stmt *loop);
void put_for(struct writer *w, const struct stmt *loop);
/* The variables that the expressions of S use, with the storage that they reach. */
struct list variables_in(struct region *r, const struct stmt *s);

void put_records(struct writer *w);
const char *buffer_declaration(const struct writer *w, const struct buffer *buffer, bool is_stored);
/* Name the parameters, and return the function's name with their declarations. */
const char *signature(struct writer *w);
/* Define what E needs, in the function's outermost block. */
void define_constants(struct writer *w, struct expr *e);
/* Likewise for the stretches of BUFFER.  Some are needed only FOR_DEVICE copies. */
void define_stretches(struct writer *w, const struct buffer *buffer, bool for_device);
/* Return from the function unless all holds that its loops rely on. */
void put_checks(struct writer *w);
void put_readability_check(struct writer *w, const struct buffer *buffer);
/* Start loops over the rows of BUFFER, and return what is reached in the row at hand. */
struct stretch open_rows(struct writer *w, const struct buffer *buffer);
void close_rows(struct writer *w, const struct buffer *buffer, int scope);
/* "base + first" and "count * sizeof(element)". */
const char *start_of(struct writer *w, const char *base, struct expr *first);
const char *bytes_of(struct writer *w, const struct buffer *buffer, struct expr *count);
/* The statements of the routine, between the declarations of its results and their stores. */
void put_work(struct writer *w);

void put_openmp_function(struct writer *w, const char *heading);
void put_openmp_nest(struct writer *w, const struct nest *nest);
void put_openmp_atomic(struct writer *w, const struct stmt *s);

void put_cuda_function(struct writer *w, const char *heading);
void put_cuda_nest(struct writer *w, const struct nest *nest);
void put_cuda_atomic(struct writer *w, const struct stmt *s);
/* The buffers that S reaches. */
struct list buffers_in(const struct writer *w, const struct stmt *s);
/* The pointer that a kernel is given for BUFFER. */
const char *device_pointer(struct writer *w, const struct buffer *buffer);

/* Write the headers, macros and functions that TEXT needs. */
void write_helpers(FILE *out, enum language language, const char *text);
bool is_helper(const char *name);

#endif
