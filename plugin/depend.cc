#include "plugin/depend.h"

#include <intl.h>

#include "plugin/front-end.h"
#include "plugin/keep.h"
#include "plugin/system.h"

/* GCC does not install mkdeps.h. */
void deps_add_dep(mkdeps *deps, const char *path);

namespace c2cuda
{
namespace
{

std::vector<path_source> sources;

std::vector<std::string> all_paths()
{
    std::vector<std::string> all;
    for (const path_source source : sources)
        for (const std::string &path : source())
            all.push_back(path);
    return all;
}

/* At the end of the unit, a file exists even if keep has only just written it. */
void add_dependencies(void *, void *)
{
    for (const std::string &path : all_paths())
        if (mkdeps *deps = cpp_get_deps(parse_in); deps && access(path.c_str(), F_OK) == 0)
            deps_add_dep(deps, path.c_str());
}

/* ccache goes by the preprocessor's output, and then by the files that its line markers name.  A
   file that is absent stops it from doing the second. */
void mark_preprocessed_output(void *file_name, void *)
{
    static bool is_marked;
    const char *const place = _("<command-line>");
    if (is_marked || !flag_preprocess_only || strcmp(static_cast<char *>(file_name), place) != 0)
        return;
    is_marked = true;
    for (const std::string &path : all_paths()) {
        const std::string sum = checksum_of(read_file(path).value_or(""));
        for (const std::string &name : {path, "<c2cuda " + sum + ">", std::string(place)})
            cpp_change_file(parse_in, LC_RENAME, xstrdup(name.c_str()));
    }
    add_dependencies(nullptr, nullptr);
}

} // namespace

void depend_on(const char *plugin_name, path_source paths)
{
    if (sources.empty()) {
        register_callback(plugin_name, PLUGIN_INCLUDE_FILE, mark_preprocessed_output, nullptr);
        register_callback(plugin_name, PLUGIN_FINISH_UNIT, add_dependencies, nullptr);
    }
    sources.push_back(paths);
}

} // namespace c2cuda
