/* rulebook.h: the rewrite rules of a compilation, as the plugin sees them. */
#ifndef C2CUDA_RULEBOOK_H
#define C2CUDA_RULEBOOK_H

#include "passes/ir/region.h"

enum {
    MAX_RULE_ARGUMENTS = 32
};

struct parameter {
    enum type type;
    bool has_pointee; /* It points to a POINTEE, and not to void or to an aggregate. */
    enum type pointee;
};

/* A function or an enumeration constant of the program. */
struct declaration {
    bool is_function;
    int64_t value;        /* Of a constant. */
    const char *obstacle; /* Null, or why the function cannot be called: "has no prototype". */
    bool is_void, is_variadic;
    bool is_const; /* It does nothing but compute its result from its arguments. */
    enum type result;
    int count;
    struct parameter parameters[MAX_RULE_ARGUMENTS];
};

/* All zeroes is an empty one. */
struct rulebook {
    struct arena *arena;
    struct list rules;   /* struct rule, in the order that they are tried. */
    struct list names;   /* char: all that the rules may ask FIND for. */
    struct list callees; /* char: those of them that the rules may call. */
    /* Return false if the program does not declare NAME. */
    bool (*find)(const char *name, struct declaration *found);
};

struct rule_error {
    int line, column; /* From 1.  A column counts characters. */
    const char *text; /* Null if there is no error. */
};

/* Add to BOOK the rules in the SIZE bytes of TEXT, which come from FILE.  If they are malformed,
   describe the first fault in ERROR and return false. */
bool read_rules(struct rulebook *book, const char *file, const char *text, size_t size,
                struct rule_error *error);

#endif
