/* harness.c: what the test programs share. */
#include "testsuite/gpusim.test/harness.h"

CUcontext context;
CUmodule module;

void check(bool passed, const char *name)
{
    printf("%s %s\n", passed ? "ok" : "wrong", name);
    fflush(stdout);
}

void must(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return;
    fprintf(stderr, "%s gave %d\n", call, (int)result);
    exit(EXIT_FAILURE);
}

const void *read_image(const char *path)
{
    static _Alignas(8) char image[1 << 24];
    FILE *file = fopen(path, "rb");

    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    image[fread(image, 1, sizeof image - 1, file)] = '\0';
    fclose(file);
    return image;
}

void start(const char *path)
{
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    MUST(cuModuleLoadData(&module, read_image(path)));
}

CUdeviceptr upload(const void *host, size_t size)
{
    CUdeviceptr device;

    MUST(cuMemAlloc(&device, size));
    MUST(cuMemcpyHtoD(device, host, size));
    return device;
}

CUfunction kernel(const char *name)
{
    CUfunction function;

    MUST(cuModuleGetFunction(&function, module, name));
    return function;
}

CUresult try_launch(const char *name, struct shape shape, void **arguments)
{
    return cuLaunchKernel(kernel(name), shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0],
                          shape.block[1], shape.block[2], shape.shared, NULL, arguments, NULL);
}

void launch(const char *name, unsigned blocks, unsigned threads, void **arguments)
{
    MUST(try_launch(name, (struct shape){{blocks, 1, 1}, {threads, 1, 1}, 0}, arguments));
}

uint64_t random_bits(void)
{
    static uint64_t state;
    uint64_t bits = state += 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}
