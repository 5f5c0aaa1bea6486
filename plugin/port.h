/* port.h: keeping each region as CUDA and as OpenMP that need no c2cuda. */
#ifndef C2CUDA_PLUGIN_PORT_H
#define C2CUDA_PLUGIN_PORT_H

#include "plugin/plan.h"

namespace c2cuda
{

/* Write the two files, if any are kept.  The functions must be planned, and not yet rewritten. */
void keep_ports(const std::vector<function_plan> &plans, const ir::passes &passes);

} // namespace c2cuda

#endif
