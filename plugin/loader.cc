/* loader.cc: what GCC loads as c2cuda.so.

   GCC resolves all of a plugin's symbols before it calls the plugin, and another version or another
   language's compiler lacks some of those that c2cuda uses.  So this part uses only two, which
   every GCC has, and loads the rest once it knows that it is in the right compiler. */
#include <gcc-plugin.h>

#include <diagnostic-core.h>
#include <dlfcn.h>
#include <plugin-version.h>
#include <tree.h>

#include <langhooks.h>

#include "plugin/plugin.h"

__attribute__((visibility("default"))) int plugin_is_GPL_compatible;

namespace
{

/* ccache hashes this file alone, so it must change whenever the rest does. */
__attribute__((used)) const char checksum_of_the_rest[] =
#include "plugin/checksum.inc"
    ;

/* GCC's own check also compares configure arguments, which some distributions rewrite. */
bool suits(const plugin_gcc_version &running)
{
    return strcmp(running.basever, gcc_version.basever) == 0 &&
           strcmp(running.datestamp, gcc_version.datestamp) == 0;
}

/* This file is usually loaded through a link, which the rest does not lie beside. */
void *open_the_rest()
{
    const char *const name = "libc2cuda-plugin.so";
    Dl_info self;
    char path[2 * PATH_MAX];
    if (!dladdr(checksum_of_the_rest, &self) || !realpath(self.dli_fname, path))
        return dlopen(name, RTLD_NOW);
    memcpy(strrchr(path, '/') + 1, name, strlen(name) + 1);
    return dlopen(path, RTLD_NOW);
}

} // namespace

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *plugin,
                                                       plugin_gcc_version *version)
{
    if (!lang_GNU_C())
        return 0;
    if (!suits(*version)) {
        error("c2cuda was built for GCC %s (%s), but this is GCC %s (%s); compile with that GCC, "
              "or build c2cuda again with %qs naming this one",
              gcc_version.basever, gcc_version.datestamp, version->basever, version->datestamp,
              "configure CC=...");
        return 1;
    }
    void *rest = open_the_rest();
    void *start = rest ? dlsym(rest, "c2cuda_start") : nullptr;
    if (!start) {
        error("c2cuda cannot load: %s; build and install it again with this GCC", dlerror());
        return 1;
    }
    return reinterpret_cast<decltype(&c2cuda_start)>(start)(plugin) ? 0 : 1;
}
