/* log-calls.c: says on stderr what a program's calls of ports return. */
#include <stdio.h>

int log_call(const char *function, int status)
{
    fprintf(stderr, "%s %s\n", function, status ? "declined" : "ran");
    return status;
}
