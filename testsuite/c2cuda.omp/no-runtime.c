/* A static program cannot load the runtime, and keeps OpenMP's teams. */
/* { dg-options "-fopenmp -static -Wl,--wrap=GOMP_parallel -fplugin-arg-c2cuda-regions=omp" } */
/* { dg-targets cpu } { dg-prune-output "statically linked" } { dg-profile "regions == 0" } */
/* { dg-stderr "^apart 1\noverlapping 1\nsteps 8\nmarked 3\nmarked overlapping 3\n" } */
#include "fallback.c"
