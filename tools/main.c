/* main.c: the command line of c2cuda-report. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/page.h"

enum {
    EXIT_USAGE = 2
};

static const char help[] =
    "Usage: c2cuda-report [-o PAGE] FILE...\n"
    "Make one self-contained HTML page from c2cuda's reports and profiles.\n"
    "\n"
    "Each FILE is a report, from compiling with -fplugin-arg-c2cuda-report=FILE,\n"
    "or a profile, from running with C2CUDA_PROFILE=FILE.  Profiles are added up.\n"
    "\n"
    "  -o, --output=PAGE  write to PAGE instead of standard output\n"
    "  -h, --help         print this help\n"
    "      --version      print the version\n"
    "\n"
    "Example:\n"
    "  gcc -fplugin=c2cuda.so -fplugin-arg-c2cuda-report=report.json -O2 prog.c\n"
    "  C2CUDA_PROFILE=profile.json ./a.out\n"
    "  c2cuda-report -o report.html report.json profile.json*\n";

static int misuse(const char *problem)
{
    if (problem)
        fprintf(stderr, "c2cuda-report: %s\n", problem);
    fputs("Try 'c2cuda-report --help'.\n", stderr);
    return EXIT_USAGE;
}

static bool is_among(const char *path, char *const *paths, int count)
{
    struct stat own, other;
    if (stat(path, &own) != 0 || !S_ISREG(own.st_mode))
        return false;
    for (int i = 0; i < count; i++)
        if (stat(paths[i], &other) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino)
            return true;
    return false;
}

/* OUTPUT is null for standard output. */
static bool write_page(struct study *study, const char *output)
{
    FILE *out = output ? fopen(output, "w") : stdout;
    if (out) {
        print_page(out, study);
        const bool has_failed = ferror(out);
        if (fclose(out) == 0 && !has_failed)
            return true;
    }
    fprintf(stderr, "c2cuda-report: cannot write %s: %s\n", output ? output : "the page",
            strerror(errno));
    return false;
}

/* A profile that is named twice must not count twice. */
static int convert(char *const *paths, int count, const char *output)
{
    struct study study = {.arena = arena_new()};
    bool is_sound = true;
    for (int i = 0; i < count; i++)
        if (!is_among(paths[i], paths, i))
            is_sound &= study_load(&study, paths[i]);
    if (is_sound) {
        study_match(&study);
        is_sound = write_page(&study, output);
    }
    FOR_EACH_ITEM (json_t, document, study.documents)
        json_decref(document);
    arena_free(study.arena);
    return is_sound ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {NULL, 0, NULL, 0}};
    const char *output = NULL;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        if (option == 'h' || option == 'v')
            return fputs(option == 'h' ? help : "c2cuda-report " C2CUDA_VERSION "\n", stdout) < 0;
        if (option != 'o')
            return misuse(NULL);
        output = optarg;
    }
    if (optind == argc)
        return misuse("name at least one report or profile");
    if (!output && isatty(STDOUT_FILENO))
        return misuse("name the page with -o, or redirect the output");
    if (output && is_among(output, argv + optind, argc - optind))
        return misuse("the page would overwrite one of the files that it is made from");
    return convert(argv + optind, argc - optind,
                   output && strcmp(output, "-") != 0 ? output : NULL);
}
