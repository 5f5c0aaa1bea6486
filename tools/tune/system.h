/* system.h: messages, time, signals, files and other processes. */
#ifndef C2CUDA_TUNE_SYSTEM_H
#define C2CUDA_TUNE_SYSTEM_H

#include <stdbool.h>
#include <stdio.h>

/* Print a line on stderr, after the name of the tool. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
double seconds_now(void);

/* From now on, only note the signals that ask the tool to stop. */
void catch_signals(void);
/* The last of those, or 0. */
int caught_signal(void);

enum ending {
    ENDED,
    TIMED_OUT,
    INTERRUPTED
};

struct job {
    char *const *arguments;
    const char *input, *output, *errors; /* Paths.  The last two may be the same pointer. */
    double deadline;
    int channel;    /* A descriptor to drain while it runs, or -1. */
    FILE *received; /* What comes through that. */
};

/* Run JOB, and kill all that is left of its process group.  If it ENDED, store in STATUS what a
   shell would: 127 if it could not start, and 128 more than a signal that killed it. */
enum ending job_run(const struct job *job, int *status);

/* Copy standard input to PATH, so that every run can have it.  Return false if that fails. */
bool save_input(const char *path, double deadline);
/* Make TO a new file with the bytes and the mode of FROM.  Return false if that fails. */
bool copy_file(const char *from, const char *to);
/* Print the start of the file at PATH on stderr. */
void quote_file(const char *path);
void remove_tree(const char *path);

#endif
