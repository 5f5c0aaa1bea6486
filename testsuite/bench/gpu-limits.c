/* Usage: gpu-limits name | copy BYTES | float N | double N

   Prints what the first CUDA device is called, or the seconds that it needs to copy BYTES within
   itself, or that cuBLAS needs for a product of N by N matrices.  The status is 1 if it cannot. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) must((int)(call), #call)

enum {
    ROUNDS = 5,
    NO_TRANSPOSE = 0
};

/* cublasSgemm_v2 and cublasDgemm_v2. */
typedef int gemm_function(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                          const void *alpha, CUdeviceptr a, int a_stride, CUdeviceptr b,
                          int b_stride, const void *beta, CUdeviceptr c, int c_stride);

struct job {
    CUdeviceptr a, b, c;
    size_t bytes;
    gemm_function *gemm; /* Null for a copy. */
    void *handle;
    int n;
    const void *one, *zero;
};

static void must(int status, const char *call)
{
    if (status == 0)
        return;
    fprintf(stderr, "gpu-limits: %s gave %d\n", call, status);
    exit(EXIT_FAILURE);
}

/* The pattern is a normal number as a float and as half a double.  Zeros would draw less power. */
static CUdeviceptr filled(size_t bytes)
{
    CUdeviceptr address;

    MUST(cuMemAlloc(&address, bytes));
    MUST(cuMemsetD8(address, 0x3f, bytes));
    return address;
}

static void run(const struct job *job)
{
    const int n = job->n;

    if (job->gemm)
        MUST(job->gemm(job->handle, NO_TRANSPOSE, NO_TRANSPOSE, n, n, n, job->one, job->a, n,
                       job->b, n, job->zero, job->c, n));
    else
        MUST(cuMemcpyDtoDAsync(job->c, job->a, job->bytes, NULL));
}

static void print_least_seconds(const struct job *job)
{
    float least = 0, milliseconds;
    CUevent start, end;

    MUST(cuEventCreate(&start, CU_EVENT_DEFAULT));
    MUST(cuEventCreate(&end, CU_EVENT_DEFAULT));
    for (int round = 0; round < ROUNDS; round++) {
        MUST(cuEventRecord(start, NULL));
        run(job);
        MUST(cuEventRecord(end, NULL));
        MUST(cuEventSynchronize(end));
        MUST(cuEventElapsedTime(&milliseconds, start, end));
        if (round == 0 || milliseconds < least)
            least = milliseconds;
    }
    printf("%.9f\n", least / 1e3);
}

static void *cublas_function(const char *name)
{
    static const char *const files[] = {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"};

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        void *library = dlopen(files[i], RTLD_NOW);
        void *function = library ? dlsym(library, name) : NULL;
        if (function)
            return function;
    }
    fputs("gpu-limits: cuBLAS is not installed\n", stderr);
    exit(EXIT_FAILURE);
}

static void time_product(bool is_double, int n)
{
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    int (*create)(void **) = (int (*)(void **))cublas_function("cublasCreate_v2");
    const size_t bytes = (size_t)n * (size_t)n * (is_double ? sizeof(double) : sizeof(float));
    struct job job = {
        .a = filled(bytes),
        .b = filled(bytes),
        .c = filled(bytes),
        .gemm = (gemm_function *)cublas_function(is_double ? "cublasDgemm_v2" : "cublasSgemm_v2"),
        .n = n,
        .zero = is_double ? (const void *)&doubles[0] : &floats[0],
        .one = is_double ? (const void *)&doubles[1] : &floats[1],
    };

    MUST(create(&job.handle));
    print_least_seconds(&job);
}

int main(int argc, char **argv)
{
    const long size = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    const char *what = argc > 1 ? argv[1] : "";
    char name[256];
    CUdevice device;
    CUcontext context;

    MUST(cuInit(0));
    MUST(cuDeviceGet(&device, 0));
    MUST(cuDevicePrimaryCtxRetain(&context, device));
    MUST(cuCtxSetCurrent(context));
    if (strcmp(what, "name") == 0) {
        MUST(cuDeviceGetName(name, sizeof name, device));
        puts(name);
    } else if (size > 0 && strcmp(what, "copy") == 0) {
        print_least_seconds(&(struct job){.a = filled(size), .c = filled(size), .bytes = size});
    } else if (size > 0 && (strcmp(what, "float") == 0 || strcmp(what, "double") == 0)) {
        time_product(what[0] == 'd', (int)size);
    } else {
        fputs("usage: gpu-limits name | copy BYTES | float N | double N\n", stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
