#include "cli/console.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::cli {
namespace {

void write(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

std::string timeLeft(double fraction, double elapsed) {
  if (fraction < 0.02 || elapsed < 2) return "";
  const auto seconds = static_cast<long>(elapsed * (1 - fraction) / fraction);
  return fmt::format(", {}:{:02} left", seconds / 60, seconds % 60);
}

}  // namespace

void print(std::string_view text) {
  write(stdout, text);
}

void printLine(std::string_view text) {
  print(std::string(text) + "\n");
}

void printToErrorStream(std::string_view text) {
  std::fflush(stdout);
  write(stderr, text);
}

void warn(std::string_view message) {
  printToErrorStream(fmt::format("pyrobench: {}\n", message));
}

void warnOfEach(const std::vector<std::string>& warnings) {
  for (const std::string& each : warnings) warn("warning: " + each);
}

void flushOutput() {
  // A reader that has seen enough, such as `head`, is no error.
  if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && errno != EPIPE) {
    throw WriteError("cannot write to the standard output: {}", std::strerror(errno));
  }
}

void ConsoleProgress::update(double fraction, std::string_view activity) {
  fraction = std::clamp(fraction, 0.0, 1.0);
  const double now = elapsed_.seconds();
  const std::string status = fmt::format("{:3.0f}%{}", 100 * fraction, timeLeft(fraction, now));
  if (terminal_) {
    constexpr size_t width = 20;
    const auto filled = static_cast<size_t>(fraction * width);
    // Line wrapping is off while the bar is drawn, so that a long name cannot break it.
    write(stderr, fmt::format("\r\033[K\033[?7l[{}{}] {}  {}\033[?7h", std::string(filled, '#'),
                              std::string(width - filled, '.'), status, activity));
    showing_ = true;
  } else if (now - lastLineAt_ >= 1) {
    write(stderr, fmt::format("[{}] {}\n", status, activity));
    lastLineAt_ = now;
  }
}

void ConsoleProgress::notice(std::string_view message) {
  erase();
  warn(message);
}

void ConsoleProgress::erase() {
  if (std::exchange(showing_, false)) write(stderr, "\r\033[K");
}

}  // namespace pyro::cli
