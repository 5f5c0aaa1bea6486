/* device.c: calls on a CUDA device, whose image is the file that the second argument names. */
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/profile.h"
#include "testsuite/runtime/kernel.h"
#include "testsuite/runtime/support.h"

enum {
    LENGTH = 1000,
    ORIGIN = 101, /* The element that an array's base points to. */
    ELEMENT = sizeof(long)
};

struct job {
    long *out, *in;
    struct loop loop;
    bool masked, on_cpu;
    struct c2cuda_array arrays[2]; /* OUT, then IN unless it is the same. */
};

static void on_cpu(struct c2cuda_call *call)
{
    struct job *job = call->environment;

    job->on_cpu = true;
    for (long i = 0; i < job->loop.count; i++)
        run_iteration(job->out, job->in, NULL, job->loop, i);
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
        {C2CUDA_ARGUMENT_VALUE, 0, ELEMENT, &job->loop.count}};
    const struct c2cuda_launch launch = {
        0, {job->loop.count, 1, 1}, {256, 1, 1}, COUNT(arguments), arguments};

    call->runtime->launch(call, &launch);
}

static const char *const kernel_names[] = {"update"};
static struct c2cuda_region region = {.version = C2CUDA_ABI_VERSION,
                                      .file = "device.c",
                                      .function = "update",
                                      .line = 1,
                                      .flags = C2CUDA_REGION_RAISES_ERRORS,
                                      .preferred = C2CUDA_TARGET_CUDA,
                                      .on_cpu = on_cpu,
                                      .on_device = on_device,
                                      .kernel_count = 1,
                                      .kernel_names = kernel_names};

static long out[LENGTH], in[LENGTH];

static void read_image(void)
{
    static char image[1 << 20];
    FILE *file = fopen(test_argument, "rb");

    CHECK(file && fread(image, 1, sizeof image - 1, file) > 0 && feof(file));
    fclose(file);
    region.cuda_image = image;
}

static struct job describe(long *to, long *from, struct loop loop, bool masked)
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

static struct job new_job(bool in_place, struct loop loop, bool masked)
{
    for (int i = 0; i < LENGTH; i++) {
        out[i] = random_between(0, 1000);
        in[i] = masked && i % 3 ? INPUT_SKIPPED : random_between(0, 1000);
    }
    return describe(out + ORIGIN, (in_place ? out : in) + ORIGIN, loop, masked);
}

/* Run JOB, and return whether the device finished it. */
static bool run_job(struct job *job, double work)
{
    struct c2cuda_call call = {.runtime = c2cuda_runtime_open(),
                               .region = &region,
                               .environment = job,
                               .array_count = job->in == job->out ? 1 : 2,
                               .arrays = job->arrays,
                               .work = work,
                               .launches = 1};

    if (!region.cuda_image)
        read_image();
    errno = EXDEV;
    CHECK(call.runtime->run(&call));
    return !job->on_cpu;
}

/* Likewise for a job from new_job, whose result is checked. */
static bool check_job(struct job job, double work)
{
    long expected[LENGTH];

    memcpy(expected, out, sizeof out);
    for (long i = 0; i < job.loop.count; i++)
        run_iteration(expected + ORIGIN, job.in, NULL, job.loop, i);
    bool on_device = run_job(&job, work);
    CHECK(memcmp(expected, out, sizeof out) == 0);
    return on_device;
}

static const struct loop dense = {-50, 1, 800}, strided = {-7, 3, 250};

static bool dense_job_runs_on_device(double work)
{
    return check_job(new_job(false, dense, false), work);
}

static const struct record *record(void)
{
    CHECK(region_state(&region)->record);
    return region_state(&region)->record;
}

static bool has_reason(const char *part)
{
    for (const struct reason *reason = record()->reasons; reason; reason = reason->next)
        if (strstr(reason->text, part))
            return true;
    return false;
}

static void copies_only_what_it_must(void)
{
    CHECK(dense_job_runs_on_device(1) && errno == EXDEV);
    CHECK(record()->calls[C2CUDA_TARGET_CUDA] == 1 && record()->counts.parallel_launches == 1);
    CHECK(record()->counts.bytes_to_device == dense.count * ELEMENT);
    CHECK(record()->counts.bytes_from_device == dense.count * ELEMENT + (long)sizeof(unsigned));
}

