/* A pragma that is nearly one of ours gets the right spelling, and -Werror lets it pass. */
/* { dg-do compile } { dg-targets cpu } { dg-options "-Werror" } */
void misspelt(int *a)
{
#pragma kernel start /* { dg-warning "'#pragma kernel start'; did you mean '#pragma kernel_start'" } */
#pragma KERNEL_START /* { dg-warning "'#pragma KERNEL_START'; did you mean '#pragma kernel_start'" } */
#pragma kernelStart  /* { dg-warning "did you mean '#pragma kernel_start'" } */
#pragma kernel_strat independent /* { dg-warning "'#pragma kernel_strat'; .*kernel_start" } */
#pragma kernal_start             /* { dg-warning "did you mean '#pragma kernel_start'" } */
#pragma kernel_begin             /* { dg-warning "did you mean '#pragma kernel_start'" } */
#pragma c2cuda kernel_start      /* { dg-warning "did you mean '#pragma kernel_start'" } */
#pragma GCC kernel_start         /* { dg-warning "did you mean '#pragma kernel_start'" } */
    a[0] = 1;
    _Pragma("kernel-start") /* { dg-warning "'#pragma kernel-start'; .*kernel_start" 0 } */
#pragma kernel end          /* { dg-warning "'#pragma kernel end'; .*kernel_end" } */
#pragma Kernel_End          /* { dg-warning "did you mean '#pragma kernel_end'" } */
#pragma end_kernel          /* { dg-warning "did you mean '#pragma kernel_end'" } */
#pragma kernel_stop         /* { dg-warning "did you mean '#pragma kernel_end'" } */
}

/* Those of other tools are no business of ours, and nor is the line after a pragma. */
void foreign(int *a)
{
    int start = 0;
#pragma
#pragma acc kernels
#pragma kernels
#pragma mark kernel start
#pragma kernel
    start++;
    a[0] = start;
}
