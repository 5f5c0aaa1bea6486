/* A program that defines c2cuda_runtime_open gives its regions that runtime. */
#include "saboteur.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/abi.h"

static const struct c2cuda_runtime *honest;

static struct {
    void *address;
    const char *name;
    long row, offset, size;
    char bytes[16];
} plot;

void mislead(void *address, const void *bytes, long size)
{
    corrupt(NULL, 0, 0, bytes, size);
    plot.address = address;
}

void corrupt(const char *name, long row, long offset, const void *bytes, long size)
{
    plot.name = name;
    plot.row = row;
    plot.offset = offset;
    plot.size = size;
    memcpy(plot.bytes, bytes, (size_t)size);
}

int lie(int x)
{
    static atomic_int times;

    return x == 17 && times++ % 2 == 0 ? 0 : x;
}

static void spoil(const struct c2cuda_call *call)
{
    const struct c2cuda_array *array = call->arrays;

    while (strcmp(array->name, plot.name) != 0 || array->written.begin >= array->written.end ||
           array->flags & C2CUDA_ARRAY_ENTRY_ONLY)
        array++;
    char *base = array->flags & C2CUDA_ARRAY_ROWS ? ((char **)array->base)[plot.row] : array->base;
    memcpy(base + plot.offset, plot.bytes, (size_t)plot.size);
}

static enum c2cuda_outcome run(struct c2cuda_call *call)
{
    char truth[sizeof plot.bytes];

    if (plot.address) {
        memcpy(truth, plot.address, (size_t)plot.size);
        memcpy(plot.address, plot.bytes, (size_t)plot.size);
    }
    const enum c2cuda_outcome outcome = honest->run(call);
    if (plot.address)
        memcpy(plot.address, truth, (size_t)plot.size);
    if (plot.name)
        spoil(call);
    if (plot.size)
        memset(&plot, 0, sizeof plot);
    return outcome;
}

const struct c2cuda_runtime *c2cuda_runtime_open(void)
{
    static struct c2cuda_runtime runtime;

    if (!honest) {
        void *open = dlsym(dlopen(RUNTIME_PATH, RTLD_NOW), "c2cuda_runtime_open");

        honest = ((const struct c2cuda_runtime *(*)(void))open)();
        runtime = *honest;
        runtime.run = run;
    }
    return &runtime;
}
