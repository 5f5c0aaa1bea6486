/* settings.h: the plugin's arguments. */
#ifndef C2CUDA_PLUGIN_SETTINGS_H
#define C2CUDA_PLUGIN_SETTINGS_H

#include "plugin/gcc.h"

namespace c2cuda
{

struct settings {
    bool wants_cpu = true, wants_cuda = true, wants_opencl = true;
    bool names_targets = false;
    bool takes_scop = false, takes_omp = false, takes_every_nest = false;
    bool takes_qualifiers = false;
    bool is_gpu_plain = false;
    std::vector<std::string> architectures; /* Empty for the default. */
    std::string named_nvcc;                 /* As the argument gives it, or empty. */
    std::string nvcc;                       /* Empty if there is none. */
    std::string report_file;                /* Likewise. */
    std::string edited;                     /* A file or a folder, or empty. */
    std::string tuning_file, trial_folder;  /* Each may be empty. */
    const ir::tuning *tuning = nullptr;
    std::optional<std::string> keep_folder;
    std::optional<std::string> dump_pass; /* The empty string stands for every pass. */
};

/* Parse the arguments.  Return false after reporting errors. */
bool settings_parse(const plugin_name_args &plugin);
const settings &current_settings();

/* Return "; did you mean 'X'?" for the one of CHOICES nearest to WORD, or else list them all. */
std::string suggestion(const std::string &word, const std::vector<const char *> &choices);

} // namespace c2cuda

#endif
