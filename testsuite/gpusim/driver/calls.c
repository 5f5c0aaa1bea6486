/* calls.c: the exported functions, and what they all do on the way in and out. */
#include "testsuite/gpusim/driver/driver.h"

#include <errno.h>
#include <pthread.h>

enum needs {
    NEEDS_NOTHING,
    NEEDS_INIT,
    NEEDS_CONTEXT,
    NEEDS_NO_CAPTURE
};

struct call {
    CUresult result;
    int callers_errno;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void start_child(void)
{
    driver_forked();
    drop_lock();
}

/* Return whether GPUSIM_FAIL names the function NAME, with or without its version. */
static bool is_failing(const char *name)
{
    size_t length = strlen(settings.failing_function);

    return strcmp(settings.failing_function, "*") == 0 ||
           (strncmp(name, settings.failing_function, length) == 0 &&
            (name[length] == '\0' || name[length] == '_'));
}

static void start(void)
{
    static const char *const names[] = {
#define CALL(name, needs, implementation, parameters, arguments) #name,
#define ALIAS CALL
#include "testsuite/gpusim/driver/calls.def"
#undef CALL
    };
    bool known = false;

    settings_read();
    for (size_t i = 0; i < COUNT(names); i++)
        known |= is_failing(names[i]);
    if (settings.failing_call && !known)
        fault("GPUSIM_FAIL: there is no function '%s'", settings.failing_function);
    pthread_atfork(take_lock, drop_lock, start_child);
}

static CUresult usual_failure(const char *name)
{
    if (strstr(name, "Alloc") || strstr(name, "HostRegister"))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (strstr(name, "Launch"))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    return strstr(name, "Synchronize") ? CUDA_ERROR_LAUNCH_FAILED : CUDA_ERROR_UNKNOWN;
}

static CUresult injected_failure(const char *name)
{
    static uint64_t calls;

    if (!settings.failing_call || !is_failing(name) || ++calls < settings.failing_call ||
        (calls > settings.failing_call && !settings.fails_for_good))
        return CUDA_SUCCESS;
    CUresult failure = settings.failure ? settings.failure : usual_failure(name);
    log_line("fail %s %d", name, (int)failure);
    context_note_error(failure);
    return failure;
}

static struct call enter(const char *name, enum needs needs)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct call call = {CUDA_SUCCESS, errno};

    pthread_once(&once, start);
    take_lock();
    if (needs >= NEEDS_INIT)
        call.result = driver_check();
    if (!call.result && needs >= NEEDS_CONTEXT)
        call.result = context_check();
    if (!call.result && needs >= NEEDS_NO_CAPTURE)
        capture_check_unsafe(name);
    if (!call.result)
        call.result = injected_failure(name);
    return call;
}

static CUresult leave(struct call call)
{
    drop_lock();
    errno = call.callers_errno;
    return call.result;
}

#define CALL(name, needs, implementation, parameters, arguments)                                   \
    __attribute__((visibility("default"))) CUresult name parameters                                \
    {                                                                                              \
        struct call call = enter(#name, needs);                                                    \
        if (!call.result)                                                                          \
            call.result = implementation arguments;                                                \
        return leave(call);                                                                        \
    }
#include "testsuite/gpusim/driver/calls.def" /* NOLINT(readability-duplicate-include) */
