/* C2CUDA_VERIFY catches false rules, and the program goes on with the original's results.
   { dg-options -fplugin-arg-c2cuda-rules=../wrong.rules } { dg-env C2CUDA_VERIFY=1 }
   { dg-bogus "keeps every dependence" 0 } */
#include "../arrays.h"

void scale(int n, double *a)
{
    for (int i = 0; i < n; i++)
        a[i] *= i == 20 ? 5.001 : 5;
}

static void wrong(int n, double *a, double *b)
{
    /* { dg-stderr {wrong.c:15: error: 'a\[0\]' is} } */
    REGION(for (int i = 0; i < n; i++) a[i] = b[i] + 1;) /* { dg-optimized "'sign' .* on your word" } */
    /* { dg-stderr {wrong.c:17: error: 'a\[69\]' is} } */
    REGION(for (int i = 2; i < n; i++) a[i] *= b[i];) /* { dg-optimized "'shorter' .* on your word" } */
    /* { dg-stderr {wrong.c:19: error: 'b\[3\]' is} } */
    REGION(for (int i = 3; i < n; i++) a[i] *= 2, b[i] *= 3;) /* { dg-optimized "'dropped' .* on your word" } */
    /* { dg-stderr {wrong.c:21: error: 'a\[4\]' is} } */
    REGION(for (int i = 4; i < n; i++) a[i] *= 3;) /* { dg-optimized "'twice' .* on your word" } */
    /* { dg-stderr {wrong.c:23: error: 'a\[20\]' is} } */
    REGION(for (int i = 0; i < n; i++) a[i] *= 5;) /* { dg-optimized "'call' .* on your word" } */
}

int main(void)
{
    TRY(wrong((int)runtime(N), A[0], B[0]));
}
