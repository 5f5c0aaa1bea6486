/* Usage: faults NAME FATBIN.  Commit the fault NAME: a kernel of faults.cu, or a host's mistake. */
#include "testsuite/gpusim.test/harness.h"

static int host[128];
static CUdeviceptr data, fresh;

static void run(const char *name)
{
    int zero = 0;

    MUST(try_launch(name, (struct shape){{2, 1, 1}, {64, 1, 1}, 64},
                    (void *[]){&data, &fresh, &zero}));
}

/* Return the kernel to run afterwards. */
static const char *make_mistake(const char *name)
{
    if (strcmp(name, "freed") == 0) {
        MUST(cuCtxSynchronize());
        MUST(cuMemFree(data));
        upload(host, sizeof host);
    } else if (strcmp(name, "host_pointer") == 0) {
        data = (uintptr_t)host;
    } else if (strcmp(name, "copied_unset") == 0) {
        MUST(cuMemcpyDtoD(data + 8, fresh, 4));
    } else if (strcmp(name, "host_access") == 0) {
        host[0] = *(volatile int *)(uintptr_t)data;
    } else if (strcmp(name, "copy_past_end") == 0) {
        MUST(cuMemcpyHtoD(data + 1, host, sizeof host));
    } else if (strcmp(name, "copy_to_device_as_host") == 0) {
        MUST(cuMemcpyDtoH((void *)(uintptr_t)fresh, data, 4));
    } else if (strcmp(name, "copy_overlaps") == 0) {
        MUST(cuMemcpyDtoD(data + 7, data, 8));
    } else if (strcmp(name, "other_device") == 0) {
        MUST(cuDevicePrimaryCtxRetain(&context, 1));
        MUST(cuCtxSetCurrent(context));
        MUST(cuMemcpyHtoD(data, host, sizeof host));
    } else if (strcmp(name, "double_free") == 0) {
        MUST(cuMemFree(fresh));
        MUST(cuMemFree(fresh));
    } else {
        return name;
    }
    return "correct";
}

int main(int argc, char **argv)
{
    start(argv[argc - 1]);
    data = upload(host, sizeof host);
    MUST(cuMemAlloc(&fresh, sizeof host));
    run(make_mistake(argv[1]));
}
