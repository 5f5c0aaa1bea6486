/* plugin.cc: the entry point.

   pragma.cc turns the pragmas into marker calls.  pass.cc then has each region planned (plan.cc,
   which lifts pieces of it with lift*.cc and hands them to the passes), builds the generated code
   (toolchain.cc), adds it to the object (embed.cc) and calls it (rewrite.cc).
   stay.cc guards the code between the pieces of a region, so that arrays can stay on a device. */
#include "plugin/plugin.h"

#include "plugin/depend.h"
#include "plugin/edited.h"
#include "plugin/gcc.h"
#include "plugin/omp.h"
#include "plugin/pass.h"
#include "plugin/pragma.h"
#include "plugin/qualifiers.h"
#include "plugin/rules.h"
#include "plugin/settings.h"
#include "plugin/unroll.h"

#define AS_STRING(text) #text
#define EXPANDED_STRING(macro) AS_STRING(macro)

namespace
{

plugin_info help = {
    EXPANDED_STRING(C2CUDA_VERSION),
    "Runs the loops between '#pragma kernel_start' and '#pragma kernel_end' in parallel.  "
    "Arguments: targets=cuda,cpu arch=sm_80,... nvcc=PATH keep[=DIR] "
    "regions=pragma,scop,omp,auto report=FILE edited=FILE rules=FILE tuning=FILE dump[=PASS] "
    "qualifiers"};

} // namespace

bool c2cuda_start(plugin_name_args *plugin)
{
    register_callback(plugin->base_name, PLUGIN_INFO, nullptr, &help);
    if (!c2cuda::settings_parse(*plugin))
        return false;
    c2cuda::register_pragmas(plugin->base_name);
    c2cuda::register_unroll_pragma(plugin->base_name);
    if (c2cuda::current_settings().takes_qualifiers)
        c2cuda::register_qualifiers(plugin->base_name);
    if (!c2cuda::current_settings().edited.empty())
        c2cuda::register_edited_file(plugin->base_name);
    if (c2cuda::loaded_rules())
        c2cuda::register_rules(plugin->base_name);
    if (c2cuda::current_settings().tuning)
        c2cuda::depend_on(plugin->base_name,
                          [] { return std::vector{c2cuda::current_settings().tuning_file}; });
    if (c2cuda::current_settings().takes_omp) {
        c2cuda::register_omp_pragmas(plugin->base_name);
        c2cuda::register_omp_twins(plugin->base_name);
    }
    c2cuda::register_region_pass(plugin->base_name);
    return true;
}
