/* Usage: rules GROUP FATBIN.  Check the driver's rules and limits, with the kernels of kernels.cu.
   gpusim.exp sets the environment that each group expects. */
#include "testsuite/gpusim.test/harness.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

/* These conflict with cuda.h if the simulator's prototypes are wrong. */
#define CALL(name, needs, implementation, parameters, arguments) CUresult name parameters;
#define ALIAS CALL
/* NOLINTBEGIN(readability-redundant-declaration) */
#include "testsuite/gpusim/driver/calls.def"
/* NOLINTEND(readability-redundant-declaration) */

#define RESULT(name, code, description) _Static_assert(name == (code), #name);
#include "testsuite/gpusim/driver/errors.def"

#define ATTRIBUTE(name, code, value) _Static_assert(CU_DEVICE_ATTRIBUTE_##name == (code), #name);
#include "testsuite/gpusim/driver/attributes.def"

static const char *fatbin;

static int attribute(CUdevice_attribute which)
{
    int value;

    MUST(cuDeviceGetAttribute(&value, which, 0));
    return value;
}

static CUresult try_allocate(size_t size)
{
    CUdeviceptr device;

    return cuMemAlloc(&device, size);
}

static CUresult try_shape(unsigned x, unsigned y, unsigned z, unsigned width, unsigned depth)
{
    CUdeviceptr out;

    MUST(cuMemAlloc(&out, 1 << 16));
    CUresult result = try_launch("coordinates", (struct shape){{x, y, z}, {width, 1, depth}, 0},
                                 (void *[]){&out});
    MUST(cuCtxSynchronize());
    MUST(cuMemFree(out));
    return result;
}

static void call_at_exit(void)
{
    GIVES(DEINITIALIZED, cuCtxSynchronize());
}

static void test_start(void)
{
    int count = 0, version = 0;
    const char *text = NULL;
    char name[4];
    CUdevice device;

    atexit(call_at_exit);
    CHECK(!cuDriverGetVersion(&version) && version == 13000);
    CHECK(!cuGetErrorName(CUDA_ERROR_NOT_FOUND, &text) && !strcmp(text, "CUDA_ERROR_NOT_FOUND"));
    CHECK(cuGetErrorString((CUresult)998, &text) == CUDA_ERROR_INVALID_VALUE && !text);
    GIVES(NOT_INITIALIZED, cuDeviceGetCount(&count));
    GIVES(INVALID_VALUE, cuInit(1));
    WORKS(cuInit(0));
    CHECK(!cuDeviceGetCount(&count) && count == 1);
    GIVES(INVALID_DEVICE, cuDeviceGet(&device, 1));
    CHECK(!cuDeviceGetName(name, sizeof name, 0) && !strcmp(name, "gpu"));
}

static void test_contexts(void)
{
    CUcontext current;

    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    check(try_allocate(1) == CUDA_ERROR_INVALID_CONTEXT, "retaining does not make current");
    GIVES(INVALID_CONTEXT, cuCtxPopCurrent(&current));
    MUST(cuCtxPushCurrent(context));
    MUST(cuCtxPushCurrent(context));
    CHECK(!cuCtxPopCurrent(&current) && current == context && !try_allocate(1));
    CHECK(!cuCtxSetCurrent(NULL) && !cuCtxGetCurrent(&current) && !current);
    MUST(cuCtxSetCurrent(context));
    MUST(cuDevicePrimaryCtxRelease(0));
    GIVES(CONTEXT_IS_DESTROYED, try_allocate(1));
    size_t available, total;
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(!cuMemGetInfo(&available, &total) && available == total);
}

/* Return null if all went well. */
static void *work_in_thread(void *failure)
{
    bool right = try_allocate(1) == CUDA_ERROR_INVALID_CONTEXT;
    int found[100];
    CUdeviceptr out;

    MUST(cuCtxSetCurrent(context));
    for (int round = 0; round < 500; round++) {
        MUST(cuMemAlloc(&out, sizeof found));
        launch("coordinates", 2, 50, (void *[]){&out});
        MUST(cuMemcpyDtoH(found, out, sizeof found));
        MUST(cuMemFree(out));
        right &= found[round % 100] == round % 100;
    }
    return right ? NULL : failure;
}

