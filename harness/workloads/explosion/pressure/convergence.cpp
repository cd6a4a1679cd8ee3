#include "explosion/pressure/convergence.hpp"

#include <algorithm>
#include <cmath>

#include "base/half.hpp"

namespace pyro::explosion {

int ConvergenceWatch::iterationsToNextCheck(int done) const {
  // A check costs almost a sweep, so sweeps are checked in batches that overshoot by 6% at most.
  const int batch = settings_.relaxes() ? std::max(4, done / 16) : 1;
  return std::min(batch, settings_.maxIterations - done);
}

std::optional<Stop> ConvergenceWatch::judge(int done, const Norms& norms) {
  history_.push_back(norms);
  if (settings_.tolerance ? norms.relativeResidual() <= settings_.tolerance : isExact())
    return Stop::converged;
  if (!std::isfinite(norms.residual) || hasStalled()) return Stop::stalled;
  if (done >= settings_.maxIterations) return Stop::capped;
  return std::nullopt;
}

// Rounding an FP32 pressure leaves a residual of about 3 roundoffs, and one direct solve in an
// empty box up to 15. In FP16 that residual is large enough to hide a real error, so only a stall
// tells.
bool ConvergenceWatch::isExact() const {
  const Norms& now = history_.back();
  return now.residual <= 8 * floatRoundoff * now.pressure || hasStalled();
}

// Slow is not stalled: SOR's residual first rises, and RBGS gains very little in a sweep. A solve
// has stalled only when rounding explains its residual, and neither that nor the pressure moves.
bool ConvergenceWatch::hasStalled() const {
  const std::ptrdiff_t window = settings_.relaxes() ? 8 : 2;
  if (std::ssize(history_) < 2 * window) return false;
  const auto recent = history_.end() - window;
  const auto lowest = [&](auto first) {
    return std::ranges::min_element(first, first + window, {}, &Norms::residual)->residual;
  };
  const Norms& now = history_.back();
  // Rounding the pressure leaves about 3 roundoffs; over-relaxation amplifies that.
  const double floor =
      64 * (settings_.halfPressure() ? halfRoundoff : floatRoundoff) * now.pressure;
  const bool pressureMoves = std::abs(now.pressure - (recent - 1)->pressure) > 0.01 * now.pressure;
  return now.residual < floor && !pressureMoves && lowest(recent) > 0.999 * lowest(recent - window);
}

}  // namespace pyro::explosion
