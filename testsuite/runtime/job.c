#include "testsuite/runtime/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/device.h"
#include "testsuite/runtime/support.h"

void job_run_plainly(const struct job *job)
{
    for (long i = 0; i < job->rows.count; i++)
        run_row((long **)job->out, (long **)job->in, NULL, job->loop,
                job->rows.first + i * job->rows.stride);
    for (long i = 0; !job->rows.count && i < job->loop.count; i++)
        run_iteration(job->out, job->in, NULL, job->loop, i);
}

static void on_cpu(struct c2cuda_call *call)
{
    struct job *job = call->environment;

    CHECK(!job->call || job->call == call);
    job->on_cpu = true;
    job_run_plainly(job);
}

static void on_device(struct c2cuda_call *call)
{
    static const char *const no_mask = NULL;
    const struct job *job = call->environment;
    const struct c2cuda_argument arguments[] = {
        {C2CUDA_ARGUMENT_ARRAY, 0, 0, NULL},
        {C2CUDA_ARGUMENT_ARRAY, call->array_count - 1, 0, NULL},
        {job->masked ? C2CUDA_ARGUMENT_MASK : C2CUDA_ARGUMENT_VALUE, 0, sizeof no_mask, &no_mask},
        {C2CUDA_ARGUMENT_ERRORS, 0, 0, NULL},
        {C2CUDA_ARGUMENT_VALUE, 0, ELEMENT, &job->loop.first},
        {C2CUDA_ARGUMENT_VALUE, 0, ELEMENT, &job->loop.stride},
        {C2CUDA_ARGUMENT_VALUE, 0, ELEMENT, &job->loop.count},
        {C2CUDA_ARGUMENT_VALUE, 0, ELEMENT, &job->rows.first},
        {C2CUDA_ARGUMENT_VALUE, 0, ELEMENT, &job->rows.stride},
        {C2CUDA_ARGUMENT_VALUE, 0, ELEMENT, &job->rows.count}};
    const bool flat = !job->rows.count;
    const struct c2cuda_launch launch = {
        0,   {flat ? job->loop.count : job->rows.count, 1, 1}, {256, 1, 1},
        {0}, (int)COUNT(arguments) - (flat ? 3 : 0),           arguments,
        NULL};

    call->runtime->launch(call, &launch);
}

static const char *const kernel_names[] = {"update"};
struct c2cuda_region region = {.version = C2CUDA_ABI_VERSION,
                               .file = "device.c",
                               .function = "update",
                               .line = 1,
                               .flags = C2CUDA_REGION_RAISES_ERRORS,
                               .preferred = C2CUDA_TARGET_CUDA,
                               .on_cpu = on_cpu,
                               .on_device = on_device,
                               .kernel_count = 1,
                               .kernel_names = kernel_names};

struct job job_describe(long *to, long *from, struct loop loop, bool masked)
{
    const struct c2cuda_span span = {loop.first * ELEMENT,
                                     (loop.first + (loop.count - 1) * loop.stride + 1) * ELEMENT};
    struct job job = {.out = to, .in = from, .loop = loop, .masked = masked};

    job.arrays[0] = (struct c2cuda_array){
        .name = "out",
        .base = (char *)to,
        .flags = masked ? C2CUDA_ARRAY_MASKED : 0,
        .alignment = ELEMENT,
        .grain = ELEMENT,
        .touched = span,
        .written = span,
        .stored = {span.begin, ELEMENT, 1, {loop.count}, {loop.stride * ELEMENT}}};
    job.arrays[1] = (struct c2cuda_array){.name = "in", .base = (char *)from, .alignment = ELEMENT};
    job.arrays[to != from].touched = job.arrays[to != from].needed = span;
    return job;
}

void job_use_tables(struct job *job, long **to, long **from, struct loop rows)
{
    job->rows = rows;
    job->out = (long *)to;
    job->in = (long *)from;
    for (int i = 0; i < 2; i++) {
        job->arrays[i].base = (char *)(i ? from : to);
        job->arrays[i].flags |= C2CUDA_ARRAY_ROWS;
        job->arrays[i].rows = (struct c2cuda_range){rows.first, rows.first + rows.count - 1};
    }
}

const void *test_image(void)
{
    static char image[1 << 20];
    static bool is_read;

    if (!is_read) {
        FILE *file = fopen(test_argument, "rb");

        CHECK(file && fread(image, 1, sizeof image - 1, file) > 0 && feof(file));
        fclose(file);
    }
    is_read = true;
    return image;
}

/* The mock driver then finds any buffer that was never given back. */
__attribute__((destructor)) static void empty_pool(void)
{
    struct device *device = device_of(C2CUDA_TARGET_CUDA);

    if (getenv("MOCK_BALANCE"))
        pool_drop_buffers(device);
}

struct c2cuda_call job_call(struct job *job, double work)
{
    region.cuda_image = test_image();
    return (struct c2cuda_call){.runtime = c2cuda_runtime_open(),
                                .region = &region,
                                .environment = job,
                                .environment_size = sizeof *job,
                                .array_count = job->in == job->out ? 1 : 2,
                                .arrays = job->arrays,
                                .work = work,
                                .launches = 1};
}

const struct record *record(void)
{
    CHECK(region_state(&region)->record);
    return region_state(&region)->record;
}

bool has_reason(const char *part)
{
    for (const struct reason *reason = record()->reasons; reason; reason = reason->next)
        if (strstr(reason->text, part))
            return true;
    return false;
}
