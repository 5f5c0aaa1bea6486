/* callers.c: a program that enters the regions of subject.c in awkward circumstances, for
   callers.exp.  Each round is three calls.  ./subject.so is a second copy of the regions. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/abi.h"
#include "runtime/util.h"
#include "testsuite/runtime/subject.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

enum {
    SMALL = 500,
    PATIENCE = 60 /* Seconds. */
};

static const char *argument;

static _Noreturn void fail(int line, const char *condition)
{
    dprintf(STDERR_FILENO, "callers.c:%d: failed: %s\n", line, condition);
    _Exit(1);
}

static void round_of_calls(void)
{
    double memory[2 * SMALL];

    subject_check(SMALL, memory);
}

/* Threads. */

typedef void action(void);

static void *run_action(void *data)
{
#ifdef __SANITIZE_THREAD__
    /* Compiled code is not instrumented, so its acquiring load of the runtime's address is unseen.
     */
    c2cuda_runtime_open();
#endif
    ((action *)data)();
    return NULL;
}

static pthread_t start(action *what)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, run_action, (void *)what) == 0);
    return thread;
}

static void *finish(pthread_t thread)
{
    void *result;

    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

static void on_many_threads(action *what)
{
    pthread_t threads[4];

    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start(what);
    for (size_t i = 0; i < COUNT(threads); i++)
        finish(threads[i]);
}

static void many_threads(void)
{
    for (int generation = 0; generation < 3; generation++)
        on_many_threads(round_of_calls);
}

/* Enough work for `auto' to take threads, and to learn from. */
static void large_rounds(void)
{
    const int n = 100000;
    double *memory = malloc(2 * (size_t)n * sizeof *memory);

    for (int round = 0; round < 20; round++)
        subject_check(n, memory);
    free(memory);
}

static void many_large(void)
{
    on_many_threads(large_rounds);
}

static atomic_int rounds;

static void round_when_cancelled(void)
{
    pthread_cancel(pthread_self());
    round_of_calls();
    rounds++;
    pthread_testcancel();
}

static void cancelled(void)
{
    CHECK(finish(start(round_when_cancelled)) == PTHREAD_CANCELED && rounds == 1);
    round_of_calls();
}

static void round_in_destructor(void *unused)
{
    (void)unused;
    round_of_calls();
}

static void round_now_and_at_thread_exit(void)
{
    pthread_key_t key;

    round_of_calls();
    CHECK(pthread_key_create(&key, round_in_destructor) == 0 && pthread_setspecific(key, "") == 0);
}

static void thread_destructor(void)
{
    finish(start(round_now_and_at_thread_exit));
}

static void use_openmp(int threads)
{
#pragma omp parallel num_threads(threads)
    rounds++;
}

static void inside_openmp(void)
{
#pragma omp parallel
    round_of_calls();
}

/* No stack of this size can be mapped. */
static void refuse_threads(bool are_refused)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, are_refused ? 1UL << 60 : 1UL << 20);
    CHECK(pthread_setattr_default_np(&attributes) == 0);
    pthread_attr_destroy(&attributes);
}

static void no_threads(void)
{
    refuse_threads(true);
    round_of_calls();
}

static void no_threads_at_first(void)
{
    no_threads();
    refuse_threads(false);
    round_of_calls();
    round_of_calls();
}

static long read_number(const char *path, const char *label)
{
    FILE *file = fopen(path, "r");
    char text[4096] = "";

    CHECK(file && fread(text, 1, sizeof text - 1, file) && strstr(text, label));
    fclose(file);
    return strtol(strstr(text, label) + strlen(label), NULL, 10);
}

/* The program's own smaller team makes libgomp end a worker. */
static void round_and_smaller_team(void)
{
    round_of_calls();
    use_openmp(2);
    while (read_number("/proc/self/status", "Threads:") > 2)
        usleep(1000);
}

static void no_threads_later(void)
{
    round_and_smaller_team();
    no_threads();
}

static void rounding_mode(void)
{
    round_of_calls();
    fesetround(FE_UPWARD);
    round_of_calls();
    fesetround(FE_TONEAREST);
    round_of_calls();
}

/* Loading. */

static void round_in_library(void)
{
    void *library = dlopen("./subject.so", RTLD_NOW);
    double memory[2 * SMALL];

    CHECK(library);
    ((__typeof__(subject_check) *)dlsym(library, "subject_check"))(SMALL, memory);
    CHECK(dlclose(library) == 0 && !dlopen("./subject.so", RTLD_NOW | RTLD_NOLOAD));
}

static action *when_loading;

