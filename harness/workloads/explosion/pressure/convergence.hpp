#pragma once

#include <optional>
#include <vector>

#include "explosion/scene/settings.hpp"

namespace pyro::explosion {

struct Norms {
  double residual = 0;
  double rhs = 0;
  double pressure = 0;
  double largestValue = 0;

  double relativeResidual() const { return residual == 0 ? 0 : residual / rhs; }
};

// Decides when a solve checks its residual, and when it ends. Without a tolerance, it ends when the
// pressure is as exact as its precision allows.
class ConvergenceWatch {
 public:
  explicit ConvergenceWatch(const Settings& settings) : settings_(settings) {}

  int iterationsToNextCheck(int done) const;
  // Nothing while the solve should go on.
  std::optional<Stop> judge(int done, const Norms& norms);

 private:
  bool isExact() const;
  bool hasStalled() const;

  Settings settings_;
  std::vector<Norms> history_;
};

}  // namespace pyro::explosion
