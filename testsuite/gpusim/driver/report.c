/* report.c: the file of counters that GPUSIM_COUNTERS asks for. */
#include "testsuite/gpusim/driver/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct entry {
    struct counters counters;
    char name[];
};

struct run_counters run_counters;

static FILE *file;
static VECTOR(struct entry *) entries;

void report_open(const char *path)
{
    file = fopen(path, "we");
    if (!file)
        fault("GPUSIM_COUNTERS: cannot open '%s'", path);
}

struct counters *report_counters(const char *name)
{
    if (!file)
        return NULL;
    for (size_t i = 0; i < entries.count; i++)
        if (same(entries.items[i]->name, name))
            return &entries.items[i]->counters;
    struct entry *entry = allocate(1, sizeof *entry + strlen(name) + 1);
    memcpy(entry->name, name, strlen(name));
    PUSH(entries) = entry;
    return &entry->counters;
}

static int busiest_first(const void *a, const void *b)
{
    const struct entry *left = *(struct entry *const *)a, *right = *(struct entry *const *)b;

    if (left->counters.instructions == right->counters.instructions)
        return strcmp(left->name, right->name);
    return left->counters.instructions > right->counters.instructions ? -1 : 1;
}

static void write_counter(const char *name, uint64_t value)
{
    fprintf(file, " %s=%" PRIu64, name, value);
}

/* Write the sums over COUNT entries from FIRST on, and end the line. */
static void write_sums(size_t first, size_t count)
{
    static const struct {
        const char *name;
        size_t offset;
    } fields[] = {
#define COUNTER(name) {#name, offsetof(struct counters, name)},
#include "testsuite/gpusim/machine/counters.def"
#undef COUNTER
    };

    for (size_t f = 0; f < COUNT(fields); f++) {
        uint64_t sum = 0;
        for (size_t i = first; i < first + count; i++)
            sum +=
                *(const uint64_t *)((const char *)&entries.items[i]->counters + fields[f].offset);
        write_counter(fields[f].name, sum);
    }
    fputc('\n', file);
}

void report_write(void)
{
    if (!file)
        return;
    fputs("run all", file);
#define COUNTER(name) write_counter(#name, run_counters.name);
    RUN_COUNTERS(COUNTER)
#undef COUNTER
    write_sums(0, entries.count);
    if (entries.count > 0)
        qsort(entries.items, entries.count, sizeof(struct entry *), busiest_first);
    for (size_t i = 0; i < entries.count; i++) {
        fprintf(file, "kernel %s", entries.items[i]->name);
        write_sums(i, 1);
    }
    fflush(file);
}
