/* oclgrind-division.c: Oclgrind divides floats exactly but does not say so, which would keep such
   regions from its checks.  This is preloaded to say it. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "runtime/opencl.h"

cl_int clGetDeviceInfo(cl_device_id device, cl_uint property, size_t size, void *value,
                       size_t *used)
{
    __typeof__(clGetDeviceInfo) *real = (__typeof__(real))dlsym(RTLD_NEXT, __func__);
    const cl_int status = real(device, property, size, value, used);

    if (!status && value && property == CL_DEVICE_SINGLE_FP_CONFIG)
        *(cl_ulong *)value |= CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return status;
}