static void test_threads(void)
{
    pthread_t threads[4];
    bool right = true;
    int status = 1;

    start(fatbin);
    for (size_t i = 0; i < COUNT(threads); i++)
        if (pthread_create(&threads[i], NULL, work_in_thread, threads) != 0)
            exit(EXIT_FAILURE);
    if (fork() == 0)
        _exit(cuInit(0) == CUDA_ERROR_NOT_INITIALIZED ? (int)try_allocate(1) : 0);
    wait(&status);
    check(WEXITSTATUS(status) == CUDA_ERROR_NOT_INITIALIZED, "a child of fork gets error 3");
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *failure;
        right &= pthread_join(threads[i], &failure) == 0 && !failure;
    }
    check(right, "threads work at once, each with its own current context");
}

static void test_modules(void)
{
    static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                              ".entry greedy(.param .b8 p[32765]) { ret; }\n"
                              ".entry bounded() .maxntid 64, 1, 1 { ret; }\n";
    CUfunction function;
    CUmodule other;
    int threads;

    start(fatbin);
    GIVES(NOT_FOUND, cuModuleGetFunction(&function, module, "absent"));
    GIVES(INVALID_IMAGE, cuModuleLoadData(&other, "rubbish"));
    function = kernel("coordinates");
    WORKS(cuModuleUnload(module));
    GIVES(INVALID_HANDLE, cuModuleUnload(module));
    GIVES(INVALID_HANDLE, cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    WORKS(cuModuleLoadData(&module, ptx));
    GIVES(INVALID_PTX, cuModuleGetFunction(&function, module, "greedy"));
    function = kernel("bounded");
    MUST(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    CHECK(threads == 64);
    GIVES(INVALID_VALUE, cuLaunchKernel(function, 1, 1, 1, 65, 1, 1, 0, NULL, NULL, NULL));
    GIVES(INVALID_VALUE, cuLaunchKernel(function, 1, 1, 1, 64, 1, 1, 49153, NULL, NULL, NULL));
    MUST(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 49153));
    WORKS(cuLaunchKernel(function, 1, 1, 1, 64, 1, 1, 49153, NULL, NULL, NULL));
}

static CUresult try_packed(size_t size, bool also_unpacked)
{
    CUdeviceptr out = upload(&(int){0}, sizeof(int));
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &out, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};

    return cuLaunchKernel(kernel("coordinates"), 1, 1, 1, 1, 1, 1, 0, NULL,
                          also_unpacked ? (void *[]){&out} : NULL, extra);
}

static void test_launches(void)
{
    start(fatbin);
    WORKS(try_shape(1, 1, 1, 16, 64));
    GIVES(INVALID_VALUE, try_shape(0, 1, 1, 1, 1));
    GIVES(INVALID_VALUE, try_shape(1U << 31, 1, 1, 1, 1));
    GIVES(INVALID_VALUE, try_shape(1, 65536, 1, 1, 1));
    GIVES(INVALID_VALUE, try_shape(1, 1, 65536, 1, 1));
    GIVES(INVALID_VALUE, try_shape(1, 1, 1, 0, 1));
    GIVES(INVALID_VALUE, try_shape(1, 1, 1, 1, 65));
    GIVES(INVALID_VALUE, try_shape(1, 1, 1, 33, 32));
    GIVES(INVALID_VALUE, try_launch("coordinates", (struct shape){{1, 1, 1}, {1, 1, 1}, 0}, NULL));
    WORKS(try_packed(8, false));
    GIVES(INVALID_VALUE, try_packed(4, false));
    GIVES(INVALID_VALUE, try_packed(8, true));
}

