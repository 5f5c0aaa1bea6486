/* unroll.h: "#pragma unroll [N]", as CUDA spells it. */
#ifndef C2CUDA_PLUGIN_UNROLL_H
#define C2CUDA_PLUGIN_UNROLL_H

#include "plugin/gcc.h"

namespace c2cuda
{

void register_unroll_pragma(const char *plugin_name);

/* For as long as it lives, each loop that has the pragma has the "unroll" field that "#pragma GCC
   unroll N" would give it, or USHRT_MAX without N.  GCC's own passes never see that, so the
   original loops are compiled as they are without the plugin. */
class unroll_scope
{
  public:
    unroll_scope();
    ~unroll_scope();
    unroll_scope(const unroll_scope &) = delete;
    unroll_scope &operator=(const unroll_scope &) = delete;
};

} // namespace c2cuda

#endif
