// A program keeps its signal handlers, and its ignored signals, after a driver has been loaded.
// { dg-targets cuda } { dg-opencl pocl oclgrind } { dg-parallel }
#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t caught;
static float a[1000];

static void count(int number)
{
    caught += number;
}

int main(void)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGUSR1, SIGABRT, SIGSEGV, SIGFPE};
    struct sigaction action;
    for (int i = 0; i < 6; i++)
        signal(handled[i], count);
    signal(SIGHUP, SIG_IGN);
#pragma kernel_start
    for (int i = 0; i < 1000; i++)
        a[i] = (float)i;
#pragma kernel_end
    sigaction(SIGHUP, NULL, &action);
    printf("%g %d\n", a[999], action.sa_handler == SIG_IGN);
    for (int i = 0; i < 6; i++) {
        sigaction(handled[i], NULL, &action);
        raise(handled[i]);
        printf("%d %d\n", action.sa_handler == count, (int)caught);
    }
}
