/* SPDX-License-Identifier: MIT-0 */
/* opencl-device.c: loading OpenCL, choosing a device, and what that device can do. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/library.h"
#include "runtime/opencl.h"
#include "runtime/process.h"
#include "runtime/settings.h"
#include "runtime/util.h"

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 256
};

struct opencl cl;

static const struct {
    const char *symbol;
    void *slot;
} imports[] = {
#define OPENCL_FUNCTION(name, symbol, result, parameters) {#symbol, (void *)&cl.name},
#include "runtime/opencl-functions.def"
#undef OPENCL_FUNCTION
};

static bool has_render_node(void)
{
    DIR *folder = opendir("/dev/dri");
    bool found = false;

    if (!folder)
        return false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));)
        found = strncmp(entry->d_name, "renderD", strlen("renderD")) == 0;
    closedir(folder);
    return found;
}

bool opencl_may_have_gpu(void)
{
    static const char *const nodes[] = {"/dev/kfd", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0",
                                        "/dev/kgsl-3d0"};

    for (size_t i = 0; i < COUNT(nodes); i++)
        if (access(nodes[i], F_OK) == 0)
            return true;
    return settings.names_device || has_render_node();
}

static enum device_presence load(char *why, size_t size)
{
    /* Loaders and drivers take the names of libraries and caches from the environment. */
    if (getauxval(AT_SECURE)) {
        (void)snprintf(why, size, "a set-id program does not use OpenCL");
        return DEVICE_ABSENT;
    }
    void *library = library_open("libOpenCL.so.1", "OpenCL loader", why, size);
    if (!library)
        return DEVICE_ABSENT;
    for (size_t i = 0; i < COUNT(imports); i++) {
        /* Oclgrind and tracers are preloaded, and stand in for the loader. */
        void *address = dlsym(RTLD_DEFAULT, imports[i].symbol);

        if (!address)
            address = dlsym(library, imports[i].symbol);
        (void)dlerror();
        if (!address) {
            (void)snprintf(why, size, "the OpenCL loader is too old: it lacks %s",
                           imports[i].symbol);
            return DEVICE_UNUSABLE;
        }
        memcpy(imports[i].slot, (const void *)&address, sizeof address);
    }
    return DEVICE_READY;
}

/* A property of DEVICE that has 32 bits, or 64.  It is 0 if the driver will not tell. */
static cl_uint word_of(cl_device_id device, cl_uint property)
{
    cl_uint value = 0;

    return cl.device_info(device, property, sizeof value, &value, NULL) ? 0 : value;
}

static cl_ulong long_of(cl_device_id device, cl_uint property)
{
    cl_ulong value = 0;

    return cl.device_info(device, property, sizeof value, &value, NULL) ? 0 : value;
}

/* Likewise, cut to fit TEXT. */
static void text_of(cl_device_id device, cl_uint property, char *text, size_t size)
{
    size_t needed = 0;
    char *whole = cl.device_info(device, property, 0, NULL, &needed) ? NULL : calloc(1, needed + 1);

    const bool is_known = whole && !cl.device_info(device, property, needed, whole, NULL);
    (void)snprintf(text, size, "%s", is_known ? whole : "");
    free(whole);
}

static bool has_extension(cl_device_id device, const char *name)
{
    char all[1 << 14];

    text_of(device, CL_DEVICE_EXTENSIONS, all, sizeof all);
    return strstr(all, name);
}

/* Why DEVICE can run no kernel of ours, or null. */
static const char *defect_of(cl_device_id device)
{
    char version[sizeof "OpenCL C 1.2"], profile[sizeof "FULL"];

    text_of(device, CL_DEVICE_OPENCL_C_VERSION, version, sizeof version);
    text_of(device, CL_DEVICE_PROFILE, profile, sizeof profile);
    if (!word_of(device, CL_DEVICE_AVAILABLE))
        return "is not available";
    if (!word_of(device, CL_DEVICE_COMPILER_AVAILABLE) || strcmp(version, "OpenCL C 1.2") < 0)
        return "cannot compile OpenCL C 1.2";
    if (strcmp(profile, "FULL") != 0)
        return "has only the embedded profile";
    return word_of(device, CL_DEVICE_ENDIAN_LITTLE) ? NULL : "is big-endian";
}

