/* context.c: each device's primary context, which is its only one, and the handles that it owns. */
#include "testsuite/gpusim/driver/stream.h"
#include "testsuite/gpusim/ptx/module.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 64
};

static struct context contexts[MAX_DEVICES];

/* This thread's stack of contexts. */
static _Thread_local struct context *stack[MAX_DEPTH];
static _Thread_local unsigned depth;

struct context *current_context(void)
{
    return depth > 0 ? stack[depth - 1] : NULL;
}

static struct handle *find_handle(struct context *context, enum handle_kind kind,
                                  const void *object)
{
    for (size_t i = 0; i < context->handles.count; i++)
        if (context->handles.items[i].object == object && context->handles.items[i].kind == kind)
            return &context->handles.items[i];
    return NULL;
}

void handle_add(enum handle_kind kind, void *object)
{
    struct context *context = current_context();

    PUSH(context->handles) = (struct handle){kind, object};
}

bool handle_is_live(enum handle_kind kind, const void *object)
{
    return find_handle(current_context(), kind, object) != NULL;
}

static bool forget(struct context *context, enum handle_kind kind, const void *object)
{
    struct handle *handle = find_handle(context, kind, object);

    if (handle)
        *handle = context->handles.items[--context->handles.count];
    return handle != NULL;
}

static void destroy(struct context *context, enum handle_kind kind, void *object)
{
    if (kind == HANDLE_MODULE) {
        struct module *module = object;
        for (size_t i = 0; i < module->functions.count; i++)
            forget(context, HANDLE_FUNCTION, module->functions.items[i].kernel);
        module_free(module);
    } else if (kind == HANDLE_GRAPH || kind == HANDLE_EXECUTABLE) {
        graph_free(object);
    } else if (kind != HANDLE_FUNCTION) {
        free(object);
    }
}

CUresult handle_destroy(enum handle_kind kind, void *object)
{
    if (!forget(current_context(), kind, object))
        return CUDA_ERROR_INVALID_HANDLE;
    destroy(current_context(), kind, object);
    return CUDA_SUCCESS;
}

static void empty_context(CUdevice device)
{
    struct context *context = &contexts[device];

    order_wait(&context->all);
    while (context->handles.count > 0) {
        struct handle last = context->handles.items[--context->handles.count];
        destroy(context, last.kind, last.object);
    }
    buffers_free_all(device);
}

CUresult context_check(void)
{
    const struct context *context = current_context();

    if (!context)
        return CUDA_ERROR_INVALID_CONTEXT;
    buffers_select((int)(context - contexts));
    return context->references ? context->lasting_error : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

void context_note_error(CUresult error)
{
    if (error == CUDA_ERROR_ILLEGAL_ADDRESS || error == CUDA_ERROR_LAUNCH_TIMEOUT ||
        error == CUDA_ERROR_MISALIGNED_ADDRESS || error == CUDA_ERROR_LAUNCH_FAILED)
        for (size_t i = 0; i < COUNT(contexts); i++)
            contexts[i].lasting_error = error;
}

CUresult context_retain(CUcontext *context, CUdevice device)
{
    if (!device_exists(device))
        return CUDA_ERROR_INVALID_DEVICE;
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    if (contexts[device].references++ == 0 && settings.device_count > 1)
        log_line("context device %d", device);
    *context = &contexts[device];
    return CUDA_SUCCESS;
}

CUresult context_release(CUdevice device)
{
    if (!device_exists(device))
        return CUDA_ERROR_INVALID_DEVICE;
    if (contexts[device].references == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (--contexts[device].references == 0)
        empty_context(device);
    return CUDA_SUCCESS;
}

CUresult context_state(CUdevice device, unsigned *flags, int *active)
{
    if (!device_exists(device))
        return CUDA_ERROR_INVALID_DEVICE;
    if (!flags || !active)
        return CUDA_ERROR_INVALID_VALUE;
    *flags = 0;
    *active = contexts[device].references > 0;
    return CUDA_SUCCESS;
}

static bool is_context(CUcontext context)
{
    for (int device = 0; device_exists(device); device++)
        if (context == &contexts[device])
            return true;
    return false;
}

CUresult context_push(CUcontext context)
{
    if (!is_context(context))
        return context ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_INVALID_VALUE;
    if (depth == MAX_DEPTH)
        fault("a thread has pushed %d contexts and popped none", MAX_DEPTH);
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult context_pop(CUcontext *context)
{
    if (depth == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (context)
        *context = current_context();
    depth--;
    return CUDA_SUCCESS;
}

/* This replaces the top of the stack; null pops it. */
CUresult context_set(CUcontext context)
{
    if (context && !is_context(context))
        return CUDA_ERROR_INVALID_CONTEXT;
    depth -= depth > 0;
    return context ? context_push(context) : CUDA_SUCCESS;
}

CUresult context_get(CUcontext *context)
{
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    *context = current_context();
    return CUDA_SUCCESS;
}

CUresult context_device(CUdevice *device)
{
    if (!device)
        return CUDA_ERROR_INVALID_VALUE;
    *device = (CUdevice)(current_context() - contexts);
    return CUDA_SUCCESS;
}

static bool is_any(const struct stream *stream)
{
    (void)stream;
    return true;
}

CUresult context_wait(void)
{
    capture_forbid("cuCtxSynchronize", is_any);
    host_wait(&current_context()->all);
    return CUDA_SUCCESS;
}
