#include "plugin/settings.h"

#include <intl.h>
#include <spellcheck.h>

#include "plugin/library.h"
#include "plugin/rules.h"
#include "plugin/system.h"

namespace c2cuda
{
namespace
{

settings parsed;

std::string quoted(const char *word)
{
    return std::string(open_quote) + word + close_quote;
}

void reject_value(const char *name, const std::string &value,
                  const std::vector<const char *> &choices)
{
    error("c2cuda: unknown value %qs for the argument %qs%s", value.c_str(), name,
          suggestion(value, choices).c_str());
}

void parse_targets(const char *value)
{
    parsed.names_targets = true;
    parsed.wants_cpu = parsed.wants_cuda = parsed.wants_opencl = false;
    for (const std::string &target : split(value, ','))
        if (target == "cpu")
            parsed.wants_cpu = true;
        else if (target == "cuda")
            parsed.wants_cuda = true;
        else if (target == "opencl")
            parsed.wants_opencl = true;
        else
            reject_value("targets", target, {"cuda", "opencl", "cpu"});
}

/* Is NAME "sm_", two or three digits, and at most one letter? */
bool is_architecture(const std::string &name)
{
    if (!starts_with(name, "sm_"))
        return false;
    const size_t digits = strspn(name.c_str() + 3, "0123456789");
    const std::string rest = name.substr(3 + digits);
    return (digits == 2 || digits == 3) && (rest.empty() || (rest.size() == 1 && ISLOWER(rest[0])));
}

void parse_arch(const char *value)
{
    parsed.architectures = split(value, ',');
    for (const std::string &name : parsed.architectures)
        if (!is_architecture(name))
            reject_value("arch", name, {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100"});
}

void parse_nvcc(const char *value)
{
    parsed.named_nvcc = value;
}

void parse_keep(const char *value)
{
    parsed.keep_folder = *value ? value : ".";
}

void parse_edited(const char *value)
{
    struct stat facts = {};
    parsed.edited = value;
    if (stat(value, &facts) != 0)
        error("c2cuda: the argument %qs names %qs: %m", "edited", value);
    else if (!S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode))
        error("c2cuda: the argument %qs needs a file or a folder", "edited");
}

void parse_report(const char *value)
{
    parsed.report_file = value;
}

void parse_rules(const char *value)
{
    load_rules(value);
}

void parse_regions(const char *value)
{
    for (const std::string &source : split(value, ','))
        if (source == "scop")
            parsed.takes_scop = true;
        else if (source == "auto")
            parsed.takes_every_nest = true;
        else if (source == "omp")
            parsed.takes_omp = true;
        else if (source != "pragma")
            reject_value("regions", source, {"pragma", "scop", "omp", "auto"});
}

void parse_qualifiers(const char *value)
{
    parsed.takes_qualifiers = true;
    if (*value)
        error("c2cuda: the argument %qs takes no value", "qualifiers");
}

void parse_gpu_mapping(const char *value)
{
    parsed.is_gpu_plain = strcmp(value, "plain") == 0;
    if (!parsed.is_gpu_plain && strcmp(value, "tiled") != 0)
        reject_value("gpu-mapping", value, {"tiled", "plain"});
}

void parse_tuning(const char *value)
{
    parsed.tuning_file = value;
}

void parse_tuning_trial(const char *value)
{
    parsed.trial_folder = value;
}

void open_tuning()
{
    const bool is_trial = !parsed.trial_folder.empty();
    if (parsed.tuning_file.empty() && is_trial)
        error("c2cuda: the argument %qs needs %qs", "tuning-trial", "tuning");
    const ir::passes *passes = parsed.tuning_file.empty() ? nullptr : load_passes();
    if (const char *problem =
            passes ? passes->open_tuning(parsed.tuning_file.c_str(), is_trial, &parsed.tuning)
                   : nullptr)
        error("c2cuda: cannot use the tuning file: %s", problem);
}

void parse_dump(const char *value)
{
    parsed.dump_pass = value;
    const ir::passes *passes = *value ? load_passes() : nullptr;
    if (!passes)
        return;
    std::vector<const char *> names;
    for (int i = 0; passes->pass_name(i); i++)
        names.push_back(passes->pass_name(i));
    if (std::find(names.begin(), names.end(), *parsed.dump_pass) == names.end())
        reject_value("dump", value, names);
}

const struct argument {
    const char *name;
    void (*parse)(const char *value);
    bool needs_value;
} arguments[] = {
    {"targets", parse_targets, true},
    {"arch", parse_arch, true},
    {"nvcc", parse_nvcc, true},
    {"keep", parse_keep, false},
    {"edited", parse_edited, true},
    {"regions", parse_regions, true},
    {"dump", parse_dump, false},
    {"report", parse_report, true},
    {"qualifiers", parse_qualifiers, false},
    {"rules", parse_rules, true},
    {"tuning", parse_tuning, true},
    {"tuning-trial", parse_tuning_trial, true},
    {"gpu-mapping", parse_gpu_mapping, true},
};

void parse_argument(const argument &known, const char *value)
{
    if (known.needs_value && !*value)
        error("c2cuda: the argument %qs needs a value", known.name);
    else
        known.parse(value);
}

void parse_argument(const plugin_argument &given)
{
    std::vector<const char *> names;
    for (const argument &known : arguments) {
        if (strcmp(known.name, given.key) == 0)
            return parse_argument(known, given.value ? given.value : "");
        names.push_back(known.name);
    }
    error("c2cuda: unknown argument %qs%s", given.key, suggestion(given.key, names).c_str());
}

std::string find_nvcc()
{
    if (!parsed.named_nvcc.empty())
        return find_program(parsed.named_nvcc);
    std::string nvcc = find_program("nvcc");
    const char *home = getenv("CUDA_HOME");
    if (nvcc.empty() && home)
        nvcc = find_program(std::string(home) + "/bin/nvcc");
    return nvcc.empty() ? find_program("/usr/local/cuda/bin/nvcc") : nvcc;
}

} // namespace

std::string suggestion(const std::string &word, const std::vector<const char *> &choices)
{
    auto_vec<const char *> candidates;
    std::string all;
    for (const char *choice : choices) {
        candidates.safe_push(choice);
        all += (all.empty() ? "" : ", ") + quoted(choice);
    }
    const char *nearest = find_closest_string(word.c_str(), &candidates);
    return nearest ? "; did you mean " + quoted(nearest) + "?" : "; the choices include " + all;
}

bool settings_parse(const plugin_name_args &plugin)
{
    for (int i = 0; i < plugin.argc; i++)
        parse_argument(plugin.argv[i]);
    open_tuning();
    if (seen_error())
        return false;

    if (parsed.wants_cuda)
        parsed.nvcc = find_nvcc();
    if (parsed.wants_cuda && parsed.nvcc.empty() && parsed.names_targets) {
        error("c2cuda: %qs needs nvcc; put it on %qs or name it with %qs", "targets=cuda", "PATH",
              "-fplugin-arg-c2cuda-nvcc=");
        return false;
    }
    return true;
}

const settings &current_settings()
{
    return parsed;
}

} // namespace c2cuda
