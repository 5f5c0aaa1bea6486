/* stays.c: calls that leave their arrays on a device, and output from a device.  Each step is taken
   twice: in REAL through the runtime, and in MODEL directly. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/settings.h"
#include "testsuite/runtime/job.h"
#include "testsuite/runtime/support.h"

enum {
    LENGTH = 600,
    BYTES = LENGTH * ELEMENT,
    ROWS = 6,
    ROW_LENGTH = LENGTH / ROWS,
    ERRORS = sizeof(unsigned), /* What each call downloads in any case. */
    LARGEST_VALUE = 1 << 30
};

static struct world {
    long arrays[2][LENGTH];
    long *tables[2][ROWS];
} real, model;

static struct c2cuda_stay stay;
static struct c2cuda_region rows_region;
static const struct loop whole = {0, 1, LENGTH};

static void start(void)
{
    static const char *const names[] = {"update_rows"};

    for (int a = 0; a < 2; a++) {
        for (int i = 0; i < LENGTH; i++)
            real.arrays[a][i] = model.arrays[a][i] = random_between(0, 100);
        for (long i = 0; i < ROWS; i++) {
            real.tables[a][i] = real.arrays[a] + i * 5 % ROWS * ROW_LENGTH;
            model.tables[a][i] = model.arrays[a] + i * 5 % ROWS * ROW_LENGTH;
        }
    }
    region.cuda_image = test_image();
    rows_region = region;
    rows_region.kernel_names = names;
}

static void visit(enum c2cuda_visit what, const void *address, long size)
{
    errno = EXDEV;
    if (stay.held)
        c2cuda_runtime_open()->visit(&stay, what, address, size);
    CHECK(errno == EXDEV);
}

static void check_all(enum c2cuda_visit what)
{
    visit(what, NULL, 0);
    CHECK(what != C2CUDA_VISIT_LEAVE || !stay.held);
    CHECK(memcmp(real.arrays, model.arrays, sizeof real.arrays) == 0);
}

static void load(int array, long first, long count)
{
    visit(C2CUDA_VISIT_READ, &real.arrays[array][first], count * ELEMENT);
    CHECK(memcmp(&real.arrays[array][first], &model.arrays[array][first],
                 (size_t)count * ELEMENT) == 0);
}

static void store(int array, long index, long value)
{
    visit(C2CUDA_VISIT_WRITE, &real.arrays[array][index], ELEMENT);
    real.arrays[array][index] = model.arrays[array][index] = value;
}

static void swap_rows(int array, long a, long b)
{
    visit(C2CUDA_VISIT_WRITE, (const void *)&real.tables[array][a], sizeof(long *));
    visit(C2CUDA_VISIT_WRITE, (const void *)&real.tables[array][b], sizeof(long *));
    for (int i = 0; i < 2; i++) {
        long **table = (i ? &model : &real)->tables[array], *row = table[a];

        table[a] = table[b];
        table[b] = row;
    }
}

/* Return whether the device finished JOB. */
static bool run_job(struct job job, double work)
{
    struct c2cuda_call call = job_call(&job, work);

    call.stay = &stay;
    call.region = job.rows.count ? &rows_region : &region;
    job.call = &call;
    if (call.region->preferred == C2CUDA_TARGET_AUTO)
        CHECK(!call.runtime->consider(call.region, &stay, work, call.launches));
    CHECK(call.runtime->run(&call) == C2CUDA_DONE);
    CHECK(!job.on_cpu || !stay.held);
    return !job.on_cpu;
}

struct step {
    int to, from;
    struct loop loop;
    bool masked, rows;
    double work;
};

static struct job job_in(struct world *world, struct step step)
{
    struct job job =
        job_describe(world->arrays[step.to], world->arrays[step.from], step.loop, step.masked);

    if (step.rows)
        job_use_tables(&job, world->tables[step.to], world->tables[step.from],
                       (struct loop){0, 1, ROWS});
    return job;
}

static bool take(struct step step)
{
    const struct job reference = job_in(&model, step);

    job_run_plainly(&reference);
    return run_job(job_in(&real, step), step.work);
}

static bool has_moved(long up, long down)
{
    return record()->counts.bytes_to_device == up && record()->counts.bytes_from_device == down;
}

static void swapped_arrays_stay(void)
{
    start();
    for (int i = 0; i < 10; i++)
        CHECK(take((struct step){.to = !(i % 2), .from = i % 2, .loop = whole}));
    CHECK(has_moved(BYTES, 10L * ERRORS));
    check_all(C2CUDA_VISIT_READ_ANY);
    check_all(C2CUDA_VISIT_LEAVE);
    CHECK(has_moved(BYTES, 10L * ERRORS + 2L * BYTES));
}

