#include "plugin/library.h"

#include <dlfcn.h>

#include "plugin/system.h"
#include "plugin/verdict.h"

namespace c2cuda
{
namespace
{

const ir::passes *open_passes()
{
    /* Deep binding keeps out the isl that some builds of GCC export.  AddressSanitizer forbids it.
     */
    const int binding = dlsym(RTLD_DEFAULT, "__asan_init") ? 0 : RTLD_DEEPBIND;
    void *library = dlopen(beside_plugin("libc2cuda-passes.so").c_str(), RTLD_NOW | binding);
    void *table = library ? dlsym(library, "c2cuda_passes") : nullptr;
    if (!table)
        warn(UNKNOWN_LOCATION, std::string("c2cuda cannot load its passes: ") + dlerror());
    return static_cast<const ir::passes *>(table);
}

} // namespace

const ir::passes *load_passes()
{
    static const ir::passes *const passes = open_passes();
    return passes;
}

std::string beside_plugin(const char *name)
{
    Dl_info self;
    if (!dladdr(reinterpret_cast<void *>(&beside_plugin), &self))
        return name;
    return folder_of(self.dli_fname) + "/" + name;
}

std::string runtime_path()
{
    return beside_plugin("libc2cuda.so.1");
}

} // namespace c2cuda
