/* module.h: the variables and functions of a PTX text. */
#ifndef GPUSIM_MODULE_H
#define GPUSIM_MODULE_H

#include "testsuite/gpusim/ptx/token.h"

struct variable {
    struct declaration declaration;
    enum space space;
    struct buffer *buffer; /* Null for a shared one, which each kernel lays out itself. */
};

struct function {
    const char *name;
    bool is_entry;
    cursor results, parameters; /* The opening parentheses; null if absent. */
    cursor directives;          /* What follows the parameters, up to the body. */
    cursor body;                /* The opening brace. */
    struct kernel *kernel;      /* Null until it is asked for. */
};

struct module {
    struct tokens tokens;
    VECTOR(struct variable) variables;
    VECTOR(struct function) functions; /* Those with a body. */
};

/* Read LENGTH bytes of PTX, and put its variables in device memory. */
struct module *module_new(const char *text, size_t length);
void module_free(struct module *module);

/* These return null if there is no such thing.  MODULE owns the result. */
const struct variable *module_variable(const struct module *module, const char *name);
struct function *module_function(const struct module *module, const char *name);

/* Decode ENTRY, with the functions that it calls.  What cannot be simulated is a fault. */
struct kernel *decode_kernel(const struct module *module, const struct function *entry);

#endif