static void test_copies(void)
{
    char text[13] = "";

    start(fatbin);
    CUdeviceptr device = upload("abcdefghijkl", 12);
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = device,
                          .srcPitch = 4,
                          .srcXInBytes = 1,
                          .srcY = 1,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = text,
                          .dstPitch = 2,
                          .WidthInBytes = 2,
                          .Height = 2};
    CHECK(!cuMemcpy2D(&copy) && !strcmp(text, "fgjk"));
    copy.dstPitch = 1;
    GIVES(INVALID_VALUE, cuMemcpy2D(&copy));
    MUST(cuMemsetD8(device, '-', 3));
    MUST(cuMemcpyDtoD(device + 6, device + 2, 4));
    CHECK(!cuMemcpyDtoH(text, device, 12) && !strcmp(text, "---def-defkl"));
    GIVES(INVALID_VALUE, cuMemsetD32(device + 2, 0, 1));
    GIVES(INVALID_VALUE, try_allocate(0));
    CHECK(device % 256 == 0);
}

static void test_pitches(void)
{
    char text[25] = "";

    start(fatbin);
    CUdeviceptr device = upload("abcdefghijklmnopqrstuvwx", 24);
    CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = device,
                          .srcPitch = 2,
                          .srcHeight = 3,
                          .srcXInBytes = 1,
                          .srcY = 1,
                          .srcZ = 2,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = text,
                          .dstPitch = 1,
                          .dstHeight = 2,
                          .WidthInBytes = 1,
                          .Height = 2,
                          .Depth = 2};
    CHECK(!cuMemcpy3D(&copy) && !strcmp(text, "prvx"));
    copy.srcHeight = 2;
    GIVES(INVALID_VALUE, cuMemcpy3D(&copy));
    MUST(cuMemsetD2D32(device, 12, 0x34333231, 1, 2));
    MUST(cuMemsetD2D16(device + 4, 12, 0x3635, 3, 2));
    MUST(cuMemsetD2D8Async(device + 11, 12, '.', 1, 2, NULL));
    CHECK(!cuMemcpyDtoH(text, device, 24) && !strcmp(text, "1234565656k.1234565656w."));
    GIVES(INVALID_VALUE, cuMemsetD2D32(device, 6, 0, 1, 2));
    GIVES(INVALID_VALUE, cuMemsetD2D8(device, 2, 0, 3, 2));
}

static size_t shared_for(int threads)
{
    return (size_t)threads * 96;
}

static void test_occupancy(void)
{
    int blocks, threads;

    start(fatbin);
    CUfunction function = kernel("coordinates");
    MUST(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, 250, 0));
    check(blocks == 8, "threads limit the resident blocks");
    MUST(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, 32, 0));
    check(blocks == 32, "their number limits them");
    MUST(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, 32, 40 << 10));
    check(blocks == 4, "shared memory limits them");
    MUST(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, function, NULL, 0, 700));
    CHECK(threads == 512 && blocks == 4 * 108);
    MUST(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, function, shared_for, 0, 0));
    CHECK(threads == 416 && blocks == 4 * 108);
}

static void test_two_devices(void)
{
    size_t available, total;
    CUcontext second;
    CUdevice device;
    int count;

    start(fatbin);
    CHECK(!cuDeviceGetCount(&count) && count == 2);
    CHECK(attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) == 1);
    GIVES(INVALID_DEVICE, cuDeviceGet(&device, 2));
    MUST(try_allocate(100));
    MUST(cuDevicePrimaryCtxRetain(&second, 1));
    MUST(cuCtxPushCurrent(second));
    CHECK(!cuCtxGetDevice(&device) && device == 1);
    CHECK(!cuMemGetInfo(&available, &total) && available == total);
    GIVES(INVALID_HANDLE, cuModuleUnload(module));
    MUST(cuCtxPopCurrent(NULL));
    MUST(cuDevicePrimaryCtxRelease(1));
    CHECK(!cuMemGetInfo(&available, &total) && available < total);
    WORKS(cuModuleUnload(module));
}

static void test_host_memory(void)
{
    static int registered[8];
    CUdeviceptr mapped;
    void *pinned;

    start(fatbin);
    MUST(cuMemHostAlloc(&pinned, sizeof registered, CU_MEMHOSTALLOC_DEVICEMAP));
    MUST(cuMemHostGetDevicePointer(&mapped, pinned, 0));
    launch("coordinates", 1, 8, (void *[]){&mapped});
    CHECK(!cuCtxSynchronize() && ((int *)pinned)[7] == 7);
    WORKS(cuMemFreeHost(pinned));
    GIVES(INVALID_VALUE, cuMemHostRegister((void *)"constant", 8, 0));
    WORKS(cuMemHostRegister((void *)"constant", 8, CU_MEMHOSTREGISTER_READ_ONLY));
    WORKS(cuMemHostRegister(registered, sizeof registered, 0));
    GIVES(HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister(registered + 7, 4, 0));
    WORKS(cuMemHostUnregister(registered));
    GIVES(HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(registered));
}

