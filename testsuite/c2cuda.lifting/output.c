/* Every way of printing is put off, and the bytes come in the original order. */
/* { dg-levels -O0 -O2 } { dg-parallel } */
#include <errno.h>
#include <stdio.h>

enum { N = 300 };
struct person { char name[12]; int score; };
static const char *const colours[] = {"red", "green", "blue"};
static const char *shapes[] = {"square", "circle"};
static struct person people[N];
static double x[N];
static char initial[N];

static const char *parity(int i) { return i & 1 ? "odd" : "even"; }
static void report(const char *format, int i) { printf(format, i); }

static void forms(FILE *to, const char *title, const char *format)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        x[i] = i / 7.0;
        printf("%s %*d %-8.*f %c %lu %% %p\n", title, i % 5, i, i % 4, x[i], 'a' + i % 26, 1ul << i % 64, NULL);
        printf("folded to puts\n");
        printf("%s\n", shapes[i & 1]);
        printf("!");
        putchar('0' + i % 10);
        fprintf(to, "folded to fwrite");
        fprintf(to, "%s", people[i].name);
        fputs(title, to);
        putc(' ', to);
        fwrite("abc", 1, i % 4, stdout);
        printf(format, title, i);
        printf("%2$d %1$s", title, i);
        report("<%d>\n", i);
        people[i].score = i;
        if (i % 100 == 0)
            fflush(to);
    }
#pragma kernel_end
}

/* The loop stores characters, so only strings that cannot be those will do. */
static void constants(char *marks)
{
    char label[] = "label";
    errno = EDOM;
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        marks[i] = 'a' + i % 26;
        printf("%s %s %s %c %s %m\n", colours[i % 3], parity(i), i < 9 ? "low" : "high", marks[i], label);
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++)
        sprintf(people[i].name, "person %d", i);
    forms(stdout, "title", "%s=%d\n");
    constants(initial);
    printf("%a %d %c\n", x[N - 1], people[N - 1].score, initial[N - 1]);
}
// { dg-opencl pocl }
