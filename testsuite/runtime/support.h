/* support.h: what the runtime's test programs share.

   A program lists its cases when it has no argument, and otherwise runs the one named. */
#ifndef C2CUDA_TESTSUITE_RUNTIME_SUPPORT_H
#define C2CUDA_TESTSUITE_RUNTIME_SUPPORT_H

#include <stdbool.h>

#include "runtime/call.h"
#include "runtime/util.h"

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

_Noreturn void check_failed(const char *file, int line, const char *condition);

struct test_case {
    const char *name;
    void (*run)(void);
};

/* Each program defines it.  A null name ends it. */
extern const struct test_case test_cases[];

/* The argument after the case's name, or null. */
extern const char *test_argument;

/* A fixed sequence of numbers from LEAST to MOST. */
long random_between(long least, long most);

/* A tiling of one independent dimension that runs RUN on every instruction set. */
struct c2cuda_tiling line_tiling(void (*narrow)(const void *, int, struct c2cuda_range *),
                                 c2cuda_tile_function *run);

/* Run TILING as the one kernel of a region that prefers TARGET, and return its parallel launches,
   or -1 if the original loops must run.  The call is in *CALL meanwhile, unless that is null. */
long run_tiling(const struct c2cuda_tiling *tiling, const void *environment, double work,
                enum c2cuda_target target, struct c2cuda_call **call);

/* Return COUNT new pages that can be read and written. */
char *map_pages(int count);
long page_size(void);

#endif