static void test_streams(void)
{
    CUstream stream;
    CUevent before, after;
    float milliseconds;
    int value = 0;

    start(fatbin);
    CUdeviceptr device = upload(&(int){5}, sizeof value);
    MUST(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    MUST(cuEventCreate(&before, CU_EVENT_DEFAULT));
    MUST(cuEventCreate(&after, CU_EVENT_DEFAULT));
    MUST(cuEventRecord(before, stream));
    GIVES(INVALID_HANDLE, cuEventElapsedTime(&milliseconds, before, after));
    MUST(cuMemcpyDtoHAsync(&value, device, sizeof value, stream));
    MUST(cuEventRecord(after, stream));
    GIVES(NOT_READY, cuEventElapsedTime(&milliseconds, before, after));
    WORKS(cuStreamWaitEvent(NULL, after, 0));
    CHECK(!cuStreamSynchronize(stream) && value == 5);
    WORKS(cuEventElapsedTime(&milliseconds, before, after));
    CHECK(!cuEventDestroy(after) && cuEventQuery(after) == CUDA_ERROR_INVALID_HANDLE);
    WORKS(cuStreamDestroy(stream));
    GIVES(INVALID_HANDLE, cuMemsetD8Async(device, 0, 1, stream));
}

static void test_hidden(void)
{
    int count;

    GIVES(NO_DEVICE, cuInit(0));
    GIVES(NOT_INITIALIZED, cuDeviceGetCount(&count));
}

static void test_small_grid(void)
{
    start(fatbin);
    CHECK(attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X) == 4);
    CHECK(attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y) == 3);
    CHECK(attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z) == 2);
    CHECK(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) == 5);
    WORKS(try_shape(4, 3, 2, 1, 1));
    GIVES(INVALID_VALUE, try_shape(5, 3, 2, 1, 1));
    GIVES(INVALID_VALUE, try_shape(4, 4, 2, 1, 1));
    GIVES(INVALID_VALUE, try_shape(4, 3, 3, 1, 1));
}

static void test_small_memory(void)
{
    size_t available, total;

    start(fatbin);
    CHECK(!cuDeviceTotalMem(&total, 0) && total == 1000);
    MUST(try_allocate(600));
    CHECK(!cuMemGetInfo(&available, &total) && available <= 400 && total == 1000);
    GIVES(OUT_OF_MEMORY, try_allocate(available + 1));
    WORKS(try_allocate(available));
}

static void test_second_allocation_fails(void)
{
    start(fatbin);
    WORKS(try_allocate(1));
    GIVES(OUT_OF_MEMORY, try_allocate(2));
    WORKS(try_allocate(3));
}

static void test_lasting_failure(void)
{
    start(fatbin);
    GIVES(ILLEGAL_ADDRESS, cuCtxSynchronize());
    GIVES(ILLEGAL_ADDRESS, try_allocate(1));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } groups[] = {
        {"start", test_start},
        {"contexts", test_contexts},
        {"threads", test_threads},
        {"modules", test_modules},
        {"launches", test_launches},
        {"copies", test_copies},
        {"pitches", test_pitches},
        {"occupancy", test_occupancy},
        {"two-devices", test_two_devices},
        {"host-memory", test_host_memory},
        {"streams", test_streams},
        {"hidden", test_hidden},
        {"small-grid", test_small_grid},
        {"small-memory", test_small_memory},
        {"second-allocation-fails", test_second_allocation_fails},
        {"lasting-failure", test_lasting_failure},
    };

    fatbin = argv[argc - 1];
    for (size_t i = 0; i < COUNT(groups); i++)
        if (strcmp(groups[i].name, argv[1]) == 0)
            groups[i].run();
}
