#include "plugin/keep.h"

#include "plugin/settings.h"
#include "plugin/system.h"
#include "plugin/verdict.h"

namespace c2cuda
{

std::string kept_prefix()
{
    if (const std::optional<std::string> &folder = current_settings().keep_folder) {
        mkdir(folder->c_str(), ACCESSPERMS); /* If this matters, writing the file will say so. */
        const std::string name = lbasename(main_input_filename);
        return *folder + "/" + name.substr(0, name.rfind('.'));
    }
    const char *options = getenv("COLLECT_GCC_OPTIONS");
    return options && strstr(options, "'-save-temps") && aux_base_name ? aux_base_name : "";
}

void keep(const char *extension, const std::string &source, const char *kind)
{
    const std::string prefix = kept_prefix();
    const std::string path = prefix + kind + extension;
    if (!prefix.empty() && !write_file(path, source))
        warn(UNKNOWN_LOCATION, "c2cuda cannot keep '" + path + "': " + xstrerror(errno));
}

} // namespace c2cuda
