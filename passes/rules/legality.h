/* legality.h: does a result only reorder the matched statements, and may it? */
#ifndef C2CUDA_RULES_LEGALITY_H
#define C2CUDA_RULES_LEGALITY_H

#include "passes/rules/builder.h"

enum standing {
    STANDING_SAME_ORDER,
    STANDING_REORDERED, /* And it keeps every dependence, unless there is an obstacle. */
    STANDING_TRUSTED    /* It does something else. */
};

/* RESULT is what B has built.  It is numbered afterwards. */
enum standing judge_result(struct builder *b, struct stmt *result);

/* Do the loops or branches A and B have the same bounds or test? */
bool same_control(struct region *r, const struct stmt *a, const struct stmt *b);
/* Is S, which is numbered and has a parent, in the OTHERWISE of that? */
bool is_in_second_arm(const struct stmt *s);

#endif
