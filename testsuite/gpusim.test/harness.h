/* harness.h: what the test programs share.  Each takes a fatbin as its last argument. */
#ifndef GPUSIM_TEST_HARNESS_H
#define GPUSIM_TEST_HARNESS_H

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MUST(call) must(call, #call)
#define CHECK(condition) check(condition, #condition)
#define GIVES(error, call) check((call) == CUDA_ERROR_##error, #call " gives " #error)
#define WORKS(call) check((call) == CUDA_SUCCESS, #call " works")

struct shape {
    unsigned grid[3], block[3], shared;
};

extern CUcontext context;
extern CUmodule module;

/* Print a line for gpusim.exp to record. */
void check(bool passed, const char *name);

/* End the process unless RESULT is success. */
void must(CUresult result, const char *call);

/* Return the contents of the file PATH, which last until the next call. */
const void *read_image(const char *path);

/* Make the primary context current, and load the fatbin PATH as MODULE. */
void start(const char *path);

CUdeviceptr upload(const void *host, size_t size);
CUfunction kernel(const char *name);
CUresult try_launch(const char *name, struct shape shape, void **arguments);
void launch(const char *name, unsigned blocks, unsigned threads, void **arguments);

/* Return the next of a fixed sequence. */
uint64_t random_bits(void);

#endif