/* Simulators claim every type. */
static bool is_host(cl_device_id device)
{
    const cl_ulong type = long_of(device, CL_DEVICE_TYPE);

    return (type & CL_DEVICE_TYPE_CPU) ||
           !(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR));
}

/* Intel's compute units are a sixteenth of what others call one. */
static int multiprocessors_of(cl_device_id device)
{
    const cl_uint intel = 0x8086;
    const long units = word_of(device, CL_DEVICE_MAX_COMPUTE_UNITS);

    return (int)max_long(word_of(device, CL_DEVICE_VENDOR_ID) == intel ? units / 16 : units, 1);
}

/* Higher for a better default: one that works, then a GPU, then the largest. */
static long rating_of(cl_device_id device)
{
    return defect_of(device) ? 0 : is_host(device) ? 1 : 1L + multiprocessors_of(device);
}

/* Store those of all platforms in DEVICES, and return how many there are. */
static int list_devices(cl_device_id devices[MOST_DEVICES])
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    int count = 0;

    if (cl.platforms(MOST_PLATFORMS, platforms, &platform_count))
        return 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS && count < MOST_DEVICES; i++) {
        cl_uint found = 0;

        if (!cl.devices(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(MOST_DEVICES - count),
                        devices + count, &found))
            count = (int)min_long(count + (long)found, MOST_DEVICES);
    }
    return count;
}

static cl_device_id choose_device(int number)
{
    cl_device_id devices[MOST_DEVICES];
    const int count = list_devices(devices);
    int best = 0;

    if (!count)
        return NULL;
    if (settings.names_device && number < count)
        return devices[number];
    if (settings.names_device)
        complain("ignoring C2CUDA_DEVICE=%d: the last OpenCL device is %d", number, count - 1);
    for (int i = 1; i < count; i++)
        if (rating_of(devices[i]) > rating_of(devices[best]))
            best = i;
    return devices[best];
}

static int as_int(cl_ulong value)
{
    return value < INT_MAX ? (int)value : INT_MAX;
}

static struct c2cuda_capacity capacity_of(cl_device_id device)
{
    const cl_ulong floats = long_of(device, CL_DEVICE_SINGLE_FP_CONFIG);
    const cl_ulong ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    const bool has_long_atomics = has_extension(device, "cl_khr_int64_base_atomics") &&
                                  has_extension(device, "cl_khr_int64_extended_atomics");

