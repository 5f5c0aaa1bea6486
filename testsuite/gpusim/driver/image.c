/* image.c: loading modules, from fatbins or from PTX text. */
#include "testsuite/gpusim/driver/driver.h"
#include "testsuite/gpusim/ptx/module.h"

#include <stdio.h>

enum {
    ENTRY_PTX = 1,
    ENTRY_CUBIN = 2
};

enum {
    OPTION_ERROR_LOG = 5,
    OPTION_ERROR_LOG_SIZE = 6
};

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct fatbin_entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unused[3], architecture;
};

struct text {
    const char *start;
    size_t length;
};

/* Find the oldest PTX in the fatbin IMAGE, which needs the fewest instructions. */
static CUresult find_ptx(const char *image, struct text *ptx)
{
    struct fatbin_header header;
    struct fatbin_entry entry;
    uint32_t oldest = ARCHITECTURE + 1;
    bool has_cubin = false;

    memcpy(&header, image, sizeof header);
    image += header.header_size;
    for (uint64_t at = 0; at + sizeof entry <= header.size; at += entry.header_size + entry.size) {
        memcpy(&entry, image + at, sizeof entry);
        if (entry.header_size < sizeof entry || entry.size > header.size ||
            at + entry.header_size + entry.size > header.size)
            return CUDA_ERROR_INVALID_IMAGE;
        has_cubin |= entry.kind == ENTRY_CUBIN && entry.architecture == ARCHITECTURE;
        if (entry.kind == ENTRY_PTX && entry.architecture < oldest) {
            oldest = entry.architecture;
            *ptx = (struct text){image + at + entry.header_size, entry.size};
        }
    }
    if (!ptx->start && has_cubin)
        fault("the fatbin has machine code but no PTX for compute_%d or older", ARCHITECTURE);
    return ptx->start ? CUDA_SUCCESS : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static bool is_ptx(struct text text)
{
    static const char sign[] = ".version";

    for (size_t i = 0; i < text.length; i++) {
        if ((text.start[i] < ' ' || text.start[i] > '~') && text.start[i] != '\n' &&
            text.start[i] != '\t' && text.start[i] != '\r')
            return false;
        if (text.length - i >= sizeof sign && strncmp(text.start + i, sign, sizeof sign - 1) == 0)
            return true;
    }
    return false;
}

static CUresult find_text(const char *image, struct text *ptx)
{
    static const char fatbin_magic[] = "\x50\xed\x55\xba";

    if (strncmp(image, fatbin_magic, sizeof fatbin_magic - 1) != 0) {
        *ptx = (struct text){image, strlen(image)};
        return is_ptx(*ptx) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
    }
    CUresult result = find_ptx(image, ptx);
    if (!result && !is_ptx(*ptx))
        fault("the fatbin's PTX is compressed; give nvcc --no-compress");
    return result;
}

static uint64_t constant_size(const struct module *module)
{
    uint64_t size = 0;

    for (size_t i = 0; i < module->variables.count; i++)
        if (module->variables.items[i].space == SPACE_CONSTANT)
            size += module->variables.items[i].declaration.size;
    return size;
}

CUresult image_load(CUmodule *module, const void *image)
{
    struct text ptx = {0};

    if (!module || !image)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult result = find_text(image, &ptx);
    if (result)
        return result;
    struct module *loaded = module_new(ptx.start, ptx.length);
    if (constant_size(loaded) > MAX_CONSTANT) {
        module_free(loaded);
        return CUDA_ERROR_INVALID_PTX;
    }
    handle_add(HANDLE_MODULE, loaded);
    *module = loaded;
    return CUDA_SUCCESS;
}

CUresult image_load_with(CUmodule *module, const void *image, unsigned count, CUjit_option *options,
                         void **values)
{
    char *log = NULL;
    size_t log_size = 0;

    for (unsigned i = 0; i < count; i++)
        if (options[i] == OPTION_ERROR_LOG)
            log = values[i];
        else if (options[i] == OPTION_ERROR_LOG_SIZE)
            log_size = (uintptr_t)values[i];
        else
            fault("unsupported option %u for a module", options[i]);
    CUresult result = image_load(module, image);
    if (log && result == CUDA_ERROR_INVALID_PTX)
        snprintf(log, log_size, "ptxas error   : File uses too much global constant data\n");
    return result;
}

CUresult image_unload(CUmodule module)
{
    return handle_destroy(HANDLE_MODULE, module);
}

static CUresult prepare(const struct module *module, struct function *entry)
{
    struct kernel *kernel = decode_kernel(module, entry);

    if (kernel->parameter_size > MAX_PARAMETERS || kernel->static_shared_size > MAX_SHARED) {
        kernel_free(kernel);
        return CUDA_ERROR_INVALID_PTX;
    }
    kernel->max_dynamic_shared = MAX_SHARED - (int)kernel->static_shared_size;
    entry->kernel = kernel;
    handle_add(HANDLE_FUNCTION, kernel);
    return CUDA_SUCCESS;
}

CUresult image_function(CUfunction *function, CUmodule module, const char *name)
{
    if (!function || !name)
        return CUDA_ERROR_INVALID_VALUE;
    if (!handle_is_live(HANDLE_MODULE, module))
        return CUDA_ERROR_INVALID_HANDLE;
    struct function *entry = module_function(module, name);
    if (!entry || !entry->is_entry)
        return CUDA_ERROR_NOT_FOUND;
    CUresult result = entry->kernel ? CUDA_SUCCESS : prepare(module, entry);
    *function = entry->kernel;
    return result;
}

CUresult image_variable(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    if (!name || (!address && !size))
        return CUDA_ERROR_INVALID_VALUE;
    if (!handle_is_live(HANDLE_MODULE, module))
        return CUDA_ERROR_INVALID_HANDLE;
    const struct variable *variable = module_variable(module, name);
    if (!variable || !variable->buffer)
        return CUDA_ERROR_NOT_FOUND;
    if (address)
        *address = variable->buffer->base;
    if (size)
        *size = variable->buffer->size;
    return CUDA_SUCCESS;
}
