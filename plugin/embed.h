/* embed.h: adding the generated code to the object that GCC is making. */
#ifndef C2CUDA_PLUGIN_EMBED_H
#define C2CUDA_PLUGIN_EMBED_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* Add ASSEMBLY, a whole file from another run of this GCC, as top-level assembly.  Define the
   unit's image symbol as the bytes of IMAGE, unless that is empty. */
void embed(const ir::unit &unit, const std::string &assembly, const std::string &image);

} // namespace c2cuda

#endif
