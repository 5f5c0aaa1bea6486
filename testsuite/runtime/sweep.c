/* sweep.c: small programs that faults.exp runs once for each call that can fail.  The arguments are
   the name of a case and a size.  Most regions change their inputs, so that the digest of all the
   memory shows whatever is done twice, or not at all. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PITCH = 100,
    ROWS = 6,
    BINS = 16
};

static void add(int n, unsigned *a, const unsigned *b, unsigned *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        c[i] = a[i] + b[i];
        a[i] = c[i] * 3;
    }
#pragma kernel_end
}

/* The second call cannot use the buffers of the first. */
static void update(int n, unsigned *a, unsigned *b, unsigned *c)
{
    add(n / 2, a, b, c);
    add(n, a, b, c);
}

static void mask(int n, unsigned *a, unsigned *b, unsigned *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (b[i] % 3 == 1)
            a[i] += c[i];
#pragma kernel_end
}

static void reduce(int n, unsigned *a, unsigned *b, unsigned *c)
{
    unsigned sum = c[0];

#pragma kernel_start
    for (int i = 0; i < n; i++)
        sum += b[i];
    for (int i = 0; i < n; i++)
        a[b[i] % BINS]++;
#pragma kernel_end
    c[0] = sum;
}

/* The rows descend, so that the check for overlap sorts them. */
static void rows(int n, unsigned *a, unsigned *b, unsigned *c)
{
    unsigned **table = malloc(ROWS * sizeof *table);

    for (long i = 0; i < ROWS; i++)
        table[i] = (i % 2 ? a : c) + (ROWS - i) * n;
#pragma kernel_start
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < n; j++)
            table[i][j] += b[j];
#pragma kernel_end
    free((void *)table);
}

static void columns(int n, unsigned *a, unsigned *b, unsigned *c)
{
    (void)c;
#pragma kernel_start
    for (int i = 0; i < n / PITCH; i++)
        for (int j = 0; j < 20; j++)
            a[i * PITCH + j] += b[i * PITCH + j];
#pragma kernel_end
}

static void fills(int n, unsigned *a, unsigned *b, unsigned *c)
{
    unsigned short *halves = (unsigned short *)b;

#pragma kernel_start
    for (int i = 0; i < n; i++)
        halves[i] = 300;
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[i] = 70000;
#pragma kernel_end
    c[0]++;
}

/* N launches, each unlike the last. */
static void steps(int n, unsigned *a, unsigned *b, unsigned *c)
{
    (void)b, (void)c;
#pragma kernel_start
    for (int i = 1; i < n; i++)
        for (int j = 0; j < ROWS; j++)
            a[i * ROWS + j] += a[i * ROWS - 1 - j] + (unsigned)(i ^ j);
#pragma kernel_end
}

/* A stay whose ranges grow, with whole, strided and masked stores, and the host in between. */
static void stay(int n, unsigned *a, unsigned *b, unsigned *c)
{
    int step = 0;

#pragma kernel_start
    while (step < 3 && a[1] != 77) {
        const int length = n + 8 * step;
        for (int i = 0; i < length; i++) {
            a[i] += b[2 * i] + c[i];
            b[2 * i] ^= a[i];
            if (a[i] % 4)
                c[i]++;
        }
        a[c[3] % 7] += b[4];
        step++;
    }
#pragma kernel_end
}

static void print(int n, unsigned *a, unsigned *b, unsigned *c)
{
    (void)c;
#pragma kernel_start
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < n; j++) {
            a[i * n + j] += b[j];
            if (a[i * n + j] % 4 == 0)
                printf("%d %d %u\n", i, j, a[i * n + j]);
        }
#pragma kernel_end
}

/* The entry looks at the subscripts first, in memory of its own. */
static void scatter(int n, unsigned *a, unsigned *b, unsigned *c)
{
    for (int i = 0; i < n; i++)
        b[i] = (unsigned)(n - 1 - i);
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[b[i]] = a[b[i]] * 3 + c[i];
#pragma kernel_end
}

static int side_of(int n)
{
    int side = 1;

    while ((side + 1) * (side + 1) <= n)
        side++;
    return side;
}

static void wavefront(int n, unsigned *a, unsigned *b, unsigned *c)
{
    const int side = side_of(n);

    (void)c;
#pragma kernel_start
    for (int i = 1; i < side; i++)
        for (int j = 1; j < side; j++)
            a[i * side + j] += a[(i - 1) * side + j] ^ a[i * side + j - 1] ^ b[j];
#pragma kernel_end
}

/* Its rows differ in their work. */
static void triangle(int n, unsigned *a, unsigned *b, unsigned *c)
{
    const int side = side_of(n);

    (void)c;
#pragma kernel_start
    for (int i = 0; i < side; i++)
        for (int j = 0; j <= i; j++)
            a[i * side + j] += b[j] * b[i];
#pragma kernel_end
}

static void product(int n, unsigned *a, unsigned *b, unsigned *c)
{
    const int side = side_of(n);

#pragma kernel_start
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++)
            for (int k = 0; k < side; k++)
                a[i * side + j] += b[i * side + k] * c[k * side + j];
#pragma kernel_end
}

static const struct {
    const char *name;
    void (*run)(int n, unsigned *a, unsigned *b, unsigned *c);
} cases[] = {{"update", update},   {"mask", mask},         {"reduce", reduce},
             {"rows", rows},       {"columns", columns},   {"fills", fills},
             {"steps", steps},     {"stay", stay},         {"print", print},
             {"scatter", scatter}, {"triangle", triangle}, {"wavefront", wavefront},
             {"product", product}};

/* Any number of cases may follow each other. */
int main(int argc, char **argv)
{
    for (char **word = argv + 1; word + 1 < argv + argc; word += 2) {
        const int n = (int)strtol(word[1], NULL, 10);
        const size_t length = (size_t)(ROWS + 1) * (size_t)n;
        unsigned *memory = malloc(3 * length * sizeof *memory);
        unsigned long digest = 0;

        for (size_t i = 0; i < 3 * length; i++)
            memory[i] = (unsigned)(i * i % 1009);
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            if (strcmp(word[0], cases[i].name) == 0)
                cases[i].run(n, memory, memory + length, memory + 2 * length);
        for (size_t i = 0; i < 3 * length; i++)
            digest = digest * 1099511628211U + memory[i];
        printf("%lx\n", digest);
        free(memory);
    }
    return 0;
}
