#pragma once

#include "analysis/compare.hpp"
#include "cli/command.hpp"

namespace pyro::cli {

// The comparison that `compare` and `ab` end with.
class Gate {
 public:
  void declare(Arguments& arguments);

  // Prints the result, and writes its files into `out` unless that is empty.
  ExitCode judge(const std::vector<std::string>& baselines, const Path& fresh, const Path& out,
                 bool crossDevice) const;

 private:
  std::optional<double> threshold_;
  std::optional<double> floorMs_;
  std::optional<double> frameTolerance_;
  bool noFrames_ = false;
  bool strict_ = false;
  bool json_ = false;
};

}  // namespace pyro::cli
