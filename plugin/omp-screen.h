/* omp-screen.h: does an "omp parallel" do the same with one thread as with any number? */
#ifndef C2CUDA_PLUGIN_OMP_SCREEN_H
#define C2CUDA_PLUGIN_OMP_SCREEN_H

#include "plugin/omp-body.h"

namespace c2cuda
{

struct screening {
    /* Why it may not, as a clause of a verdict.  Empty if only the tests in omp-fork.cc remain,
       which need SSA form and the other functions. */
    std::string obstacle;
    /* Each of its loops could also be a "parallel for" of its own. */
    bool is_divisible;
};

screening screen_parallel(gomp_parallel *parallel);

} // namespace c2cuda

#endif
