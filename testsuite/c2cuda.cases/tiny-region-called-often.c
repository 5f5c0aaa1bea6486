// expect: same, heavy
// A seven-iteration region runs half a million times, so any per-call launch, copy or wake-up cost dwarfs the work.
#include "check.h"

static void stir(unsigned *state, int n, unsigned salt)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        state[i] = state[i] * 2891336453u + salt + i;
#pragma kernel_end
}

int main(void)
{
    int n = runtime(7), calls = runtime(500009);
    unsigned *state = new_bytes(n * sizeof *state);

    for (int call = 0; call < calls; call++)
        stir(state, n, state[call % n] >> 11);
    SHOW(state, n);

    free(state);
    return 0;
}

// { dg-targets cpu }
