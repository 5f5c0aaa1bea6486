/* qualifiers.h: "kernel", "local kernel" and "shared kernel" in declarations. */
#ifndef C2CUDA_PLUGIN_QUALIFIERS_H
#define C2CUDA_PLUGIN_QUALIFIERS_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* The first two come to nothing.  The last gives a declaration the attribute "c2cuda shared". */
void register_qualifiers(const char *plugin_name);

/* Call this when the preprocessor can first take macros. */
void define_qualifiers();

} // namespace c2cuda

#endif
