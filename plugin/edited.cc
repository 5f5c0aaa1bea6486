#include "plugin/edited.h"

#include <dumpfile.h>

#include "plugin/depend.h"
#include "plugin/keep.h"
#include "plugin/settings.h"
#include "plugin/system.h"
#include "plugin/verdict.h"

namespace c2cuda
{
namespace
{

const char *const suffix = ".c2cuda.cu";
const char *const mark_of_kernels = "_c2cuda"; /* It follows the function's name. */

bool exists(const std::string &path)
{
    return access(path.c_str(), F_OK) == 0;
}

std::string line_directive(const std::string &name)
{
    std::string directive = "#line 1 \"";
    for (const char c : name) {
        if (c == '"' || c == '\\')
            directive += '\\';
        directive += ISCNTRL(c) ? '?' : c;
    }
    return directive + "\"\n";
}

/* In TEXT, all that stands between each START and the END after it. */
std::vector<std::string> stretches(const std::string &text, const std::string &start,
                                   const char *end)
{
    std::vector<std::string> found;
    for (size_t at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
        at += start.size();
        found.push_back(text.substr(at, text.find(end, at) - at));
    }
    return found;
}

const char *const kernel_start = "\nextern \"C\" __global__ void ";

/* The name and the parameters of each kernel of GENERATED; see emit_device_kernel. */
std::vector<std::string> declarators(const std::string &generated)
{
    std::vector<std::string> heads = stretches(generated, kernel_start, "\n{");
    for (std::string &head : heads)
        if (starts_with(head, "__launch_bounds__"))
            head.erase(0, head.find(") ") + 2);
    return heads;
}

/* Those kernels of FATBIN that c2cuda has named.  Its PTX is not compressed. */
std::set<std::string> kernels_in(const std::string &fatbin)
{
    std::set<std::string> names;
    for (const std::string &name : stretches(fatbin, ".entry ", "("))
        if (name.find(mark_of_kernels) != std::string::npos)
            names.insert(name);
    return names;
}

std::string function_of(const std::string &kernel)
{
    return kernel.substr(0, kernel.rfind(mark_of_kernels));
}

location_t location_of(const ir::region *r)
{
    return static_cast<location_t>(r->location.handle);
}

bool has_device_code(const std::vector<function_plan> &plans)
{
    for (const function_plan &plan : plans)
        for (const lifted_piece &lifted : plan.improved)
            if (lifted.region->gpu_plan)
                return true;
    return false;
}

/* By flags such as a sanitizer's, under which the same sources must still build. */
bool is_held_back(const std::vector<function_plan> &plans)
{
    for (const function_plan &plan : plans)
        for (const marked_region &region : plan.regions)
            for (const verdict &v : region.verdicts)
                if (v.why == ir::WHY_INSTRUMENTED || v.why == ir::WHY_FLAGS)
                    return true;
    return false;
}

/* R's kernel MISSING is not in the file at PATH, which has the SURPLUS ones. */
void refuse_region(const ir::region *r, const std::string &missing, const char *path,
                   const std::set<std::string> &surplus)
{
    const auto_diagnostic_group group;
    const auto old = std::find_if(surplus.begin(), surplus.end(), [&](const std::string &name) {
        return function_of(name) == function_of(missing);
    });
    if (old == surplus.end()) {
        error_at(location_of(r), "%qs lacks the kernel %qs of this region", path, missing.c_str());
    } else {
        error_at(location_of(r), "this region has changed since %qs was kept", path);
        inform(location_of(r),
               "it needs the kernel %qs, and the file has %qs; other flags or another version of "
               "c2cuda can change a region too",
               missing.c_str(), old->c_str());
    }
    inform(location_of(r),
           "%qs writes the kernels that it needs now; carry your edits over to them",
           "-fplugin-arg-c2cuda-keep");
}

} // namespace

std::string edited_path()
{
    const std::string &given = current_settings().edited;
    struct stat facts = {};
    const bool is_folder = stat(given.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode);
    return is_folder ? prefix_in(given) + suffix : given;
}

void register_edited_file(const char *plugin_name)
{
    depend_on(plugin_name, [] { return std::vector{edited_path()}; });
}

std::optional<edited_file> edited_file::find_for(const std::vector<function_plan> &plans)
{
    const std::string path = edited_path();
    if (plans.empty() || !current_settings().wants_cuda || !exists(path))
        return std::nullopt;
    const std::optional<std::string> text = read_file(path);
    if (!text) {
        error_at(UNKNOWN_LOCATION, "c2cuda cannot read %qs: %m", path.c_str());
        return std::nullopt;
    }
    /* With one folder for both arguments, the files that nobody has edited follow their sources. */
    if (is_as_kept(*text) && is_same_file(path, kept_prefix() + suffix))
        return std::nullopt;
    if (current_settings().nvcc.empty()) {
        warn(UNKNOWN_LOCATION, "c2cuda has no nvcc, so '" + path + "' is not used");
        return std::nullopt;
    }
    if (has_device_code(plans))
        return edited_file{path, *text};
    if (!is_held_back(plans))
        error_at(UNKNOWN_LOCATION,
                 "%qs has changed since %qs was kept, and has no device code now; restore its "
                 "regions, or build without that file",
                 main_input_filename, path.c_str());
    return std::nullopt;
}

/* The linker must not take them for another object's, and since nobody knows what bits they give,
   timings must not decide where a call runs. */
void edited_file::take_over(ir::unit &unit) const
{
    snprintf(unit.tag, sizeof unit.tag, "%s", checksum_of(text).c_str());
    for (int i = 0; i < unit.region_count; i++)
        if (unit.regions[i]->gpu_plan)
            unit.regions[i]->appraisal.flags &= ~ir::C2CUDA_REGION_SAME_ON_DEVICE;
}

/* nvcc is to report the file's own lines, and to refuse a kernel whose parameters have changed. */
std::string edited_file::source(const std::string &generated) const
{
    const std::string byte_order_mark = "\xef\xbb\xbf";
    std::string result = line_directive(path);
    for (const std::string &line :
         split(text.substr(starts_with(text, byte_order_mark) ? byte_order_mark.size() : 0), '\n'))
        result += starts_with(line, "#line ") ? "\n" : line + "\n";
    result += line_directive("<each kernel must keep its name and its parameters>");
    for (const std::string &declarator : declarators(generated))
        result += kernel_start + declarator + ";\n";
    return result;
}

bool edited_file::fits(const std::string &fatbin, const std::string &generated,
                       const ir::unit &unit) const
{
    std::set<std::string> surplus = kernels_in(fatbin);
    std::vector<std::string> missing;
    for (const std::string &declarator : declarators(generated))
        if (const std::string name = declarator.substr(0, declarator.find('('));
            !surplus.erase(name))
            missing.push_back(name);

    for (int i = 0; i < unit.region_count; i++) {
        const ir::region *r = unit.regions[i];
        const auto own = std::find_if(missing.begin(), missing.end(), [&](const std::string &name) {
            return r->gpu_plan && starts_with(name, r->kernel_symbol);
        });
        if (own != missing.end())
            refuse_region(r, *own, path.c_str(), surplus);
        else if (r->gpu_plan && missing.empty() && surplus.empty() && dump_enabled_p())
            dump_printf_loc(MSG_OPTIMIZED_LOCATIONS,
                            dump_user_location_t::from_location_t(location_of(r)),
                            "on CUDA, your own kernels in '%s' run this code\n", path.c_str());
    }
    if (missing.empty() && !surplus.empty())
        error_at(UNKNOWN_LOCATION,
                 "the region of the kernel %qs has changed or gone since %qs was kept; restore the "
                 "region, or delete the kernel",
                 surplus.begin()->c_str(), path.c_str());
    return missing.empty() && surplus.empty();
}

} // namespace c2cuda
