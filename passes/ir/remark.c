#include "passes/ir/remark.h"

#include <stdarg.h>

#include "passes/ir/loop.h"
#include "passes/ir/region.h"

enum {
    LONGEST_CAUSE = 1024
};

static const struct {
    const char *identifier, *remedy;
} reasons[] = {
    {NULL, NULL},
#define REASON(symbol, identifier, remedy) {identifier, remedy},
#include "passes/ir/reasons.def"
#undef REASON
};

const char *why_identifier(enum why why)
{
    return reasons[why].identifier;
}

const char *why_remedy(enum why why)
{
    return reasons[why].remedy;
}

static struct remark *remark_new(struct region *r, enum why why, struct location location,
                                 const char *text)
{
    struct remark *remark = NEW(r->arena, struct remark);
    *remark = (struct remark){why, location, arena_printf(r->arena, "%s", text), NULL, NULL};
    return remark;
}

void remark_add(struct region *r, enum why why, const struct loop *loop, const char *text)
{
    struct remark *remark = remark_new(r, why, loop->location, text);
    remark->loop = loop;
    list_add(r->arena, &r->remarks, remark);
}

bool refuse(struct region *r, enum why why, struct location location, const char *format, ...)
{
    char cause[LONGEST_CAUSE];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);

    if (!r->refusal)
        r->refusal = remark_new(r, why, location, cause);
    return false;
}
