#include "base/command.hpp"

#include <fcntl.h>
#include <sys/mman.h>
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
#include "base/scope_exit.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "system/spawn.hpp"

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

pid_t startCommand(const std::vector<std::string>& words, const CommandOptions& options, int output,
                   int errors) {
  const auto prepare = [&] {
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    if (options.standardOutput != StandardOutput::shown) dup2(errors, STDERR_FILENO);
    dup2(options.standardOutput == StandardOutput::dropped     ? nothing
         : options.standardOutput == StandardOutput::keptApart ? output
                                                               : STDERR_FILENO,
         STDOUT_FILENO);
    if (options.watchesFiles && ptrace(PTRACE_TRACEME, 0, 0, 0) == 0) raise(SIGSTOP);
    return options.folder.empty() || chdir(options.folder.c_str()) == 0;
  };
  return spawn({words.front(), words, options.environment, prepare});
}

std::string failureOf(int status) {
  if (WIFEXITED(status) && WEXITSTATUS(status) == 127) return "was not found, or cannot be started";
  return status == 0 ? "" : describeExit(status);
}

std::string textFrom(const Descriptor& file, off_t start, size_t mostBytes) {
  std::string text(mostBytes, '\0');
  text.resize(static_cast<size_t>(
      std::max<ssize_t>(pread(file.number(), text.data(), mostBytes, start), 0)));
  return text;
}

std::string lastLineIn(const Descriptor& file) {
  constexpr off_t longest = 300;
  const std::string end(trimmed(
      textFrom(file, std::max<off_t>(lseek(file.number(), 0, SEEK_END) - longest, 0), longest)));
  return validUtf8(end.substr(end.find_last_of("\r\n") + 1));
}

}  // namespace

CommandResult runCommand(const std::vector<std::string>& words, const CommandOptions& options) {
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor apart(memfd_create("apart", MFD_CLOEXEC));
  std::atomic<pid_t> child = 0;
  Tracer tracer;
  // A thread of its own waits only for this command's processes, which end when the thread does.
  std::future<int> status = std::async(std::launch::async, [&] {
    child = startCommand(words, options, apart.number(), output.number());
    return tracer.follow(child);
  });
  const auto isRunning = [&](std::chrono::milliseconds patience) {
    return status.wait_for(patience) == std::future_status::timeout;
  };
  bool hangs = false;
  {
    const ScopeExit stop([&] {
      while (isRunning(std::chrono::milliseconds(1))) {
        if (child > 0) return killWithDescendants(child);
      }
    });
    for (const Stopwatch elapsed; !hangs && isRunning(std::chrono::milliseconds(100));) {
      throwIfInterrupted();
      options.meanwhile();
      hangs = elapsed.seconds() > options.patienceSeconds;
    }
  }
  CommandResult result{failureOf(status.get()), textFrom(output, 0, size_t{1} << 16U),
                       lastLineIn(output), tracer.paths(),
                       textFrom(apart, 0, static_cast<size_t>(lseek(apart.number(), 0, SEEK_END)))};
  throwIfInterrupted();
  if (hangs) result.failure = fmt::format("ran for {} s and was stopped", options.patienceSeconds);
  return result;
}

}  // namespace pyro