    return (struct c2cuda_capacity){
        .features =
            (has_extension(device, "cl_khr_fp64") ? C2CUDA_FEATURE_DOUBLES : 0) |
            ((floats & ieee) == ieee ? C2CUDA_FEATURE_SUBNORMALS : 0) |
            (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? C2CUDA_FEATURE_EXACT_DIVISION : 0) |
            (has_long_atomics ? C2CUDA_FEATURE_LONG_ATOMICS : 0),
        .local_bytes = as_int(long_of(device, CL_DEVICE_LOCAL_MEM_SIZE)),
        .threads = as_int(long_of(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
        .parameter_bytes = as_int(long_of(device, CL_DEVICE_MAX_PARAMETER_SIZE))};
}

/* OpenCL has no limit on a grid but that of its size_t, which may have 32 bits. */
static cl_int read_limits(cl_device_id device, struct device_limits *limits)
{
    size_t sizes[16] = {0};
    const cl_int status =
        cl.device_info(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);

    *limits =
        (struct device_limits){.multiprocessors = multiprocessors_of(device),
                               .double_cost = 16, /* OpenCL does not say, and most are slow. */
                               .grid = {1 << 18, 1 << 16, 1 << 16},
                               .block = {as_int(sizes[0]), as_int(sizes[1]), as_int(sizes[2])},
                               .memory = long_of(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                               .largest_allocation = long_of(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                               .is_host = is_host(device)};
    return status;
}

static cl_int identify(cl_platform_id platform)
{
    char name[256], driver[256], version[512] = "";

    text_of(cl.device, CL_DEVICE_NAME, name, sizeof name);
    text_of(cl.device, CL_DRIVER_VERSION, driver, sizeof driver);
    cl.platform_info(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    return asprintf(&cl.identity, "%s\n%s\n%s", name, driver, version) < 0 ? CL_OUT_OF_HOST_MEMORY
                                                                           : 0;
}

static cl_int start_device(struct device_limits *limits)
{
    cl_platform_id platform = NULL;
    cl_int status =
        cl.device_info(cl.device, CL_DEVICE_PLATFORM, sizeof platform, (void *)&platform, NULL);
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};

    cl.capacity = capacity_of(cl.device);
    if (!status)
        status = read_limits(cl.device, limits);
    if (!status)
        status = identify(platform);
    if (!status)
        cl.context = cl.new_context(properties, 1, &cl.device, NULL, NULL, &status);
    if (!status)
        cl.queue = cl.new_queue(cl.context, cl.device,
                                settings.profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    return status;
}

/* A driver for the CPU starts a thread for each processor, and keeps the private arrays of a whole
   work-group on the stack of one.  The usual 8 MB hold too few.  Return a size that does, or 0 if
   such stacks would take over half of the addresses that the process may have. */
static size_t roomy_stack(void)
{
    const size_t roomy = 256 << 20;
    const rlim_t threads = (rlim_t)max_long(sysconf(_SC_NPROCESSORS_CONF), 1);
    struct rlimit addresses;

    return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur / 2 / threads >= roomy
               ? roomy
               : 0;
}

static enum device_presence find_and_start(int number, struct device_limits *limits, char *why,
                                           size_t size)
{
    const enum device_presence presence = load(why, size);

    if (presence != DEVICE_READY)
        return presence;
    cl.device = choose_device(number);
    if (!cl.device) {
        (void)snprintf(why, size, "there is no OpenCL device");
        return DEVICE_ABSENT;
    }
    const char *defect = is_host(cl.device) && !roomy_stack()
                             ? "is the CPU, and ulimit -v leaves its threads too little stack"
                             : defect_of(cl.device);
    if (defect) {
        (void)snprintf(why, size, "the OpenCL device %s", defect);
        return settings.names_device ? DEVICE_UNUSABLE : DEVICE_ABSENT;
    }
    const cl_int status = start_device(limits);
    if (status)
        (void)snprintf(why, size, "the OpenCL driver does not start: %s", opencl_describe(status));
    return status ? DEVICE_UNUSABLE : DEVICE_READY;
}

/* Give the threads that start from now on stacks of SIZE bytes.  Return the size before, or 0. */
static size_t set_default_stack(size_t size)
{
    pthread_attr_t attributes;
    size_t before = 0;

    if (!size || pthread_getattr_default_np(&attributes) != 0)
        return 0;
    pthread_attr_getstacksize(&attributes, &before);
    pthread_attr_setstacksize(&attributes, size);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    return before;
}

enum device_presence opencl_open(int number, struct device_limits *limits, char *why, size_t size)
{
    const size_t usual = set_default_stack(roomy_stack());
    struct signal_actions signals;

    process_lend(&signals);
    const enum device_presence presence = find_and_start(number, limits, why, size);
    process_take_back(&signals);
    set_default_stack(usual);
    return presence;
}

const char *opencl_obstacle(const struct c2cuda_region *region)
{
    const struct c2cuda_capacity *needed = &region->opencl_needs;
    const unsigned missing = needed->features & ~cl.capacity.features;

    if (missing & C2CUDA_FEATURE_DOUBLES)
        return "the OpenCL device has no doubles";
    if (missing & C2CUDA_FEATURE_SUBNORMALS)
        return "the OpenCL device has no subnormal floats";
    if (missing & C2CUDA_FEATURE_EXACT_DIVISION)
        return "the OpenCL device has no exact division or square root of floats";
    if (missing & C2CUDA_FEATURE_LONG_ATOMICS)
        return "the OpenCL device has no 64-bit atomics";
    if (needed->local_bytes > cl.capacity.local_bytes)
        return "the OpenCL device has too little local memory";
    if (needed->threads > cl.capacity.threads)
        return "the OpenCL device's work-groups are too small";
    if (needed->parameter_bytes > cl.capacity.parameter_bytes)
        return "the OpenCL device takes too few arguments";
    return NULL;
}
