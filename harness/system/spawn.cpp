#include "system/spawn.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "base/error.hpp"

namespace pyro {
namespace {

std::map<int, struct sigaction> inheritedHandlers;

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

std::vector<std::string> variablesWith(const Environment& changes) {
  std::vector<std::string> variables;
  for (char** each = environ; *each; ++each) {
    if (!changes.contains({*each, std::strcspn(*each, "=")})) variables.emplace_back(*each);
  }
  for (const auto& [name, value] : changes) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

}  // namespace

void setHandler(int signal, const struct sigaction& action) {
  struct sigaction before {};
  sigaction(signal, &action, &before);
  inheritedHandlers.try_emplace(signal, before);
}

pid_t spawn(Spawn request) {
  std::vector<std::string> variables = variablesWith(request.environment);
  const std::vector<char*> environment = pointersTo(variables);
  const std::vector<char*> words = pointersTo(request.words);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0)
    throw DeviceError("cannot start {}: {}", request.program.string(), std::strerror(errno));
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const auto& [signal, action] : inheritedHandlers) sigaction(signal, &action, nullptr);
  if (getppid() == parent && request.prepare())
    execvpe(request.program.c_str(), words.data(), environment.data());
  request.failed();
  _exit(127);
}

void killWithDescendants(pid_t process) {
  // A stopped process starts no more children.
  kill(process, SIGSTOP);
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone), end;
       thread != end; thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (pid_t child = 0; children >> child;) killWithDescendants(child);
  }
  kill(process, SIGKILL);
}

std::string describeExit(int status) {
  return WIFSIGNALED(status) ? fmt::format("crashed ({})", strsignal(WTERMSIG(status)))
                             : fmt::format("ended with exit code {}", WEXITSTATUS(status));
}

}  // namespace pyro
