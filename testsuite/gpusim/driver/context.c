/* context.c: the primary context, which is the only one, and the handles that it owns. */
#include "testsuite/gpusim/driver/driver.h"
#include "testsuite/gpusim/ptx/module.h"

#include <stdlib.h>

struct handle {
    enum handle_kind kind;
    void *object;
};

static struct context {
    unsigned references;
    CUresult lasting_error;
    VECTOR(struct handle) handles;
} primary;

/* The height of this thread's stack of contexts. */
static _Thread_local unsigned depth;

static struct handle *find_handle(enum handle_kind kind, const void *object)
{
    for (size_t i = 0; i < primary.handles.count; i++)
        if (primary.handles.items[i].object == object && primary.handles.items[i].kind == kind)
            return &primary.handles.items[i];
    return NULL;
}

void handle_add(enum handle_kind kind, void *object)
{
    PUSH(primary.handles) = (struct handle){kind, object};
}

bool handle_is_live(enum handle_kind kind, const void *object)
{
    return find_handle(kind, object) != NULL;
}

static bool forget(enum handle_kind kind, const void *object)
{
    struct handle *handle = find_handle(kind, object);

    if (handle)
        *handle = primary.handles.items[--primary.handles.count];
    return handle != NULL;
}

static void destroy(enum handle_kind kind, void *object)
{
    if (kind == HANDLE_MODULE) {
        struct module *module = object;
        for (size_t i = 0; i < module->functions.count; i++)
            forget(HANDLE_FUNCTION, module->functions.items[i].kernel);
        module_free(module);
    } else if (kind != HANDLE_FUNCTION) {
        free(object);
    }
}

CUresult handle_destroy(enum handle_kind kind, void *object)
{
    if (!forget(kind, object))
        return CUDA_ERROR_INVALID_HANDLE;
    destroy(kind, object);
    return CUDA_SUCCESS;
}

static void empty_context(void)
{
    while (primary.handles.count > 0) {
        struct handle last = primary.handles.items[--primary.handles.count];
        destroy(last.kind, last.object);
    }
    buffers_free_all();
}

CUresult context_check(void)
{
    if (depth == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    return primary.references ? primary.lasting_error : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

void context_note_error(CUresult error)
{
    if (error == CUDA_ERROR_ILLEGAL_ADDRESS || error == CUDA_ERROR_LAUNCH_TIMEOUT ||
        error == CUDA_ERROR_MISALIGNED_ADDRESS || error == CUDA_ERROR_LAUNCH_FAILED)
        primary.lasting_error = error;
}

CUresult context_retain(CUcontext *context, CUdevice device)
{
    if (device != 0)
        return CUDA_ERROR_INVALID_DEVICE;
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    primary.references++;
    *context = &primary;
    return CUDA_SUCCESS;
}

CUresult context_release(CUdevice device)
{
    if (device != 0)
        return CUDA_ERROR_INVALID_DEVICE;
    if (primary.references == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (--primary.references == 0)
        empty_context();
    return CUDA_SUCCESS;
}

CUresult context_state(CUdevice device, unsigned *flags, int *active)
{
    if (device != 0)
        return CUDA_ERROR_INVALID_DEVICE;
    if (!flags || !active)
        return CUDA_ERROR_INVALID_VALUE;
    *flags = 0;
    *active = primary.references > 0;
    return CUDA_SUCCESS;
}

CUresult context_push(CUcontext context)
{
    if (context != &primary)
        return context ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_INVALID_VALUE;
    depth++;
    return CUDA_SUCCESS;
}

CUresult context_pop(CUcontext *context)
{
    if (depth == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    depth--;
    if (context)
        *context = &primary;
    return CUDA_SUCCESS;
}

/* This replaces the top of the stack; null pops it. */
CUresult context_set(CUcontext context)
{
    if (context && context != &primary)
        return CUDA_ERROR_INVALID_CONTEXT;
    depth = depth - (depth > 0) + (context != NULL);
    return CUDA_SUCCESS;
}

CUresult context_get(CUcontext *context)
{
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    *context = depth > 0 ? &primary : NULL;
    return CUDA_SUCCESS;
}

CUresult context_wait(void)
{
    run_counters.synchronisations++;
    return CUDA_SUCCESS;
}
