/* near-miss.h: a warning for each pragma that is almost one of ours. */
#ifndef C2CUDA_PLUGIN_NEAR_MISS_H
#define C2CUDA_PLUGIN_NEAR_MISS_H

namespace c2cuda
{

void register_near_misses(const char *plugin_name);

} // namespace c2cuda

#endif
