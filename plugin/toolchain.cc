#include "plugin/toolchain.h"

#include <dumpfile.h>
#include <opts.h>
#include <toplev.h>

#include "plugin/edited.h"
#include "plugin/embed.h"
#include "plugin/keep.h"
#include "plugin/library.h"
#include "plugin/lines.h"
#include "plugin/settings.h"
#include "plugin/system.h"
#include "plugin/verdict.h"

namespace c2cuda
{
namespace
{

using words = std::vector<std::string>;

/* There is no -march: the generated code has a target attribute on each variant.  A short
   loop that crosses a line of the cache runs at half speed, and split paths turn selections into
   branches. */
const char *const host_flags[] = {
    "-O3",        "-falign-loops=32",     "-fno-split-paths", "-fPIC",
    "-std=gnu11", "-fno-strict-aliasing", "-fno-math-errno",  "-fno-stack-protector"};

/* GCC 14 made these errors.  Under -fchecking older ones do too, so that tests find them. */
const char *const host_checking_flags[] = {"-Werror=implicit", "-Werror=int-conversion",
                                           "-Werror=incompatible-pointer-types", "-Wno-psabi"};

/* The child writes its own line table, since the assembler's belongs to this compiler. */
const char *const host_debug_flags[] = {"-g1", "-gdwarf-4", "-gno-as-loc-support",
                                        "-gno-as-locview-support", "-gno-record-gcc-switches"};

/* The starts of the user's options that the host code must agree with. */
const char *const forwarded_options[] = {"-masm=",
                                         "-mcmodel=",
                                         "-fcf-protection",
                                         "-mbranch-protection=",
                                         "-mindirect-branch",
                                         "-mfunction-return=",
                                         "-mharden-sls=",
                                         "-fstack-protector",
                                         "-fno-stack-protector",
                                         "-fstack-clash-protection",
                                         "-fno-stack-clash-protection",
                                         "-fomit-frame-pointer",
                                         "-fno-omit-frame-pointer",
                                         "-frounding-math",
                                         "-fdebug-prefix-map=",
                                         "-ffile-prefix-map="};

/* nvcc reads the C++ headers of the GCC on PATH, which may be newer than it is.  The standard and
   the first macro keep those to what it understands.  The second leaves out C++'s special
   functions, which take a third of a small file's time. */
const char *const device_flags[] = {"-fatbin",
                                    "-std=c++17",
                                    "-D_GLIBCXX_DO_NOT_USE_BUILTIN_TRAITS",
                                    "-D_GLIBCXX_BITS_SPECFUN_H",
                                    "--no-compress",
                                    "-Xcudafe=-w",
                                    "-Xptxas=-warn-spills",
                                    "-allow-unsupported-compiler",
                                    "-gencode=arch=compute_75,code=compute_75"};
constexpr long portable_architecture = 75;

/* These would make a child overwrite the user's dependency file, or compile twice. */
words hidden_from_gcc()
{
    return {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "GCC_COMPARE_DEBUG"};
}

/* nvcc may run another GCC than this one, which must find its own parts. */
words hidden_from_nvcc()
{
    words hidden = hidden_from_gcc();
    hidden.insert(hidden.end(), {"GCC_EXEC_PREFIX", "COMPILER_PATH"});
    return hidden;
}

bool is_forwarded(const char *option)
{
    return option && std::any_of(std::begin(forwarded_options), std::end(forwarded_options),
                                 [&](const char *start) { return starts_with(option, start); });
}

/* The default is the common data-centre GPUs, and those of this machine. */
words default_architectures(const scratch_folder &scratch)
{
    words names = {"sm_80", "sm_90"};
    char nvcc[PATH_MAX];
    if (access("/dev/nvidiactl", F_OK) != 0 || !realpath(current_settings().nvcc.c_str(), nvcc))
        return names;
    child query({folder_of(nvcc) + "/__nvcc_device_query"}, scratch, "query.log", {});
    if (!query.wait().empty())
        return names;
    for (const std::string &field : split(query.output(), ',')) {
        const long number = strtol(field.c_str(), nullptr, 10);
        const std::string name = "sm_" + std::to_string(number);
        if (number >= portable_architecture && !std::count(names.begin(), names.end(), name))
            names.push_back(name);
    }
    return names;
}

/* Machine code comes from the portable PTX where it can, which saves a run of the front end. */
std::string machine_code_flag(const std::string &architecture)
{
    const std::string version = architecture.substr(strlen("sm_"));
    char *suffix = nullptr;
    const bool is_portable = strtol(version.c_str(), &suffix, 10) >= portable_architecture;
    return "-gencode=arch=compute_" +
           (is_portable && !*suffix ? std::to_string(portable_architecture) : version) +
           ",code=" + architecture;
}

/* One run of a compiler, from a source text to the bytes of its product. */
class compilation
{
  public:
    /* Start COMMAND, to which the names of the two files are added. */
    compilation(words command, const std::string &source, const std::string &name,
                const scratch_folder &scratch, const words &hidden)
        : program(command[0]), product(scratch.path + "/" + name + ".out")
    {
        const std::string path = scratch.path + "/" + name;
        command.insert(command.end(), {path, "-o", product});
        if (write_file(path, source))
            process.emplace(command, scratch, name + ".log", hidden);
        else
            failure = std::string("got no input: ") + xstrerror(errno);
    }

