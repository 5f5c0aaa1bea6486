/* library.h: the two libraries that lie beside the plugin. */
#ifndef C2CUDA_PLUGIN_LIBRARY_H
#define C2CUDA_PLUGIN_LIBRARY_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* Load the passes on first use.  If that fails, warn once and return null. */
const ir::passes *load_passes();

/* The path of NAME in the plugin's own folder. */
std::string beside_plugin(const char *name);
std::string runtime_path();

} // namespace c2cuda

#endif