static void small_visits_move_little(void)
{
    const long steps = 10;

    start();
    for (long i = 0; i < steps; i++) {
        CHECK(take((struct step){.loop = whole, .masked = true}));
        load(0, 7 * i, 1);
        store(0, 7 * i, INPUT_SKIPPED);
        store(1, i, i);
    }
    CHECK(has_moved(BYTES + (steps - 1) * ELEMENT, steps * (ERRORS + ELEMENT)));
    check_all(C2CUDA_VISIT_LEAVE);
}

static void scans_fetch_ahead(void)
{
    start();
    CHECK(take((struct step){.loop = whole}));
    for (long i = LENGTH - 1; i >= 0; i--)
        load(0, i, 1);
    CHECK(stay.held && has_moved(BYTES, ERRORS + BYTES));
    for (long i = 0; i < 1000000 && stay.held; i++)
        load(0, 0, 1);
    CHECK(!stay.held);
}

/* As another thread may, unannounced. */
static void change_gap(long index)
{
    real.arrays[0][index] = model.arrays[0][index] = 12345 + index;
}

static void gaps_are_left_alone(void)
{
    start();
    CHECK(take((struct step){.to = 1, .loop = whole}));
    change_gap(1);
    CHECK(take((struct step){.from = 1, .loop = {0, 2, LENGTH / 2}}));
    change_gap(3);
    load(0, 0, 8);
    change_gap(5);
    change_gap(101);
    check_all(C2CUDA_VISIT_LEAVE);
}

static void windows_may_slide(void)
{
    start();
    for (long first = 300; first + 20 <= LENGTH; first += 10)
        CHECK(take((struct step){.loop = {first, 1, 20}, .masked = first % 20}));
    for (long first = 290; first >= 0; first -= 10)
        CHECK(take((struct step){.loop = {first, 1, 20}}));
    CHECK(record()->counts.bytes_to_device == BYTES);
    check_all(C2CUDA_VISIT_LEAVE);
}

static void rows_stay(void)
{
    const long steps = 10, tables = sizeof real.tables;

    start();
    for (int i = 0; i < steps; i++)
        CHECK(take((struct step){i % 2, !(i % 2), {0, 1, ROW_LENGTH}, .rows = true}));
    /* The array that was first only read goes up again, through its shadow. */
    CHECK(has_moved(3L * BYTES + (steps + 1) * tables, steps * ERRORS));
    check_all(C2CUDA_VISIT_LEAVE);
}

static void scattered_rows_do_not(void)
{
    long *far = (long *)map_pages(1);

    start();
    CHECK(take((struct step){.loop = whole}) && stay.held);
    visit(C2CUDA_VISIT_WRITE, (const void *)real.tables[1], sizeof(long *));
    real.tables[1][0] = model.tables[1][0] = far;
    CHECK(take((struct step){0, 1, {0, 1, ROW_LENGTH}, .rows = true}) && !stay.held);
    check_all(C2CUDA_VISIT_LEAVE);
}

static void guard_pages_are_left_alone(void)
{
    const long page = page_size(), count = page / ELEMENT;
    char *pages = map_pages(3);
    long *data = (long *)(pages + page);
    struct job job = job_describe(data, data, (struct loop){0, 1, count}, true);

    CHECK(mprotect(pages, (size_t)page, PROT_NONE) == 0);
    CHECK(mprotect(pages + 2 * page, (size_t)page, PROT_NONE) == 0);
    job.arrays[0].touched = job.arrays[0].written = job.arrays[0].needed =
        (struct c2cuda_span){-page, 2 * page};
    job.arrays[0].flags |= C2CUDA_ARRAY_UNSURE;
    CHECK(run_job(job, 1) && run_job(job, 1) && stay.held);
    visit(C2CUDA_VISIT_WRITE, pages, 3 * page);
    CHECK(data[0] == 3 && data[count - 1] == 3 && has_moved(page, page + 2L * ERRORS));
    visit(C2CUDA_VISIT_LEAVE, NULL, 0);
}

static void other_calls_see_everything(void)
{
    start();
    CHECK(take((struct step){.loop = whole}) && stay.held);
    region.flags |= C2CUDA_REGION_BORROWS;
    CHECK(take((struct step){.to = 1, .loop = whole}) && !stay.held);
    region.flags &= ~(unsigned)C2CUDA_REGION_BORROWS;
    CHECK(take((struct step){.loop = whole}) && stay.held);
    region.preferred = C2CUDA_TARGET_CPU;
    CHECK(!take((struct step){.to = 1, .loop = whole}));
    region.preferred = C2CUDA_TARGET_CUDA;
    CHECK(take((struct step){.loop = whole}) && stay.held);

    struct job job = job_describe(real.arrays[0], real.arrays[0] + 1, whole, false);
    struct c2cuda_call call = job_call(&job, 1);
    call.stay = &stay;
    CHECK(call.runtime->run(&call) != C2CUDA_DONE && !stay.held);
    check_all(C2CUDA_VISIT_LEAVE);
}

