#pragma once

#include "analysis/compare.hpp"
#include "cli/command.hpp"

namespace pyro::cli {

// The comparison that `compare`, `ab`, `bisect` and `nightly` make.
class Gate {
 public:
  void declare(Arguments& arguments);
  // All of those but --json.
  void declareLimits(Arguments& arguments);
  // All of those but --strict.
  void declareTolerances(Arguments& arguments);
  void declareCrossDevice(Arguments& arguments);

  CompareOptions options() const;
  bool allowsOtherModels() const { return crossDevice_; }
  // Drops `fresh` itself from the baselines, unless it is the only one.
  Comparison compare(std::vector<Run>& baselines, const std::vector<Run>& fresh) const;
  // Prints the result, and writes its files into `out` unless that is empty.
  void publish(const Comparison& comparison, const Path& out, const std::string& heading) const;
  ExitCode exitCodeOf(const Comparison& comparison) const;

 private:
  std::optional<double> threshold_;
  std::optional<double> floorMs_;
  std::optional<double> frameTolerance_;
  bool noFrames_ = false;
  bool crossDevice_ = false;
  bool strict_ = false;
  bool json_ = false;
};

}  // namespace pyro::cli
