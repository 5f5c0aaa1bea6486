/* remark.h: verdicts, as data for the plugin to print. */
#ifndef C2CUDA_REMARK_H
#define C2CUDA_REMARK_H

#include "passes/ir/stmt.h"

enum why {
    WHY_NONE, /* The remark reports an improvement. */
#define REASON(symbol, identifier, remedy) WHY_##symbol,
#include "passes/ir/reasons.def"
#undef REASON
};

/* Where a rewrite rule is written. */
struct rule_source {
    const char *name; /* Or null. */
    const char *file;
    int line;
    const char *title; /* As in verdicts: "rule 'name' at file:line". */
};

struct remark {
    enum why why;
    struct location location;
    const char *text;
    const struct loop *loop;        /* What a verdict is about, or null. */
    const struct rule_source *rule; /* Likewise. */
};

/* The name in brackets after a verdict, and in the manual. */
const char *why_identifier(enum why why);
/* What the user can do about it, or null. */
const char *why_remedy(enum why why);

/* Add to R the complete verdict on LOOP. */
void remark_add(struct region *r, enum why why, const struct loop *loop, const char *text);

/* Record why R cannot be handled as a whole, unless a cause is recorded already.  The text is a
   clause that can follow "loop over 'i' stays sequential: ".  Return false. */
bool refuse(struct region *r, enum why why, struct location location, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
