/* { dg-options "-fopenmp -Wall -Wextra -Werror -g -fplugin-arg-c2cuda-regions=omp" } */
/* { dg-bogus "stays OpenMP's" 0 } */
/* { dg-profile "calls == 1 && parallel_launches >= 1" in=two_loops } */
/* { dg-profile "bytes_to_device == 160000 && bytes_from_device == 320000" in=two_loops cuda } */
/* { dg-profile "calls == 1 && bytes_to_device <= 320000 && bytes_from_device <= 320000" in=time_loop } */
/* { dg-profile "calls == 24 && bytes_to_device < 161000 && bytes_from_device < 321000" in=until_still } */
#include "steps.c"
