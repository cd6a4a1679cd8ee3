#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/scope_exit.hpp"
#include "system/spawn.hpp"

namespace pyro {

ProgramEnd runInForeground(const std::vector<std::string>& words, const Environment& environment) {
  sigset_t taken;
  sigemptyset(&taken);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD})
    sigaddset(&taken, signal);
  sigset_t before;
  sigprocmask(SIG_BLOCK, &taken, &before);
  const ScopeExit unblock([&] { sigprocmask(SIG_SETMASK, &before, nullptr); });

  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw DeviceError("cannot start {}: {}", words.front(), std::strerror(errno));
  const Descriptor failure(ends[0]);
  Descriptor report(ends[1]);
  const pid_t child = spawn({words.front(), words, environment,
                             [&] { return sigprocmask(SIG_SETMASK, &before, nullptr) == 0; },
                             [&] { report.writeAll(std::strerror(errno)); }});
  report = Descriptor();
  std::array<char, 256> cause{};
  if (read(failure.number(), cause.data(), cause.size() - 1) > 0)
    throw InputError("cannot start {}: {}", words.front(), cause.data());

  int status = 0;
  for (siginfo_t sender{}; waitpid(child, &status, WNOHANG) == 0;) {
    // What the terminal sends, such as Ctrl-C, has reached the program already.
    const int signal = sigwaitinfo(&taken, &sender);
    if (signal > 0 && signal != SIGCHLD && sender.si_code != SI_KERNEL && sender.si_pid != child)
      kill(child, signal);
  }
  // A signal that came with the program's end was meant for the program.
  for (const timespec now{}; sigtimedwait(&taken, nullptr, &now) > 0;) {
  }
  constexpr int firstSignalCode = 128;
  if (WIFEXITED(status)) return {WEXITSTATUS(status), ""};
  return {firstSignalCode + WTERMSIG(status), strsignal(WTERMSIG(status))};
}

}  // namespace pyro
