/* SPDX-License-Identifier: MIT-0 */
/* cuda.c: the back end over NVIDIA's driver API, which is loaded on demand and never unloaded.
   Nothing is released at exit, when the driver may already have shut down. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/backend.h"
#include "runtime/settings.h"
#include "runtime/util.h"

typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute;
typedef void *CUcontext, *CUmodule, *CUfunction, *CUstream;
typedef device_address CUdeviceptr;

enum {
#define DRIVER_CONSTANT(name, value) name = (value),
#include "runtime/cuda-constants.def"
#undef DRIVER_CONSTANT
};

static struct {
#define DRIVER_FUNCTION(name, symbol, parameters) CUresult(*name) parameters;
#include "runtime/cuda-driver.def"
#undef DRIVER_FUNCTION
} driver;

static const struct {
    const char *symbol;
    void *slot;
} imports[] = {
#define DRIVER_FUNCTION(name, symbol, parameters) {#symbol, (void *)&driver.name},
#include "runtime/cuda-driver.def"
#undef DRIVER_FUNCTION
};

/* Modules are known by their contents: an object may be unloaded, and another take its place. */
struct module {
    struct module *next;
    CUmodule handle;
    CUresult status;
    size_t size;
    _Alignas(16) char image[];
};

static CUcontext context;
static struct module *modules;
static pthread_mutex_t modules_lock = PTHREAD_MUTEX_INITIALIZER;

static const char *describe(device_status status)
{
    static _Thread_local char number[32];
    const char *text = NULL;

    if (driver.error_string(status, &text) == 0 && text)
        return text;
    (void)snprintf(number, sizeof number, "error %d", status);
    return number;
}

static bool is_fatal(device_status status)
{
    return status == CUDA_ERROR_ECC_UNCORRECTABLE || status == CUDA_ERROR_ILLEGAL_ADDRESS ||
           status == CUDA_ERROR_LAUNCH_TIMEOUT || status == CUDA_ERROR_ASSERT ||
           (status >= CUDA_ERROR_HARDWARE_STACK_ERROR && status <= CUDA_ERROR_LAUNCH_FAILED);
}

static enum device_presence load_driver(char *why, size_t size)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);

    if (!library) {
        (void)dlerror();
        (void)snprintf(why, size, "there is no CUDA driver");
        return DEVICE_ABSENT;
    }
    for (size_t i = 0; i < COUNT(imports); i++) {
        void *address = dlsym(library, imports[i].symbol);

        if (!address) {
            (void)dlerror();
            (void)snprintf(why, size, "the CUDA driver is too old: it lacks %s", imports[i].symbol);
            return DEVICE_UNUSABLE;
        }
        memcpy(imports[i].slot, (const void *)&address, sizeof address);
    }
    return DEVICE_READY;
}

static CUresult read_limits(CUdevice device, struct device_limits *limits)
{
    CUresult status = driver.device_attribute(&limits->multiprocessors,
                                              CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);

    for (int d = 0; d < 3 && !status; d++) {
        status = driver.device_attribute(&limits->grid[d], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + d,
                                         device);
        if (!status)
            status = driver.device_attribute(&limits->block[d],
                                             CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + d, device);
    }
    return status;
}

static CUresult start_device(int number, struct device_limits *limits)
{
    CUdevice device = 0;
    int count = 0;
    CUresult status = driver.init(0);

    if (!status)
        status = driver.device_count(&count);
    if (status || !count)
        return status ? status : CUDA_ERROR_NO_DEVICE;
    if (number >= count) {
        complain("ignoring C2CUDA_DEVICE=%d: the last CUDA device is %d", number, count - 1);
        number = 0;
    }
    status = driver.get_device(&device, number);
    if (!status)
        status = read_limits(device, limits);
    return status ? status : driver.retain_context(&context, device);
}