static void lost_results_are_made_again(void)
{
    start();
    CHECK(take((struct step){.loop = whole}));
    store(0, 5, INPUT_BAD_DOMAIN);
    store(0, 6, INPUT_BAD_RANGE);
    CHECK(!take((struct step){.loop = whole}) && has_reason("the CPU repeated calls"));
    CHECK(take((struct step){.loop = {10, 1, 20}}) && !stay.held);
    check_all(C2CUDA_VISIT_LEAVE);
}

/* The host never asks for the second array, so only the bound brings it home. */
static void history_is_bounded(void)
{
    const long steps = 1000;

    start();
    for (long i = 0; i < steps; i++) {
        CHECK(take((struct step){.to = 1, .loop = whole}) && stay.held);
        visit(C2CUDA_VISIT_WRITE, real.arrays[0], BYTES);
        store(0, 0, i);
    }
    CHECK(has_moved(steps * BYTES, steps * ERRORS + 2L * BYTES));
    check_all(C2CUDA_VISIT_LEAVE);
}

/* Return how many calls of so much WORK the CPU takes first. */
static long calls_before_move(double work)
{
    long calls = 0;

    while (calls < 1000 && !take((struct step){.to = 1, .loop = whole, .work = work}))
        calls++;
    return calls;
}

/* A call of 1e8 operations is 0.01 s on one processor. */
static void moves_when_it_pays(void)
{
    start();
    c2cuda_runtime_open();
    settings.processors = 1;
    region.preferred = C2CUDA_TARGET_AUTO;
    CHECK(calls_before_move(1e5) == 1000);
    stay = (struct c2cuda_stay){0};
    CHECK(calls_before_move(1e8) == 11);
    CHECK(calls_before_move(10) == 0);
    check_all(C2CUDA_VISIT_LEAVE);
    CHECK(calls_before_move(1e8) == 0);

    long small_calls = 0;
    while (small_calls < 100000 && take((struct step){.to = 1, .loop = {0, 1, 1}, .work = 1e4}))
        small_calls++;
    CHECK(small_calls > 1000 && small_calls < 100000);
    CHECK(calls_before_move(1e8) == 22);
    check_all(C2CUDA_VISIT_LEAVE);
}

static long reported;

static void check_record(const void *environment, const long *record)
{
    (void)environment;
    while (model.arrays[0][reported / 2] == INPUT_SKIPPED)
        reported += 2;
    CHECK(!stay.held && memcmp(real.arrays, model.arrays, sizeof real.arrays) == 0);
    CHECK(record[0] == reported / 2 && record[1] == model.arrays[0][reported / 2] + reported % 2);
    reported++;
}

static void report_on_cpu(struct c2cuda_call *call)
{
    struct job *job = call->environment;

    job->on_cpu = true;
    for (long i = 0; i < 2 * job->loop.count; i++)
        if (job->in[i / 2] != INPUT_SKIPPED)
            memcpy(call->runtime->note_output(call), (long[]){i / 2, job->in[i / 2] + i % 2},
                   2 * sizeof(long));
}

static void report_on_device(struct c2cuda_call *call)
{
    const struct job *job = call->environment;
    const struct c2cuda_argument arguments[] = {
        {C2CUDA_ARGUMENT_ARRAY, 0, 0, NULL},
        {C2CUDA_ARGUMENT_OUTPUT, 0, 0, NULL},
        {C2CUDA_ARGUMENT_VALUE, 0, ELEMENT, &job->loop.count}};

    call->runtime->launch(
        call,
        &(struct c2cuda_launch){0, {job->loop.count, 1, 1}, {64, 1, 1}, {0}, 3, arguments, NULL});
}

/* Report COUNT elements, of which the last is not skipped unless all are, expecting so many
   RECORDS.  Return whether the device did. */
static bool report(long count, double records, struct c2cuda_stay *in_stay)
{
    static const char *const names[] = {"report"};
    static struct c2cuda_region reporter;
    struct job job = job_describe(NULL, real.arrays[0], (struct loop){0, 1, count}, false);
    struct c2cuda_call call = job_call(&job, 1);

    if (!reporter.version) {
        reporter = rows_region;
        reporter.state = NULL;
        reporter.flags = 0;
        reporter.on_cpu = report_on_cpu;
        reporter.on_device = report_on_device;
        reporter.kernel_names = names;
        reporter.output = (struct c2cuda_output){1, 2, check_record};
    }
    call.region = &reporter;
    call.arrays = &job.arrays[1];
    call.array_count = 1;
    call.records = records;
    call.stay = in_stay;
    reported = 0;
    CHECK(call.runtime->run(&call) == C2CUDA_DONE);
    CHECK(reported == (model.arrays[0][count - 1] == INPUT_SKIPPED ? 0 : 2 * count));
    return !job.on_cpu;
}

