#pragma once

// Results go to the standard output; progress and warnings to the error stream.

#include <string>
#include <vector>

#include "base/progress.hpp"
#include "base/system.hpp"

namespace pyro::cli {

void print(std::string_view text);
void printLine(std::string_view text);
void printToErrorStream(std::string_view text);
void warn(std::string_view message);
void warnOfEach(const std::vector<std::string>& warnings);
// Fails if anything that was printed could not be written.
void flushOutput();

// A bar with the time left on a terminal, and plain lines elsewhere.
class ConsoleProgress : public Progress {
 public:
  ConsoleProgress() = default;
  ConsoleProgress(const ConsoleProgress&) = delete;
  ConsoleProgress& operator=(const ConsoleProgress&) = delete;
  ~ConsoleProgress() override { erase(); }

  void update(double fraction, std::string_view activity) override;
  void notice(std::string_view message) override;
  // Makes room for other output.
  void erase();

 private:
  bool terminal_ = errorStreamIsTerminal();
  bool showing_ = false;
  Stopwatch elapsed_;
  double lastLineAt_ = -1e9;
};

}  // namespace pyro::cli
