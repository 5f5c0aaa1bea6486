/* depend.h: telling make and ccache of the files that the plugin reads. */
#ifndef C2CUDA_PLUGIN_DEPEND_H
#define C2CUDA_PLUGIN_DEPEND_H

#include "plugin/gcc.h"

namespace c2cuda
{

using path_source = std::vector<std::string> (*)();

/* Have the object depend on the files that PATHS names once compiling has begun. */
void depend_on(const char *plugin_name, path_source paths);

} // namespace c2cuda

#endif
