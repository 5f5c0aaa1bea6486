static __inline__ void ramp(int n, long *a, long step)
{
    int i;
#pragma kernel_start
    for (i = 0; i < n; i++)
        a[i] = i * step;
#pragma kernel_end
}
