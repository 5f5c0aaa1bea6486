/* program.h: building and running the user's program, in a folder of its own. */
#ifndef C2CUDA_TUNE_PROGRAM_H
#define C2CUDA_TUNE_PROGRAM_H

#include "passes/tuning/records.h"
#include "tools/tune/system.h"

struct program {
    struct arena *arena;
    const char *folder;
    struct list command; /* char: the compiler's, with the plugin and without its output. */
    const char *runner;  /* A command for the shell, or null. */
    const char *output;  /* The user's name for what the compiler makes. */
    bool is_displaced;   /* The file of that name, if any, is one of ours. */
    bool is_for_cpu;     /* Builds leave out the code for devices. */
    int channel;         /* The pipe that profiles come through. */
};

/* What the calls of the regions at one place took. */
struct timing {
    const char *file, *function;
    int line;
    double seconds, device_seconds;
    long untimed_calls;
};

struct run {
    int status;
    double seconds;
    struct list timings;
};

/* COMMAND ends with a null pointer.  Return false after saying what is wrong.  Close it either way.
 */
bool program_open(struct program *p, char *const *command, const char *runner, double deadline);
/* Remove the folder, and put back the file that the user had at the compiler's output. */
void program_close(struct program *p);

/* The path of NAME in the folder.  "messages" has the compiler's, and "output" and "errors" have
   what the last run printed. */
const char *program_file(const struct program *p, const char *name);

/* Build the file NAME with the records WINNERS.  If STATUS is then 0, BUILT has the records in
   which the compiler describes the regions. */
enum ending program_build(struct program *p, const char *name, struct list winners, double deadline,
                          int *status, struct list *built);
enum ending program_run(struct program *p, const char *name, double deadline, struct run *run);

#endif
