/* A program for the installed plugin to build. */
#include <stdio.h>

enum {
    COUNT = 100000
};
static int values[COUNT];

int main(void)
{
#pragma kernel_start
    for (int i = 0; i < COUNT; i++)
        values[i] = 3 * i;
#pragma kernel_end
    printf("%d\n", values[COUNT - 1]);
    return 0;
}
