/* SPDX-License-Identifier: MIT-0 */
/* cuda-hand.c: CUDA's operations for hand-written kernels. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda-driver.h"
#include "runtime/hand.h"
#include "runtime/util.h"

enum {
    LOG_SIZE = 16 << 10
};

static bool fits(uint64_t offset, uint64_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

/* A cubin ends with its tables of sections and of segments. */
static bool is_whole_cubin(const char *code, size_t size)
{
    Elf64_Ehdr header;

    if (size < sizeof header)
        return false;
    memcpy(&header, code, sizeof header);
    return fits(header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize, size) &&
           fits(header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize, size);
}

/* The driver is not told the size, and would read beyond a file that has been cut short. */
static const char *defect(const char *code, size_t size)
{
    const size_t fatbin_size = size < FATBIN_HEADER_SIZE ? 0 : cuda_fatbin_size(code);
    uint16_t machine;

    if (fatbin_size)
        return fatbin_size <= size ? NULL : "is a fatbin that has been cut short";
    if (strncmp(code, ELFMAG, SELFMAG) != 0)
        return strstr(code, ".version") && strstr(code, ".target")
                   ? NULL
                   : "is not a fatbin, a cubin or PTX; nvcc -fatbin makes one of CUDA source";
    if (!is_whole_cubin(code, size))
        return "is a cubin that has been cut short";
    memcpy(&machine, code + offsetof(Elf64_Ehdr, e_machine), sizeof machine);
    return machine == EM_CUDA ? NULL : "holds code for the host; give nvcc -fatbin, not -c";
}

static c2cuda_status classify(device_status status)
{
    switch (status) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return C2CUDA_NO_MEMORY;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_SOURCE:
        return C2CUDA_BAD_MODULE;
    case CUDA_ERROR_NOT_FOUND:
        return C2CUDA_NO_KERNEL;
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        return C2CUDA_BAD_SHAPE;
    default:
        return C2CUDA_DEVICE_FAILED;
    }
}

static device_status load(const char *code, void **module, char **log)
{
    const struct cuda_driver *driver = cuda_driver();

    *log = driver->load_module_with ? calloc(1, LOG_SIZE + 1) : NULL;
    if (!*log)
        return driver->load_module(module, code);
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {*log, (void *)LOG_SIZE};
    return driver->load_module_with(module, code, COUNT(options), options, values);
}

static void unload(void *module)
{
    if (cuda_driver()->unload_module)
        cuda_driver()->unload_module(module);
}

/* The driver gives no count, but refuses the index after the last. */
static device_status read_parameters(struct hand_kernel *kernel)
{
    for (;;) {
        size_t offset, size;
        const CUresult status = cuda_driver()->parameter_info(
            kernel->kernel.handle, (size_t)kernel->parameter_count, &offset, &size);

        if (status)
            return status == CUDA_ERROR_INVALID_VALUE ? 0 : status;
        if (!hand_add_parameter(kernel, (struct parameter){PARAMETER_UNKNOWN, size}))
            return CUDA_ERROR_OUT_OF_MEMORY;
    }
}

static device_status find(void *module, struct hand_kernel *kernel)
{
    const CUresult status = cuda_get_kernel(module, kernel->name, &kernel->kernel);

    kernel->knows_parameters = cuda_driver()->parameter_info;
    return status || !kernel->knows_parameters ? status : read_parameters(kernel);
}

static device_status allow_shared(struct hand_kernel *kernel, size_t size)
{
    const struct cuda_driver *driver = cuda_driver();

    if (!driver->set_function_attribute)
        return 0; /* The launch will tell. */
    return driver->set_function_attribute(
        kernel->kernel.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)size);
}

const struct hand_backend cuda_hand_backend = {
    .target = C2CUDA_TARGET_CUDA,
    .limits_grid = true,
    .naming_hint = "declare it extern \"C\" __global__",
    .defect = defect,
    .classify = classify,
    .load = load,
    .unload = unload,
    .find = find,
    .allow_shared = allow_shared,
};
