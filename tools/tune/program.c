#define _GNU_SOURCE
#include "tools/tune/program.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *program_file(const struct program *p, const char *name)
{
    return arena_printf(p->arena, "%s/%s", p->folder, name);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The plugin that belongs with this tool: in its build tree, under its prefix, or as configured. */
static const char *find_plugin(struct arena *arena)
{
    static const char *const places[] = {".libs", "../lib", "../lib64"};
    char self[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", self) ? dirname(self) : NULL;
    for (size_t i = 0; folder && i < COUNT(places); i++) {
        const char *path = arena_printf(arena, "%s/%s/c2cuda.so", folder, places[i]);
        if (access(path, R_OK) == 0)
            return path;
    }
    return C2CUDA_LIBDIR "/c2cuda.so";
}

static bool loads_plugin(char *const *command)
{
    for (; *command; command++) {
        const char *slash = strrchr(*command, '/');
        if (starts_with(*command, "-fplugin=") &&
            starts_with(slash ? slash + 1 : *command + strlen("-fplugin="), "c2cuda"))
            return true;
    }
    return false;
}

/* The plugin must come before its arguments, and after a launcher such as ccache. */
static bool take_command(struct program *p, char *const *command)
{
    bool has_plugin = loads_plugin(command), links = true;
    for (char *const *word = command; *word; word++) {
        if (!has_plugin && word > command && (**word == '-' || **word == '@' || !word[1])) {
            list_add(p->arena, &p->command,
                     arena_printf(p->arena, "-fplugin=%s", find_plugin(p->arena)));
            has_plugin = true;
        }
        links &= strcmp(*word, "-c") != 0 && strcmp(*word, "-S") != 0 && strcmp(*word, "-E") != 0 &&
                 strcmp(*word, "-shared") != 0;
        if (strcmp(*word, "-o") == 0 && word[1])
            p->output = *++word;
        else if (starts_with(*word, "-o") && (*word)[2])
            p->output = *word + 2;
        else
            list_add(p->arena, &p->command, *word);
    }
    if (!links && (!p->runner || !p->output)) {
        say("this command makes no program, so it needs -o, and --run must say how to use that "
            "file");
        return false;
    }
    p->output = p->output ? p->output : "a.out";
    return true;
}

bool program_open(struct program *p, char *const *command, const char *runner, double deadline)
{
    *p = (struct program){.arena = p->arena, .runner = runner, .channel = -1};
    if (!take_command(p, command))
        return false;
    char parent[PATH_MAX];
    const char *given = getenv("TMPDIR");
    given = given && *given && realpath(given, parent) ? parent : "/tmp";
    p->folder = mkdtemp(arena_printf(p->arena, "%s/c2cuda-tune-XXXXXX", given));
    if (p->folder && mkfifo(program_file(p, "profile"), S_IRUSR | S_IWUSR) == 0)
        p->channel = open(program_file(p, "profile"), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (!p->folder || p->channel < 0 || !save_input(program_file(p, "input"), deadline)) {
        say("cannot write in %s: %s", given, strerror(errno));
        return false;
    }
    /* What a killed compiler leaves behind then goes with the folder. */
    setenv("TMPDIR", p->folder, 1);
    setenv("C2CUDA_PROFILE", program_file(p, "profile"), 1);
    return true;
}

static const char *place_of_original(const struct program *p)
{
    return arena_printf(p->arena, "%s.c2cuda-saved", p->output);
}

void program_close(struct program *p)
{
    if (p->is_displaced && rename(place_of_original(p), p->output) != 0)
        unlink(p->output);
    if (p->channel >= 0)
        close(p->channel);
    if (p->folder)
        remove_tree(p->folder);
}

static void add_argument(struct program *p, struct list *command, const char *name,
                         const char *value)
{
    list_add(p->arena, command, arena_printf(p->arena, "-fplugin-arg-c2cuda-%s=%s", name, value));
}

static void read_units(struct program *p, const char *path, struct list *built)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (*entry->d_name != '.')
            records_read(p->arena, arena_printf(p->arena, "%s/%s", path, entry->d_name), built);
    if (folder)
        closedir(folder);
}

enum ending program_build(struct program *p, const char *name, struct list winners, double deadline,
                          int *status, struct list *built)
{
    const char *units = program_file(p, "units"), *plans = program_file(p, "plans");
    const char *messages = program_file(p, "messages");
    FILE *out = fopen(plans, "we");
    remove_tree(units);
    *status = EXIT_FAILURE;
    if (!out || !records_write(out, winners) || mkdir(units, S_IRWXU) != 0) {
        say("cannot write in %s: %s", p->folder, strerror(errno));
        return INTERRUPTED;
    }

    struct list command = {0};
    FOR_EACH_ITEM (char, word, p->command)
        list_add(p->arena, &command, word);
    add_argument(p, &command, "tuning", plans);
    add_argument(p, &command, "tuning-trial", units);
    if (p->is_for_cpu)
        add_argument(p, &command, "targets", "cpu");
    list_add(p->arena, &command, arena_printf(p->arena, "-o%s", program_file(p, name)));
    list_add(p->arena, &command, NULL);
    const struct job job = {
        (char **)command.items, "/dev/null", messages, messages, deadline, -1, NULL};
    const enum ending ending = job_run(&job, status);
    read_units(p, units, built);
    return ending;
}

/* Put the file NAME where the user's command expects it.  After a kill, the user's own file is the
   one that was set aside then. */
static bool install(struct program *p, const char *name)
{
    struct stat status;
    if (!p->is_displaced && stat(p->output, &status) == 0) {
        errno = EINVAL;
        if (!S_ISREG(status.st_mode) || (access(place_of_original(p), F_OK) != 0 &&
                                         rename(p->output, place_of_original(p)) != 0))
            return false;
    }
    p->is_displaced = true;
    return copy_file(program_file(p, name), p->output);
}

static double number_in(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

static const char *text_in(struct arena *arena, const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return arena_printf(arena, "%s", text ? text : "");
}

static struct timing *timing_of(struct arena *arena, const json_t *region)
{
    struct timing *timing = NEW(arena, struct timing);
    *timing = (struct timing){.file = text_in(arena, region, "file"),
                              .function = text_in(arena, region, "function"),
                              .line = (int)number_in(region, "line"),
                              .seconds = number_in(region, "seconds") -
                                         number_in(region, "opening_seconds")};
    const json_t *times = json_object_get(region, "times");
    const double serial = number_in(json_object_get(region, "calls"), "serial");
    for (size_t i = 0; i < json_array_size(times); i++) {
        const json_t *part = json_array_get(times, i);
        const char *target = text_in(arena, part, "target");
        if (strcmp(target, "serial") != 0)
            timing->device_seconds += strcmp(target, "cpu") != 0 ? number_in(part, "total") : 0;
        else if (number_in(part, "timed") > 0)
            timing->seconds += number_in(part, "original") * serial / number_in(part, "timed");
        else
            timing->untimed_calls = (long)serial;
    }
    return timing;
}

/* Each process of the run has sent a profile. */
static void read_profiles(struct arena *arena, const char *text, size_t size, struct list *timings)
{
    json_error_t where;
    for (json_t *profile; (profile = json_loadb(text, size, JSON_DISABLE_EOF_CHECK, &where));) {
        const json_t *regions = json_object_get(profile, "regions");
        for (size_t i = 0; i < json_array_size(regions); i++)
            list_add(arena, timings, timing_of(arena, json_array_get(regions, i)));
        json_decref(profile);
        text += where.position;
        size -= (size_t)where.position;
    }
}

enum ending program_run(struct program *p, const char *name, double deadline, struct run *run)
{
    /* Every plan runs under one name, which the program may print. */
    char *direct[] = {(char *)program_file(p, "program"), NULL};
    char *by_shell[] = {"/bin/sh", "-c", (char *)p->runner, NULL};
    *run = (struct run){0};
    if (p->runner ? !install(p, name) : !copy_file(program_file(p, name), direct[0])) {
        say("cannot write %s: %s", p->runner ? p->output : direct[0], strerror(errno));
        return INTERRUPTED;
    }
    char *profiles = NULL;
    size_t size = 0;
    const struct job job = {p->runner ? by_shell : direct,
                            program_file(p, "input"),
                            program_file(p, "output"),
                            program_file(p, "errors"),
                            deadline,
                            p->channel,
                            open_memstream(&profiles, &size)};
    if (!job.received)
        abort();
    const double start = seconds_now();
    const enum ending ending = job_run(&job, &run->status);
    run->seconds = seconds_now() - start;
    (void)fclose(job.received);
    read_profiles(p->arena, profiles, size, &run->timings);
    free(profiles);
    return ending;
}
