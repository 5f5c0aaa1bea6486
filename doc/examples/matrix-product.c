/* Multiplies two matrices, and prints a checksum of the result and the time taken. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void multiply(int n, const double *a, const double *b, double *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
#pragma kernel_end
}

static double *new_matrix(int n, int period)
{
    double *matrix = malloc(sizeof *matrix * n * n);
    if (!matrix) {
        perror("malloc");
        exit(EXIT_FAILURE);
    }
    for (int i = 0; i < n * n; i++)
        matrix[i] = 1.0 / (1 + i % period);
    return matrix;
}

/* FNV-1a over the bytes, so that a difference in the last bit shows. */
static uint64_t checksum(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3U;
    return hash;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(void)
{
    int n = 1200;
    double *a = new_matrix(n, 7);
    double *b = new_matrix(n, 11);
    double *c = new_matrix(n, 1);

    double start = seconds();
    multiply(n, a, b, c);
    fprintf(stderr, "%.3f s\n", seconds() - start);
    printf("checksum %016" PRIx64 "\n", checksum(c, sizeof *c * n * n));

    free(a);
    free(b);
    free(c);
    return 0;
}
