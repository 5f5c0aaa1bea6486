/* match.h: finding a rule's pattern in the tree, before its accesses are known. */
#ifndef C2CUDA_RULES_MATCH_H
#define C2CUDA_RULES_MATCH_H

#include "passes/ir/poly.h"
#include "passes/rules/syntax.h"

/* Sibling statements.  Both are null if there are none. */
struct run {
    struct stmt *first, *last;
};

#define FOR_EACH_IN_RUN(name, run)                                                                 \
    for (struct stmt *name = (run).first; name; name = name == (run).last ? NULL : name->next)

/* What a part of the pattern has matched. */
struct binding {
    const struct node *key;
    const struct binding *loop; /* That of the innermost NODE_FOR around KEY, or null. */
    const struct binding *earlier;
    struct run run; /* For a statement. */
    /* For an array, the address of its element 0.  For a BOUND, the last value that passes. */
    struct expr *value;
    int64_t step; /* For a BOUND or a STEP_EXPR. */
    int rank;     /* Not 0 for an array. */
    enum type element;
    bool is_table; /* The array's first subscript picks a pointer to a row. */
    const struct call_site *call;
    struct list obligations; /* For a NODE_ADDRESS: what its subscripts rest on, in RUN. */
};

struct match {
    struct region *r;
    const struct rule *rule;
    struct run run;
    const struct binding *bindings; /* The latest first. */
    long fuel;                      /* The search ends when this is spent. */
    /* Called for each way to match.  If it returns true, the search ends, and the tree may have
       changed. */
    bool (*accept)(struct match *m);
    void *data;
};

#define FOR_EACH_BINDING(name, match)                                                              \
    for (const struct binding *name = (match)->bindings; name; name = name->earlier)

/* Offer each match that starts at FIRST, in a numbered tree.  Return whether one was accepted. */
bool match_at(struct match *m, struct stmt *first);

/* What KEY stands for, or null. */
const struct binding *matched_by(const struct match *m, const struct node *key);
const struct binding *binding_named(const struct match *m, const char *name);
/* What the placeholder NODE of the conditions or the result stands for. */
const struct binding *binding_for(const struct match *m, const struct node *node);
/* The first loop of the pattern whose counter is NAME, or null. */
const struct binding *matched_loop(const struct match *m, const char *name);

/* May E have another value in one part of the matched code than in another? */
bool varies_in_match(const struct match *m, const struct expr *e);
/* May the matched code change a variable or an element that E reads? */
bool is_changed_in_match(const struct match *m, const struct expr *e);
bool run_any(struct run run, stmt_test *test, const void *data);

/* ADDRESS without what is added to it. */
struct expr *root_of(struct expr *address);
/* E without the conversions that C would make by itself. */
struct expr *without_promotions(struct expr *e);
/* Do A and B have one value, but for such conversions, if they are evaluated at one time? */
bool same_value(struct region *r, struct expr *a, struct expr *b);
/* The type that C computes in, for operands of the types A and B. */
enum type common_type(enum type a, enum type b);

#endif
