/* edited.h: a kept .cu that the user has edited, and that takes the generated one's place.

   The name of a kernel changes with its region (passes/emit/fingerprint.c), so the file fits if it
   defines just the kernels that the generated one does, with the same parameters. */
#ifndef C2CUDA_PLUGIN_EDITED_H
#define C2CUDA_PLUGIN_EDITED_H

#include "plugin/plan.h"

namespace c2cuda
{

/* Where this source's edited file is, if it has one; or "" without the argument. */
std::string edited_path();

/* Tell make and ccache of that file. */
void register_edited_file(const char *plugin_name);

class edited_file
{
  public:
    /* Return this source's, if it has one and CUDA code can be built for the PLANS. */
    static std::optional<edited_file> find_for(const std::vector<function_plan> &plans);

    std::string path, text;

    /* Make UNIT, which has no names yet, one whose kernels are these. */
    void take_over(ir::unit &unit) const;

    /* What nvcc is to compile in place of GENERATED. */
    std::string source(const std::string &generated) const;

    /* Return whether FATBIN, which came of that, has the kernels of GENERATED for UNIT and
       no others of c2cuda's.  Give verdicts if so, and errors if not. */
    bool fits(const std::string &fatbin, const std::string &generated, const ir::unit &unit) const;
};

} // namespace c2cuda

#endif
