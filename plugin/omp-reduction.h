/* omp-reduction.h: does a loop do with a variable what its "reduction" clause says?

   If not, as when it assigns to a sum, OpenMP's answer depends on the number of threads. */
#ifndef C2CUDA_PLUGIN_OMP_REDUCTION_H
#define C2CUDA_PLUGIN_OMP_REDUCTION_H

#include "plugin/omp-body.h"

namespace c2cuda
{

/* Is all that CONSTRUCT does with the variable of CLAUSE plainly an update by its operator? */
bool only_updates(gimple *construct, tree clause);

/* A scalar reduction that is not that plain, so that the passes must recognise it. */
struct reduction_claim {
    std::string name;
    tree_code op;
};

/* Those that the clauses of OWNER make about LOOP, an "omp for" that is OWNER or lies in it. */
std::vector<reduction_claim> claims_on(gimple *loop, const gimple *owner);

bool bears_out(const ir::loop &loop, const reduction_claim &claim);

/* The obstacle, where the variable NAME is used in another way. */
std::string misuse_of(const std::string &name);

} // namespace c2cuda

#endif
