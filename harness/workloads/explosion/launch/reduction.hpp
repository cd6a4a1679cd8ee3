#pragma once

#include "explosion/launch/launcher.hpp"

namespace pyro::explosion {

// The host's side of kernels/lib/reduce.glsl.
class Reduction {
 public:
  // Fixed, so that sums are always taken in the same order.
  static constexpr Tuning tuning{.group = {32, 4, 1}};

  static Kernel kernel(const char* name) {
    return {.name = name, .fp32 = tuning, .hostPlansGroups = true};
  }

  Reduction(gpu::Arena& arena, Grid grid);

  const frame::Buffer& partials() const { return partials_; }
  int partialCount() const { return groups_.y * groups_.z; }
  glm::ivec3 work() const { return groups_ * tuning.group; }

  struct Result {
    glm::dvec4 sums{0};
    glm::dvec4 moreSums{0};
    glm::dvec4 peaks{0};
  };
  // Waits for the device. The kernel decides whether `moreSums` or `peaks` has a meaning.
  Result read(gpu::Stream& stream) const;

 private:
  glm::ivec3 groups_;
  frame::Buffer partials_;
};

// sqrt(numerator / denominator), where 0/0 is 0.
double ratioOfNorms(double squaredNumerator, double squaredDenominator);

}  // namespace pyro::explosion
