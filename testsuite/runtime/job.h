/* job.h: a region made of the loop in kernel.h, whose image is the file that the program's second
   argument names. */
#ifndef C2CUDA_TESTSUITE_RUNTIME_JOB_H
#define C2CUDA_TESTSUITE_RUNTIME_JOB_H

#include "runtime/profile.h"
#include "testsuite/runtime/kernel.h"

enum {
    ELEMENT = sizeof(long)
};

/* An environment. */
struct job {
    struct c2cuda_call *call; /* Or null. */
    long *out, *in;
    struct loop loop;
    struct loop rows; /* Unless it is empty, OUT and IN are tables. */
    bool masked, on_cpu;
    struct c2cuda_array arrays[2]; /* OUT, then IN unless it is the same. */
};

extern struct c2cuda_region region;

struct job job_describe(long *to, long *from, struct loop loop, bool masked);

/* Have JOB run its loop on each of the ROWS of two tables. */
void job_use_tables(struct job *job, long **to, long **from, struct loop rows);

struct c2cuda_call job_call(struct job *job, double work);
void job_run_plainly(const struct job *job);
const void *test_image(void);

/* The region's profile, and whether one of its reasons contains PART. */
const struct record *record(void);
bool has_reason(const char *part);

#endif
