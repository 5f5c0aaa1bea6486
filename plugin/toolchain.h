/* toolchain.h: compiling the generated code with nvcc and with a child of this GCC. */
#ifndef C2CUDA_PLUGIN_TOOLCHAIN_H
#define C2CUDA_PLUGIN_TOOLCHAIN_H

#include "plugin/edited.h"

namespace c2cuda
{

/* Name the REGIONS, define their symbols in the object, and return the unit's stay symbol.  If
   nvcc fails, warn and leave out the device code.  If anything else does, warn and define and
   return nothing.  Any fault in the EDITED kernels is an error. */
std::optional<std::string> build_and_embed(const std::vector<ir::region *> &regions,
                                           const ir::passes &passes,
                                           const std::optional<edited_file> &edited);

} // namespace c2cuda

#endif
