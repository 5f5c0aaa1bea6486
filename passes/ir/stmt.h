/* stmt.h: the structured tree of statements, and the flow graph that it is built from. */
#ifndef C2CUDA_STMT_H
#define C2CUDA_STMT_H

#include "passes/ir/expr.h"

struct loop;

/* A call whose callee's body was lifted in its place. */
struct call_site {
    const char *callee;
    int line;
    const struct call_site *caller; /* Null for a call in the region's own function. */
};

struct location {
    const char *file; /* Null if unknown. */
    int line;
    uint64_t handle;  /* The compiler's own form. */
    const char *name; /* FILE as the object names it, which is the same wherever that is built. */
    const struct call_site *call; /* The innermost that leads here, or null. */
};

static const struct location nowhere = {NULL, 0, 0, NULL, NULL};

enum stmt_kind {
    STMT_ASSIGN, /* TARGET, a local variable or a load, takes VALUE, which has its type. */
    STMT_FORGET, /* The life of the storage VAR ends.  With a VALUE, one of that size begins. */
    STMT_IF,     /* If VALUE then BODY else OTHERWISE. */
    STMT_LOOP,   /* Repeat BODY until a jump leaves it. */
    STMT_FOR,    /* BODY for VAR from FIRST as far as LAST, by STEP.  Bounds are evaluated once. */
    /* BODY, as something that a jump can leave or that declares variables.  If it has a VALUE, it
       is the iteration of that number, which may end the program and so make later ones needless.
     */
    STMT_BLOCK,
    STMT_LEAVE,  /* Jump to the end of the enclosing loop or block LABEL. */
    STMT_REPEAT, /* Jump to the start of the enclosing STMT_LOOP LABEL. */
    STMT_LAUNCH, /* Run KERNEL. */
    /* On the CPU: run CONTRACTION, or if the runtime declines, BODY, the loop that it stands for.
     */
    STMT_CONTRACT,
    STMT_PREFETCH, /* On the CPU: start to fetch what the load VALUE would read. */
    STMT_ATOMIC,   /* On a device: the element TARGET is combined with VALUE by OP, atomically. */
    /* On a device: STEP elements from the load VALUE on go to those from TARGET on, in one piece of
       at most WIDEST_MOVE bytes.  Both are aligned to its size, and TARGET has no mask. */
    STMT_MOVE,
    STMT_GIVE_UP, /* On a device: it has met a NaN that it cannot place, so its results are void. */
    STMT_BARRIER  /* On a device: wait for the whole block, and see what it has stored. */
};

/* The iterations of a loop with any role but the first do not conflict. */
enum role {
    ROLE_PLAIN,
    ROLE_VECTOR, /* An innermost loop, for the compiler to vectorise. */
    ROLE_LANES,  /* Its iterations go through the loops inside it side by side. */
    ROLE_ROWS,   /* Likewise, around a loop of lanes. */
    ROLE_SWEEP,  /* Only until mark_sweeps: it could change places with the loop inside it. */
    ROLE_BLOCK   /* The threads of a device's block share them out. */
};

/* The ways of rewriting code that cannot be told from the result. */
enum technique {
    TECHNIQUE_NONE,
    TECHNIQUE_REGISTER_TILE,
    TECHNIQUE_LANES,
    TECHNIQUE_DIAGONALS,
    TECHNIQUE_DISTANCES,
    TECHNIQUE_INTERIOR,
    TECHNIQUE_SHORT_ROWS,
    TECHNIQUE_TABLES,
    TECHNIQUE_SQUARES,
    TECHNIQUE_PRODUCT,
    TECHNIQUE_TEAMS,
    TECHNIQUE_ROW_PANELS,
    TECHNIQUE_WINDOWS,
    TECHNIQUE_COLUMNS
};

struct stmt {
    enum stmt_kind kind;
    struct location location;
    struct stmt *next;
    struct expr *target, *value, *first, *last;
    int64_t step;
    enum op op;
    /* What must hold on entry for a STMT_FOR to mean the loop that it came from, or null. */
    struct expr *requirement;
    struct var *var;
    struct stmt *body, *otherwise, *label;
    struct list locals; /* The variables and storage that a block declares. */
    struct loop *loop;  /* What is known about a loop of the source. */
    struct kernel *kernel;
    struct contraction *contraction;
    const char *layout; /* Of a lifted store: null, or what its pointer leads to; see script.h. */
    bool is_undefined;  /* Its VALUE stands in for that of an uninitialised variable. */
    const struct list *rules; /* Null, or the rewrite rules that had a part in making it. */

    struct scope *scope; /* When it runs. */
    bool is_affine;      /* The scopes inside a STMT_IF or STMT_FOR say exactly when those run. */
    bool is_rare;        /* The body of a STMT_IF seldom runs. */
    bool is_blind;       /* In a survey: a loop that may run where the original does not. */
    struct stmt *parent;
    int number, last_number; /* Its position in preorder, and that of the last statement inside. */

    enum role role; /* Of a generated STMT_FOR. */
    bool is_swept;  /* It and the loop inside it are a recurrence that can go by diagonals. */
    double trips;   /* A guess at its length, where its bounds give none; or 0. */
    /* Expressions: the values of a launched kernel's outer counters; or for an assignment that may
       set errno, when the original would have run it. */
    struct list times;

    /* For the report: this code was made from the loop REPLACED, by TECHNIQUE. */
    enum technique technique;
    const struct stmt *replaced;
};

#define FOR_EACH_STMT(name, first) for (struct stmt *name = (first); name; name = name->next)

struct stmt *stmt_new(struct region *r, enum stmt_kind kind, struct location location);
struct stmt *stmt_assign(struct region *r, struct location location, struct expr *target,
                         struct expr *value);

enum {
    UNROLL_FULLY = -1
};

/* A basic block: assignments and STMT_FORGETs, then a jump to NEXT[0], or to NEXT[1] if there is a
   CONDITION and it is false.  The region ends at its one block without a NEXT[0]. */
struct block {
    int id; /* The position in the region's list. */
    struct stmt *first, *last;
    struct expr *condition;
    struct location location; /* Of the condition. */
    struct block *next[2];
    struct loop *loop; /* The loop that it heads, once that is known. */
    int unroll; /* How many copies of that loop's body a pragma asks for, or UNROLL_FULLY, or 0. */
};

/* Add an empty block to R.  The first is the entry. */
struct block *block_new(struct region *r);
void block_append(struct block *block, struct stmt *stmt);

#endif
