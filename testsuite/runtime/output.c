/* output.c: calls that are put off on the CPU.  It needs OMP_NUM_THREADS=3 and a profile. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/journal.h"
#include "testsuite/runtime/support.h"

enum {
    COLUMNS = 90,
    REPEATS = 3, /* Records at each time. */
    SMALL_MEMORY = 3000
};

/* The original goes row by row, and the kernel column by column. */
struct table {
    struct c2cuda_call *call;
    long rows;
};

static long performed;
static pthread_t caller;
static jmp_buf *escape;

static void perform(const void *environment, const long *record)
{
    (void)environment;
    CHECK(record[2] == performed && pthread_equal(pthread_self(), caller));
    CHECK(errno == (performed ? EPIPE : EDOM));
    errno = EPIPE;
    if (++performed == 10 && escape)
        longjmp(*escape, 1);
}

static const struct c2cuda_output format = {2, 3, perform};

static void fill_cell(long *record, long row, long column, long repeat)
{
    record[0] = row - 5;
    record[1] = column;
    record[2] = (row * COLUMNS + column) * REPEATS + repeat;
}

static void narrow(const void *environment, int dimension, struct c2cuda_range *box)
{
    (void)environment;
    box[dimension] = (struct c2cuda_range){0, COLUMNS - 1};
}

static void run_columns(const void *environment, const struct c2cuda_range *tile)
{
    const struct table *table = environment;

    for (long column = tile->first; column <= tile->last; column++)
        for (long i = 0; i < table->rows * REPEATS; i++)
            fill_cell(table->call->runtime->note_output(table->call), i / REPEATS, column,
                      i % REPEATS);
}

static void on_cpu(struct c2cuda_call *call)
{
    const struct c2cuda_tiling tiling = line_tiling(narrow, run_columns);

    call->runtime->run_tiles(call, &tiling, call->environment, call->work);
    call->runtime->note_errno(call, EDOM, NULL, 0);
}

static void print_table(long rows)
{
    static struct c2cuda_region region = {.file = "output.c",
                                          .function = "print_table",
                                          .preferred = C2CUDA_TARGET_CPU,
                                          .on_cpu = on_cpu};
    struct table table = {.rows = rows};
    struct c2cuda_call call = {
        .runtime = c2cuda_runtime_open(), .region = &region, .environment = &table, .work = 1};

    region.output = format;
    table.call = &call;
    caller = pthread_self();
    performed = 0;
    CHECK(call.runtime->run(&call) == C2CUDA_DONE);
    CHECK(performed == rows * COLUMNS * REPEATS && errno == (rows ? EPIPE : EDOM));
}

static void comes_in_order(void)
{
    for (long rows = 0; rows < 300; rows += 1 + rows)
        print_table(rows);
}

static void need_not_return(void)
{
    static jmp_buf here;

    escape = &here;
    if (!setjmp(here))
        print_table(7);
    CHECK(performed == 10);
    escape = NULL;
    print_table(7);
}

static int count_open_files(void)
{
    int count = 0;

    for (int descriptor = 0; descriptor < 100; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

/* Take all that is left of the heap, for good. */
static void exhaust_memory(void)
{
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){0, 0}) == 0);
    for (size_t size = 1 << 12; size; size -= sizeof(long)) {
        static void *volatile block;

        do
            block = malloc(size);
        while (block);
    }
}

static long starved_column = -1; /* Memory runs out before it. */

/* Pass ROWS through a journal with so much MEMORY, and return whether it opened a file. */
static bool uses_file(long rows, long memory)
{
    const int before = count_open_files();
    struct journal *journal = journal_new(&format, memory, 1);

    errno = EDOM;
    for (long column = 0; column < COLUMNS; column++) {
        if (column == starved_column) {
            exhaust_memory();
            errno = EDOM;
        }
        for (long i = 0; i < rows * REPEATS; i++)
            fill_cell(journal_note(journal), i / REPEATS, column, i % REPEATS);
    }
    CHECK(errno == EDOM);
    const bool has_file = count_open_files() != before;
    caller = pthread_self();
    performed = 0;
    errno = EDOM;
    journal_perform(journal, NULL);
    journal_free(journal);
    CHECK(performed == rows * COLUMNS * REPEATS && count_open_files() == before);
    return has_file;
}

static void spills_to_a_file(void)
{
    CHECK(!uses_file(50, 1 << 20));
    CHECK(uses_file(50, SMALL_MEMORY));
    CHECK(uses_file(500, 1 << 17)); /* Runs of several windows. */
}

static void grows_without_a_file(void)
{
    struct rlimit limit;

    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = 5L * SMALL_MEMORY;
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    CHECK(uses_file(50, SMALL_MEMORY));
    CHECK(setenv("TMPDIR", "missing", 1) == 0);
    CHECK(!uses_file(50, SMALL_MEMORY));
}

/* Leave the process about 8 MB more, and pass it 13 MB of records. */
static bool uses_file_when_short(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char text[100];

    CHECK(file && fgets(text, sizeof text, file));
    fclose(file);
    const rlim_t size = (rlim_t)(strtol(text, NULL, 10) * page_size()) + (8 << 20);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){size, size}) == 0);
    return uses_file(2000, 1L << 40);
}

static void spills_early_without_memory(void)
{
    CHECK(uses_file_when_short());
}

static void starves_at_once(void)
{
    starved_column = 0;
    CHECK(uses_file(50, SMALL_MEMORY));
}

/* The file then has sorted runs and others, which split records of equal times. */
static void starves_midway(void)
{
    starved_column = COLUMNS / 2;
    CHECK(uses_file(50, SMALL_MEMORY));
}

static void is_never_lost_in_silence(void)
{
    char text[200] = "";
    int ends[2], status;

    CHECK(pipe(ends) == 0 && setenv("TMPDIR", "missing", 1) == 0);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        dup2(ends[1], STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        _Exit(uses_file_when_short());
    }
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    CHECK(WTERMSIG(status) == SIGABRT && read(ends[0], text, sizeof text - 1) > 0);
    CHECK(strstr(text, "neither memory nor room in TMPDIR"));
}

const struct test_case test_cases[] = {
    {"order", comes_in_order},
    {"longjmp", need_not_return},
    {"file", spills_to_a_file},
    {"no-file", grows_without_a_file},
    {"no-memory", spills_early_without_memory},
    {"no-heap", starves_at_once},
    {"no-heap-later", starves_midway},
    {"neither", is_never_lost_in_silence},
    {NULL, NULL},
};
