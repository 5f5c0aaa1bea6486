/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/settings.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/cache.h"
#include "runtime/libgomp.h"
#include "runtime/processor.h"
#include "runtime/util.h"

struct settings settings;

static const char *const target_names[] = {"auto", "cuda", "opencl", "cpu", "serial"};
static const char *const isa_names[] = {"baseline", "avx2", "avx512"};
static const char *const switch_names[] = {"0", "1"};

const char *target_name(enum c2cuda_target target)
{
    return target_names[target];
}

void complain(const char *format, ...)
{
    char line[512];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    /* Not through the stream, whose orientation and buffer are the program's. */
    (void)dprintf(STDERR_FILENO, "c2cuda: %s\n", line);
}

/* Null if NAME is unset or empty, or if the program is set-id. */
static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);

    return value && *value ? value : NULL;
}

/* Return the index of variable NAME's value among the COUNT CHOICES, or OTHERWISE. */
static int read_choice(const char *name, const char *const *choices, int count, int otherwise)
{
    const char *value = variable(name);
    char list[64] = "";

    if (!value)
        return otherwise;
    for (int i = 0; i < count; i++) {
        size_t used = strlen(list);

        if (strcmp(value, choices[i]) == 0)
            return i;
        (void)snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
    }
    complain("ignoring %s=%.80s: expected one of %s", name, value, list);
    return otherwise;
}

/* Return variable NAME's value, which is WHAT and lies from LEAST >= 0 to MOST, or else -1. */
static int read_number(const char *name, const char *what, int least, int most)
{
    const char *value = variable(name);
    char *end;

    if (!value)
        return -1;
    long number = strtol(value, &end, 10);
    if (isdigit((unsigned char)*value) && !*end && least <= number && number <= most)
        return (int)number;
    complain("ignoring %s=%.80s: expected %s, from %d to %d", name, value, what, least, most);
    return -1;
}

static long read_cache_size(void)
{
    const long given =
        read_number("C2CUDA_CACHE", "a size in KiB", CACHE_LEAST >> 10, CACHE_MOST >> 10);

    return given > 0 ? given << 10 : cache_size();
}

/* The program may change its directory, or its environment, before PATH is used. */
static char *absolute_copy(const char *path)
{
    char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
    char *copy;

    if (!directory)
        return strdup(path);
    if (asprintf(&copy, "%s/%s", directory, path) < 0)
        copy = NULL;
    free(directory);
    return copy;
}

static void read_profile(void)
{
    const char *value = variable("C2CUDA_PROFILE");

    settings.profiling = value && strcmp(value, "0") != 0;
    if (settings.profiling && strcmp(value, "1") != 0)
        settings.profile_file = absolute_copy(value);
}

static void read_device(void)
{
    const int number = read_number("C2CUDA_DEVICE", "a device number", 0, INT_MAX);

    settings.names_device = number >= 0;
    settings.device = settings.names_device ? number : 0;
}

static const char *read_opencl_cache(void)
{
    const char *given = variable("C2CUDA_OPENCL_CACHE"), *common = variable("XDG_CACHE_HOME");
    const bool has_common = common && *common == '/';
    const char *top = has_common ? common : variable("HOME");
    char *folder = NULL;

    if (given)
        folder = strcmp(given, "0") == 0 ? NULL : absolute_copy(given);
    else if (top && asprintf(&folder, "%s%s/c2cuda", top, has_common ? "" : "/.cache") < 0)
        folder = NULL;
    if (!folder || *folder == '/')
        return folder;
    free(folder);
    return NULL;
}

void settings_read(void)
{
    int isa_cap = read_choice("C2CUDA_ISA", isa_names, COUNT(isa_names), C2CUDA_ISA_AVX512);
    const char *wait_policy = variable("OMP_WAIT_POLICY");

    settings.isa = (enum c2cuda_isa)min_long(isa_cap, best_isa());
    settings.target = (enum c2cuda_target)read_choice("C2CUDA_TARGET", target_names,
                                                      COUNT(target_names), C2CUDA_TARGET_AUTO);
    settings.verifying = read_choice("C2CUDA_VERIFY", switch_names, COUNT(switch_names), 0) &&
                         settings.target != C2CUDA_TARGET_SERIAL;
    read_device();
    settings.opencl_cache = read_opencl_cache();
    settings.cache_size = read_cache_size();
    settings.processors = omp_get_num_procs();
    settings.thread_count_given = variable("OMP_NUM_THREADS") != NULL;
    settings.waits_passively = wait_policy && strcasestr(wait_policy, "passive");
    read_profile();
}
