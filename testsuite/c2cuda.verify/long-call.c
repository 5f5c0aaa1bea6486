/* What looks like rounding is not worth the replay of a long call, nor a few bytes the copy of a
   gigabyte. */
#include <stdio.h>
#include <sys/mman.h>

static double long_sum(int n)
{
    double sum = 0;
#pragma kernel_start reduction(+ : sum)
    //! warning: call 1 of the region in 'long_sum' is undecided: 'sum' differs by * of its largest
    //!          value; the call is too long to replay
    for (int i = 0; i < n; i++)
        sum += 1 / (1.0 + i);
#pragma kernel_end
    return sum;
}

static void far_apart(int n, long stride, char *a)
{
#pragma kernel_start
    //! warning: call 1 of the region in 'far_apart' is undecided: the range of 'a' is too large to
    //!          copy and verify
    for (int i = 0; i < n; i++)
        a[i * stride] = 1;
#pragma kernel_end
}

int main(void)
{
    char *sparse = mmap(NULL, 3L << 29, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    far_apart(24, 1L << 26, sparse);
    printf("%.6f\n", long_sum(60000000));
}
