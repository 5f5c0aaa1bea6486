/* device.c: starting the driver, naming its errors, and describing its devices. */
#include "testsuite/gpusim/driver/driver.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DRIVER_VERSION = 13000
};

static enum {
    UNSTARTED,
    RUNNING,
    FORKED,
    EXITING
} state;

static void note_exit(void)
{
    if (state != RUNNING)
        return;
    state = EXITING;
    report_write();
}

void driver_forked(void)
{
    if (state == RUNNING)
        state = FORKED;
}

CUresult driver_check(void)
{
    if (state == EXITING)
        return CUDA_ERROR_DEINITIALIZED;
    return state == RUNNING ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult driver_init(unsigned flags)
{
    if (flags != 0)
        return CUDA_ERROR_INVALID_VALUE;
    if (state != UNSTARTED)
        return driver_check();
    if (settings.device_count == 0)
        return CUDA_ERROR_NO_DEVICE;
    if (!buffers_start() || atexit(note_exit) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    state = RUNNING;
    return CUDA_SUCCESS;
}

static CUresult give(int *destination, int value)
{
    if (!destination)
        return CUDA_ERROR_INVALID_VALUE;
    *destination = value;
    return CUDA_SUCCESS;
}

CUresult driver_version(int *version)
{
    return give(version, DRIVER_VERSION);
}

static CUresult error_text(CUresult error, bool as_name, const char **text)
{
    static const struct {
        CUresult code;
        const char *name, *description;
    } results[] = {
#define RESULT(name, code, description) {name, #name, description},
#include "testsuite/gpusim/driver/errors.def"
#undef RESULT
    };

    if (!text)
        return CUDA_ERROR_INVALID_VALUE;
    *text = NULL;
    for (size_t i = 0; i < COUNT(results); i++)
        if (results[i].code == error)
            *text = as_name ? results[i].name : results[i].description;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult error_name(CUresult error, const char **text)
{
    return error_text(error, true, text);
}

CUresult error_description(CUresult error, const char **text)
{
    return error_text(error, false, text);
}

CUresult device_get(CUdevice *device, int ordinal)
{
    return device_exists(ordinal) ? give(device, ordinal) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult device_count(int *count)
{
    return give(count, settings.device_count);
}

CUresult device_name(char *name, int size, CUdevice device)
{
    if (!device_exists(device))
        return CUDA_ERROR_INVALID_DEVICE;
    if (!name || size <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    if (settings.device_count == 1)
        snprintf(name, (size_t)size, "gpusim");
    else
        snprintf(name, (size_t)size, "gpusim %d", device);
    return CUDA_SUCCESS;
}

CUresult device_attribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    const struct {
        CUdevice_attribute code;
        int value;
    } attributes[] = {
#define ATTRIBUTE(name, code, setting) {code, (int)(setting)},
#include "testsuite/gpusim/driver/attributes.def"
#undef ATTRIBUTE
    };

    if (!device_exists(device))
        return CUDA_ERROR_INVALID_DEVICE;
    for (size_t i = 0; i < COUNT(attributes); i++)
        if (attributes[i].code == attribute)
            return give(value, attributes[i].value);
    fault("unsupported device attribute %u", attribute);
}

CUresult device_memory(size_t *size, CUdevice device)
{
    if (!device_exists(device))
        return CUDA_ERROR_INVALID_DEVICE;
    if (!size)
        return CUDA_ERROR_INVALID_VALUE;
    *size = settings.memory;
    return CUDA_SUCCESS;
}
