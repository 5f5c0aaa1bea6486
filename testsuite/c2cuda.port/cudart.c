/* cudart.c: as much of CUDA's runtime API as a port uses, over the driver API.  NVIDIA's own
   library needs parts of the driver that are not public, so it does not run on the simulator. */
#include <cuda.h>
#include <pthread.h>
#include <stdlib.h>

struct dim3 {
    unsigned x, y, z;
};

/* What nvcc registers. */
struct wrapper {
    int magic, version;
    const void *fatbin;
};

struct kernel {
    const void *stub;
    const struct wrapper *wrapper;
    const char *name;
    CUfunction function; /* Null until its first launch. */
    struct kernel *next;
};

enum {
    HOST_TO_DEVICE = 1,
    DEVICE_TO_HOST
};

static struct kernel *kernels;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct dim3 next_grid, next_block;
static _Thread_local CUresult last_error;

static CUresult enter(void)
{
    static _Thread_local CUcontext context;
    if (context)
        return CUDA_SUCCESS;
    CUresult error = cuInit(0);
    error = error ? error : cuDevicePrimaryCtxRetain(&context, 0);
    return error ? error : cuCtxSetCurrent(context);
}

/* Return the result of CALL, in a context. */
#define FORWARD(call)                                                                              \
    const CUresult error = enter();                                                                \
    return error ? error : (call)

CUresult cudaMalloc(CUdeviceptr *address, size_t size)
{
    *address = 0;
    FORWARD(size ? cuMemAlloc(address, size) : CUDA_SUCCESS);
}

CUresult cudaFree(CUdeviceptr address)
{
    FORWARD(address ? cuMemFree(address) : CUDA_SUCCESS);
}

CUresult cudaMemset(CUdeviceptr address, int value, size_t size)
{
    FORWARD(cuMemsetD8(address, (unsigned char)value, size));
}

CUresult cudaMemcpy(void *to, const void *from, size_t size, int kind)
{
    FORWARD(!size                    ? CUDA_SUCCESS
            : kind == HOST_TO_DEVICE ? cuMemcpyHtoD((CUdeviceptr)to, from, size)
            : kind == DEVICE_TO_HOST ? cuMemcpyDtoH(to, (CUdeviceptr)from, size)
                                     : cuMemcpyDtoD((CUdeviceptr)to, (CUdeviceptr)from, size));
}

CUresult cudaDeviceSynchronize(void)
{
    FORWARD(cuCtxSynchronize());
}

CUresult cudaGetLastError(void)
{
    const CUresult error = last_error;
    last_error = CUDA_SUCCESS;
    return error;
}

const char *cudaGetErrorString(CUresult error)
{
    const char *text = "unknown error";
    cuGetErrorString(error, &text);
    return text;
}

static CUresult load(struct kernel *kernel)
{
    CUmodule module;
    pthread_mutex_lock(&lock);
    CUresult error = enter();
    if (!error && !kernel->function) {
        error = cuModuleLoadData(&module, kernel->wrapper->fatbin);
        error = error ? error : cuModuleGetFunction(&kernel->function, module, kernel->name);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

/* CUDA 12 launches by this name. */
CUresult cudaLaunchKernel(const void *stub, struct dim3 grid, struct dim3 block, void **arguments,
                          size_t shared, CUstream stream)
{
    struct kernel *kernel = kernels;
    while (kernel->stub != stub)
        kernel = kernel->next;
    CUresult error = load(kernel);
    if (!error)
        error = cuLaunchKernel(kernel->function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                               (unsigned)shared, stream, arguments, NULL);
    last_error = error ? error : last_error;
    return error;
}

/* The rest is called by the code that nvcc writes. */

CUresult __cudaLaunchKernel(const void *stub, struct dim3 grid, struct dim3 block, void **arguments,
                            size_t shared, CUstream stream)
    __attribute__((alias("cudaLaunchKernel")));

CUresult __cudaGetKernel(const void **kernel, const void *stub)
{
    *kernel = stub;
    return CUDA_SUCCESS;
}

unsigned __cudaPushCallConfiguration(struct dim3 grid, struct dim3 block)
{
    next_grid = grid;
    next_block = block;
    return 0;
}

CUresult __cudaPopCallConfiguration(struct dim3 *grid, struct dim3 *block, size_t *shared,
                                    CUstream *stream)
{
    *grid = next_grid;
    *block = next_block;
    *shared = 0;
    *stream = NULL;
    return CUDA_SUCCESS;
}

const void *__cudaRegisterFatBinary(const struct wrapper *wrapper)
{
    return wrapper;
}

void __cudaRegisterFunction(const struct wrapper *wrapper, const void *stub, const char *name)
{
    struct kernel *kernel = malloc(sizeof *kernel);
    if (!kernel)
        abort();
    *kernel = (struct kernel){stub, wrapper, name, NULL, kernels};
    kernels = kernel;
}

void __cudaRegisterFatBinaryEnd(void)
{
}

void __cudaUnregisterFatBinary(void)
{
}

char __cudaInitModule(void)
{
    return 1;
}
