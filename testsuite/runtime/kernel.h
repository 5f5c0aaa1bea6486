/* kernel.h: the loop of the device tests, for the CPU, the mock driver and nvcc alike. */
#ifndef C2CUDA_TESTSUITE_RUNTIME_KERNEL_H
#define C2CUDA_TESTSUITE_RUNTIME_KERNEL_H

#ifdef __CUDACC__
#define KERNEL_CODE __device__
#else
#define KERNEL_CODE
#endif

struct loop {
    long first, stride, count;
};

/* Inputs that have a meaning. */
enum {
    INPUT_SKIPPED = -1,
    INPUT_BAD_DOMAIN = -2,
    INPUT_BAD_RANGE = -3
};

/* Run iteration I, and return its error bits.  MASK may be null. */
KERNEL_CODE static inline unsigned run_iteration(long *out, const long *in, char *mask,
                                                 struct loop loop, long i)
{
    long k = loop.first + i * loop.stride, value = in[k];

    if (value == INPUT_SKIPPED)
        return 0;
    out[k] = 2 * value + 1;
    if (mask)
        mask[k] = 1;
    return value == INPUT_BAD_DOMAIN ? 1 : value == INPUT_BAD_RANGE ? 2 : 0;
}

/* Likewise for all of LOOP in row ROW. */
KERNEL_CODE static inline unsigned run_row(long **out, long **in, char **mask, struct loop loop,
                                           long row)
{
    unsigned errors = 0;

    for (long i = 0; i < loop.count; i++)
        errors |= run_iteration(out[row], in[row], mask ? mask[row] : 0, loop, i);
    return errors;
}

/* Fill record NUMBER of the OUTPUT argument, if there is room for it. */
KERNEL_CODE static inline void put_record(long *output, long number, long time, long value)
{
    if (number >= output[1])
        return;
    output[2 + 2 * number] = time;
    output[3 + 2 * number] = value;
}

#endif
