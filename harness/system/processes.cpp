#include "base/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "base/error.hpp"
#include "system/spawn.hpp"

namespace pyro {
namespace {

volatile std::sig_atomic_t interrupted = 0;
volatile std::sig_atomic_t interruptedExitCode = 0;

void endNow(int /*signal*/) {
  _exit(interruptedExitCode);
}

void noteInterrupt(int /*signal*/) {
  constexpr unsigned graceSeconds = 2;
  interrupted = 1;
  std::signal(SIGALRM, endNow);
  alarm(graceSeconds);
}

[[noreturn]] void failStart(const Path& program) {
  throw DeviceError("cannot start {}: {}", program.string(), std::strerror(errno));
}

}  // namespace

void handleSignals(int exitCode) {
  interruptedExitCode = exitCode;
  struct sigaction action {};
  action.sa_handler = noteInterrupt;
  // The handler is used once: a second Ctrl-C ends the process at once.
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  setHandler(SIGINT, action);
  setHandler(SIGTERM, action);
  struct sigaction ignore {};
  ignore.sa_handler = SIG_IGN;
  setHandler(SIGPIPE, ignore);
  setHandler(SIGXFSZ, ignore);
}

void throwIfInterrupted() {
  if (interrupted != 0) throw Interrupted();
}

void keepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

Path ownProgram() {
  // The link, not its target: it stays valid when the program is rebuilt during a run.
  return "/proc/self/exe";
}

Path programFolder() {
  return std::filesystem::read_symlink(ownProgram()).parent_path();
}

unsigned processId() {
  return static_cast<unsigned>(getpid());
}

std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string utcNow() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  if (!value || *value == '\0') return std::nullopt;
  return value;
}

bool errorStreamIsTerminal() {
  return isatty(STDERR_FILENO) == 1;
}

std::string readStandardInput() {
  return readFile("/dev/stdin");
}

std::optional<Path> userCacheFolder() {
  if (const auto caches = environmentVariable("XDG_CACHE_HOME")) return *caches;
  const auto home = environmentVariable("HOME");
  return home ? std::optional(Path(*home) / ".cache") : std::nullopt;
}

Descriptor claimStandardOutput() {
  Descriptor output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return output;
}

void* findFunction(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return handle ? dlsym(handle, name) : nullptr;
}

ChildProcess::ChildProcess(const Path& program, const std::vector<std::string>& arguments,
                           std::string_view input, const Environment& environment) {
  // A file in memory, where a pipe would block on a large input.
  const Descriptor inputFile(memfd_create("input", MFD_CLOEXEC));
  if (!inputFile.writeAll(input) || lseek(inputFile.number(), 0, SEEK_SET) != 0) failStart(program);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) failStart(program);
  output_ = Descriptor(ends[0]);
  const Descriptor childOutput(ends[1]);

  std::vector<std::string> words{program == ownProgram() ? "pyrobench" : program.string()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  id_ = spawn({program, words, environment, [&] {
                 return dup2(inputFile.number(), STDIN_FILENO) >= 0 &&
                        dup2(childOutput.number(), STDOUT_FILENO) >= 0;
               }});
}

ChildProcess::~ChildProcess() {
  if (id_ <= 0) return;
  killWithDescendants(id_);
  waitpid(id_, nullptr, 0);
}

std::optional<std::string> ChildProcess::readLine(double patienceSeconds) {
  // Counting polls, not the clock, forgives the time for which both processes were suspended.
  constexpr int pollMilliseconds = 100;
  for (int silentPolls = 0; unread_.find('\n') == std::string::npos;) {
    throwIfInterrupted();
    if (silentPolls * 1e-3 * pollMilliseconds > patienceSeconds) {
      hungAfter_ = patienceSeconds;
      killWithDescendants(id_);
      return std::nullopt;
    }
    pollfd request{output_.number(), POLLIN, 0};
    if (poll(&request, 1, pollMilliseconds) <= 0) {
      ++silentPolls;
      continue;
    }
    std::array<char, 65536> block{};
    const ssize_t count = read(output_.number(), block.data(), block.size());
    if (count <= 0) return std::nullopt;
    unread_.append(block.data(), static_cast<size_t>(count));
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

ChildProcess::Exit ChildProcess::wait() {
  int status = 0;
  waitpid(std::exchange(id_, -1), &status, 0);
  throwIfInterrupted();
  if (hungAfter_) return {{}, true, fmt::format("hung for {} s and was stopped", *hungAfter_)};
  return {WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt, false,
          describeExit(status)};
}

ChildProcess::Exit runToEnd(const Path& program, const std::vector<std::string>& arguments,
                            const std::function<void(const std::string& line)>& takeOutput,
                            const Environment& environment) {
  ChildProcess child(program, arguments, {}, environment);
  while (const auto line = child.readLine(std::numeric_limits<double>::infinity()))
    takeOutput(*line);
  return child.wait();
}

}  // namespace pyro
