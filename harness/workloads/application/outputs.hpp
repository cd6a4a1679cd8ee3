// The files that a program writes, as the gate compares them.
#pragma once

#include "application/definition.hpp"
#include "record/fingerprint.hpp"

namespace pyro::application {

struct OutputFile {
  OutputRecord record;
  Fingerprint fingerprint;

  // Where `other` differs from this by more than rounding, if it does.
  std::optional<std::string> changeTo(const OutputFile& other) const;
};

// Notes the outputs as they are before a run, so that an old file cannot pass for a new one.
class OutputWatch {
 public:
  // It must not outlive the invocation.
  explicit OutputWatch(const Invocation& invocation);

  // After the run. Fails if the program has not written one of them.
  std::vector<OutputFile> read() const;

 private:
  const Invocation& invocation_;
  std::vector<std::filesystem::file_time_type> before_;
};

}  // namespace pyro::application
