/* Vector addition by a kernel of your own, on CUDA or OpenCL.  In this folder:

       nvcc -fatbin add.cu
       cc add.c $(pkg-config --cflags --libs libc2cuda)
       ./a.out */
#include <c2cuda.h>
#include <stdio.h>

static void add(int n, const float *a, const float *b, float *c, size_t size)
{
    c2cuda_module *module;
    if (c2cuda_load(&module, "add.fatbin", "add.cl") ||
        c2cuda_call(module, "add", c2cuda_shape_1d(n, 256), c2cuda_value(&n, sizeof n),
                    c2cuda_in(a, size), c2cuda_in(b, size), c2cuda_out(c, size)))
        fprintf(stderr, "%s\n", c2cuda_message());
    c2cuda_release(module);
}

int main(void)
{
    enum {
        N = 1000
    };
    static float a[N], b[N], c[N];
    int right = 0;

    for (int i = 0; i < N; i++) {
        a[i] = (float)i;
        b[i] = 0.5F;
    }
    add(N, a, b, c, sizeof c);
    for (int i = 0; i < N; i++)
        right += c[i] == a[i] + b[i];
    printf("%d of %d sums are right\n", right, N);
    return right != N;
}