    /* Wait for the product.  If there is none that IS_SOUND, warn of it and of the CONSEQUENCE,
       unless that IS_ERROR. */
    template <typename Test>
    std::optional<std::string> finish(Test is_sound, const std::string &consequence,
                                      bool is_error = false)
    {
        if (process)
            failure = process->wait();
        std::optional<std::string> bytes = failure.empty() ? read_file(product) : std::nullopt;
        if (bytes && is_sound(*bytes))
            return bytes;
        if (failure.empty())
            failure = bytes && !bytes->empty() ? "wrote something unusable" : "wrote nothing";

        const auto_diagnostic_group group;
        const std::string text = "c2cuda: '" + program + "' " + failure + ", so " + consequence;
        if (is_error)
            error_at(UNKNOWN_LOCATION, "%s", text.c_str());
        if (is_error || warn(UNKNOWN_LOCATION, text))
            quote_output();
        return std::nullopt;
    }

    std::string output() const
    {
        return process ? process->output() : "";
    }

  private:
    std::string program, product, failure;
    std::optional<child> process;

    void quote_output() const
    {
        const size_t most_lines = 10;
        const words lines = split(output(), '\n');
        for (size_t i = 0; i < std::min(lines.size(), most_lines); i++)
            if (!lines[i].empty())
                inform(UNKNOWN_LOCATION, "%s", lines[i].c_str());
    }
};

bool has_nvcc()
{
    return !current_settings().nvcc.empty();
}

/* Its header gives its own size and that of the rest. */
bool is_fatbin(const std::string &bytes)
{
    const uint32_t magic = 0xba55ed50;
    struct {
        uint32_t magic;
        uint16_t version, size;
        uint64_t rest;
    } header = {};
    bytes.copy(reinterpret_cast<char *>(&header), sizeof header);
    return header.magic == magic && header.size <= bytes.size() &&
           header.rest <= bytes.size() - header.size;
}

/* Most machines have no nvcc and need none, so only one that was named is worth a warning. */
void report_missing_nvcc()
{
    const std::string &named = current_settings().named_nvcc;
    const char *const consequence = ", so this file's regions will not run on CUDA";
    if (!named.empty())
        warn(UNKNOWN_LOCATION, "c2cuda: '" + named + "' is not a program" + consequence);
    else if (dump_enabled_p())
        dump_printf(MSG_MISSED_OPTIMIZATION, "%s: missed: there is no nvcc%s [%s]\n",
                    main_input_filename, consequence, ir::why_identifier(ir::WHY_TOOLCHAIN));
}

class unit_builder
{
  public:
    unit_builder(const ir::unit &unit, const ir::passes &passes,
                 const std::optional<edited_file> &edited)
        : unit(unit), passes(passes), edited(edited)
    {
    }

    bool build();

  private:
    const ir::unit &unit;
    const ir::passes &passes;
    const std::optional<edited_file> &edited;
    const scratch_folder scratch{has_nvcc()};
    bool vectorises = true;

