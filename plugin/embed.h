/* embed.h: adding the generated code to the object that GCC is making. */
#ifndef C2CUDA_PLUGIN_EMBED_H
#define C2CUDA_PLUGIN_EMBED_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* Add ASSEMBLY, a whole file from another run of this GCC, as top-level assembly.  Define the
   unit's symbols for FATBIN and for OPENCL, unless they are empty. */
void embed(const ir::unit &unit, const std::string &assembly, const std::string &fatbin,
           const std::string &opencl);

bool defines(const std::string &assembly, const std::string &symbol);

} // namespace c2cuda

#endif
