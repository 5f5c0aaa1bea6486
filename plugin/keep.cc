#include "plugin/keep.h"

#include "plugin/edited.h"
#include "plugin/settings.h"
#include "plugin/system.h"
#include "plugin/verdict.h"
#include "runtime/text.h"

namespace c2cuda
{
namespace
{

std::string seal_for(const std::string &text)
{
    return "/* c2cuda overwrites this file only while its checksum is " + checksum_of(text) +
           ". */\n";
}

bool may_overwrite(const std::string &path)
{
    struct stat facts = {};
    if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode) || !facts.st_size)
        return true;
    const std::optional<std::string> text = read_file(path);
    return text && is_as_kept(*text);
}

/* Part of a file would pass for an edited one.  Return false, with errno set, on failure. */
bool write_whole(const std::string &path, const std::string &text)
{
    const std::string draft = path + "." + std::to_string(getpid());
    if (write_file(draft, text) && ::rename(draft.c_str(), path.c_str()) == 0)
        return true;
    const int cause = errno;
    unlink(draft.c_str());
    errno = cause;
    return false;
}

} // namespace

std::string checksum_of(const std::string &text)
{
    char digits[sizeof "0123456789abcdef"];
    snprintf(digits, sizeof digits, "%016" PRIx64,
             hash_bytes(FIRST_HASH, text.data(), text.size()));
    return digits;
}

bool is_as_kept(const std::string &text)
{
    const size_t size = text.size() - std::min(text.size(), seal_for("").size());
    return text.substr(size) == seal_for(text.substr(0, size));
}

std::string prefix_in(const std::string &folder)
{
    const std::string name = lbasename(main_input_filename);
    return folder + "/" + name.substr(0, name.rfind('.'));
}

std::string kept_prefix()
{
    if (const std::optional<std::string> &folder = current_settings().keep_folder) {
        mkdir(folder->c_str(), ACCESSPERMS); /* If this matters, writing the file will say so. */
        return prefix_in(*folder);
    }
    const char *options = getenv("COLLECT_GCC_OPTIONS");
    return options && strstr(options, "'-save-temps") && aux_base_name ? aux_base_name : "";
}

void keep(const char *extension, const std::string &source, const char *kind)
{
    const std::string prefix = kept_prefix();
    if (prefix.empty())
        return;
    std::string path = prefix + kind + extension, edited;
    for (; !may_overwrite(path); path += ".new")
        edited = path;
    if (!edited.empty() && !is_same_file(edited, edited_path()))
        warn(UNKNOWN_LOCATION,
             "'" + edited + "' has been edited, so c2cuda keeps its code in '" + path + "'");
    if (!write_whole(path, source + seal_for(source)))
        warn(UNKNOWN_LOCATION, "c2cuda cannot keep '" + path + "': " + xstrerror(errno));
}

} // namespace c2cuda
