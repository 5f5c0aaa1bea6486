/* Linked into the sanitized passes, to plant the fault that $PLANT names among their data.
   Preloading would not do, since an isl that the compiler exports comes first. */
#include <isl/id.h>
#include <stdlib.h>
#include <string.h>

#include "passes/ir/expr.h"

isl_id *real_id_alloc(isl_ctx *ctx, const char *name, void *user) __asm__("__real_isl_id_alloc");
isl_id *plant(isl_ctx *ctx, const char *name, void *user) __asm__("__wrap_isl_id_alloc");

isl_id *plant(isl_ctx *ctx, const char *name, void *user)
{
    const char *fault = getenv("PLANT");
    if (!fault || !name)
        return real_id_alloc(ctx, name, user);

    /* The name of a statement is in the arena, and this reads one byte too many. */
    if (strcmp(fault, "overrun") == 0 && strcmp(name, "S0") == 0) {
        static volatile char beyond;
        beyond = name[sizeof "S0"];
        (void)beyond;
    }
    /* The passes use a type as a subscript. */
    if (strcmp(fault, "type") == 0 && strcmp(name, "n") == 0)
        ((struct var *)user)->type = TYPE_LONG_DOUBLE + 1;
    return real_id_alloc(ctx, name, user);
}
