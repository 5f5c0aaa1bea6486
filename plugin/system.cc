#include "plugin/system.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace c2cuda
{
namespace
{

const scratch_folder *live_scratch;

bool is_inert_in_shell(const char *text)
{
    const char *const inert = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_/.+-";
    return text[strspn(text, inert)] == '\0';
}

bool is_program(const std::string &path)
{
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
           access(path.c_str(), X_OK) == 0;
}

int remove_entry(const char *path, const struct stat *, int, FTW *)
{
    remove(path);
    return 0;
}

std::vector<std::string> environment_without(const std::vector<std::string> &hidden)
{
    std::vector<std::string> kept;
    for (char **entry = environ; *entry; entry++) {
        const std::string name(*entry, strcspn(*entry, "="));
        if (name != "TMPDIR" && std::find(hidden.begin(), hidden.end(), name) == hidden.end())
            kept.emplace_back(*entry);
    }
    return kept;
}

std::vector<char *> null_terminated(const std::vector<std::string> &words)
{
    std::vector<char *> pointers(words.size() + 1);
    std::transform(words.begin(), words.end(), pointers.begin(),
                   [](const std::string &word) { return const_cast<char *>(word.c_str()); });
    return pointers;
}

/* Return 0 or an error number. */
int spawn(pid_t *id, const std::vector<std::string> &command,
          const std::vector<std::string> &environment, const std::string &log)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    const int error =
        posix_spawnp(id, command[0].c_str(), &files, &attributes, null_terminated(command).data(),
                     null_terminated(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

} // namespace

bool starts_with(const std::string &text, const std::string &prefix)
{
    return text.compare(0, prefix.size(), prefix) == 0;
}

std::vector<std::string> split(const std::string &text, char separator)
{
    std::vector<std::string> fields(1);
    for (const char c : text)
        if (c == separator)
            fields.emplace_back();
        else
            fields.back() += c;
    return fields;
}

std::string folder_of(const std::string &path)
{
    const size_t slash = path.rfind('/');
    return slash == std::string::npos ? "." : path.substr(0, slash);
}

bool is_same_file(const std::string &path, const std::string &other)
{
    struct stat first = {}, second = {};
    return stat(path.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

std::string find_program(const std::string &name)
{
    if (name.find('/') != std::string::npos)
        return is_program(name) ? name : "";
    const char *folders = getenv("PATH");
    for (const std::string &folder : split(folders ? folders : "/usr/bin:/bin", ':')) {
        std::string path = (folder.empty() ? "." : folder) + "/" + name;
        if (is_program(path))
            return path;
    }
    return "";
}

std::optional<std::string> read_file(const std::string &path)
{
    FILE *file = fopen(path.c_str(), "rbe");
    if (!file)
        return std::nullopt;
    std::string bytes;
    char buffer[BUFSIZ];
    while (!feof(file) && !ferror(file))
        bytes.append(buffer, fread(buffer, 1, sizeof buffer, file));
    const bool failed = ferror(file) != 0;
    fclose(file);
    return failed ? std::nullopt : std::optional(bytes);
}

bool write_file(const std::string &path, const std::string &bytes)
{
    FILE *file = fopen(path.c_str(), "wbe");
    if (!file)
        return false;
    const bool is_whole = fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    return fclose(file) == 0 && is_whole;
}

scratch_folder::scratch_folder(bool is_for_shell)
{
    /* GCC exits at a fatal error or a crash, without unwinding the stack. */
    [[maybe_unused]] static const int registered = atexit([] {
        if (live_scratch)
            live_scratch->clear();
    });
    take_signals();
    live_scratch = this;

    /* Like GCC, pass over a TMPDIR that cannot be used. */
    for (const char *parent : {static_cast<const char *>(getenv("TMPDIR")), "/tmp", "/var/tmp"})
        if (parent && *parent && make_in(parent, is_for_shell))
            return;
}

void scratch_folder::take_signals()
{
    struct sigaction action = {};
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU})
        if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&awaited, number);
    sigprocmask(SIG_BLOCK, &awaited, &old_mask);

    action = {};
    action.sa_handler = SIG_DFL;
    sigaction(SIGCHLD, &action, &old_on_child);
    action.sa_handler = SIG_IGN;
    sigaction(SIGXFSZ, &action, &old_on_size);
}

bool scratch_folder::make_in(const char *parent, bool is_for_shell)
{
    const char *cause = "nvcc would hand its name to a shell";
    char resolved[PATH_MAX];
    if (!realpath(parent, resolved)) {
        cause = strerror(errno);
    } else if (!is_for_shell || is_inert_in_shell(resolved)) {
        path = std::string(resolved) + "/c2cuda-XXXXXX";
        if (mkdtemp(path.data()))
            return true;
        cause = strerror(errno);
    }
    path.clear();
    if (problem.empty())
        problem = std::string("cannot make a folder in '") + parent + "': " + cause;
    return false;
}

/* End the children, and remove the folder.  Their own children may add to it until it is gone. */
void scratch_folder::clear() const
{
    for (const pid_t id : std::exchange(children, {})) {
        kill(id, SIGKILL);
        waitpid(id, nullptr, 0);
    }
    const int open_folders = 8, most_tries = 100;
    for (int i = 0; i < most_tries && !path.empty() && access(path.c_str(), F_OK) == 0; i++)
        nftw(path.c_str(), remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
}

/* Return once a child may have ended.  Any other signal takes its course, after the cleaning up. */
void scratch_folder::await_signal() const
{
    const int number = sigwaitinfo(&awaited, nullptr);
    if (number < 0 || number == SIGCHLD)
        return;
    clear();
    raise(number);
    sigprocmask(SIG_UNBLOCK, &awaited, nullptr);
    sigprocmask(SIG_BLOCK, &awaited, nullptr);
}

scratch_folder::~scratch_folder()
{
    clear();
    live_scratch = nullptr;
    sigaction(SIGXFSZ, &old_on_size, nullptr);
    sigaction(SIGCHLD, &old_on_child, nullptr);
    sigprocmask(SIG_SETMASK, &old_mask, nullptr);
}

child::child(const std::vector<std::string> &command, const scratch_folder &scratch,
             const std::string &log_name, const std::vector<std::string> &hidden)
    : scratch(scratch), log(scratch.path + "/" + log_name)
{
    std::vector<std::string> environment = environment_without(hidden);
    environment.push_back("TMPDIR=" + scratch.path);
    if (const int error = spawn(&id, command, environment, log)) {
        id = 0;
        failure = std::string("could not be run: ") + strerror(error);
    } else {
        scratch.children.insert(id);
    }
}

child::~child()
{
    wait();
}

const std::string &child::wait()
{
    if (id == 0)
        return failure;
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(id, &status, WNOHANG)) == 0)
        scratch.await_signal();
    scratch.children.erase(std::exchange(id, 0));

    if (ended < 0)
        failure = std::string("was lost: ") + strerror(errno);
    else if (WIFSIGNALED(status))
        failure = "was ended by signal " + std::to_string(WTERMSIG(status));
    else if (WEXITSTATUS(status) != 0)
        failure = "failed with status " + std::to_string(WEXITSTATUS(status));
    return failure;
}

std::string child::output() const
{
    return read_file(log).value_or("");
}

} // namespace c2cuda
