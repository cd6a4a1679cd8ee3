#include "base/command.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <future>

#include "base/error.hpp"
#include "base/system.hpp"

namespace pyro {
namespace {

// The place of the path among the arguments of a system call that reads or looks for a file. The
// argument before it, if any, is the folder that the path starts from.
std::optional<size_t> placeOfPath(uint64_t call) {
  const std::array<uint64_t, 7> fromFolder{SYS_openat,    SYS_openat2,    SYS_newfstatat, SYS_statx,
                                           SYS_faccessat, SYS_faccessat2, SYS_execveat};
#ifdef SYS_open
  if (call == SYS_open || call == SYS_stat || call == SYS_lstat || call == SYS_access) return 0;
#endif
  if (call == SYS_execve) return 0;
  return std::ranges::count(fromFolder, call) > 0 ? std::optional<size_t>(1) : std::nullopt;
}

// Follows a child and all that it starts, from one system call to the next.
class Tracer {
 public:
  // Returns the child's status. A child that could not be traced never stops, and is just awaited.
  int follow(pid_t child) {
    for (int status = 0;;) {
      const pid_t stopped = waitpid(-1, &status, __WALL | __WNOTHREAD);
      if (stopped < 0 || (stopped == child && !WIFSTOPPED(status))) return status;
      if (WIFSTOPPED(status)) ptrace(PTRACE_SYSCALL, stopped, 0, long{handle(stopped, status)});
    }
  }

  std::optional<std::set<Path>> paths() const {
    return isComplete_ && !known_.empty() ? std::optional(paths_) : std::nullopt;
  }

 private:
  // Returns the signal to pass on.
  int handle(pid_t process, int status) {
    constexpr long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                             PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    const int signal = WSTOPSIG(status);
    if (known_.insert(process).second) {
      isComplete_ = ptrace(PTRACE_SETOPTIONS, process, 0, options) == 0 && isComplete_;
      return 0;
    }
    if (signal == (SIGTRAP | 0x80)) noteCall(process);
    return (signal & 0x7F) == SIGTRAP ? 0 : signal;
  }

  void noteCall(pid_t process) {
    __ptrace_syscall_info call{};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, process, sizeof(call), &call) < 0 && errno != ESRCH)
      isComplete_ = false;
    const std::optional<size_t> place = placeOfPath(call.entry.nr);
    if (call.op != PTRACE_SYSCALL_INFO_ENTRY || (!place && call.entry.nr != SYS_getdents64)) return;
    const Path path = place ? textAt(process, call.entry.args[*place]) : "*";
    const int folder = place == 0U ? AT_FDCWD : static_cast<int>(call.entry.args[0]);
    std::error_code error;
    const Path start = std::filesystem::read_symlink(
        folder == AT_FDCWD ? fmt::format("/proc/{}/cwd", process)
                           : fmt::format("/proc/{}/fd/{}", process, folder),
        error);
    if (path.is_relative() && !path.empty() && error) isComplete_ = false;
    if (!path.empty()) paths_.insert(start / path);
  }

  static std::string textAt(pid_t process, uint64_t address) {
    std::string text;
    while (text.size() < PATH_MAX && text.find('\0') == std::string::npos) {
      errno = 0;
      const long word = ptrace(PTRACE_PEEKDATA, process, address + text.size(), 0);
      if (errno != 0) break;
      text.append(reinterpret_cast<const char*>(&word), sizeof(word));
    }
    return text.substr(0, text.find('\0'));
  }

  std::set<pid_t> known_;
  std::set<Path> paths_;
  bool isComplete_ = true;
};

pid_t startCommand(std::vector<std::string> words, const CommandOptions& options, int output) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  if (options.watchesFiles && ptrace(PTRACE_TRACEME, 0, 0, 0) == 0) raise(SIGSTOP);
  if (options.folder.empty() || chdir(options.folder.c_str()) == 0)
    execvp(pointers.front(), pointers.data());
  _exit(127);
}

std::string failureOf(int status) {
  if (WIFSIGNALED(status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == 127) return "was not found, or cannot be started";
  return WEXITSTATUS(status) == 0 ? ""
                                  : fmt::format("ended with exit code {}", WEXITSTATUS(status));
}

}  // namespace

CommandResult runCommand(const std::vector<std::string>& words, const CommandOptions& options) {
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  std::promise<pid_t> started;
  Tracer tracer;
  // A thread of its own waits only for this command's processes, which end when the thread does.
  std::future<int> status = std::async(std::launch::async, [&] {
    const pid_t child = startCommand(words, options, output.number());
    started.set_value(child);
    return child < 0 ? 0 : tracer.follow(child);
  });
  const pid_t child = started.get_future().get();
  if (child < 0) throw DeviceError("cannot start {}: there are too many processes", words.front());
  const bool hangs = status.wait_for(std::chrono::duration<double>(options.patienceSeconds)) ==
                     std::future_status::timeout;
  if (hangs) kill(child, SIGKILL);
  CommandResult result{failureOf(status.get()), std::string(size_t{1} << 16U, '\0'),
                       tracer.paths()};
  throwIfInterrupted();
  if (hangs) result.failure = fmt::format("ran for {} s and was stopped", options.patienceSeconds);
  result.output.resize(static_cast<size_t>(
      std::max<ssize_t>(pread(output.number(), result.output.data(), result.output.size(), 0), 0)));
  return result;
}

}  // namespace pyro
