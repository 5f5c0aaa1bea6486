/* repeat.h: like observe.h, and the whole workload runs BENCH_ROUNDS times in one process, so that
   later rounds find the device started. */
#ifndef C2CUDA_BENCH_REPEAT_H
#define C2CUDA_BENCH_REPEAT_H

#include "observe.h"

static int run_workload(int argc, char **argv);

int main(int argc, char **argv)
{
    const char *rounds = getenv("BENCH_ROUNDS");
    int status = 0;

    for (long left = rounds ? strtol(rounds, NULL, 10) : 1; left > 0 && status == 0; left--) {
        unpicked_sizes = NULL;
        status = run_workload(argc, argv);
    }
    return status;
}

#define main run_workload

#endif