/* Compiled code finds this one before the C library's. */
void *dlopen(const char *file, int mode)
{
    action *what = when_loading;

    when_loading = NULL;
    if (what)
        what();
    return ((__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(file, mode);
}

/* Forks. */

static void in_child(action *what)
{
    const pid_t child = fork();
    int status;

    CHECK(child >= 0);
    if (!child) {
        alarm(PATIENCE);
        what();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void child_round(void)
{
    in_child(round_of_calls);
}

static void fork_after_region(void)
{
    round_of_calls();
    child_round();
    round_of_calls();
}

static void fork_after_openmp(void)
{
    use_openmp(3);
    child_round();
}

static void fork_before_library(void)
{
    use_openmp(3);
    in_child(round_in_library);
}

static void fork_without_threads(void)
{
    round_of_calls();
    in_child(no_threads);
}

static void round_and_end_thread(void)
{
    round_of_calls();
    pthread_exit(NULL);
}

static void fork_and_end_thread(void)
{
    round_of_calls();
    in_child(round_and_end_thread);
}

static int daemon_pipe[2];

static void become_daemon(void)
{
    round_of_calls();
    CHECK(setsid() > 0);
    if (fork() != 0)
        return;
    alarm(PATIENCE);
    round_of_calls();
    CHECK(write(daemon_pipe[1], "", 1) == 1);
}

/* The pipe ends when the grandchild does. */
static void double_fork(void)
{
    char byte;

    round_of_calls();
    CHECK(pipe(daemon_pipe) == 0);
    in_child(become_daemon);
    close(daemon_pipe[1]);
    CHECK(read(daemon_pipe[0], &byte, 1) == 1);
    CHECK(read(daemon_pipe[0], &byte, 1) == 0);
}

static atomic_bool must_stop;

/* Calls so small that much of their time is spent with locks held. */
static void call_until_stopped(void)
{
    double memory[8];

    for (; !must_stop; rounds++)
        subject_check(COUNT(memory) / 2, memory);
}

static void await_round(void)
{
    for (const int before = rounds; rounds == before;)
        usleep(100);
}

static void fork_during_calls(void)
{
    const pthread_t thread = start(call_until_stopped);

    for (int i = 0; i < 20; i++) {
        await_round();
        child_round();
    }
    must_stop = true;
    finish(thread);
}

static void fork_on_other_thread(void)
{
    finish(start(child_round));
}

static void fork_while_loading(void)
{
    when_loading = fork_on_other_thread;
    round_of_calls();
}

static void reload(void)
{
    for (int i = 0; i < 3; i++)
        round_in_library();
    child_round();
}

/* The end of the program. */

static void only_at_exit(void)
{
    atexit(round_of_calls);
}

static void also_at_exit(void)
{
    only_at_exit();
    round_of_calls();
}

/* The last thread to end runs the handler, and the C library no longer counts that one. */
static void at_exit_of_last_thread(void)
{
    only_at_exit();
    pthread_exit(NULL);
}

static void exit_during_calls(void)
{
    pthread_detach(start(call_until_stopped));
    await_round();
}

/* The argument is the microseconds that the first call gets. */
static void exit_during_first_call(void)
{
    pthread_detach(start(call_until_stopped));
    usleep((useconds_t)strtol(argument, NULL, 10));
}

/* Signals. */

static void handle(int number, void (*handler)(int))
{
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL) == 0);
}

static void round_in_handler(int number)
{
    (void)number;
    round_of_calls();
    must_stop = true;
}

static void exit_in_handler(int number)
{
    (void)number;
    exit(0);
}

static void until_tick(action *what, void (*handler)(int))
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    timer_t timer;

    handle(SIGUSR1, handler);
    must_stop = false;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 300000}, NULL);
    what();
    timer_delete(timer);
}

static void ticks(void)
{
    round_of_calls();
    for (int i = 0; i < 30; i++)
        until_tick(call_until_stopped, round_in_handler);
}

static void allocate_until_stopped(void)
{
    while (!must_stop) {
        void *volatile memory = malloc(1 << 14);

        free(memory);
    }
}

/* A call like an earlier one allocates nothing, and so does not wait for the heap's lock. */
static void ticks_in_malloc(void)
{
    round_of_calls();
    for (int i = 0; i < 30; i++)
        until_tick(allocate_until_stopped, round_in_handler);
}

static void calls_until_exit(void)
{
    round_of_calls();
    until_tick(call_until_stopped, exit_in_handler);
}

static void exit_on_ticks(void)
{
    for (int i = 0; i < 30; i++)
        in_child(calls_until_exit);
}

static double *protected_page;

static void unprotect(int number)
{
    mprotect(protected_page, sizeof(double), PROT_READ | PROT_WRITE);
    round_in_handler(number);
}

