/* Preloaded into the compiler, to give its temporary folders the fault that $FAULT names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

char *mkdtemp(char *template)
{
    char *(*real)(char *) = dlsym(RTLD_NEXT, "mkdtemp");
    if (!has_fault("read-only"))
        return real(template);
    errno = EROFS;
    return NULL;
}

FILE *fopen(const char *filename, const char *modes)
{
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    const bool is_temporary = strstr(filename, "/c2cuda-") && strstr(filename, "/host.c");
    if (is_temporary && has_fault("exit"))
        exit(4);
    if (is_temporary && has_fault("crash"))
        abort();
    return real(is_temporary && *modes == 'w' && has_fault("full") ? "/dev/full" : filename, modes);
}
