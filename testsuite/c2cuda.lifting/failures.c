/* A loop that may fail runs in parallel, and the first failure is the one that is reported. */
/* { dg-levels -O0 -O2 } { dg-status 3 } */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 500 };
static int a[N], b[N];

static void die(const char *why, int at)
{
    printf("%s at %d\n", why, at);
    exit(3);
}

static _Noreturn void give_up(void) { abort(); }

static int checked(int value)
{
    assert(value >= 0 && value < 1000);
    return value;
}

static void convert(int limit)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        int weight;
        if (a[i] < 0 || a[i] > 5000) {
            fprintf(stderr, "bad value %d\n", a[i]);
            exit(1);
        }
        switch (i % 3) {
        case 0: weight = 2; break;
        case 1: weight = 3; break;
        case 2: weight = 5; break;
        default: give_up();
        }
        if (i >= N)
            __builtin_unreachable();
        if (a[i] > limit)
            die("too large", i);
        b[i] = weight * checked(a[i]);
    }
#pragma kernel_end
}

/* The loop is taken on its own, since the call before it is not. */
static void in_pieces(void)
{
#pragma kernel_start
    srand(1);
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        assert(b[i] >= a[i]);
        b[i] -= a[i];
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = i * 37 % 1000;
    convert(1000);
    in_pieces();
    for (int i = 0; i < N; i++)
        printf("%d ", b[i]);
    convert(990);
    puts("not reached");
}
