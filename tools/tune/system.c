#define _GNU_SOURCE
#include "tools/tune/system.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 16,
    MOST_INPUT_BYTES = 1 << 30,
    SILENCE_MILLISECONDS = 1000,
    QUOTED_BYTES = 4000,
    CANNOT_START = 127,
    BY_SIGNAL = 128
};

static const int stopping_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t last_signal;

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("c2cuda-tune: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* SIGCHLD only ends a wait, and SIGPIPE only means that nobody reads the progress. */
static void note_signal(int number)
{
    if (number != SIGCHLD && number != SIGPIPE)
        last_signal = number;
}

void catch_signals(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof stopping_signals / sizeof *stopping_signals; i++) {
        struct sigaction old;
        sigaction(stopping_signals[i], &action, &old);
        if (stopping_signals[i] == SIGHUP && old.sa_handler == SIG_IGN)
            sigaction(SIGHUP, &old, NULL);
    }
    sigaction(SIGCHLD, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
}

int caught_signal(void)
{
    return last_signal;
}

static bool redirect(int descriptor, const char *path, int flags)
{
    const int opened = open(path, flags, DEFFILEMODE);
    return opened == descriptor ||
           (opened >= 0 && dup2(opened, descriptor) >= 0 && close(opened) == 0);
}

static _Noreturn void become(const struct job *job, const sigset_t *mask)
{
    const int fresh = O_WRONLY | O_CREAT | O_TRUNC;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (redirect(STDIN_FILENO, job->input, O_RDONLY) &&
        redirect(STDOUT_FILENO, job->output, fresh) &&
        (job->errors == job->output ? dup2(STDOUT_FILENO, STDERR_FILENO) >= 0
                                    : redirect(STDERR_FILENO, job->errors, fresh)))
        execvp(job->arguments[0], job->arguments);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", job->arguments[0], strerror(errno));
    _exit(CANNOT_START);
}

static void drain(const struct job *job)
{
    char buffer[BUFFER_BYTES];
    for (ssize_t count;
         job->channel >= 0 && (count = read(job->channel, buffer, sizeof buffer)) > 0;)
        (void)fwrite(buffer, 1, (size_t)count, job->received);
}

/* It is not reaped, so its number stays that of its group. */
static enum ending wait_for(const struct job *job, pid_t child, const sigset_t *mask)
{
    for (;;) {
        siginfo_t info = {0};
        const double left = job->deadline - seconds_now();
        waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT);
        drain(job);
        if (last_signal)
            return INTERRUPTED;
        if (info.si_pid || left <= 0)
            return info.si_pid ? ENDED : TIMED_OUT;
        const struct timespec pause = {(time_t)left, (long)(1e9 * (left - floor(left)))};
        ppoll(&(struct pollfd){job->channel, POLLIN, 0}, 1, &pause, mask);
    }
}

enum ending job_run(const struct job *job, int *status)
{
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    const pid_t child = fork();
    if (child == 0)
        become(job, &mask);
    enum ending ending = ENDED;
    *status = CANNOT_START;
    if (child > 0) {
        sigset_t waking = mask;
        int raw = 0;
        sigdelset(&waking, SIGCHLD);
        setpgid(child, child);
        ending = wait_for(job, child, &waking);
        kill(-child, SIGKILL);
        waitpid(child, &raw, 0);
        *status = WIFEXITED(raw) ? WEXITSTATUS(raw) : BY_SIGNAL + WTERMSIG(raw);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return ending;
}

/* A terminal or a device gives nothing.  A pipe that nobody writes to must not hold the tool up. */
bool save_input(const char *path, double deadline)
{
    struct stat status;
    FILE *out = fopen(path, "we");
    bool is_open = fstat(STDIN_FILENO, &status) == 0 && !S_ISCHR(status.st_mode);
    for (long total = 0; out && is_open && !last_signal;) {
        char buffer[BUFFER_BYTES];
        const int patience =
            total ? (int)fmin(1e3 * (deadline - seconds_now()), 1e9) : SILENCE_MILLISECONDS;
        if (total > MOST_INPUT_BYTES || patience <= 0 ||
            poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, patience) == 0) {
            say("standard input has not ended; each run gets its first %ld bytes", total);
            break;
        }
        const ssize_t count = last_signal ? 0 : read(STDIN_FILENO, buffer, sizeof buffer);
        is_open = count > 0 && fwrite(buffer, 1, (size_t)count, out) == (size_t)count;
        total += count;
    }
    const bool has_failed = !out || ferror(out);
    return out && fclose(out) == 0 && !has_failed;
}

bool copy_file(const char *from, const char *to)
{
    struct stat status;
    char buffer[BUFFER_BYTES];
    const int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return false;
    unlink(to);
    const int out = fstat(in, &status) == 0
                        ? open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode)
                        : -1;
    ssize_t count = -1;
    while (out >= 0 && (count = read(in, buffer, sizeof buffer)) > 0 &&
           write(out, buffer, (size_t)count) == count)
        continue;
    close(in);
    return out >= 0 && close(out) == 0 && count == 0;
}

void quote_file(const char *path)
{
    char buffer[QUOTED_BYTES];
    FILE *in = fopen(path, "re");
    if (!in)
        return;
    const size_t count = fread(buffer, 1, sizeof buffer, in);
    (void)fwrite(buffer, 1, count, stderr);
    if (count && buffer[count - 1] != '\n')
        fputc('\n', stderr);
    (void)fclose(in);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    enum {
        OPEN_FOLDERS = 16
    };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
