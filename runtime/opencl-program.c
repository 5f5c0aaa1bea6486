/* SPDX-License-Identifier: MIT-0 */
/* opencl-program.c: building the OpenCL text of a source file, once for each process. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/modules.h"
#include "runtime/opencl-cache.h"
#include "runtime/opencl.h"
#include "runtime/process.h"
#include "runtime/settings.h"

static _Thread_local const char *build_error = "";

const char *opencl_build_error(void)
{
    return build_error;
}

void opencl_forget_build_error(void)
{
    build_error = "";
}

char *opencl_build_log(cl_program program)
{
    size_t size = 0;

    cl.build_info(program, cl.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log && !cl.build_info(program, cl.device, CL_PROGRAM_BUILD_LOG, size, log, NULL))
        return log;
    free(log);
    return NULL;
}

static void note_first_error(struct module *program)
{
    char *log = opencl_build_log(program->handle);

    if (log) {
        const char *error = strstr(log, "error");
        const char *start = error ? error : log;

        (void)snprintf(program->error, sizeof program->error, "%.*s", (int)strcspn(start, "\n"),
                       start);
    }
    free(log);
}

/* Build PROGRAM's new handle, and release it if that fails. */
static cl_int build(struct module *program, const char *options)
{
    const cl_int status = cl.build(program->handle, 1, &cl.device, options, NULL, NULL);

    if (status) {
        note_first_error(program);
        cl.release_program(program->handle);
    }
    return status;
}

static bool build_from_cache(struct module *program, const char *options, const char *key)
{
    size_t size = 0;
    unsigned char *binary = opencl_cache_find(settings.opencl_cache, key, &size);
    cl_int status = 0;

    if (!binary)
        return false;
    program->handle = cl.program_of_binary(cl.context, 1, &cl.device, &size,
                                           (const unsigned char **)&binary, NULL, &status);
    free(binary);
    return !status && !build(program, options);
}

static cl_int build_from_source(struct module *program, const char *options)
{
    const char *source = program->image;
    cl_int status = 0;

    program->handle = cl.program_of_source(cl.context, 1, &source, NULL, &status);
    return status ? status : build(program, options);
}

static void add_to_cache(cl_program program, const char *key)
{
    size_t size = 0;

    if (cl.program_info(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || !size)
        return;
    unsigned char *binary = malloc(size);
    if (binary &&
        !cl.program_info(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL))
        opencl_cache_add(settings.opencl_cache, key, binary, size);
    free(binary);
}

/* PoCL 3.1 gives wrong results for some kernels with barriers, if they are optimised before it has
   made loops over their threads. */
static bool must_stay_plain(const char *source)
{
    return strstr(cl.identity, "PoCL") && strstr(source, "reqd_work_group_size");
}

static cl_int make_handle(struct module *program)
{
    const struct c2cuda_capacity *has = &cl.capacity;
    char options[256], *key;

    (void)snprintf(
        options, sizeof options,
        "-cl-std=CL1.2 -w -D DEVICE_FEATURES=%u -D DEVICE_LOCAL_BYTES=%d -D DEVICE_THREADS=%d "
        "-D DEVICE_PARAMETER_BYTES=%d%s%s",
        has->features, has->local_bytes, has->threads, has->parameter_bytes,
        has->features & C2CUDA_FEATURE_EXACT_DIVISION ? " -cl-fp32-correctly-rounded-divide-sqrt"
                                                      : "",
        must_stay_plain(program->image) ? " -cl-opt-disable" : "");
    if (!settings.opencl_cache || !opencl_cache_prepare(settings.opencl_cache) ||
        asprintf(&key, "%s\n%s\n%s", cl.identity, options, program->image) < 0)
        return build_from_source(program, options);

    cl_int status = 0;
    if (!build_from_cache(program, options, key)) {
        status = build_from_source(program, options);
        if (!status)
            add_to_cache(program->handle, key);
    }
    free(key);
    return status;
}

static cl_int load_program(const char *source, cl_program *out)
{
    static struct modules programs = {make_handle, CL_OUT_OF_HOST_MEMORY, PTHREAD_MUTEX_INITIALIZER,
                                      NULL};
    const struct module *program = NULL;
    const cl_int status = modules_load(&programs, source, strlen(source) + 1, &program);

    if (program)
        build_error = program->error;
    *out = program && !status ? program->handle : NULL;
    return status;
}

/* A kernel may fit the device as it was written, and not as it was compiled. */
device_status opencl_measure(cl_kernel kernel, struct opencl_fit *fit)
{
    size_t *only = fit->only_group;
    cl_int status = cl.kernel_info(kernel, cl.device, CL_KERNEL_WORK_GROUP_SIZE,
                                   sizeof fit->most_threads, &fit->most_threads, NULL);

    if (!status)
        status = cl.kernel_info(kernel, cl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                sizeof fit->only_group, only, NULL);
    if (!status)
        status = cl.kernel_info(kernel, cl.device, CL_KERNEL_LOCAL_MEM_SIZE,
                                sizeof fit->local_bytes, &fit->local_bytes, NULL);
    if (status)
        return status;
    if (only[0] * only[1] * only[2] > fit->most_threads)
        return OPENCL_GROUP_TOO_LARGE;
    return fit->local_bytes > (cl_ulong)cl.capacity.local_bytes ? OPENCL_TOO_MUCH_LOCAL_MEMORY : 0;
}

device_status opencl_find_kernel(const struct c2cuda_region *region, int index, struct kernel *out)
{
    cl_program program = NULL;
    struct opencl_fit fit = {0};
    struct signal_actions signals;

    process_lend(&signals);
    device_status status = load_program(region->opencl_source, &program);
    process_take_back(&signals);
    if (status)
        return status;
    *out = (struct kernel){.handle = cl.new_kernel(program, region->kernel_names[index], &status)};
    if (status)
        return status;
    status = opencl_measure(out->handle, &fit);
    out->max_threads = (int)fit.most_threads;
    if (status)
        cl.release_kernel(out->handle);
    return status;
}
