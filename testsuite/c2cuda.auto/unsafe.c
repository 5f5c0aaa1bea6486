/* Code that is right only if it stays sequential, or away from the runtime. */
/* { dg-options "-fplugin-arg-c2cuda-regions=auto" } { dg-targets cpu } */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    N = 50000
};
static int x[N], length = N;

static void on_behalf(int by) /* { dg-missed {may run in a signal handler \[unmarked\]} } */
{
    for (int i = 0; i < length; i++)
        x[i] += by * i;
}

static void handle(int number)
{
    on_behalf(number);
}

/* It has a handler's type, but is only ever called. */
void scale(int by)
{
    for (int i = 0; i < length; i++) /* { dg-optimized "runs in parallel" } */
        x[i] = x[i] % 1000 * by;
}
/* { dg-parallel in=scale } */

static void jumps(void) /* { dg-missed "'longjmp'" } */
{
    static jmp_buf again;
    const int round = setjmp(again);
    for (int i = 0; i < length; i++)
        x[i] += i % 3;
    if (!round)
        longjmp(again, 1);
}

__attribute__((cold)) static void seldom(void) /* { dg-missed "declared 'cold'" } */
{
    for (int i = 0; i < length; i++)
        x[i] ^= i;
}

static void chosen(void)
{
}

static void (*resolve(void))(void) /* { dg-missed "while the program is being loaded" } */
{
    for (int i = 0; i < length; i++)
        x[i] += i % 5;
    return chosen;
}
void resolved(void) __attribute__((ifunc("resolve")));

static _Thread_local int own_offset;
__attribute__((used)) static int offset_of(int i)
{
    return own_offset + i;
}
int unseen(int) __attribute__((pure));
__asm__(".set unseen, offset_of");

static void reads_own_thread(int *restrict out, int n)
{
    own_offset = 7;
    for (int i = 0; i < n; i++) /* { dg-missed "'unseen', which reads memory out of" } */
        out[i] += unseen(i);
}

static void reads_own_output(int n)
{
    static char text[N + 1];
    FILE *stream = fmemopen(text, sizeof text, "w");
    setbuf(stream, NULL);
    for (int i = 0; i < n; i++) { /* { dg-missed "whose output would have to wait" } */
        fputc('a' + i % 26, stream);
        x[i] += text[i];
    }
    fclose(stream);
}

/* A constructor may have a region. */
__attribute__((constructor)) static void prepare(void)
{
    for (int i = 0; i < length; i++) /* { dg-optimized "runs in parallel" } */
        x[i] = i % 17;
}
/* { dg-parallel in=prepare } { dg-profile "regions == 2" } */

int main(void)
{
    signal(SIGUSR1, handle);
    raise(SIGUSR1);
    scale(3);
    jumps();
    seldom();
    resolved();
    reads_own_thread(x, N);
    reads_own_output(N);
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + (unsigned)x[i];
    printf("%u\n", hash);
}
