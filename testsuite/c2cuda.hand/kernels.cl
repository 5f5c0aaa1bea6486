/* The kernels of calls.c.  kernels.cu includes them too. */
#ifndef KERNEL
#define KERNEL __kernel
#define GLOBAL __global
#define SHARED_PARAMETER , __local int *tile
#define SHARED_ARRAY
#define ONLY_64 __attribute__((reqd_work_group_size(64, 1, 1)))
#define INDEX(d, axis) get_global_id(d)
#define PLACE get_local_id(0)
#define WIDTH get_local_size(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#endif

struct line {
    int slope;
    long offset;
};

KERNEL void add(int n, GLOBAL const int *a, GLOBAL const int *b, GLOBAL int *c)
{
    const int i = INDEX(0, x);

    if (i < n)
        c[i] = a[i] + b[i];
}

KERNEL void apply(char shift, struct line line, long n, GLOBAL long *a)
{
    const long i = INDEX(0, x);

    if (i < n)
        a[i] = (a[i] * line.slope + line.offset) << shift;
}

KERNEL void coordinates(GLOBAL int *box, GLOBAL const int *absent)
{
    const int x = INDEX(0, x), y = INDEX(1, y), z = INDEX(2, z);

    if (x < 7 && y < 5 && z < 3)
        box[(z * 5 + y) * 7 + x] = absent ? -1 : 100 * z + 10 * y + x;
}

KERNEL void ONLY_64 reverse(GLOBAL int *a, int start SHARED_PARAMETER)
{
    SHARED_ARRAY

    tile[start + PLACE] = a[INDEX(0, x)];
    BARRIER;
    a[INDEX(0, x)] = tile[start + WIDTH - 1 - PLACE];
}

KERNEL void nothing(void)
{
}
