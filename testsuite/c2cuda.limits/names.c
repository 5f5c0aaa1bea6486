// Identifiers and strings that would mean something in C++, CUDA, OpenCL or our own generated code.
#include <stdio.h>

struct {
    int class, threadIdx;
} this = {3, 5};

int new[500], __global[500], größe[500], 变量$[500];

static void __kernel(int template, int *__shared__, const int *half, int environment, int least)
{
#pragma kernel_start
    for (int blockDim = 0; blockDim < template; blockDim++) {
        const int bool = half[blockDim] + this.class, float4 = bool * this.threadIdx;
        const int get_global_id = "\"*/ $(x) `y` \\ ?\?/ \n\377é"[blockDim % 20];
        __shared__[blockDim] = float4 + get_global_id + environment;
        größe[blockDim] = 变量$[blockDim] + least;
        if (blockDim % 200 == 0)
            printf("\" */ $(touch ran) \\ ??= %%s é \377 %d\n", float4);
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < 500; i++)
        __global[i] = 变量$[i] = i;
    __kernel(500, new, __global, 7, 9);
    for (int i = 0; i < 500; i += 23)
        printf("%d %d\n", new[i], größe[i]);
}
