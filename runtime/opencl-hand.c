/* SPDX-License-Identifier: MIT-0 */
/* opencl-hand.c: OpenCL's operations for hand-written kernels.  They bypass the cache of programs,
   which would miss a change in an included file, and whose binaries do not describe parameters. */
#include <string.h>

#include "runtime/hand.h"
#include "runtime/opencl.h"
#include "runtime/process.h"

static const char *defect(const char *code, size_t size)
{
    const size_t length = strlen(code);

    return length && length + 1 >= size ? NULL : "is not OpenCL C source";
}

static c2cuda_status classify(device_status status)
{
    switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
    case CL_OUT_OF_HOST_MEMORY:
        return C2CUDA_NO_MEMORY;
    case CL_BUILD_PROGRAM_FAILURE:
    case OPENCL_GROUP_TOO_LARGE:
    case OPENCL_TOO_MUCH_LOCAL_MEMORY:
        return C2CUDA_BAD_MODULE;
    case CL_INVALID_KERNEL_NAME:
        return C2CUDA_NO_KERNEL;
    case CL_INVALID_ARG_SIZE:
        return C2CUDA_BAD_ARGUMENT;
    case CL_INVALID_WORK_GROUP_SIZE:
        return C2CUDA_BAD_SHAPE;
    default:
        return C2CUDA_DEVICE_FAILED;
    }
}

static device_status load(const char *code, void **module, char **log)
{
    cl_int status = 0;
    cl_program program = cl.program_of_source(cl.context, 1, &code, NULL, &status);
    struct signal_actions signals;

    if (status)
        return status;
    process_lend(&signals);
    status = cl.build(program, 1, &cl.device, "-cl-kernel-arg-info", NULL, NULL);
    /* With that option, NVIDIA's compiler seems to fail on a kernel without parameters. */
    if (status == CL_BUILD_PROGRAM_FAILURE)
        status = cl.build(program, 1, &cl.device, "", NULL, NULL);
    process_take_back(&signals);
    if (!status) {
        *module = program;
        return 0;
    }
    *log = opencl_build_log(program);
    cl.release_program(program);
    opencl_forget_build_error();
    return status;
}

static void unload(void *module)
{
    cl.release_program(module);
}

/* A driver would take a value for the handle of a buffer, and crash. */
static enum parameter_kind kind_of(cl_kernel kernel, cl_uint index)
{
    cl_uint space = 0;

    if (cl.parameter_info(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                          NULL))
        return PARAMETER_UNKNOWN;
    return space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? PARAMETER_VALUE
           : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? PARAMETER_SHARED
                                                  : PARAMETER_POINTER;
}

static device_status find(void *module, struct hand_kernel *kernel)
{
    cl_int status = 0;
    cl_kernel handle = cl.new_kernel(module, kernel->name, &status);
    struct opencl_fit fit = {0};
    cl_uint count = 0;

    if (status)
        return status;
    status = opencl_measure(handle, &fit);
    if (!status)
        status = cl.kernel_facts(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; i < count && !status; i++)
        if (!hand_add_parameter(kernel, (struct parameter){kind_of(handle, i), 0}))
            status = CL_OUT_OF_HOST_MEMORY;
    kernel->kernel = (struct kernel){.handle = handle, .max_threads = (int)fit.most_threads};
    memcpy(kernel->only_block, fit.only_group, sizeof kernel->only_block);
    kernel->shared_room = (size_t)cl.capacity.local_bytes - fit.local_bytes;
    kernel->knows_parameters = true;
    return status;
}

static void forget(struct hand_kernel *kernel)
{
    cl.release_kernel(kernel->kernel.handle);
}

const struct hand_backend opencl_hand_backend = {
    .target = C2CUDA_TARGET_OPENCL,
    .passes_shared = true,
    .naming_hint = "declare it __kernel",
    .defect = defect,
    .classify = classify,
    .load = load,
    .unload = unload,
    .find = find,
    .forget = forget,
};
