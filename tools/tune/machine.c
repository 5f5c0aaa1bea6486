#define _GNU_SOURCE
#include "tools/tune/machine.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "passes/tuning/records.h"
#include "runtime/processor.h"

static double thread_count(void)
{
    const char *given = getenv("OMP_NUM_THREADS");
    cpu_set_t allowed;
    if (given && strtol(given, NULL, 10) > 0)
        return (double)strtol(given, NULL, 10);
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

static double cache_kibibytes(int name)
{
    return fmax((double)sysconf(name), 0) / 1024;
}

const char *machine_features(struct arena *arena)
{
    struct list features = {0};
    numbers_add(arena, &features, "threads", thread_count());
    numbers_add(arena, &features, "vector-bytes", 16 << best_isa());
    numbers_add(arena, &features, "cache-1", cache_kibibytes(_SC_LEVEL1_DCACHE_SIZE));
    numbers_add(arena, &features, "cache-2", cache_kibibytes(_SC_LEVEL2_CACHE_SIZE));
    numbers_add(arena, &features, "cache-3", cache_kibibytes(_SC_LEVEL3_CACHE_SIZE));
    return numbers_text(arena, features);
}

const char *machine_name(struct arena *arena)
{
    char line[256], name[256] = "";
    FILE *in = fopen("/proc/cpuinfo", "re");
    while (in && fgets(line, sizeof line, in) && sscanf(line, "model name : %255[^\n]", name) != 1)
        continue;
    if (in)
        (void)fclose(in);
    return arena_printf(arena, "%s", name);
}
