/* pass.h: the pass that takes every region of a file from markers to calls. */
#ifndef C2CUDA_PLUGIN_PASS_H
#define C2CUDA_PLUGIN_PASS_H

namespace c2cuda
{

void register_region_pass(const char *plugin_name);

} // namespace c2cuda

#endif
