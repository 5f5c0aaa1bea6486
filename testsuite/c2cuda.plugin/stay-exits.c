/* Host memory is current after each way out of a region, and before an array's life ends. */
/* { dg-levels -O0 -O2 } { dg-targets cuda } { dg-options "-g -fexceptions -pthread" } */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#include "stay.h"

static double a[N];
static jmp_buf back;

static int jumps(int way)
{
    for (int round = 0; round < 2; round++) {
#pragma kernel_start
        int t = 0;
    again:
        for (int i = 0; i < N; i++)
            a[i] += way + t;
        if (++t < 3 && rand() >= 0)
            goto again;
        switch (way) {
        case 0: return t;
        case 1: goto out;
        case 2: continue;
        case 3: longjmp(back, 1);
        case 4: pthread_exit(NULL);
        case 6: exit(0);
        }
        if (round)
            break;
        for (int i = 0; i < N; i++)
            a[i] *= 2;
#pragma kernel_end
        show("end", a);
    }
out:
    return 0;
}
/* { dg-profile "calls == 28" in=jumps } */

static void show_at_exit(void)
{
    show("exit", a);
}

static void clean_up(const int *unused)
{
    show("cleanup", a);
}

__attribute__((weak)) void may_unwind(int t)
{
    if (t == 2)
        pthread_exit(NULL);
}

static void *unwinds(void *unused)
{
    int guard __attribute__((cleanup(clean_up))) = 0;
#pragma kernel_start
    for (int t = 0; t < STEPS; t++) {
        for (int i = 0; i < N; i++)
            a[i] -= t;
        may_unwind(t);
    }
#pragma kernel_end
    return NULL;
}
/* { dg-profile "calls == 3" in=unwinds } */

static void *exits_thread(void *unused)
{
    jumps(4);
    return NULL;
}

/* The arrays of one step lie where those of another did. */
static void short_lives(int n)
{
#pragma kernel_start
    for (int t = 0; t < STEPS; t++) {
        if (t % 3 == 0) {
            double fixed[N];
            for (int i = 0; i < N; i++)
                fixed[i] = a[i] + 1;
            a[t + 100] = fixed[9];
        } else if (t % 3 == 1) {
            double varying[n];
            for (int i = 0; i < n; i++)
                varying[i] = a[i] + 2;
            a[t + 100] = varying[9];
        } else {
            double *allocated = malloc(100 * n * sizeof *allocated);
            for (int i = 0; i < n; i++)
                allocated[i] = a[i] + 3;
            a[t + 100] = allocated[9];
            free(allocated);
        }
        {
            double own[N]; /* No piece reaches it, so its stores are not announced. */
            for (int i = 0; i < N; i++)
                own[i] = rand() % 5;
            for (int i = 0; i < N; i++)
                a[i] += 1;
            may_unwind(0);
            printf("%g\n", own[rand() % N] + own[N - 1]);
        }
    }
#pragma kernel_end
}
/* { dg-profile "calls == 12" in=short_lives } */

int main(void)
{
    pthread_t thread;
    fill(a);
    atexit(show_at_exit);
    for (int way = 0; way < 3; way++) {
        jumps(way);
        show("jump", a);
    }
    if (!setjmp(back))
        jumps(3);
    show("longjmp", a);
    pthread_create(&thread, NULL, exits_thread, NULL);
    pthread_join(thread, NULL);
    show("thread", a);
    pthread_create(&thread, NULL, unwinds, NULL);
    pthread_join(thread, NULL);
    short_lives(N);
    show("lives", a);
    jumps(5);
    jumps(6);
}
