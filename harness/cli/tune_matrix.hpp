#pragma once

#include "cli/flags.hpp"
#include "tune/folder.hpp"
#include "tune/matrix_search.hpp"

namespace pyro::cli {

// The part of `tune` that searches a workload's matrix, or a table of times.
class MatrixTuner {
 public:
  void declare(Arguments& arguments);

  std::optional<size_t> trials() const { return trials_; }
  uint64_t seed() const { return static_cast<uint64_t>(seed_.value_or(1)); }
  bool isReplay() const { return !table_.empty(); }
  bool wantsJson() const { return json_; }
  ExitCode replay() const;

  // What a resumed tuning must share with its start. The `flags` have the shaders of the examples.
  Json identityOf(const tune::VariantSpace& space, const DeviceFlags& flags,
                  const std::string& filter) const;
  tune::MatrixPlan planFor(const tune::VariantSpace& space, int rounds, bool hasBudget) const;
  // Prints the result, and writes the scenario, the header and the page.
  static ExitCode publish(const tune::MatrixTuning& tuning, const tune::VariantSpace& space,
                          const Profile& profile, const tune::Folder& folder);

 private:
  std::optional<int> trials_;
  std::optional<int> seed_;
  std::string table_;
  bool json_ = false;
};

}  // namespace pyro::cli
