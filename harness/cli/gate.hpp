#pragma once

#include "analysis/compare.hpp"
#include "cli/command.hpp"

namespace pyro::cli {

// The comparison that `compare`, `ab` and `nightly` end with.
class Gate {
 public:
  void declare(Arguments& arguments);
  // All of those but --json.
  void declareLimits(Arguments& arguments);
  void declareCrossDevice(Arguments& arguments);
  // A command line without the flags of the last two, and without their values.
  static std::vector<std::string> withoutItsFlags(const std::vector<std::string>& words);

  CompareOptions options() const;
  bool allowsOtherModels() const { return crossDevice_; }
  // Drops `fresh` itself from the baselines, unless it is the only one.
  Comparison compare(std::vector<Run>& baselines, const Run& fresh) const;
  // Prints the result, and writes its files into `out` unless that is empty.
  void publish(const Comparison& comparison, const Path& out, const std::string& heading) const;
  ExitCode exitCodeOf(const Comparison& comparison) const;

  // All three, from the folders.
  ExitCode judge(const std::vector<std::string>& baselines, const Path& fresh,
                 const Path& out) const;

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
