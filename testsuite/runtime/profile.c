/* profile.c: calls whose output and profile runtime.exp examines. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "testsuite/runtime/support.h"

static void narrow(const void *environment, int dimension, struct c2cuda_range *box)
{
    (void)environment;
    box[dimension] = (struct c2cuda_range){0, 99};
}

static void do_nothing(const void *environment, const struct c2cuda_range *tile)
{
    (void)environment;
    (void)tile;
}

static void on_cpu(struct c2cuda_call *call)
{
    const struct c2cuda_tiling tiling = line_tiling(narrow, do_nothing);

    call->runtime->run_tiles(call, &tiling, NULL, call->work);
}

static const struct c2cuda_region model = {.version = C2CUDA_ABI_VERSION,
                                           .file = "prog.c",
                                           .function = "add",
                                           .line = 12,
                                           .flags = C2CUDA_REGION_SAME_ON_CPU,
                                           .on_cpu = on_cpu,
                                           .why_no_device = "there was no nvcc"};

/* Read 'a' and write 'c', DISTANCE bytes after it. */
static int call_with(struct c2cuda_region *region, int distance, double work)
{
    static char memory[200];
    const struct c2cuda_array arrays[] = {
        {.name = "a", .base = memory, .touched = {0, 100}, .needed = {0, 100}},
        {.name = "c", .base = memory + distance, .touched = {0, 100}, .written = {0, 100}}};
    struct c2cuda_call call = {.runtime = c2cuda_runtime_open(),
                               .region = region,
                               .array_count = COUNT(arrays),
                               .arrays = arrays,
                               .work = work};

    return call.runtime->run(&call) == C2CUDA_DONE;
}

static void mixed_calls(void)
{
    static struct c2cuda_region region;

    region = model;
    call_with(&region, 100, 1e7);
    call_with(&region, 100, 10);
    CHECK(!call_with(&region, 99, 1e6) && !call_with(&region, 0, 1e6));
    CHECK(c2cuda_runtime_open()->decline(&region, "'n' may wrap around") != C2CUDA_DONE);
    CHECK(chdir("/") == 0);
    printf("%s\n", c2cuda_runtime_open()->may_skip ? "skips" : "reports");
}

/* Each copy of the region stands for a shared object that is loaded, called and unloaded. */
static void *call_copies(void *unused)
{
    for (int round = 0; round < 25; round++) {
        struct c2cuda_region *region = (struct c2cuda_region *)map_pages(1);

        *region = model;
        region->file = memcpy(region + 1, "prog.c", sizeof "prog.c");
        CHECK(call_with(region, 100, 1e4));
        CHECK(munmap(region, (size_t)page_size()) == 0);
    }
    return unused;
}

static void unloaded_copies(void)
{
    pthread_t callers[4];

    for (size_t i = 0; i < COUNT(callers); i++)
        CHECK(pthread_create(&callers[i], NULL, call_copies, NULL) == 0);
    for (size_t i = 0; i < COUNT(callers); i++)
        pthread_join(callers[i], NULL);
}

static void odd_names(void)
{
    struct c2cuda_region region = model;

    region.file = "a\"b\\c\n\xc3\xa9\xe9\xed\xa0\x80.c";
    call_with(&region, 100, 1e6);
}

/* The child writes its profile last, once the parent's exit has closed the pipe. */
static void child_outlives_parent(void)
{
    struct c2cuda_region region = model;
    int ends[2];
    char byte;

    call_with(&region, 0, 1e6);
    CHECK(pipe(ends) == 0);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child)
        return;
    close(ends[1]);
    CHECK(read(ends[0], &byte, 1) == 0);
    CHECK(call_with(&region, 100, 1e4) && call_with(&region, 100, 1e4));
}

#define NAME_VARIANT(name)                                                                         \
    static void name(const void *environment, const struct c2cuda_range *tile)                     \
    {                                                                                              \
        do_nothing(environment, tile);                                                             \
        puts(#name);                                                                               \
    }
NAME_VARIANT(baseline)
NAME_VARIANT(avx2)
NAME_VARIANT(avx512)

static void name_variant(void)
{
    struct c2cuda_tiling tiling = line_tiling(narrow, baseline);

    tiling.run[C2CUDA_ISA_AVX2] = avx2;
    tiling.run[C2CUDA_ISA_AVX512] = avx512;
    CHECK(run_tiling(&tiling, NULL, 1e4, C2CUDA_TARGET_AUTO, NULL) == 0);
}

const struct test_case test_cases[] = {
    {"mixed", mixed_calls},          {"copies", unloaded_copies}, {"names", odd_names},
    {"fork", child_outlives_parent}, {"variant", name_variant},   {NULL, NULL},
};
