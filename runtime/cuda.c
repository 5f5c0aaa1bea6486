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
#include "runtime/cuda-driver.h"
#include "runtime/library.h"
#include "runtime/modules.h"
#include "runtime/settings.h"
#include "runtime/util.h"

static struct cuda_driver driver;

static const struct {
    const char *symbol;
    void *slot;
    bool is_optional;
} imports[] = {
#define DRIVER_FUNCTION(name, symbol, parameters) {#symbol, (void *)&driver.name, false},
#define DRIVER_OPTION(name, symbol, parameters) {#symbol, (void *)&driver.name, true},
#include "runtime/cuda-driver.def"
#undef DRIVER_FUNCTION
#undef DRIVER_OPTION
};

/* A chain of kernels.  Its instance is changed through the nodes of the graph that it came from. */
struct chain {
    CUgraph graph;
    CUgraphExec instance;
    CUgraphNode nodes[];
};

static CUcontext context;
static unsigned map_flags = CU_MEMHOSTREGISTER_DEVICEMAP;

const struct cuda_driver *cuda_driver(void)
{
    return &driver;
}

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
    void *library = library_open("libcuda.so.1", "CUDA driver", why, size);

    if (!library)
        return DEVICE_ABSENT;
    for (size_t i = 0; i < COUNT(imports); i++) {
        void *address = dlsym(library, imports[i].symbol);

        if (!address)
            (void)dlerror();
        if (!address && !imports[i].is_optional) {
            (void)snprintf(why, size, "the CUDA driver is too old: it lacks %s", imports[i].symbol);
            return DEVICE_UNUSABLE;
        }
        memcpy(imports[i].slot, (const void *)&address, sizeof address);
    }
    return DEVICE_READY;
}

/* An older driver does not know every attribute, which then counts as 0. */
static int optional_attribute(CUdevice device, CUdevice_attribute attribute)
{
    int value = 0;

    return driver.device_attribute(&value, attribute, device) == 0 ? value : 0;
}

