/* Unlike a sequential program, it leaves the private 't' as it was. */
/* { dg-options "-fopenmp -g -fplugin-arg-c2cuda-regions=omp" } { dg-output {\nt -0x1p\+0\n} } */
/* { dg-regrouped sum total macros } { dg-bogus "stays OpenMP's" 0 } */
/* { dg-profile "calls == 15 && parallel_launches >= 15" } */
#include "clauses.c"