static void output_comes_in_order(void)
{
    const long header = 2L * ELEMENT;

    start();
    store(0, 3, INPUT_SKIPPED);
    CHECK(report(LENGTH, 2 * LENGTH, NULL));
    CHECK(has_moved(BYTES + header, ELEMENT + 4L * (LENGTH - 1) * ELEMENT));
    CHECK(report(LENGTH, 0, NULL));
    CHECK(record()->counts.bytes_to_device == 3 * (BYTES + header));
    CHECK(report(LENGTH, 1e30, NULL));
}

static void output_ends_the_stay(void)
{
    start();
    store(0, 0, INPUT_SKIPPED);
    CHECK(take((struct step){.loop = whole, .masked = true}));
    CHECK(report(1, 2, &stay) && stay.held);
    CHECK(report(LENGTH, 2 * LENGTH, &stay) && !stay.held);
    CHECK(take((struct step){.loop = whole, .masked = true}) && stay.held);
    CHECK(report(LENGTH, 0, &stay) && !stay.held);
}

static bool any_skipped(int array)
{
    for (int i = 0; i < LENGTH; i++)
        if (model.arrays[array][i] == INPUT_SKIPPED)
            return true;
    return false;
}

static bool take_random_call(void)
{
    struct step step = {(int)random_between(0, 1), (int)random_between(0, 1),
                        .rows = !random_between(0, 3)};
    const long length = step.rows ? ROW_LENGTH : LENGTH;

    step.loop.first = random_between(0, length - 1);
    step.loop.stride = random_between(0, 2) ? 1 : random_between(2, 5);
    step.loop.count = random_between(1, divide_up(length - step.loop.first, step.loop.stride));
    step.masked = any_skipped(step.from) || !random_between(0, 5);
    return take(step);
}

/* Values double in each call. */
static void keep_values_small(void)
{
    for (int a = 0; a < 2; a++)
        for (long i = 0; i < LENGTH; i++)
            if (model.arrays[a][i] > LARGEST_VALUE)
                store(a, i, i);
}

/* Return whether the device finished every call. */
static bool take_random_steps(int count)
{
    bool on_device = true;

    for (int i = 0; i < count; i++) {
        const int array = (int)random_between(0, 1), choice = (int)random_between(0, 39);
        const long index = random_between(0, LENGTH - 20);

        if (choice < 14)
            on_device &= take_random_call();
        else if (choice < 24)
            load(array, index, random_between(0, 20));
        else if (choice < 36)
            store(array, index, choice == 35 && array ? INPUT_SKIPPED : i);
        else if (choice < 39)
            swap_rows(array, index % ROWS, random_between(0, ROWS - 1));
        else
            check_all(index % 3 ? C2CUDA_VISIT_READ_ANY : C2CUDA_VISIT_LEAVE);
        keep_values_small();
    }
    return on_device;
}

static void any_steps_agree(void)
{
    start();
    for (int round = 0; round < 20; round++) {
        CHECK(take_random_steps(100));
        check_all(C2CUDA_VISIT_LEAVE);
    }
}

/* Whatever the driver does, the answers are right and each fallback has its reason. */
static void survives(void)
{
    start();
    store(0, 0, INPUT_SKIPPED);
    bool finished = take((struct step){.loop = {0, 1, 9}, .masked = true});
    finished &= report(1, 2, &stay);
    finished &= take_random_steps(36);
    store(0, LENGTH - 1, 1);
    finished &= report(LENGTH, 2 * LENGTH, &stay);
    check_all(C2CUDA_VISIT_LEAVE);
    CHECK(finished || (getenv("MOCK_FAIL_AT") && record()->reasons));
}

const struct test_case test_cases[] = {
    {"swaps", swapped_arrays_stay},
    {"small-visits", small_visits_move_little},
    {"scans", scans_fetch_ahead},
    {"gaps", gaps_are_left_alone},
    {"windows", windows_may_slide},
    {"rows", rows_stay},
    {"scattered-rows", scattered_rows_do_not},
    {"guard-pages", guard_pages_are_left_alone},
    {"other-calls", other_calls_see_everything},
    {"repeat", lost_results_are_made_again},
    {"history", history_is_bounded},
    {"auto", moves_when_it_pays},
    {"output", output_comes_in_order},
    {"output-in-stay", output_ends_the_stay},
    {"random", any_steps_agree},
    {"survives", survives},
    {NULL, NULL},
};