/* The caller's own thread makes the first store, in the midst of the runtime. */
static void signal_in_region(void)
{
    enum {
        N = 1 << 14
    };
    double *a = mmap(NULL, sizeof(double[2 * N]), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    protected_page = a;
    a[0] = a[N] = 3;
    mprotect(a, sizeof(double), PROT_READ);
    handle(SIGSEGV, unprotect);
    subject_advance(N, a, a + N);
    CHECK(must_stop && a[0] == 4);
}

static void raise_signal(void)
{
    CHECK(raise(SIGUSR1) == 0 && !must_stop);
}

static void signal_while_loading(void)
{
    handle(SIGUSR1, round_in_handler);
    when_loading = raise_signal;
    round_of_calls();
    CHECK(must_stop);
}

/* Memory. */

/* Return the limit before. */
static struct rlimit limit_addresses(long kilobytes_more)
{
    const long kilobytes = read_number("/proc/self/status", "VmSize:") + kilobytes_more;
    struct rlimit before;

    CHECK(getrlimit(RLIMIT_AS, &before) == 0);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)kilobytes << 10, before.rlim_max}) == 0);
    return before;
}

static void limited(void)
{
    limit_addresses(strtol(argument, NULL, 10));
    round_of_calls();
}

static void round_with_no_heap(void)
{
    const struct rlimit before = limit_addresses(0);
    void **blocks = NULL;

    for (size_t size = 1 << 16; size >= sizeof blocks;
         size -= size > 1024 ? size / 2 : sizeof blocks)
        for (void **block; (block = (void **)malloc(size)); blocks = block)
            *block = (void *)blocks;
    round_of_calls();
    for (void **next; blocks; blocks = next) {
        next = (void **)*blocks;
        free((void *)blocks);
    }
    CHECK(setrlimit(RLIMIT_AS, &before) == 0);
}

/* Another thread loads the runtime, so this one has nothing of it yet. */
/* The first thread's workers may end late, and the C library then aborts if it cannot load its
   unwinder.  A backtrace loads it now. */
static void no_heap_at_first(void)
{
    void *frame;

    CHECK(backtrace(&frame, 1) == 1);
    finish(start(round_of_calls));
    round_with_no_heap();
}

static void no_heap_later(void)
{
    round_and_smaller_team();
    round_with_no_heap();
}

/* Long rows, with a page that cannot be read after each. */
static void guard_pages(void)
{
    enum {
        ROWS = 3
    };
    const long page = sysconf(_SC_PAGESIZE) / (long)sizeof(int), width = 20 * page,
               pitch = width + page;
    int *a = mmap(NULL, ROWS * (size_t)pitch * sizeof *a, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int sums[ROWS] = {0};

    for (long i = 0; i < ROWS; i++) {
        a[i * pitch] = a[i * pitch + width - 1] = 1;
        CHECK(mprotect(a + i * pitch + width, sizeof *a, PROT_NONE) == 0);
    }
    subject_add_rows(ROWS, (int)width, pitch, a, sums, 1);
    subject_add_rows(ROWS, (int)width, pitch, a, sums, 2);
    subject_add_column(ROWS, pitch, a, sums);
    for (int i = 0; i < ROWS; i++)
        CHECK(sums[i] == 7);
}

static void nothing(void)
{
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        action *run;
    } cases[] = {CASE(round_of_calls),
                 CASE(many_threads),
                 CASE(many_large),
                 CASE(cancelled),
                 CASE(thread_destructor),
                 CASE(inside_openmp),
                 CASE(no_threads),
                 CASE(no_threads_at_first),
                 CASE(no_threads_later),
                 CASE(rounding_mode),
                 CASE(round_in_library),
                 CASE(fork_after_region),
                 CASE(fork_after_openmp),
                 CASE(fork_before_library),
                 CASE(fork_without_threads),
                 CASE(fork_and_end_thread),
                 CASE(double_fork),
                 CASE(fork_during_calls),
                 CASE(fork_while_loading),
                 CASE(reload),
                 CASE(only_at_exit),
                 CASE(also_at_exit),
                 CASE(exit_during_calls),
                 CASE(ticks),
                 CASE(ticks_in_malloc),
                 CASE(exit_during_first_call),
                 CASE(exit_on_ticks),
                 CASE(signal_in_region),
                 CASE(signal_while_loading),
                 CASE(limited),
                 CASE(no_heap_at_first),
                 CASE(no_heap_later),
                 CASE(guard_pages),
                 CASE(at_exit_of_last_thread),
                 CASE(nothing)};

    alarm(PATIENCE);
    argument = argv[argc - 1];
    for (size_t i = 0; argc > 1 && i < COUNT(cases); i++)
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    return 2;
}
