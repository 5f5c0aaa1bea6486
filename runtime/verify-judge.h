/* SPDX-License-Identifier: MIT-0 */
/* verify-judge.h: whether the two runs of a call agree, and the message if they do not. */
#ifndef C2CUDA_RUNTIME_VERIFY_JUDGE_H
#define C2CUDA_RUNTIME_VERIFY_JUDGE_H

#include "runtime/journal.h"
#include "runtime/verify-replay.h"

enum verdict {
    VERDICT_SAME,      /* But for the rounding that is permitted. */
    VERDICT_UNDECIDED, /* They differ, and it cannot be told whether they may. */
    VERDICT_DIFFERENT
};

struct finding {
    enum verdict verdict;
    const char *file;
    int line;
    char message[400];
    char note[200]; /* Or empty. */
};

/* One call that is being verified. */
struct trial {
    struct trial *next;
    struct c2cuda_region *region;
    const struct c2cuda_script *script;
    const char *slots;
    long number; /* Among the calls of its region, from 1. */
    double work;
    struct copies copies;
    struct replay replay; /* Made when it is first needed. */
    /* Of the parallel run: where it finished, its output and the errno that it left. */
    enum c2cuda_target target;
    struct journal *journal;
    int error;
    struct finding finding; /* The first with the worst verdict so far. */
    bool is_unexplained;    /* That is a difference for which the replay failed. */
    struct c2cuda_result results[];
};

/* Each of these adds to the finding.  Before the parallel run: is the independent clause true? */
void judge_clause(struct trial *trial);
/* After it. */
void judge_output(struct trial *trial);
/* After the original loops, which have left ERROR in errno. */
void judge_results(struct trial *trial, int error);

#endif
