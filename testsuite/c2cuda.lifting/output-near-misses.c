/* Output that would differ if it were put off stays where it is. */
/* { dg-targets cpu } { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" } */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 40 };
static int a[N], letters;
static _Alignas(int) char line[N + 1] = "0123456789012345678901234567890123456789";
static union { char text[8]; int number; } cell;

int putchar(int c)
{
    letters = letters * 3 % 1000 + c;
    return c;
}

typedef int __attribute__((may_alias)) word;

static void misses(char *to, const char *from, const char *format, int *words, const char *raw, word *any)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) a[i] = printf("%d ", i); /* { dg-missed {'printf' and uses its result \[output\]} } { dg-note "print them in a loop of their own" } */
    for (int i = 0; i < N; i++) printf("%d%n ", i, &a[i]); /* { dg-missed "'%n', which stores" } */
    for (int i = 0; i < N; i++) printf(format, i, &a[i]); /* { dg-missed "its format may store through" } */
    for (int i = 0; i < N; i++) { line[i] = 'a'; puts(line); } /* { dg-missed "may read what the loop stores to 'line'" } */
    for (int i = 0; i < N; i++) { to[i] = 'b'; printf("[%s]", from); } /* { dg-missed "may read what the loop stores to 'to'" } */
    for (int i = 0; i < N / 4; i++) { memcpy(to + 4 * i, "wxyz", 4); puts(from); } /* { dg-missed "may read what the loop stores" } */
    for (int i = 0; i < N; i++) { cell.number = 'A' + i; puts(cell.text); } /* { dg-missed "stores to 'cell'" } */
    for (int i = 0; i < N; i++) { words[i] = 0x41414141; fwrite(a, 1, 1, stdout); } /* { dg-missed "stores to 'words'" } */
    for (int i = 0; i < N; i++) { words[i] += i % 2; fwrite(raw, 1, 9, stdout); } /* { dg-missed "stores to 'words'" } */
    for (int i = 0; i < N / 4; i++) { any[i] = 0x42424242; puts(from); } /* { dg-missed "stores to 'any'" } */
    for (int i = 0; i < N; i++) { char own[2] = {'a' + i % 26}; puts(own); } /* { dg-missed "'own', which is declared in the loop" } */
    for (int i = 0; i < N; i++) { char own[2] = {'a' + i % 26}; const char *list[] = {own, "x"}; puts(list[i & 1]); } /* { dg-missed "'own', which is declared in the loop" } */
    for (int i = 0; i < N; i++) { a[i] = sqrt(9 - i) > 1; printf("%m\n"); } /* { dg-missed "may print 'errno'" } */
    for (int i = 0; i < N; i++) putchar(i); /* { dg-missed {'letters' carries .* as the state of 'putchar' \[hidden-state\]} } { dg-note "pass the state as an argument" } */
#pragma kernel_end
}

int main(void)
{
    memset(a, '.', sizeof a);
    misses(line, line, "%d%n", a, (char *)a, (word *)line);
    printf("%d %d %s\n", a[N - 1], letters, line);
}
