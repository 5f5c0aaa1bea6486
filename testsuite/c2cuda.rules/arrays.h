/* Shared by the tests of rules: three square arrays, and a way to try a function on them. */
#include "../c2cuda.cases/check.h"

enum {
    N = 70
};

static double A[N][N], B[N][N], C[N][N];

static void fill(void)
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            A[i][j] = random_double();
            B[i][j] = random_double();
            C[i][j] = random_double();
        }
    }
}

static void show(const char *label)
{
    show_hash(label, hash_more(hash_more(hash_more(0, A, sizeof A), B, sizeof B), C, sizeof C));
}

#define TRY(call) (fill(), (call), show(#call))
#define REGION(...) _Pragma("kernel_start") __VA_ARGS__ _Pragma("kernel_end")
