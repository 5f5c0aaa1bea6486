/* scope.h: what names mean while a kernel is decoded, and the storage that they get. */
#ifndef GPUSIM_SCOPE_H
#define GPUSIM_SCOPE_H

#include "testsuite/gpusim/ptx/module.h"

/* A variable, a register, or a family of registers such as '%r<9>'. */
struct symbol {
    const char *name;
    bool is_register;
    uint32_t row, family_size; /* The size is 0 for a lone register. */
    enum space space;
    uint64_t address;
};

struct scope {
    const struct module *module;
    struct kernel *kernel;
    VECTOR(struct symbol) symbols; /* The innermost last. */
    VECTOR(struct symbol) shared;  /* One for each variable, however often it is inlined. */
};

/* Return the first of COUNT new rows. */
uint32_t scope_new_rows(struct scope *scope, uint32_t count);
uint32_t scope_constant_row(struct scope *scope, uint64_t value);

/* Declare the registers listed at AT, after '.reg'. */
void scope_declare_registers(struct scope *scope, cursor *at);

/* Declare a variable.  SPACE_PARAMETER is for an argument of a call, which is kept locally. */
void scope_declare_variable(struct scope *scope, enum space space, struct declaration declaration);
void scope_declare_kernel_parameter(struct scope *scope, struct declaration declaration);

/* Return what the name AT means; for a member of a family, that one register. */
struct symbol scope_look_up(struct scope *scope, cursor at);

#endif
