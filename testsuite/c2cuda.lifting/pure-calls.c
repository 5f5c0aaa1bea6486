/* Functions without effects are called from the CPU's threads, if they cannot see the stores. */
/* { dg-targets cpu } { dg-levels -O0 -O2 } { dg-parallel } */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 400 };
struct node { int value; const struct node *left, *right; };
static const int steps[] = {1, 3};
static struct node nodes[N];
static int table[N];

/* Weak definitions stand for those of another file. */
__attribute__((weak, const)) float mix(float x, signed char k, double y) { return x * k + y; }
__attribute__((weak, pure)) int lookup(const int *t, int i) { return t[i] + table[0]; }

static int paths(int n) { return n < 3 ? 1 : paths(n - steps[0]) + paths(n - steps[1]); }
static int is_odd(unsigned n);
static int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
static int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }
static int total(const struct node *n) { return n ? n->value + total(n->left) + total(n->right) : 0; }
static unsigned long times(unsigned long a, unsigned long b, unsigned long m) { return (unsigned __int128)a * b % m; }

static void show(const int *values)
{
    for (int i = 0; i < N; i++)
        printf("%d ", values[i]);
}

static void from_arguments(int *out)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
        out[i] = mix(i, -3, 0.5) + paths(i % 12) + is_even(i) + times(-1ul / (i + 1), -7ul, 1009);
#pragma kernel_end
}

static void restricted(int *restrict out, const int *t)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
        out[i] += lookup(t, i) + total(&nodes[i]);
#pragma kernel_end
}

/* The clause speaks of different iterations, and the callee may read what its own has stored. */
static void vouched(int *out, const int *t)
{
#pragma kernel_start independent /* { dg-warning "no loop in this region" } */
    for (int i = 0; i < N; i++) { /* { dg-missed "pure-call" } */
        out[i] = i;
        out[i] += lookup(t, i);
    }
#pragma kernel_end
}

static void lengths(int *out, char **names)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
        out[i] += strlen(names[i]) + 10 * (strcmp(names[i], "one") > 0) + 100 * !strchr(names[i], 'e');
#pragma kernel_end
}

int main(void)
{
    static char *names[N];
    static int kept[N];
    int local[N], *allocated = malloc(sizeof local);
    for (int i = 0; i < N; i++) {
        table[i] = i * i;
        names[i] = (char *[]){"one", "three", "twenty-two"}[i % 3];
        nodes[i] = (struct node){i, i > 1 ? &nodes[i / 2] : NULL, i > 4 ? &nodes[i / 5] : NULL};
    }
    from_arguments(allocated);
#pragma kernel_start
    for (int i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
        kept[i] = local[i] = allocated[i] += lookup(table, i);
#pragma kernel_end
    restricted(local, table);
    vouched(kept, kept);
    lengths(allocated, names);
    show(local), show(kept), show(allocated);
    free(allocated);
}
