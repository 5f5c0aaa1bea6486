/* opencl-mock.c: preloaded before the ICD loader, it makes a real device seem another, and prints
   on stdout what it is asked to build.  As NVIDIA's driver seems to, it draws random numbers as it
   builds, and wants a whole pitch for each row of a copy.

   MOCK_LACKS=WORD   what the device has not got; see the uses of "lacks".
   MOCK_GPU=PREFIX   the devices whose names start so are GPUs.
   MOCK_FAIL=SYMBOL  the call of that function numbered MOCK_FAIL_AT, or else each, fails. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/opencl.h"

#define OPENCL_FUNCTION(name, symbol, result, parameters) result symbol parameters;
#include "runtime/opencl-functions.def"

cl_int clGetMemObjectInfo(cl_mem buffer, cl_uint property, size_t size, void *value, size_t *used);

#define REAL(symbol) ((__typeof__(symbol) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #symbol))

static bool is_set_to(const char *variable, const char *word)
{
    const char *value = getenv(variable);

    return value && strcmp(value, word) == 0;
}

static bool lacks(const char *word)
{
    return is_set_to("MOCK_LACKS", word);
}

static bool fails(const char *symbol)
{
    static long calls;
    const char *at = getenv("MOCK_FAIL_AT");

    if (!is_set_to("MOCK_FAIL", symbol) || (at && ++calls != strtol(at, NULL, 10)))
        return false;
    puts("mock: injected");
    return true;
}

static void erase(char *text, const char *word)
{
    char *place = strstr(text, word);

    if (place)
        memset(place, ' ', strlen(word));
}

static bool has_name(cl_device_id device, const char *prefix)
{
    char name[256] = "";

    REAL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    return prefix && strncmp(name, prefix, strlen(prefix)) == 0;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_uint property, size_t size, void *value,
                       size_t *used)
{
    const cl_int status = REAL(clGetDeviceInfo)(device, property, size, value, used);
    cl_ulong *number = value;

    if (status || !value)
        return status;
    if (property == CL_DEVICE_EXTENSIONS && lacks("doubles"))
        erase(value, "cl_khr_fp64");
    if (property == CL_DEVICE_EXTENSIONS && lacks("atomics"))
        erase(value, "cl_khr_int64_extended_atomics");
    if (property == CL_DEVICE_SINGLE_FP_CONFIG && lacks("subnormals"))
        *number &= ~(cl_ulong)CL_FP_DENORM;
    if (property == CL_DEVICE_SINGLE_FP_CONFIG && lacks("division"))
        *number &= ~(cl_ulong)CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (property == CL_DEVICE_LOCAL_MEM_SIZE && lacks("local-memory"))
        *number = 16;
    if (property == CL_DEVICE_MAX_WORK_GROUP_SIZE && lacks("threads"))
        *number = 8;
    if (property == CL_DEVICE_MAX_PARAMETER_SIZE && lacks("parameters"))
        *number = 32;
    if (property == CL_DEVICE_OPENCL_C_VERSION && lacks("version"))
        (void)snprintf(value, size, "OpenCL C 1.1");
    if (property == CL_DEVICE_TYPE && has_name(device, getenv("MOCK_GPU")))
        *number = CL_DEVICE_TYPE_GPU;
    if (property == CL_DEVICE_MAX_COMPUTE_UNITS && has_name(device, getenv("MOCK_GPU")))
        *(cl_uint *)value = 2000;
    return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint property,
                                size_t size, void *value, size_t *used)
{
    const cl_int status =
        REAL(clGetKernelWorkGroupInfo)(kernel, device, property, size, value, used);

    if (property == CL_KERNEL_WORK_GROUP_SIZE && (lacks("threads") || lacks("registers")))
        *(size_t *)value = 8;
    return status;
}

cl_context clCreateContext(const intptr_t *properties, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status)
{
    char name[256] = "";

    clGetDeviceInfo(devices[0], CL_DEVICE_NAME, sizeof name, name, NULL);
    printf("mock: device %s\n", name);
    *status = CL_OUT_OF_RESOURCES;
    return fails(__func__)
               ? NULL
               : REAL(clCreateContext)(properties, count, devices, notify, data, status);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *sizes, cl_int *status)
{
    const char *wrong = "#error mock\n";

    puts("mock: source");
    return REAL(clCreateProgramWithSource)(context, count, fails(__func__) ? &wrong : texts, sizes,
                                           status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status)
{
    puts("mock: binary");
    *status = CL_OUT_OF_RESOURCES;
    return fails(__func__) ? NULL
                           : REAL(clCreateProgramWithBinary)(context, count, devices, sizes,
                                                             binaries, statuses, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data)
{
    printf("mock: options %s\n", options);
    (void)random();
    if (lacks("parameter-facts") && strstr(options, "-cl-kernel-arg-info"))
        return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_mem clCreateBuffer(cl_context context, cl_ulong flags, size_t size, void *host, cl_int *status)
{
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return fails(__func__) ? NULL : REAL(clCreateBuffer)(context, flags, size, host, status);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_uint blocks, size_t offset,
                            size_t size, const void *host, cl_uint count, const cl_event *after,
                            cl_event *event)
{
    return fails(__func__) ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                           : REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, host,
                                                        count, after, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_uint blocks, size_t offset,
                           size_t size, void *host, cl_uint count, const cl_event *after,
                           cl_event *event)
{
    return fails(__func__) ? CL_OUT_OF_RESOURCES
                           : REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, host,
                                                       count, after, event);
}

static bool holds_rows(cl_mem buffer, const size_t *start, const size_t *size, size_t pitch)
{
    const cl_uint size_property = 0x1102;
    size_t room = 0;

    REAL(clGetMemObjectInfo)(buffer, size_property, sizeof room, &room, NULL);
    puts("mock: rows");
    return start[0] + (start[1] + size[1]) * pitch <= room;
}

#define MOVE_ROWS(symbol, host_type)                                                               \
    cl_int symbol(cl_command_queue queue, cl_mem buffer, cl_uint blocks, const size_t *start,      \
                  const size_t *host_start, const size_t *size, size_t pitch, size_t slice,        \
                  size_t host_pitch, size_t host_slice, host_type host, cl_uint count,             \
                  const cl_event *after, cl_event *event)                                          \
    {                                                                                              \
        return holds_rows(buffer, start, size, pitch)                                              \
                   ? REAL(symbol)(queue, buffer, blocks, start, host_start, size, pitch, slice,    \
                                  host_pitch, host_slice, host, count, after, event)               \
                   : CL_OUT_OF_RESOURCES;                                                          \
    }

MOVE_ROWS(clEnqueueWriteBufferRect, const void *)
MOVE_ROWS(clEnqueueReadBufferRect, void *)

/* A launch that clGetEventInfo is to report as failed does nothing, though the queue goes on. */
static cl_event failed_launch;

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *first, const size_t *all, const size_t *group,
                              cl_uint count, const cl_event *after, cl_event *event)
{
    if (fails(__func__))
        return CL_OUT_OF_RESOURCES;
    if (!fails("kernel"))
        return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, first, all, group, count, after,
                                            event);
    const cl_int status = REAL(clEnqueueMarkerWithWaitList)(queue, count, after, event);
    failed_launch = *event;
    return status;
}

cl_int clGetEventInfo(cl_event event, cl_uint property, size_t size, void *value, size_t *used)
{
    const cl_int status = REAL(clGetEventInfo)(event, property, size, value, used);

    if (event == failed_launch && *(cl_int *)value == CL_COMPLETE)
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return status;
}
