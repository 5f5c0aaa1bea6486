/* report.h: handing the passes what they need for report=FILE. */
#ifndef C2CUDA_PLUGIN_REPORT_H
#define C2CUDA_PLUGIN_REPORT_H

#include "plugin/plan.h"

namespace c2cuda
{

bool wants_report();

/* Report on PLANS, which have been carried out, and release the pieces that were kept for that.
   Warn if the file cannot be written. */
void write_report(const std::vector<function_plan> &plans, const ir::passes &passes);

} // namespace c2cuda

#endif