static void read_options(CUdevice device, struct device_limits *limits)
{
    limits->has_graphs = driver.create_graph && driver.destroy_graph && driver.add_node &&
                         driver.instantiate && driver.destroy_instance && driver.set_node &&
                         driver.launch_graph;
    limits->double_cost =
        optional_attribute(device, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
    limits->can_map = optional_attribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    if (limits->can_map &&
        optional_attribute(device, CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED))
        map_flags |= CU_MEMHOSTREGISTER_READ_ONLY;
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
    if (!status)
        status = driver.total_memory(&limits->memory, device);
    limits->largest_allocation = limits->memory;
    read_options(device, limits);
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

size_t cuda_fatbin_size(const void *image)
{
    static const char fatbin_magic[] = "\x50\xed\x55\xba";
    struct {
        uint32_t magic;
        uint16_t version, header_size;
        uint64_t body_size;
    } header;

    if (strncmp(image, fatbin_magic, sizeof header.magic) != 0)
        return 0;
    memcpy(&header, image, sizeof header);
    return header.body_size > PTRDIFF_MAX ? SIZE_MAX : header.header_size + header.body_size;
}

/* An image is a fatbin, or else PTX text. */
static size_t image_size(const void *image)
{
    const size_t size = cuda_fatbin_size(image);

    return size ? size : strlen(image) + 1;
}

static device_status make_handle(struct module *module)
{
    CUmodule handle = NULL;
    const CUresult status = driver.load_module(&handle, module->image);

    module->handle = handle;
    return status;
}

static CUresult load_module(const void *image, CUmodule *out)
{
    static struct modules modules = {make_handle, CUDA_ERROR_OUT_OF_MEMORY,
                                     PTHREAD_MUTEX_INITIALIZER, NULL};
    const struct module *module = NULL;
    const CUresult status = modules_load(&modules, image, image_size(image), &module);

    *out = module && !status ? module->handle : NULL;
    return status;
}

/* The driver offers the largest block that fills a multiprocessor best, but large blocks balance
   badly. */
static CUresult find_best_block(struct kernel *kernel)
{
    const int largest = 256;
    int blocks;

    kernel->best_threads = 0;
    if (!driver.best_block)
        return 0;
    return driver.best_block(&blocks, &kernel->best_threads, kernel->handle, NULL, 0,
                             (int)min_long(kernel->max_threads, largest));
}

CUresult cuda_get_kernel(CUmodule module, const char *name, struct kernel *out)
{
    const CUresult status = driver.get_function(&out->handle, module, name);

    return status ? status
                  : driver.function_attribute(&out->max_threads,
                                              CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, out->handle);
}

static device_status find_kernel(const struct c2cuda_region *region, int index, struct kernel *out)
{
    CUmodule module = NULL;
    CUresult status = load_module(region->cuda_image, &module);

    if (!status)
        status = cuda_get_kernel(module, region->kernel_names[index], out);
    return status ? status : find_best_block(out);
}

static device_status allocate(size_t size, device_address *out)
{
    return driver.allocate(out, size);
}

static void release(device_address address)
{
    driver.release(address);
}

/* It does not wait for the program's own work in the default stream. */
static device_status open_queue(device_queue *out)
{
    return driver.create_stream(out, CU_STREAM_NON_BLOCKING);
}

static CUresult copy_pitched(CUstream stream, const struct device_copy *copy, bool is_upload)
{
    const struct cuda_copy_end host = {
        .memory_type = CU_MEMORYTYPE_HOST, .host = copy->host, .pitch = copy->width};
    const struct cuda_copy_end device = {
        .memory_type = CU_MEMORYTYPE_DEVICE, .device = copy->device, .pitch = copy->pitch};
    const struct cuda_copy rows = {is_upload ? host : device, is_upload ? device : host,
                                   copy->width, copy->rows};

    return driver.copy_pitched(&rows, stream);
}

static device_status upload(device_queue queue, const struct device_copy *copy)
{
    return copy->rows > 1 ? copy_pitched(queue, copy, true)
                          : driver.upload(copy->device, copy->host, copy->width, queue);
}

static device_status download(device_queue queue, const struct device_copy *copy)
{
    return copy->rows > 1 ? copy_pitched(queue, copy, false)
                          : driver.download(copy->host, copy->device, copy->width, queue);
}

static device_status copy(device_queue queue, device_address to, device_address from, size_t size)
{
    return driver.copy(to, from, size, queue);
}

static device_status fill(device_queue queue, device_address to, unsigned value, int unit,
                          size_t count)
{
    if (unit == 1)
        return driver.fill_8(to, (unsigned char)value, count, queue);
    if (unit == 2)
        return driver.fill_16(to, (unsigned short)value, count, queue);
    return driver.fill_32(to, value, count, queue);
}

/* VALUES has room for LAUNCH's arguments. */
static struct cuda_node node_of(const struct kernel_launch *launch, void **values)
{
    struct cuda_node node = {.function = launch->kernel->handle, .arguments = values};

    for (int i = 0; i < launch->argument_count; i++) {
        const struct kernel_argument *argument = &launch->arguments[i];

        values[i] = (void *)(argument->value ? argument->value : &argument->address);
    }
    memcpy(node.grid, launch->grid, sizeof node.grid);
    memcpy(node.block, launch->block, sizeof node.block);
    return node;
}

static device_status launch(device_queue queue, const struct kernel_launch *launch)
{
    void *values[launch->argument_count + 1];
    const struct cuda_node node = node_of(launch, values);

    return driver.launch(node.function, node.grid[0], node.grid[1], node.grid[2], node.block[0],
                         node.block[1], node.block[2], launch->shared_bytes, queue, values, NULL);
}

static device_status mark(device_queue queue, bool is_timed, device_mark *mark)
{
    CUevent event = *mark;
    const CUresult status =
        event ? 0 : driver.create_event(&event, is_timed ? 0 : CU_EVENT_DISABLE_TIMING);

    if (status)
        return status;
    *mark = event;
    return driver.record_event(event, queue);
}

static device_status follow(device_queue queue, device_mark mark)
{
    return driver.follow_event(queue, mark, 0);
}

static device_status wait_for_queue(device_queue queue)
{
    return driver.wait_for_stream(queue);
}

static device_status wait_for_mark(device_mark mark)
{
    return driver.wait_for_event(mark);
}

static device_status time_between(device_mark start, device_mark end, long *nanoseconds)
{
    float milliseconds = 0;
    const CUresult status = driver.elapsed_time(&milliseconds, start, end);

    *nanoseconds = (long)(1e6 * milliseconds);
    return status;
}

static device_status free_memory(size_t *out)
{
    size_t total;

    return driver.memory_info(out, &total);
}

static device_status pin(size_t size, void **out)
{
    return driver.pin(out, size, 0);
}

static void unpin(void *memory)
{
    driver.unpin(memory);
}

static device_status map(const void *host, size_t size, device_address *out)
{
    CUresult status = driver.map((void *)host, size, map_flags);

    if (status)
        return status;
    status = driver.mapped_address(out, (void *)host, 0);
    if (status)
        driver.unmap((void *)host);
    return status;
}

static void unmap(const void *host, device_address address)
{
    (void)address;
    driver.unmap((void *)host);
}

/* Add LAUNCH to CHAIN as its node INDEX, or change that node once there is an instance. */
static CUresult put_node(struct chain *chain, int index, const struct kernel_launch *launch)
{
    void *values[launch->argument_count + 1];
    const struct cuda_node node = node_of(launch, values);
    CUgraphNode *place = &chain->nodes[index];

    if (chain->instance)
        return driver.set_node(chain->instance, *place, &node);
    return driver.add_node(place, chain->graph, index ? place - 1 : NULL, index > 0, &node);
}

static CUresult fill_chain(struct chain *chain, const struct kernel_launch *launches,
                           const bool *changed, int count)
{
    CUresult status = chain->graph ? 0 : driver.create_graph(&chain->graph, 0);

    for (int i = 0; i < count && !status; i++)
        if (!chain->instance || changed[i])
            status = put_node(chain, i, &launches[i]);
    if (status || chain->instance)
        return status;
    return driver.instantiate(&chain->instance, chain->graph, 0);
}

/* The driver keeps an instance until its launches have finished. */
static void free_chain(struct chain *chain)
{
    if (chain->instance)
        driver.destroy_instance(chain->instance);
    if (chain->graph)
        driver.destroy_graph(chain->graph);
    free(chain);
}

static device_status launch_graph(device_queue queue, void **graph,
                                  const struct kernel_launch *launches, const bool *changed,
                                  int count)
{
    struct chain *chain =
        *graph ? *graph : calloc(1, sizeof *chain + (size_t)count * sizeof *chain->nodes);

    if (!chain)
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult status = fill_chain(chain, launches, changed, count);
    if (!status)
        status = driver.launch_graph(chain->instance, queue);
    if (status)
        free_chain(chain);
    *graph = status ? NULL : chain;
    return status;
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
    .open_queue = open_queue,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .launch = launch,
    .mark = mark,
    .follow = follow,
    .wait = wait_for_queue,
    .wait_for_mark = wait_for_mark,
    .time_between = time_between,
    .free_memory = free_memory,
    .pin = pin,
    .unpin = unpin,
    .map = map,
    .unmap = unmap,
    .launch_graph = launch_graph,
};
