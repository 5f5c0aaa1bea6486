// Arrays and bounds reached through structures, and arrays of structures.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

enum { N = 150 };

struct matrix {
    int rows, columns;
    double *cells;
};

struct particle {
    float position, velocity;
    int identity;
};

struct columns {
    int in[N], out[N];
};

static void through_pointer(struct matrix *m, double factor)
{
#pragma kernel_start
    for (int i = 0; i < m->rows; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m->columns; j++)
            m->cells[i * m->columns + j] *= factor;
#pragma kernel_end
}

static void interleaved(int n, struct particle *p)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        p[i].position += p[i].velocity;
#pragma kernel_end
}

static void embedded(int n, struct columns *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        c->out[i] = c->in[n - 1 - i] + 1;
#pragma kernel_end
}

int main(void)
{
    struct matrix m = {runtime(10), runtime(15), new_doubles(N)};
    through_pointer(&m, 0.3);
    SHOW(m.cells, N);

    struct particle *p = allocate(N * sizeof *p);
    for (int i = 0; i < N; i++)
        p[i] = (struct particle){i, random_double(), -i};
    interleaved(runtime(N), p);
    SHOW(p, N);

    struct columns *c = (void *)new_ints(2 * N, -99, 99);
    embedded(runtime(N), c);
    SHOW(c, 1);
}

// { dg-parallel in=through_pointer } { dg-parallel in=interleaved } { dg-parallel in=embedded }
