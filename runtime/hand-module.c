/* SPDX-License-Identifier: MIT-0 */
/* hand-module.c: choosing a device for hand-written code, loading it, and finding its kernels. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/hand.h"
#include "runtime/settings.h"
#include "runtime/util.h"

/* What the caller has for one back end: a FILE, or SIZE BYTES, or neither. */
struct offer {
    const struct hand_backend *backend;
    const char *file;
    const void *bytes;
    size_t size;
};

enum {
    OFFER_COUNT = 2
};

/* A copy with a null byte after it, and aligned as a driver needs. */
struct code {
    char *bytes;
    size_t size;
};

static const char *name_of(const struct offer *offer)
{
    return offer->file ? offer->file : "(memory)";
}

/* As for a region, a named target is the only device that is tried. */
static c2cuda_status choose(const struct offer offers[OFFER_COUNT], const struct offer **out)
{
    const char *obstacles[OFFER_COUNT] = {NULL};
    int count = 0;
    bool has_code = false;

    for (*out = offers; *out < offers + OFFER_COUNT; ++*out) {
        const enum c2cuda_target target = (*out)->backend->target;

        if (!(*out)->file && !(*out)->bytes)
            continue;
        has_code = true;
        if (settings.target != C2CUDA_TARGET_AUTO && settings.target != target)
            continue;
        obstacles[count] = device_start(device_of(target));
        if (!obstacles[count++])
            return C2CUDA_OK;
    }
    *out = NULL;
    if (!has_code)
        return hand_fail(C2CUDA_BAD_ARGUMENT, "there is no code to load");
    if (!count)
        return hand_fail(C2CUDA_NO_DEVICE, "C2CUDA_TARGET is %s, and there is no code for that",
                         target_name(settings.target));
    if (count == 1 || obstacles[0] == obstacles[1])
        return hand_fail(C2CUDA_NO_DEVICE, "%s", obstacles[0]);
    return hand_fail(C2CUDA_NO_DEVICE, "%s, and %s", obstacles[0], obstacles[1]);
}

static bool make_room(struct code *code, size_t size)
{
    code->bytes = size < PTRDIFF_MAX ? calloc(1, size + 1) : NULL;
    return code->bytes;
}

static c2cuda_status cannot_read(const char *path, const char *why)
{
    return hand_fail(C2CUDA_BAD_FILE, "cannot read %s: %s", path, why);
}

static c2cuda_status read_open_file(int file, const char *path, struct code *code)
{
    struct stat facts;

    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return cannot_read(path, "it is not a regular file");
    if (!make_room(code, (size_t)facts.st_size))
        return hand_out_of_memory();
    for (ssize_t length = 1; length; code->size += (size_t)length) {
        length = TEMP_FAILURE_RETRY(
            read(file, code->bytes + code->size, (size_t)facts.st_size - code->size));
        if (length < 0)
            return cannot_read(path, strerror(errno));
    }
    return C2CUDA_OK;
}

