/* goal.h: what the files of the matcher share.

   Matching backtracks.  Each function takes one goal, and returns whether that and all the goals
   after it can be met.  Goals and bindings live on the stack. */
#ifndef C2CUDA_RULES_GOAL_H
#define C2CUDA_RULES_GOAL_H

#include "passes/rules/match.h"

struct goal {
    bool (*meet)(struct match *m, const struct goal *g);
    const struct node *node;
    const struct binding *loop; /* As in struct binding. */
    const struct goal *next;
    struct stmt *stmt;

    /* For a block: its kids from INDEX on match the statements from STMT to before END. */
    int index;
    struct stmt *end;

    struct expr *value;
    int kept; /* If not 0, VALUE is an integer of which only so many low bytes are used. */
    struct poly sum;
    const struct binding *array; /* Null, or one whose address takes what is left of SUM. */
};

bool pursue(struct match *m, const struct goal *g);
/* Pursue NEXT with BINDING in force. */
bool pursue_with(struct match *m, struct binding binding, const struct goal *next);

/* The expression NODE is the VALUE, which is in STMT. */
bool meet_value(struct match *m, const struct goal *g);
/* Likewise where C converts nothing, so that a conversion which changes VALUE must be a cast. */
bool meet_unconverted(struct match *m, const struct goal *g);
/* The integer expression NODE is SUM, however either is spelt. */
bool meet_sum(struct match *m, const struct goal *g);
/* The NODE_ELEMENT is the load VALUE. */
bool meet_element(struct match *m, const struct goal *g);

/* A goal of that kind, in the same place as G. */
struct goal value_goal(const struct goal *g, const struct node *node, struct expr *value,
                       const struct goal *next);
struct goal sum_goal(const struct goal *g, const struct node *node, struct poly sum,
                     const struct goal *next);

/* The KEPT of a value that is converted to TYPE. */
int bytes_kept_by(enum type type);

/* What NODE, a name or a placeholder, is known to be at G; or null. */
struct expr *known_value(const struct match *m, const struct goal *g, const struct node *node);
/* If all of the integer expression NODE is known at G, store it in SUM. */
bool known_sum(const struct match *m, const struct goal *g, const struct node *node,
               struct poly *sum);
/* Does E depend on the counter of LOOP, or of a matched loop around that? */
bool uses_counters(const struct expr *e, const struct binding *loop);

#endif
