/* support.c: faults, the log, and allocation that cannot fail. */
#include "testsuite/gpusim/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static FILE *log_file;

void fault(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    fputs("gpusim: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    fflush(stderr);
    _exit(FAULT_STATUS); /* An exit handler might call the driver, whose lock is held. */
}

void log_open(const char *path)
{
    log_file = fopen(path, "ae");
    if (!log_file)
        fault("GPUSIM_LOG: cannot open '%s'", path);
}

void log_line(const char *format, ...)
{
    va_list arguments;

    if (!log_file)
        return;
    va_start(arguments, format);
    vfprintf(log_file, format, arguments);
    va_end(arguments);
    fputc('\n', log_file);
    fflush(log_file);
}

void *allocate(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size);

    if (!items)
        fault("the host is out of memory");
    return items;
}

void *make_room(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 16;
    void *moved = realloc(items, *capacity * size);
    if (!moved)
        fault("the host is out of memory");
    return moved;
}

int find_word(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (words[i] && same(word, words[i]))
            return (int)i;
    return -1;
}
