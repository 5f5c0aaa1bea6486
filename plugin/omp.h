/* omp.h: "regions=omp", which makes regions of OpenMP's parallel loops. */
#ifndef C2CUDA_PLUGIN_OMP_H
#define C2CUDA_PLUGIN_OMP_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* Without -fopenmp the program is sequential, and its pragmas only say where regions are. */
void register_omp_pragmas(const char *plugin_name);

/* With it, each "omp parallel" gets a sequential twin; see omp-fork.h. */
void register_omp_twins(const char *plugin_name);

} // namespace c2cuda

#endif
