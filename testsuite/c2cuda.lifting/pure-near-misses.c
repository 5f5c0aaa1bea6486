/* A call is not made from other threads if its callee has an effect, or may see a store. */
/* { dg-targets cpu } { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" } */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 60 };
int a[N], *shared;
static int calls;
static _Thread_local int bias = 3;

__attribute__((weak, pure)) int previous(int i) { return i ? shared[i - 1] : 1; }
__attribute__((weak, pure)) int before(const int *p, int i) { return i ? p[i - 1] : 1; }

__attribute__((weak, const)) unsigned long as_number(const int *p) { return (unsigned long)p; }
__attribute__((weak, pure)) int before_number(unsigned long p, int i) { return before((int *)p, i); }

static int counted(int n) { calls++; return n < 2 ? n : counted(n - 1) + counted(n - 2); }
static int sum(int n) { return n ? a[n - 1] % 5 + sum(n - 1) : 0; }
static int biased(int n) { return n ? biased(n / 2) + bias : 0; }
static void fill(int *p, int n) { if (n) { fill(p, n - 1); p[n - 1] += n; } }
static double root(int n) { return n ? sqrt(1 + root(n - 1)) : 0; }
static int noisy(int n) { return n ? noisy(n / 2) + rand() % 3 : 0; }
static int residue(int i) { return ((__int128)a[i / 2] << 64) % 7; }
/* This one has no code that could be called. */
extern inline __attribute__((gnu_inline, always_inline)) int third(int i) { return ((__int128)i << 64) % 3; }
static void publish(int *p) { shared = p; }

static void show(const int *values)
{
    for (int i = 0; i < N; i++)
        printf("%d ", values[i]);
}

static void effects(char *text)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) a[i] += counted(i % 9); /* { dg-missed {'counted', which is recursive and changes 'calls' \[hidden-state\]} } */
    for (int i = 0; i < N; i++) a[i] += sum(i); /* { dg-missed {'sum', which may read what the loop stores to 'a' \[pure-call\]} } */
    for (int i = 0; i < N; i++) a[i] += biased(i); /* { dg-missed {uses the thread-local 'bias' \[recursion\]} } */
    for (int i = 0; i < N; i++) fill(a, i); /* { dg-missed {stores through a pointer \[recursion\]} } { dg-note "recurse only in the tail" } */
    for (int i = 0; i < N; i++) a[i] += root(i); /* { dg-missed "'sqrt', which sets 'errno'" } */
    for (int i = 0; i < N; i++) a[i] += noisy(i); /* { dg-missed {recursive and calls 'rand' \[random\]} } */
    for (int i = 0; i < N; i++) a[i] += drand48() * 9; /* { dg-missed {'drand48', which keeps state .* \[random\]} } { dg-note "compute them from the counter" } */
    for (int i = 0; i < N; i++) a[i] += !strtok(i ? NULL : text, " "); /* { dg-missed {'strtok', which keeps state .* \[hidden-state\]} } */
    for (int i = 0; i < N; i++) a[i] += residue(i); /* { dg-missed "128-bit integer in a division" } */
    for (int i = 0; i < N; i++) a[i] += third(i); /* { dg-missed "128-bit integer in a division" } */
    for (int i = 0; i < 5; i++) text[i] = 'a' + strcspn(text, "b"); /* { dg-missed "'strcspn', which may read what the loop stores to 'text'" } */
#pragma kernel_end
}

static void through_global(int *out)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) out[i] += previous(i) % 7; /* { dg-missed {stores to 'out' \[pure-call\]} } { dg-note "'restrict' pointer" } */
#pragma kernel_end
}

static void restricted(int *restrict passed, int *restrict published)
{
    publish(published);
#pragma kernel_start
    for (int i = 0; i < N; i++) passed[i] += before(passed, i) % 7; /* { dg-missed "stores to 'passed'" } */
    for (int i = 0; i < N; i++) published[i] += previous(i) % 7; /* { dg-missed "stores to 'published'" } */
    for (int i = 0; i < N; i++) { int own[2] = {i, i}; passed[i] += before(own, 1); } /* { dg-missed "'own', which is declared in the loop" } */
#pragma kernel_end
}

static void through_number(void)
{
    int own[N] = {0};
    const unsigned long address = as_number(own);
#pragma kernel_start
    for (int i = 0; i < N; i++) own[i] = before_number(address, i) + 1; /* { dg-missed "stores to 'own'" } */
#pragma kernel_end
    show(own);
}

int main(void)
{
    char text[] = "some words to split";
    int local[N] = {0};
    effects(text);
    shared = a;
    through_global(a);
    restricted(a, local);
    through_number();
#pragma kernel_start
    for (int i = 0; i < N; i++) local[i] += previous(i) % 7; /* { dg-missed "stores to 'local'" } */
#pragma kernel_end
    show(a), show(local);
    printf("%d %s\n", calls, text);
}
