/* device.c: calls on a CUDA device, whose image is the file that the second argument names. */
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/offload.h"
#include "testsuite/runtime/job.h"
#include "testsuite/runtime/support.h"

enum {
    LENGTH = 1000,
    ORIGIN = 101 /* The element that an array's base points to. */
};

static long out[LENGTH], in[LENGTH];

static struct job new_job(bool in_place, struct loop loop, bool masked)
{
    for (int i = 0; i < LENGTH; i++) {
        out[i] = random_between(0, 1000);
        in[i] = masked && i % 3 ? INPUT_SKIPPED : random_between(0, 1000);
    }
    return job_describe(out + ORIGIN, (in_place ? out : in) + ORIGIN, loop, masked);
}

/* Run JOB, and return whether the device finished it. */
static bool run_job(struct job *job, double work)
{
    struct c2cuda_call call = job_call(job, work);

    errno = EXDEV;
    CHECK(call.runtime->run(&call) == C2CUDA_DONE);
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
    struct job job = job_describe(to, from, (struct loop){0, 1, count}, true);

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

enum {
    ROWS = 9,
    ROW_LENGTH = LENGTH / ROWS,
    ROW_ORIGIN = 10,
    FIRST_ROW = -2
};

static const struct loop dense_row = {-5, 1, 90}, strided_row = {-3, 4, 20};
static long *out_table[ROWS], *in_table[ROWS];

/* The rows lie in OUT and IN, in two different orders. */
static struct job new_rows_job(bool in_place, struct loop loop, bool masked)
{
    static const char *const names[] = {"update_rows"};
    struct job job = new_job(in_place, loop, masked);

    region.kernel_names = names;
    for (long i = 0; i < ROWS; i++) {
        out_table[i] = out + i * 4 % ROWS * ROW_LENGTH + ROW_ORIGIN;
        in_table[i] = in + i * ROW_LENGTH + ROW_ORIGIN;
    }
    job_use_tables(&job, out_table - FIRST_ROW, (in_place ? out_table : in_table) - FIRST_ROW,
                   (struct loop){FIRST_ROW, 1, ROWS});
    return job;
}

/* Run JOB, check it against the CPU, and return whether the device finished it. */
static bool check_rows_job(struct job job)
{
    long before[LENGTH], expected[LENGTH];
    struct job reference = job;

    memcpy(before, out, sizeof out);
    job_run_plainly(&reference);
    memcpy(expected, out, sizeof out);
    memcpy(out, before, sizeof out);
    bool on_device = run_job(&job, 1);
    CHECK(memcmp(expected, out, sizeof out) == 0);
    return on_device;
}

static void rows_are_packed(void)
{
    const long data = ROWS * dense_row.count * ELEMENT, table = sizeof out_table;
    struct job job = new_rows_job(false, dense_row, false);
    const struct c2cuda_call call = {.array_count = 2, .arrays = job.arrays};

    CHECK(check_rows_job(job));
    CHECK(record()->counts.bytes_to_device == data + 2 * table);
    CHECK(record()->counts.bytes_from_device == data + (long)sizeof(unsigned));
    CHECK(offload_bytes(&call) == (double)(2 * data + 2 * table));
}

static void rows_survive(void)
{
    int finished = check_rows_job(new_rows_job(false, dense_row, false));

    finished += check_rows_job(new_rows_job(true, dense_row, false));
    finished += check_rows_job(new_rows_job(false, strided_row, false));
    finished += check_rows_job(new_rows_job(false, dense_row, true));
    CHECK(finished == 4 || (getenv("MOCK_FAIL_AT") && record()->reasons));
    printf("finished %d\n", finished);
}

/* The rows have their marks in different places, and some have none. */
static void rows_with_few_marks(void)
{
    for (int round = 0; round < 20; round++) {
        const struct job job = new_rows_job(false, dense_row, true);

        for (int i = 0; i < LENGTH; i++)
            in[i] = random_between(0, LENGTH) < round ? i : INPUT_SKIPPED;
        CHECK(check_rows_job(job));
    }
}

/* The kernel uses every other row, and the table of IN starts on a guard page. */
static void rows_may_be_absent(void)
{
    struct job job = new_rows_job(false, dense_row, true);
    char *pages = map_pages(2);
    long **table = (long **)(pages + page_size());

    CHECK(mprotect(pages, (size_t)page_size(), PROT_NONE) == 0);
    job.rows = (struct loop){FIRST_ROW, 2, (ROWS + 1) / 2};
    out_table[1] = in_table[1] = NULL;
    out_table[3] = (long *)(pages + page_size() / 2);
    out_table[5] = (long *)-8L;
    in_table[3] = (long *)8;
    in_table[4] = in_table[2];
    memcpy((void *)table, (void *)in_table, sizeof in_table);
    job.in = (long *)(table - FIRST_ROW);
    job.arrays[1].base = (char *)job.in;
    job.arrays[1].flags |= C2CUDA_ARRAY_UNSURE;
    job.arrays[1].rows.first -= 3;
    CHECK(check_rows_job(job));
}

static void rows_need_alignment(void)
{
    struct job job = new_rows_job(false, dense_row, false);

    job.arrays[1].alignment = 2 * ELEMENT;
    for (int i = 0; i < ROWS; i++)
        in_table[i] += (unsigned long)in_table[i] / ELEMENT % 2;
    CHECK(check_rows_job(job));
    in_table[ROWS - 1]++;
    CHECK(!check_rows_job(job) && has_reason("'in' is not aligned to 16 bytes"));
}

static bool declines(const struct job *job, const char *reason)
{
    struct c2cuda_call call = {.runtime = c2cuda_runtime_open(),
                               .region = &region,
                               .array_count = 2,
                               .arrays = job->arrays};

    return call.runtime->run(&call) != C2CUDA_DONE && has_reason(reason);
}

static void rows_give_reasons(void)
{
    struct job job = new_rows_job(false, dense_row, false);

    in_table[7] = out_table[2] + 1;
    CHECK(declines(&job, "'out' overlaps 'in'"));
    out_table[5] = out_table[1];
    CHECK(declines(&job, "the rows of 'out' overlap"));
    job.arrays[1].rows = (struct c2cuda_range){LONG_MIN, LONG_MAX};
    CHECK(declines(&job, "'in' has too many rows"));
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
    {"rows-bytes", rows_are_packed},
    {"rows-survive", rows_survive},
    {"rows-marks", rows_with_few_marks},
    {"rows-absent", rows_may_be_absent},
    {"rows-alignment", rows_need_alignment},
    {"rows-reasons", rows_give_reasons},
    {NULL, NULL},
};
