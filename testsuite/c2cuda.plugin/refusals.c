/* What cannot be lifted stays as it was, and its verdict says why. */
/* { dg-targets cpu } { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" } */
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 50 };
typedef int four __attribute__((vector_size(16)));
int a[N + 1];
volatile int port = 2;
_Atomic int ticket;
struct { unsigned long low : 3, high : 40; } bits[N];
struct __attribute__((packed)) { char tag; int value; } tight[N];
struct __attribute__((scalar_storage_order("big-endian"))) { int value; } wire[N];
struct grid { int cells[1000]; } large[2];
_Complex int z[N];
four lanes[N];
__int128 wide[N];
_Float128 quad[N];
jmp_buf recovery;
unsigned seed;

static int corner(struct grid g) { return g.cells[0]; }
__attribute__((weak)) int replaceable(int n) { return n; }
int (*indirect)(int) = abs;
static int first(int n, ...) { return n + seed++ % 2; }

static void obstacles(int n)
{
    int nested(int i) { return i + n; }
#pragma kernel_start
    for (int i = 0; i < n; i++) a[i] = rand_r(&seed) % 9; /* { dg-missed {^loop over 'i' stays sequential: it calls 'rand_r', which is not defined in this file \[call\]$} } { dg-note "define the function in this file" } */
    for (int i = 0; i < n; i++) a[i] += replaceable(i); /* { dg-missed "another definition may replace" } */
    for (int i = 0; i < n; i++) a[i] += indirect(i); /* { dg-missed "through a pointer" } */
    for (int i = 0; i < n; i++) a[i] += first(i, 1); /* { dg-missed "variable number of arguments" } */
    for (int i = 0; i < n; i++) a[i] += nested(i); /* { dg-missed "a nested function" } */
    for (int i = 0; i < n; i++) a[i] += port; /* { dg-missed {'port', which is volatile \[volatile\]} } */
    for (int i = 0; i < n; i++) a[i] += __atomic_fetch_add(&ticket, 1, 0); /* { dg-missed {an atomic operation \[unsupported\]} } */
    for (int i = 0; i < n; i++) __asm__("" : "+r"(a[i])); /* { dg-missed "'asm' statement" } */
    for (int i = 0; i < n; i++) bits[i].high >>= i; /* { dg-missed "bit-field" } */
    for (int i = 0; i < n; i++) tight[i].value = i; /* { dg-missed "packed or misaligned" } */
    for (int i = 0; i < n; i++) wire[i].value = i; /* { dg-missed "reverse byte order" } */
    for (int i = 0; i < n; i++) a[i] += corner(large[i & 1]); /* { dg-missed "large array or structure" } */
    for (int i = 0; i < n; i++) z[i] = z[i] * z[i] + i; /* { dg-missed "complex integers" } */
    for (int i = 0; i < n; i++) lanes[i] += i; /* { dg-missed "vector type" } */
    for (int i = 0; i < n; i++) wide[i] += i; /* { dg-missed "128-bit integer" } */
    for (int i = 0; i < n; i++) quad[i] += i; /* { dg-missed "128-bit floating-point" } */
    for (int i = 0; i < n; i++) { int t[i + 1]; t[i] = i; a[i] += t[i]; } /* { dg-missed "variable-length array" } */
    for (int i = 0; i < n; i++) { int *t = alloca(4); *t = i; a[i] += *t; } /* { dg-missed "'alloca'" } */
    for (int i = 0; i < n; i++) if (a[i] < 0) longjmp(recovery, 1); /* { dg-missed {'longjmp', which does not return \[jump\]|more than one exit \[jump\]} } */
#pragma kernel_end
}

static void tangle(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-missed "enters the middle of a loop" } */
        if (a[i] & 1)
            goto odd;
    even:
        a[i] += 3;
    odd:
        if (++a[i] < 999)
            goto even;
    }
#pragma kernel_end
}

static void recover(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-missed "stays sequential" } */
        if (setjmp(recovery) == 0)
            a[i]++;
#pragma kernel_end
}

int main(void)
{
    obstacles(N);
    tangle(N);
    recover(N);
    for (int i = 0; i < N; i++)
        printf("%d %d %d %d %g %d %d %g\n", a[i], (int)bits[i].high, tight[i].value, wire[i].value,
               __real__ z[i], lanes[i][3], (int)wide[i], (double)quad[i]);
}
