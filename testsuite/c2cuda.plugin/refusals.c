/* What cannot be lifted stays as it was, and its verdict says why. */
/* { dg-targets cpu } { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" } */
#include <alloca.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 50 };
typedef int four __attribute__((vector_size(16)));
int a[N + 1];
volatile int port = 2;
_Atomic int ticket;
struct __attribute__((packed)) { char tag; long double value; } tight[N];
struct __attribute__((scalar_storage_order("big-endian"))) { int value; } wire[N];
_Complex int z[N];
four lanes[N];
__int128 wide[N];
_Float128 quad[N];
jmp_buf recovery;
unsigned short seed, state[3];

__attribute__((weak)) int replaceable(int n) { return n; }
int (*indirect)(int) = abs;
static int first(int n, ...) { return n + seed++ % 2; }

static void obstacles(int n)
{
    int nested(int i) { return i + n; }
#pragma kernel_start
    for (int i = 0; i < n; i++) a[i] = nrand48(state) % 9; /* { dg-missed {^loop over 'i' stays sequential: it calls 'nrand48', which is not defined in this file \[call\]$} } { dg-note "define the function in this file" } */
    for (int i = 0; i < n; i++) a[i] += replaceable(i); /* { dg-missed "another definition may replace" } */
    for (int i = 0; i < n; i++) a[i] += indirect(i); /* { dg-missed "through a pointer" } */
    for (int i = 0; i < n; i++) a[i] += first(i, 1); /* { dg-missed "variable number of arguments" } */
    for (int i = 0; i < n; i++) a[i] += nested(i); /* { dg-missed "a nested function" } */
    for (int i = 0; i < n; i++) a[i] += port; /* { dg-missed {'port', which is volatile \[volatile\]} } */
    for (int i = 0; i < n; i++) a[i] += __atomic_fetch_add(&ticket, 1, 0); /* { dg-missed {an atomic operation \[unsupported\]} } */
    for (int i = 0; i < n; i++) __asm__("" : "+r"(a[i])); /* { dg-missed "'asm' statement" } */
    for (int i = 0; i < n; i++) tight[i].value = i; /* { dg-missed "packed or misaligned" } */
    for (int i = 0; i < n; i++) { errno = i; a[i] += errno; } /* { dg-missed "'errno', of which each thread" } */
    for (int i = 0; i < n; i++) a[i] += !pthread_self(); /* { dg-missed "may differ between threads" } */
    for (int i = 0; i < n; i++) a[i] += __builtin_clrsb(i); /* { dg-missed "the builtin 'clrsb'" } */
    for (int i = 0; i < n; i++) wire[i].value = i; /* { dg-missed "reverse byte order" } */
    for (int i = 0; i < n; i++) z[i] = z[i] * z[i] + i; /* { dg-missed "complex integers" } */
    for (int i = 0; i < n; i++) lanes[i] += i; /* { dg-missed "vector type" } */
    for (int i = 0; i < n; i++) wide[i] = (wide[i] + i) % n; /* { dg-missed "128-bit integer in a division" } */
    for (int i = 0; i < n; i++) quad[i] += i; /* { dg-missed "128-bit floating-point" } */
    for (int i = 0; i < n; i++) { int t[i + 1]; t[i] = i; a[i] += t[i]; } /* { dg-missed "'t', whose size is not known" } */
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
        printf("%d %d %d %d %d %d %g\n", a[i], (int)tight[i].value, wire[i].value,
               __real__ z[i], lanes[i][3], (int)wide[i], (double)quad[i]);
}
