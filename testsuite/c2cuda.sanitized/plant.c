/* Preloaded into the compiler, to plant the fault that $PLANT names among the passes' data. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <isl/id.h>
#include <stdlib.h>
#include <string.h>

#include "passes/ir/expr.h"

isl_id *isl_id_alloc(isl_ctx *ctx, const char *name, void *user)
{
    static isl_id *(*real)(isl_ctx *, const char *, void *);
    const char *fault = getenv("PLANT");
    if (!real)
        real = dlsym(RTLD_NEXT, "isl_id_alloc");
    if (!fault || !name)
        return real(ctx, name, user);

    /* The name of a statement is in the arena, and this reads one byte too many. */
    if (strcmp(fault, "overrun") == 0 && strcmp(name, "S0") == 0) {
        static char copy[sizeof "S0" + 1];
        memcpy(copy, name, sizeof copy);
    }
    /* The passes use a type as a subscript. */
    if (strcmp(fault, "type") == 0 && strcmp(name, "n") == 0)
        ((struct var *)user)->type = TYPE_LONG_DOUBLE + 1;
    return real(ctx, name, user);
}
