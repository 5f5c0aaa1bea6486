#include "testsuite/runtime/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *test_argument;

void check_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    _Exit(1);
}

long random_between(long least, long most)
{
    static unsigned long state = 1;

    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return least + (long)((state >> 33) % (unsigned long)(most - least + 1));
}

struct c2cuda_tiling line_tiling(void (*narrow)(const void *, int, struct c2cuda_range *),
                                 c2cuda_tile_function *run)
{
    return (struct c2cuda_tiling){.rank = 1,
                                  .independent = 1,
                                  .size = {1L << 40},
                                  .multiple = {1},
                                  .narrow = narrow,
                                  .run = {run, run, run}};
}

struct tiling_job {
    const struct c2cuda_tiling *tiling;
    const void *environment;
    long parallel_launches;
};

static void run_job(struct c2cuda_call *call)
{
    struct tiling_job *job = call->environment;

    call->runtime->run_tiles(call, job->tiling, job->environment, call->work);
    job->parallel_launches = ((struct call_state *)call->state)->counts.parallel_launches;
}

long run_tiling(const struct c2cuda_tiling *tiling, const void *environment, double work,
                enum c2cuda_target target, struct c2cuda_call **call_out)
{
    struct tiling_job job = {tiling, environment, 0};
    struct c2cuda_region region = {.version = C2CUDA_ABI_VERSION,
                                   .file = "tiling.c",
                                   .function = "tiling",
                                   .line = 1,
                                   .preferred = target,
                                   .on_cpu = run_job};
    struct c2cuda_call call = {
        .runtime = c2cuda_runtime_open(), .region = &region, .environment = &job, .work = work};

    if (call_out)
        *call_out = &call;
    bool ran = call.runtime->run(&call) == C2CUDA_DONE;
    if (call_out)
        *call_out = NULL;
    return ran ? job.parallel_launches : -1;
}

long page_size(void)
{
    return sysconf(_SC_PAGESIZE);
}

char *map_pages(int count)
{
    void *pages = mmap(NULL, (size_t)(count * page_size()), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(pages != MAP_FAILED);
    return pages;
}

int main(int argc, char **argv)
{
    test_argument = argc > 2 ? argv[2] : NULL;
    for (const struct test_case *test = test_cases; test->name; test++) {
        if (argc == 1) {
            puts(test->name);
        } else if (strcmp(argv[1], test->name) == 0) {
            test->run();
            return 0;
        }
    }
    return argc > 1;
}