/* Return how many of the calls the device finished. */
static int run_every_kind(void)
{
    int finished = dense_job_runs_on_device(1);

    finished += check_job(new_job(true, dense, false), 1);
    finished += check_job(new_job(false, strided, false), 1);
    finished += check_job(new_job(false, dense, true), 1);
    CHECK(errno == EXDEV);
    return finished;
}

static void stores_only_what_is_named(void)
{
    CHECK(run_every_kind() == 4);
    CHECK(check_job(new_job(false, (struct loop){0, 1, 0}, true), 1));
    CHECK(check_job(new_job(false, (struct loop){0, 1, 1}, true), 1));
    region.state = NULL; /* As in an object loaded anew, which finds its module again. */
    CHECK(run_every_kind() == 4);
}

/* Both arrays claim three pages, of which the kernel uses the middle one. */
static void leaves_guard_pages_alone(void)
{
    const long page = page_size(), count = page / ELEMENT;
    char *pages = map_pages(5);
    long *to = (long *)(pages + page), *from = (long *)(pages + 3 * page);
    struct job job = describe(to, from, (struct loop){0, 1, count}, true);

    for (int i = 0; i < 5; i += 2)
        CHECK(mprotect(pages + i * page, (size_t)page, PROT_NONE) == 0);
    job.arrays[0].touched = job.arrays[0].written = (struct c2cuda_span){-page, 2 * page};
    job.arrays[1].touched = job.arrays[1].needed = job.arrays[0].touched;
    job.arrays[1].flags = C2CUDA_ARRAY_UNSURE | C2CUDA_ARRAY_APART;
    CHECK(run_job(&job, 1) && to[0] == 1 && to[count - 1] == 1);
    CHECK(record()->counts.bytes_to_device == page);
}

static void errors_reach_errno(void)
{
    struct job job = new_job(false, dense, false);

    job.in[5] = INPUT_BAD_DOMAIN;
    CHECK(check_job(job, 1) && errno == EDOM);
    job.in[5] = INPUT_BAD_RANGE;
    CHECK(check_job(job, 1) && errno == ERANGE);
    job = new_job(true, dense, false);
    job.in[5] = INPUT_BAD_RANGE;
    job.in[9] = INPUT_BAD_DOMAIN;
    CHECK(!check_job(job, 1) && errno == EXDEV && has_reason("errno"));
}

static void needs_default_float_mode(void)
{
    fesetround(FE_DOWNWARD);
    CHECK(!dense_job_runs_on_device(1) && has_reason("floating-point mode"));
    region.flags |= C2CUDA_REGION_NO_FLOATS;
    CHECK(dense_job_runs_on_device(1));
}

static void needs_alignment(void)
{
    struct job job = new_job(false, dense, false);

    job.arrays[1].alignment = 2 * ELEMENT;
    job.arrays[1].base = (char *)(job.in += (unsigned long)job.in / ELEMENT % 2 == 0);
    CHECK(!check_job(job, 1) && has_reason("'in' is not aligned to 16 bytes"));
}

static void not_after_fork(void)
{
    int status;

    CHECK(dense_job_runs_on_device(1));
    pid_t child = fork();
    CHECK(child >= 0);
    if (!child)
        _Exit(dense_job_runs_on_device(1) || !has_reason("fork"));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(dense_job_runs_on_device(1));
}

static void opens_only_for_large_work(void)
{
    region.preferred = C2CUDA_TARGET_AUTO;
    CHECK(!dense_job_runs_on_device(1e6));
    CHECK(!dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
    region.on_cpu = NULL; /* So that no number of cores outruns the device. */
    CHECK(dense_job_runs_on_device(1e12));
}

/* Whatever the driver does, the answers are right and each fallback has its reason. */
static void survives(void)
{
    int finished = run_every_kind();

    CHECK(finished == 4 || record()->reasons);
    printf("finished %d\n", finished);
}

const struct test_case test_cases[] = {
    {"bytes", copies_only_what_it_must},
    {"stores", stores_only_what_is_named},
    {"guard-pages", leaves_guard_pages_alone},
    {"errno", errors_reach_errno},
    {"float-mode", needs_default_float_mode},
    {"alignment", needs_alignment},
    {"fork", not_after_fork},
    {"auto", opens_only_for_large_work},
    {"survives", survives},
    {NULL, NULL},
};
