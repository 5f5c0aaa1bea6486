/* system.h: strings, files and child processes.  Nothing here knows GCC, and no shell runs. */
#ifndef C2CUDA_PLUGIN_SYSTEM_H
#define C2CUDA_PLUGIN_SYSTEM_H

#include <csignal>
#include <optional>
#include <set>
#include <string>
#include <sys/types.h>
#include <vector>

namespace c2cuda
{

bool starts_with(const std::string &text, const std::string &prefix);
/* Empty fields are kept. */
std::vector<std::string> split(const std::string &text, char separator);
std::string folder_of(const std::string &path);

/* False if either is absent. */
bool is_same_file(const std::string &path, const std::string &other);

/* Return the path of the executable file NAME, from PATH unless it has a slash, or "". */
std::string find_program(const std::string &name);
std::optional<std::string> read_file(const std::string &path);
/* Return false, with errno set, on failure. */
bool write_file(const std::string &path, const std::string &bytes);

/* A private folder, removed with all that it holds, even if the process exits or a signal ends it.
   There may be one at a time.  While it lives, a file that grows too large is only an error. */
class scratch_folder
{
  public:
    /* With IS_FOR_SHELL, its path has no character that a shell would interpret. */
    explicit scratch_folder(bool is_for_shell);
    ~scratch_folder();
    scratch_folder(const scratch_folder &) = delete;
    scratch_folder &operator=(const scratch_folder &) = delete;

    std::string path;    /* Absolute; or empty if it could not be made. */
    std::string problem; /* Why not. */

  private:
    friend class child;

    /* Blocked: SIGCHLD, and those that would end the process. */
    sigset_t awaited{}, old_mask{};
    struct sigaction old_on_child = {}, old_on_size = {};
    mutable std::set<pid_t> children;

    void take_signals();
    bool make_in(const char *parent, bool is_for_shell);
    void clear() const;
    void await_signal() const;
};

/* A program that runs beside this one, with its output and temporary files in a scratch folder. */
class child
{
  public:
    /* The variables named in HIDDEN are left out of its environment. */
    child(const std::vector<std::string> &command, const scratch_folder &scratch,
          const std::string &log_name, const std::vector<std::string> &hidden);
    ~child();
    child(const child &) = delete;
    child &operator=(const child &) = delete;

    /* Wait for it to end.  Return "" if it succeeded, and otherwise a phrase that says how not. */
    const std::string &wait();
    std::string output() const;

  private:
    const scratch_folder &scratch;
    pid_t id = 0;
    std::string log, failure;
};

} // namespace c2cuda

#endif
