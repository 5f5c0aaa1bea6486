#include "plugin/verdict.h"

#include <dumpfile.h>
#include <file-prefix-map.h>
#include <toplev.h>

#include "plugin/system.h"

namespace c2cuda
{
namespace
{

/* Turn -Werror on or off, and return whether it was on. */
bool exchange_werror(bool is_on)
{
#if BUILDING_GCC_MAJOR >= 14
    const bool was_on = global_dc->warning_as_error_requested_p();
    global_dc->set_warning_as_error_requested(is_on);
#else
    const bool was_on = global_dc->warning_as_error_requested;
    global_dc->warning_as_error_requested = is_on;
#endif
    return was_on;
}

void print(const verdict &v)
{
    const dump_user_location_t where = dump_user_location_t::from_location_t(v.where);
    if (v.why == ir::WHY_NONE)
        return dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, where, "%s\n", v.text.c_str());
    dump_printf_loc(MSG_MISSED_OPTIMIZATION, where, "%s [%s]\n", v.text.c_str(),
                    ir::why_identifier(v.why));

    /* A real MSG_NOTE would need a flag of its own to be seen. */
    const expanded_location place = expand_location(v.where);
    if (const char *remedy = ir::why_remedy(v.why); remedy && place.file)
        dump_printf(MSG_MISSED_OPTIMIZATION, "%s:%d:%d: note: %s\n", place.file, place.line,
                    place.column, remedy);
}

/* PATH from the working folder, or only its last part if it lies elsewhere.  So the object, like
   GCC's own, does not depend on where the sources or the build are. */
const char *name_in_object(const char *path)
{
    static std::map<std::string, std::string> names;
    const auto [entry, is_new] = names.try_emplace(path);
    std::string &name = entry->second;
    if (!is_new)
        return name.c_str();

    name = remap_macro_filename(path);
    for (const std::string &here : {std::string(get_src_pwd()) + "/", std::string("./")})
        while (starts_with(name, here))
            name.erase(0, here.size());
    if (IS_ABSOLUTE_PATH(name.c_str()) || starts_with(name, "../"))
        name = lbasename(path);
    return name.c_str();
}

} // namespace

ir::location to_ir(location_t where)
{
    const expanded_location place = expand_location(where);
    return {place.file, place.line, where, place.file ? name_in_object(place.file) : nullptr,
            nullptr};
}

verdict to_verdict(const ir::remark &remark)
{
    return {remark.why, static_cast<location_t>(remark.location.handle), remark.text, remark.loop,
            remark.rule};
}

void print_verdicts(const std::vector<verdict> &verdicts)
{
    if (dump_enabled_p())
        std::for_each(verdicts.begin(), verdicts.end(), print);
}

void report(location_t start, const std::vector<verdict> &verdicts)
{
    print_verdicts(verdicts);
    const auto is_gain = [](const verdict &v) { return v.why == ir::WHY_NONE; };
    if (!verdicts.empty() && std::none_of(verdicts.begin(), verdicts.end(), is_gain))
        warn(start, "no loop in this region was improved: " + verdicts.front().text +
                        "; -fopt-info-loop-missed explains each loop");
}

bool warn(location_t where, const std::string &text)
{
    const bool had_werror = exchange_werror(false);
    const bool is_shown = warning_at(where, 0, "%s", text.c_str());
    exchange_werror(had_werror);
    return is_shown;
}

} // namespace c2cuda
