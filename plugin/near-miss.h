/* near-miss.h: a warning for each pragma that is almost one of ours. */
#ifndef C2CUDA_PLUGIN_NEAR_MISS_H
#define C2CUDA_PLUGIN_NEAR_MISS_H

struct cpp_reader;

namespace c2cuda
{

/* Warn, and return true, if the unknown pragma that READER is at looks like one of ours. */
bool warn_if_near_miss(cpp_reader *reader);

} // namespace c2cuda

#endif
