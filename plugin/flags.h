/* flags.h: what the user's flags mean for a region of the current function. */
#ifndef C2CUDA_PLUGIN_FLAGS_H
#define C2CUDA_PLUGIN_FLAGS_H

#include "plugin/clauses.h"

namespace c2cuda
{

ir::options region_options(const clauses &given);

/* Are branches counted, for coverage or a profile?  Then even an empty block could change a count,
   so the file gets no markers, and its flow graphs are only looked at. */
bool counts_branches();

/* Refuse R if the flags ask for something that generated code would not do. */
bool flags_allow(ir::region *r);

/* A clause that says why the flags rule out floating-point work, or null. */
const char *floating_point_obstacle();

} // namespace c2cuda

#endif