static enum device_presence open_device(int number, struct device_limits *limits, char *why,
                                        size_t size)
{
    enum device_presence presence = load_driver(why, size);

    if (presence != DEVICE_READY)
        return presence;
    CUresult status = start_device(number, limits);
    if (!status)
        return DEVICE_READY;
    if (status == CUDA_ERROR_STUB_LIBRARY || status == CUDA_ERROR_NO_DEVICE) {
        (void)snprintf(why, size, "there is no CUDA %s",
                       status == CUDA_ERROR_NO_DEVICE ? "device" : "driver, only a stub");
        return DEVICE_ABSENT;
    }
    (void)snprintf(why, size, "the CUDA driver does not start: %s", describe(status));
    return DEVICE_UNUSABLE;
}

/* The program's own CUDA code finds its context as it left it. */
static device_status enter(void)
{
    return driver.push_context(context);
}

static void leave(void)
{
    CUcontext popped;

    driver.pop_context(&popped);
}

/* An image is a fatbin, or else PTX text. */
static size_t image_size(const void *image)
{
    static const char fatbin_magic[] = "\x50\xed\x55\xba";
    struct {
        uint32_t magic;
        uint16_t version, header_size;
        uint64_t body_size;
    } header;

    if (strncmp(image, fatbin_magic, sizeof header.magic) != 0)
        return strlen(image) + 1;
    memcpy(&header, image, sizeof header);
    return header.header_size + header.body_size;
}

static struct module *find_module(const void *image)
{
    size_t size = image_size(image);
    struct module *module = modules;

    while (module && (module->size != size || memcmp(module->image, image, size) != 0))
        module = module->next;
    if (module)
        return module;
    module = malloc(sizeof *module + size);
    if (!module)
        return NULL;
    *module = (struct module){.next = modules, .status = CUDA_ERROR_OUT_OF_MEMORY, .size = size};
    memcpy(module->image, image, size);
    modules = module;
    return module;
}

/* An image that the driver refuses is not offered again, unless memory was short. */
static CUresult load_module(const void *image, CUmodule *out)
{
    CUresult status = CUDA_ERROR_OUT_OF_MEMORY;

    pthread_mutex_lock(&modules_lock);
    struct module *module = find_module(image);
    if (module) {
        if (module->status == CUDA_ERROR_OUT_OF_MEMORY)
            module->status = driver.load_module(&module->handle, module->image);
        status = module->status;
        *out = module->handle;
    }
    pthread_mutex_unlock(&modules_lock);
    return status;
}

static device_status find_kernel(const struct c2cuda_region *region, int index, struct kernel *out)
{
    CUmodule module = NULL;
    CUresult status = load_module(region->cuda_image, &module);

    if (!status)
        status = driver.get_function(&out->handle, module, region->kernel_names[index]);
    if (!status)
        status = driver.function_attribute(&out->max_threads,
                                           CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, out->handle);
    return status;
}

static device_status allocate(size_t size, device_address *out)
{
    return driver.allocate(out, size);
}

static void release(device_address address)
{
    driver.release(address);
}

static device_status clear(device_address address, size_t size)
{
    return driver.fill(address, 0, size);
}

static device_status upload(device_address to, const void *from, size_t size)
{
    return driver.upload(to, from, size);
}

static device_status copy(device_address to, device_address from, size_t size)
{
    const CUresult result = driver.copy(to, from, size);

    /* The source may be freed next, and cuMemFree does not promise to wait. */
    return result ? result : driver.synchronize();
}

static device_status download(void *to, device_address from, size_t size)
{
    return driver.download(to, from, size);
}

static device_status launch(const struct kernel *kernel, const struct launch_shape *shape,
                            void **arguments)
{
    return driver.launch(kernel->handle, shape->grid[0], shape->grid[1], shape->grid[2],
                         shape->block[0], shape->block[1], shape->block[2], 0, NULL, arguments,
                         NULL);
}

static device_status wait_for_device(void)
{
    return driver.synchronize();
}

const struct backend cuda_backend = {
    .name = "CUDA",
    .target = C2CUDA_TARGET_CUDA,
    .open = open_device,
    .describe = describe,
    .is_fatal = is_fatal,
    .enter = enter,
    .leave = leave,
    .find_kernel = find_kernel,
    .allocate = allocate,
    .release = release,
    .clear = clear,
    .upload = upload,
    .copy = copy,
    .download = download,
    .launch = launch,
    .wait = wait_for_device,
};
