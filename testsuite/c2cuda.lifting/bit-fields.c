// A bit-field is read and written through the bytes that hold it, and its neighbours are kept.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

enum {
    N = 1003
};
struct record {
    unsigned low : 3;
    int negative : 7;
    _Bool flag : 1;
    int sign : 1;
    unsigned whole : 16;
    unsigned bit : 1;
    long wide : 40;
};
struct __attribute__((packed)) tight {
    unsigned char first : 5;
    unsigned second : 32;
};

static void loads(int n, long *out, const struct record *in, const struct tight *t)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        out[i] = in[i].low + 8 * in[i].negative + (long)in[i].wide + in[i].whole + t[i].second;
        if (in[i].flag && in[i].low == 5)
            out[i] = in[i].sign - in[i].bit;
        else if (in[i].negative < -3 || in[i].wide == -1)
            out[i] *= 3;
    }
#pragma kernel_end
}

static void stores(int n, struct record *a, struct tight *t)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        a[i].negative -= i;
        a[i].flag = i % 3;
        a[i].sign = -1;
        a[i].bit ^= i;
        a[i].whole++;
        a[i].wide = a[i].wide + i;
        t[i].second = a[i].negative;
    }
#pragma kernel_end
}

static void neighbours(int n, struct record *a)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-optimized "runs in parallel once reordered" }
        a[i].low = i;
        a[i - 1].negative = i;
    }
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i].whole = i;
#pragma kernel_end
}

int main(void)
{
    struct record *a = new_bytes(N * sizeof *a);
    struct tight *t = new_bytes(N * sizeof *t);
    long *out = allocate(N * sizeof *out);
    loads(runtime(N), out, a, t);
    stores(runtime(N), a, t);
    SHOW(out, N);
    SHOW(a, N);
    SHOW(t, N);
    neighbours(runtime(N), a);
    SHOW(a, N);
}

// { dg-parallel in=loads }
// { dg-parallel in=stores }
