// The files that a program writes, as the gate compares them.
#pragma once

#include "application/definition.hpp"
#include "record/fingerprint.hpp"

namespace pyro::application {

struct OutputFile {
  OutputRecord record;
  Fingerprint fingerprint;
  // Those of a .npy file of floats, and the size that each counts as having at the least.
  std::vector<double> floats{};
  double usualSize = 0;

  // Both say where the two differ by more than rounding, if they do.
  std::optional<std::string> changeTo(const OutputFile& other) const;
  std::optional<std::string> changeFrom(const OutputRecord& recorded, const Path& run) const;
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
