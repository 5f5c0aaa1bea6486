/* SPDX-License-Identifier: MIT-0 */
#include "runtime/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

void *library_open(const char *name, const char *what, char *why, size_t size)
{
    /* There is no loader, and dlopen would bring in a second C library. */
    if (!getauxval(AT_BASE)) {
        (void)snprintf(why, size, "a static program cannot load the %s", what);
        return NULL;
    }
    void *library = dlopen(name, RTLD_NOW | RTLD_NODELETE);
    const char *error = library ? NULL : dlerror();

    if (library)
        return library;
    if (!error || (strncmp(error, name, strlen(name)) == 0 && strstr(error, strerror(ENOENT))))
        (void)snprintf(why, size, "there is no %s", what);
    else
        (void)snprintf(why, size, "the %s does not load: %s", what, error);
    return NULL;
}
