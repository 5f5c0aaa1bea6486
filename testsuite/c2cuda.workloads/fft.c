/* Computes an in-place radix-2 fast Fourier transform from a table of twiddle factors. */
#include "workload.h"

void fft(int bits, double *re, double *im, const double *twiddle_re, const double *twiddle_im)
{
    int n = 1 << bits;

#pragma kernel_start
    //omp parallel for
    for (int i = 0; i < n; i++) {
        int reversed = 0;
        for (int b = 0; b < bits; b++)
            reversed = (reversed << 1) | ((i >> b) & 1);
        if (i < reversed) {
            double old_re = re[i], old_im = im[i];
            re[i] = re[reversed];
            im[i] = im[reversed];
            re[reversed] = old_re;
            im[reversed] = old_im;
        }
    }

    for (int span = 2; span <= n; span *= 2) {
        int half = span / 2, stride = n / span;
        //omp parallel for collapse(2)
        for (int base = 0; base < n; base += span) { /* { dg-optimized "loop over 'base' runs in parallel" } */
            for (int k = 0; k < half; k++) {
                int even = base + k, odd = even + half;
                double w_re = twiddle_re[k * stride], w_im = twiddle_im[k * stride];
                double t_re = w_re * re[odd] - w_im * im[odd];
                double t_im = w_re * im[odd] + w_im * re[odd];
                re[odd] = re[even] - t_re;
                im[odd] = im[even] - t_im;
                re[even] += t_re;
                im[even] += t_im;
            }
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int n = pick(1 << 21, 1 << 9);
    int bits = 0;
    while (1 << bits < n)
        bits++;

    double *re = allocate(n, sizeof *re);
    double *im = allocate(n, sizeof *im);
    double *twiddle_re = allocate(n / 2, sizeof *twiddle_re);
    double *twiddle_im = allocate(n / 2, sizeof *twiddle_im);
    for (int i = 0; i < n; i++) {
        re[i] = random_real(-1.0, 1.0);
        im[i] = random_real(-1.0, 1.0);
    }
    for (int k = 0; k < n / 2; k++) {
        double angle = -2.0 * acos(-1.0) * k / n;
        twiddle_re[k] = cos(angle);
        twiddle_im[k] = sin(angle);
    }

    double start = now();
    fft(bits, re, im, twiddle_re, twiddle_im);
    print_time(now() - start);

    print_doubles("re", re, n);
    print_doubles("im", im, n);
    free(re);
    free(im);
    free(twiddle_re);
    free(twiddle_im);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
