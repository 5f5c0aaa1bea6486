/* syntax.h: a rule as it is written.  doc/rules.md gives the grammar. */
#ifndef C2CUDA_RULES_SYNTAX_H
#define C2CUDA_RULES_SYNTAX_H

#include "passes/rules/rulebook.h"

/* The comments give the fields that each uses.  NUMBER is that of a placeholder. */
enum node_kind {
    NODE_INTEGER, /* INTEGER, TYPE */
    NODE_REAL,    /* REAL, TYPE */
    NODE_NAME,
    NODE_ELEMENT, /* NAME; its subscripts are the kids. */
    NODE_ADDRESS, /* Of its kid. */
    NODE_UNARY,   /* OP; a floating TYPE if it converts its operand to that, as fabs does. */
    NODE_BINARY,  /* OP */
    NODE_SELECT,
    NODE_TYPE, /* TYPE, or that of its kid if it has one. */
    NODE_SIZE, /* Of its kid, which is a type or a value. */
    NODE_CAST, /* A NODE_TYPE and a value. */
    NODE_CALL, /* NAME; its arguments are the kids. */
    NODE_EXPR,
    NODE_BOUND, /* NUMBER; the value to test. */
    NODE_LAST,  /* The last value that passes BOUND(NUMBER). */
    NODE_STEP_EXPR,
    NODE_STRIDE, /* Of the array NAME in dimension NUMBER, from 1. */

    NODE_BLOCK,
    NODE_DECLARE,  /* NAME; a NODE_TYPE, unless it is a VAR. */
    NODE_ASSIGN,   /* A target and a value. */
    NODE_EVALUATE, /* A NODE_CALL. */
    NODE_FOR,      /* NAME; the kids of enum for_part. */
    NODE_IF,       /* A condition and two NODE_BLOCKs. */
    NODE_STMT,
    NODE_STMTLIST,
    NODE_PROCCALL, /* NUMBER, NAME, IS_QUOTED; perhaps a NODE_BLOCK. */

    NODE_TEST, /* TEST; its arguments are the kids. */
    /* NUMBER holds enum dependence_kinds; two placeholders, then NODE_DIRECTIONs. */
    NODE_DEPENDENCE,
    NODE_DIRECTION /* The sink's iteration compares by OP with the source's plus INTEGER. */
};

enum for_part {
    FOR_FIRST,
    FOR_TEST,
    FOR_STEP, /* A NODE_STEP_EXPR or a NODE_INTEGER. */
    FOR_BODY
};

enum test {
    TEST_NO_UNSAFE_JUMPS,
    TEST_NO_SIDE_EFFECTS,
    TEST_NO_CALLS,
    TEST_NO_LOOPS,
    TEST_USES,
    TEST_CONSTANT,
    TEST_INVARIANT,
    TEST_INTEGER,
    TEST_FLOATING,
    TEST_TYPE,
    TEST_EQUAL,
    TEST_DISTINCT
};

enum dependence_kind {
    DEPENDENCE_FLOW = 1,
    DEPENDENCE_ANTI = 2,
    DEPENDENCE_OUTPUT = 4,
    DEPENDENCE_ANY = 7
};

/* The OP of the direction "*". */
static const enum op ANY_DIRECTION = OP_OR;

struct node {
    enum node_kind kind;
    int line, column;
    const char *name; /* Empty if it has none. */
    int number;
    enum op op;
    enum type type;
    int64_t integer;
    long double real;
    enum test test;
    bool is_quoted;
    struct list kids; /* struct node */
    const char *text; /* Of a whole condition. */
};

/* A rule with several patterns is one of these for each, with the same SOURCE. */
struct rule {
    const struct rule_source *source;
    bool repeats, regroups;
    const struct node *pattern, *conditions, *result; /* NODE_BLOCKs. */
};

static inline const struct node *kid(const struct node *node, int i)
{
    return node->kids.items[i];
}

#define FOR_EACH_KID(name, parent) FOR_EACH_ITEM (const struct node, name, (parent)->kids)

bool node_equal(const struct node *a, const struct node *b);
/* Does NODE stand for some of the program's statements? */
bool node_is_code(const struct node *node);

typedef bool node_test(const struct node *node, const struct node *other);
/* The first node in TREE that passes TEST with OTHER, or null. */
const struct node *node_find(const struct node *tree, node_test *test, const struct node *other);
/* Do A and B name one placeholder, variable or stride? */
bool node_same_key(const struct node *a, const struct node *b);
/* The placeholder of PATTERN that WANTED refers to, or null. */
const struct node *node_definition(const struct node *pattern, const struct node *wanted);

/* The keyword of a placeholder of KIND, or null. */
const char *placeholder_word(enum node_kind kind);

/* Return the first node of RULE that makes no sense where it is, and store in WHY what was
   expected; or return null. */
const struct node *rule_check(struct arena *arena, const struct rule *rule, const char **why);

#endif