    bool may_fuse() const
    {
        return std::all_of(unit.regions, unit.regions + unit.region_count,
                           [](const ir::region *r) { return r->options.may_fuse; });
    }

    words host_command() const;
    words device_command() const;
    void start_host(std::optional<compilation> &host, const char *why_no_cuda) const;
    std::optional<std::string> finish_host(compilation &host) const;
    std::string kernels(ir::c2cuda_target target, const char *extension) const;
    void start_device(std::optional<compilation> &device, const std::string &source) const;
    std::optional<std::string> finish_device(std::optional<compilation> &device,
                                             std::string source) const;
};

words unit_builder::host_command() const
{
    const char *driver = getenv("COLLECT_GCC");
    words command = {driver ? driver : "gcc", "-S", "-x", "c",
                     may_fuse() ? "-ffp-contract=fast" : "-ffp-contract=off"};
    command.insert(command.end(), std::begin(host_flags), std::end(host_flags));
    if (flag_checking)
        command.insert(command.end(), std::begin(host_checking_flags),
                       std::end(host_checking_flags));
    else
        command.emplace_back("-w");
    if (!unit.truncates_reals)
        command.emplace_back("-fno-trapping-math");
    /* A string instruction takes longer to clear an entry's tables than all else that it does. */
    if (unit.regions[0]->options.is_x86)
        command.emplace_back("-mmemset-strategy=libcall:-1:noalign");
    if (!vectorises)
        command.insert(command.end(), {"-fno-tree-loop-vectorize", "-fno-tree-slp-vectorize"});
    if (debug_info_level > DINFO_LEVEL_NONE)
        command.insert(command.end(), std::begin(host_debug_flags), std::end(host_debug_flags));
    for (unsigned i = 0; i < save_decoded_options_count; i++)
        if (const char *option = save_decoded_options[i].orig_option_with_args_text;
            is_forwarded(option))
            command.emplace_back(option);
    command.push_back("-ffile-prefix-map=" + scratch.path + "=c2cuda");
    return command;
}

words unit_builder::device_command() const
{
    const settings &chosen = current_settings();
    words command = {chosen.nvcc, may_fuse() ? "-fmad=true" : "-fmad=false"};
    command.insert(command.end(), std::begin(device_flags), std::end(device_flags));
    for (const std::string &architecture :
         chosen.architectures.empty() ? default_architectures(scratch) : chosen.architectures)
        command.push_back(machine_code_flag(architecture));
    return command;
}

void unit_builder::start_host(std::optional<compilation> &host, const char *why_no_cuda) const
{
    host.reset(); /* An earlier run must end before its files are used again. */
    std::string source = printed_by([&](FILE *out) { passes.write_host(&unit, why_no_cuda, out); });
    keep(".c", source);
    if (debug_info_level > DINFO_LEVEL_NONE)
        source = with_pinned_lines(source);
    host.emplace(host_command(), source, "host.c", scratch, hidden_from_gcc());
}

std::optional<std::string> unit_builder::finish_host(compilation &host) const
{
    const auto has_all_entries = [&](const std::string &assembly) {
        return std::all_of(unit.regions, unit.regions + unit.region_count,
                           [&](const ir::region *r) { return defines(assembly, r->symbol); });
    };
    return host.finish(has_all_entries, "the original loops stay");
}

/* Return the source of the kernels for TARGET, which is empty if no region has device code. */
std::string unit_builder::kernels(ir::c2cuda_target target, const char *extension) const
{
    std::string source = printed_by([&](FILE *out) { passes.write_kernels(&unit, target, out); });
    if (!source.empty())
        keep(extension, source);
    return source;
}

/* Leave DEVICE empty if there is no SOURCE. */
void unit_builder::start_device(std::optional<compilation> &device, const std::string &source) const
{
    device.reset();
    if (!source.empty())
        device.emplace(device_command(), edited ? edited->source(source) : source, "device.cu",
                       scratch, hidden_from_nvcc());
}

/* ptxas may spill registers so that a multiprocessor holds one more block.  Tell it, in the launch
   bounds of each kernel of SOURCE that its OUTPUT says that of, that one block is enough.  Return
   whether there was any. */
bool relax_launch_bounds(std::string &source, const std::string &output)
{
    const std::string warning = "spilled to local memory in function '";
    const size_t size = source.size();
    for (size_t at = output.find(warning); at != std::string::npos; at = output.find(warning, at)) {
        at += warning.size();
        const size_t end = source.find(") " + output.substr(at, output.find('\'', at) - at) + "(");
        if (end != std::string::npos && source.compare(end - 3, 3, ", 1") != 0)
            source.insert(end, ", 1");
    }
    return source.size() > size;
}

std::optional<std::string> unit_builder::finish_device(std::optional<compilation> &device,
                                                       std::string source) const
{
    if (device && edited) {
        const std::optional<std::string> image =
            device->finish(is_fatbin, "'" + edited->path + "' cannot be used", true);
        return image && edited->fits(*image, source, unit) ? image : std::nullopt;
    }
    const char *const consequence = "this file's regions will not run on CUDA";
    std::optional<std::string> image =
        device ? device->finish(is_fatbin, consequence) : std::nullopt;
    if (!image || !relax_launch_bounds(source, device->output()))
        return image;
    keep(".cu", source);
    start_device(device, source);
    return device->finish(is_fatbin, consequence);
}

const char *why_no_fatbin()
{
    if (!current_settings().wants_cuda)
        return "the file was compiled without the cuda target";
    if (!has_nvcc())
        return "there was no nvcc when the file was compiled";
    return "no region of the file has device code";
}

/* GCC's vectoriser makes these instructions of products that are added in every other lane and
   subtracted in the rest, even under -ffp-contract=off. */
bool has_alternating_fusion(const std::string &assembly)
{
    return assembly.find("\tvfmaddsub") != std::string::npos ||
           assembly.find("\tvfmsubadd") != std::string::npos;
}

bool unit_builder::build()
{
    if (scratch.path.empty()) {
        warn(UNKNOWN_LOCATION, "c2cuda " + scratch.problem + ", so the original loops stay");
        return false;
    }

    /* The host code is compiled beside the device code, in the hope that nvcc succeeds. */
    std::optional<compilation> device, host;
    if (current_settings().wants_cuda && !has_nvcc())
        report_missing_nvcc();
    const std::string cuda = has_nvcc() ? kernels(ir::C2CUDA_TARGET_CUDA, ".cu") : "";
    start_device(device, cuda);
    const char *why_no_cuda = device ? nullptr : why_no_fatbin();
    start_host(host, why_no_cuda);
    const std::string opencl = unit.wants_opencl ? kernels(ir::C2CUDA_TARGET_OPENCL, ".cl") : "";
    const std::optional<std::string> image = finish_device(device, cuda);
    if (device && !image) {
        why_no_cuda = "nvcc failed when the file was compiled";
        start_host(host, why_no_cuda);
    }

    std::optional<std::string> assembly = finish_host(*host);
    if (assembly && !may_fuse() && has_alternating_fusion(*assembly)) {
        vectorises = false;
        start_host(host, why_no_cuda);
        assembly = finish_host(*host);
    }
    if (assembly)
        embed(unit, *assembly, image.value_or(""), opencl);
    return assembly.has_value();
}

} // namespace

std::optional<std::string> build_and_embed(const std::vector<ir::region *> &regions,
                                           const ir::passes &passes,
                                           const std::optional<edited_file> &edited)
{
    const std::string runtime = runtime_path();
    ir::unit unit = {};
    unit.regions = regions.data();
    unit.region_count = static_cast<int>(regions.size());
    unit.source_name = lbasename(main_input_filename);
    unit.runtime_path = runtime.c_str();
    unit.wants_opencl = current_settings().wants_opencl;
    if (edited)
        edited->take_over(unit);
    passes.name_unit(&unit);
    if (!unit_builder(unit, passes, edited).build())
        return std::nullopt;
    const std::string &trial = current_settings().trial_folder;
    if (const int problem = trial.empty() ? 0 : passes.write_trial(&unit, trial.c_str()))
        error("c2cuda: cannot write in %qs: %s", trial.c_str(), xstrerror(problem));
    return unit.stay_symbol;
}

} // namespace c2cuda
