/* Builtins on integers and characters give the plain build's values. */
/* { dg-levels -O0 -O2 } { dg-parallel } { dg-bogus {\[(unsupported|call)\]} 0 } */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const long edges[] = {0, 1, -1, 2, 127, -128, 46341, INT_MAX, INT_MIN, UINT_MAX, 1l << 32, 3037000500,
                             -3037000500, LONG_MAX, LONG_MIN, 0x123456789abcdef0};
enum { EDGES = sizeof edges / sizeof *edges, N = EDGES * EDGES, COLUMNS = 9 };
static unsigned long out[N][COLUMNS];
static char text[N];
static int rows[N][40];

#define CHECKED(operation, type, a, b) \
    ({ type result; const int over = __builtin_##operation##_overflow(a, b, &result); (unsigned long)result * 2 + over; })
#define ALL_TYPES(operation) \
    (CHECKED(operation, int, (int)a, (int)b) + 3 * CHECKED(operation, long, a, b) + \
     5 * CHECKED(operation, unsigned long, (unsigned long)a, (unsigned long)b) + \
     7 * CHECKED(operation, short, (unsigned)a, (unsigned)b) + 11 * CHECKED(operation, unsigned long, a, (unsigned long)b))

static void bits(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        const long a = edges[i / EDGES], b = edges[i % EDGES], x = a ^ b;
        out[i][0] = __builtin_popcount(x) + 100 * __builtin_popcountl(x) + 10000 * __builtin_parityll(x);
        out[i][1] = (int)x ? __builtin_clz(x) + 100 * __builtin_ctz(x) : x ? __builtin_clzl(x) + 100 * __builtin_ctzll(x) : 0;
        out[i][2] = ffs(x) + 100 * __builtin_ffsl(x) + labs(x / 2) / 2;
        out[i][3] = __builtin_bswap16(x) + __builtin_bswap32(x) + __builtin_bswap64(x);
        out[i][4] = ALL_TYPES(add);
        out[i][5] = ALL_TYPES(sub);
        out[i][6] = ALL_TYPES(mul);
    }
#pragma kernel_end
}

static void bytes(char *s)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        out[i][7] = !!isalpha(s[i]) + 2 * isdigit(s[i]) + isspace((unsigned char)s[i]) + tolower(i * 3 - 200);
        s[i] = toupper(s[i]);
        out[i][8] = (memcmp(&edges[i / EDGES], &edges[i % EDGES], 6) < 0) + 2 * !memcmp(&edges[i % EDGES], "\377\377\377", 3);
    }
#pragma kernel_end
}

static void shifts(int count)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        for (int k = 0; k < 40; k++)
            rows[i][k] = i + k * k;
        memmove(&rows[i][1], &rows[i][0], 3 * sizeof(int));
        memmove(&rows[i][2], &rows[i][0], count * sizeof(int));
        memmove(&rows[i][0], &rows[i][1], count * sizeof(int));
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++)
        text[i] = i;
    bits();
    bytes(text);
    shifts(30);
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < COLUMNS; k++)
            printf("%lx ", out[i][k]);
        printf("%d %d\n", text[i], rows[i][i % 40]);
    }
}
