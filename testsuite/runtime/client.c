/* client.c: a program as the compiler would make it, which says whether it found the runtime. */
#define C2CUDA_LOCAL(name) client_##name
#ifndef C2CUDA_RUNTIME_PATH
#define C2CUDA_RUNTIME_PATH "/nonexistent/libc2cuda.so.1"
#endif
#include "runtime/abi.h"
#include "runtime/bootstrap.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char visited[2];

static void narrow(const void *environment, int dimension, struct c2cuda_range *box)
{
    (void)environment;
    box[dimension] = (struct c2cuda_range){0, 1};
}

static void run_tile(const void *environment, const struct c2cuda_range *tile)
{
    (void)environment;
    for (long i = tile->first; i <= tile->last; i++)
        visited[i]++;
}

static void on_cpu(struct c2cuda_call *call)
{
    static const struct c2cuda_tiling tiling = {1, 1, .size = {1}, .narrow = narrow,
                                                .run = {run_tile, run_tile, run_tile}};

    call->runtime->run_tiles(call, &tiling, NULL, call->work);
}

static void enter_region(void)
{
    static struct c2cuda_region region = {
        .version = C2CUDA_ABI_VERSION, .file = "client.c", .function = "main", .on_cpu = on_cpu};
    struct c2cuda_call call = {.region = &region, .work = 1e7, .forked = client_forked};

    errno = EXDEV;
    call.runtime = client_runtime();
    assert(errno == EXDEV && client_runtime() == call.runtime);
    if (call.runtime && call.runtime->run(&call) == C2CUDA_DONE)
        assert(visited[0] == 1 && visited[1] == 1);
    printf("%s %s\n", client_forked ? "child" : "parent", visited[0] ? "ran" : "fell back");
}

/* The child is first to load the runtime, after its parent has used libgomp. */
int main(void)
{
    int status = 0;

#pragma omp parallel
    assert(!client_forked);
    pid_t child = fork();
    if (child < 0 || (child && waitpid(child, &status, 0) != child))
        return 1;
    enter_region();
    return status != 0;
}
