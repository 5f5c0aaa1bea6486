/* main.c: the command line of c2cuda-tune. */
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tools/tune/assess.h"
#include "tools/tune/session.h"

enum {
    EXIT_USAGE = 2,
    USUAL_BUDGET = 60,
    LARGEST_BUDGET = 100000000
};

static const char help[] =
    "Usage: c2cuda-tune -o FILE [OPTION...] -- gcc ARGUMENT...\n"
    "  or:  c2cuda-tune --assess FILE\n"
    "Build and time a program with different plans for its regions, and keep the best in FILE.\n"
    "\n"
    "  -o, --output=FILE     the tuning file, which is added to if it exists\n"
    "  -b, --budget=SECONDS  how long to take, builds included (default 60)\n"
    "  -r, --run=COMMAND     run this shell command instead of the bare program\n"
    "      --repeats=N       time each plan at least N times (default 1)\n"
    "      --random          try plans at random, without the network\n"
    "  -q, --quiet           print no progress\n"
    "      --assess=FILE     test the network on the timings in FILE\n"
    "  -h, --help            print this help\n"
    "      --version         print the version\n"
    "\n"
    "Example:\n"
    "  c2cuda-tune -o prog.tuning --run './prog input' -- gcc -O2 prog.c -o prog\n"
    "  gcc -fplugin=c2cuda.so -fplugin-arg-c2cuda-tuning=prog.tuning -O2 prog.c -o prog\n";

static int misuse(const char *problem)
{
    if (problem)
        say("%s", problem);
    fputs("Try 'c2cuda-tune --help'.\n", stderr);
    return EXIT_USAGE;
}

/* Return 0 unless TEXT is a positive number of at most MOST. */
static double positive(const char *text, double most)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    return !*end && value > 0 && value <= most ? value : 0;
}

static int assess(const char *path)
{
    struct arena *arena = arena_new();
    struct list records = {0};
    const char *problem = records_read(arena, path, &records);
    if (!problem && !print_assessment(arena, history_load(arena, records)))
        problem = arena_printf(arena, "%s: no region has enough timed plans", path);
    if (problem)
        say("%s", problem);
    arena_free(arena);
    return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const char *fault_of(const struct request *request)
{
    if (!request->path || !*request->path)
        return "name the tuning file with -o";
    if (!request->command[0] || !request->command[1])
        return "give the compiler's command after --";
    if (request->budget <= 0)
        return "--budget needs a positive number of seconds";
    return request->repeats < 1 ? "--repeats needs a number from 1 to 48" : NULL;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"budget", required_argument, NULL, 'b'},
        {"run", required_argument, NULL, 'r'},    {"repeats", required_argument, NULL, 'n'},
        {"random", no_argument, NULL, 'x'},       {"quiet", no_argument, NULL, 'q'},
        {"assess", required_argument, NULL, 'a'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},      {NULL, 0, NULL, 0}};
    struct request request = {.budget = USUAL_BUDGET, .repeats = 1};
    for (int option; (option = getopt_long(argc, argv, "+o:b:r:qh", options, NULL)) != -1;) {
        if (option == 'h' || option == 'v')
            return fputs(option == 'h' ? help : "c2cuda-tune " C2CUDA_VERSION "\n", stdout) < 0;
        if (option == 'a')
            return optind == argc ? assess(optarg) : misuse("nothing may follow --assess FILE");
        if (option == '?')
            return misuse(NULL);
        request.path = option == 'o' ? optarg : request.path;
        request.runner = option == 'r' ? optarg : request.runner;
        request.budget = option == 'b' ? positive(optarg, LARGEST_BUDGET) : request.budget;
        request.repeats = option == 'n' ? (int)positive(optarg, LONGEST_SERIES) : request.repeats;
        request.is_random |= option == 'x';
        request.is_quiet |= option == 'q';
    }
    request.command = argv + optind;
    if (fault_of(&request))
        return misuse(fault_of(&request));

    catch_signals();
    const bool is_sound = tune(&request);
    if (caught_signal()) {
        (void)signal(caught_signal(), SIG_DFL);
        (void)raise(caught_signal());
    }
    return is_sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