/* The caller frees CODE's bytes, even after a failure. */
static c2cuda_status fetch(const struct offer *offer, struct code *code)
{
    if (!offer->file) {
        if (!make_room(code, offer->size))
            return hand_out_of_memory();
        memcpy(code->bytes, offer->bytes, code->size = offer->size);
        return C2CUDA_OK;
    }
    const int file = open(offer->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return cannot_read(offer->file, strerror(errno));
    const c2cuda_status status = read_open_file(file, offer->file, code);
    close(file);
    return status;
}

static c2cuda_status give_to_driver(struct errand *errand, c2cuda_module *module, const char *code)
{
    char *log = NULL;
    const device_status loaded = module->backend->load(code, &module->handle, &log);
    const c2cuda_status status =
        errand_check(errand, channel_check(errand->channel, "load the code", loaded), module->name);
    size_t length = log ? strlen(log) : 0;

    while (length && log[length - 1] == '\n')
        length--;
    if (status && length)
        hand_fail(status, "%s\n%.*s", c2cuda_message(), (int)length, log);
    free(log);
    return status;
}

static c2cuda_status make_module(struct errand *errand, const struct offer *offer, struct code code,
                                 c2cuda_module **out)
{
    const char *name = name_of(offer);
    const char *defect = offer->backend->defect(code.bytes, code.size);

    if (defect)
        return hand_fail(C2CUDA_BAD_MODULE, "%s %s", name, defect);
    c2cuda_module *module = malloc(sizeof *module + strlen(name) + 1);
    if (!module)
        return hand_out_of_memory();
    *module = (c2cuda_module){.backend = offer->backend,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .uploads = {.file = module->name, .function = "c2cuda_upload"},
                              .downloads = {.file = module->name, .function = "c2cuda_download"}};
    memcpy(module->name, name, strlen(name) + 1);
    c2cuda_status status = errand_enter(errand, offer->backend);
    if (!status)
        status = give_to_driver(errand, module, code.bytes);
    if (status)
        free(module);
    else
        *out = module;
    return status;
}

static c2cuda_status load(c2cuda_module **module, const struct offer offers[OFFER_COUNT])
{
    struct errand errand;
    const struct offer *offer = NULL;
    struct code code = {0};

    errand_begin(&errand);
    if (!module)
        return errand_end(
            &errand, hand_fail(C2CUDA_BAD_ARGUMENT, "there is nowhere to put the module"), NULL);
    *module = NULL;
    c2cuda_status status = choose(offers, &offer);
    if (offer)
        status = fetch(offer, &code);
    if (offer && !status)
        status = make_module(&errand, offer, code, module);
    free(code.bytes);
    return errand_end(&errand, status, NULL);
}

c2cuda_status c2cuda_load(c2cuda_module **module, const char *cuda_file, const char *opencl_file)
{
    const struct offer offers[] = {{&cuda_hand_backend, .file = cuda_file},
                                   {&opencl_hand_backend, .file = opencl_file}};

    return load(module, offers);
}

c2cuda_status c2cuda_load_memory(c2cuda_module **module, const void *cuda_code, size_t cuda_size,
                                 const void *opencl_code, size_t opencl_size)
{
    const struct offer offers[] = {{&cuda_hand_backend, NULL, cuda_code, cuda_size},
                                   {&opencl_hand_backend, NULL, opencl_code, opencl_size}};

    return load(module, offers);
}

const char *c2cuda_target_of(const c2cuda_module *module)
{
    return module ? target_name(module->backend->target) : "";
}

bool hand_add_parameter(struct hand_kernel *kernel, struct parameter parameter)
{
    struct parameter *parameters = with_room(kernel->parameters, &kernel->parameter_room,
                                             kernel->parameter_count + 1, sizeof parameter);

    if (!parameters)
        return false;
    kernel->parameters = parameters;
    parameters[kernel->parameter_count++] = parameter;
    return true;
}

static void drop_kernel(const struct errand *errand, struct hand_kernel *kernel)
{
    if (errand->channel && errand->backend->forget && kernel->kernel.handle)
        errand->backend->forget(kernel);
    free(kernel->parameters);
    free(kernel);
}

/* Put the kernel NAME first in MODULE's list. */
static c2cuda_status add_kernel(struct errand *errand, c2cuda_module *module, const char *name)
{
    struct hand_kernel *kernel = calloc(1, sizeof *kernel + strlen(name) + 1);

    if (!kernel)
        return hand_out_of_memory();
    memcpy(kernel->name, name, strlen(name) + 1);
    const device_status found = module->backend->find(module->handle, kernel);
    if (!found) {
        kernel->account = (struct c2cuda_region){.file = module->name, .function = kernel->name};
        kernel->next = module->kernels;
        module->kernels = kernel;
        return C2CUDA_OK;
    }
    drop_kernel(errand, kernel);
    if (module->backend->classify(found) == C2CUDA_NO_KERNEL)
        return hand_fail(C2CUDA_NO_KERNEL, "%s has no kernel '%s'; %s", module->name, name,
                         module->backend->naming_hint);
    return errand_check(errand, channel_check(errand->channel, "load the kernel", found), name);
}

c2cuda_status hand_find_kernel(struct errand *errand, c2cuda_module *module, const char *name,
                               struct hand_kernel **out)
{
    pthread_mutex_lock(&module->lock);
    struct hand_kernel *known = module->kernels;
    while (known && strcmp(known->name, name) != 0)
        known = known->next;
    const c2cuda_status status = known ? C2CUDA_OK : add_kernel(errand, module, name);
    *out = known || status ? known : module->kernels;
    pthread_mutex_unlock(&module->lock);
    return status;
}

/* The pool's idle buffers go too, since the module's calls have filled it. */
void c2cuda_release(c2cuda_module *module)
{
    struct errand errand;

    if (!module)
        return;
    errand_begin(&errand);
    errand_try_entering(&errand, module->backend);
    for (c2cuda_buffer *buffer; (buffer = module->buffers); hand_drop_buffer(&errand, buffer))
        module->buffers = buffer->next;
    for (struct hand_kernel *kernel; (kernel = module->kernels); drop_kernel(&errand, kernel))
        module->kernels = kernel->next;
    if (errand.channel) {
        module->backend->unload(module->handle);
        pool_drop_buffers(errand.channel->device);
    }
    free(module);
    errand_end(&errand, C2CUDA_OK, NULL);
}
