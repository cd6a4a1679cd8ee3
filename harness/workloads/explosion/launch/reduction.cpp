#include "explosion/launch/reduction.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <cmath>

namespace pyro::explosion {

Reduction::Reduction(gpu::Arena& arena, Grid grid)
    : groups_(1, std::min((grid.y + 3) / 4, 64), std::min(grid.z, 64)),
      partials_(arena.buffer(static_cast<size_t>(partialCount()) * sizeof(kernels::Partial))) {
  // On a larger grid, a thread would come near lavapipe's limit on the turns of its loops.
  if (arena.device() && arena.device()->prefersFewGroups() &&
      cellCount(grid) <= cellCount(Grid(64)))
    groups_ = glm::min(groups_, {1, 2, 3});
}

Reduction::Result Reduction::read(gpu::Stream& stream) const {
  Result result;
  const auto count = static_cast<size_t>(partialCount());
  for (const auto& partial : gpu::download<kernels::Partial>(stream, partials_, count)) {
    result.sums += glm::dvec4(partial.sums);
    result.moreSums += glm::dvec4(partial.more);
    result.peaks = glm::max(result.peaks, glm::dvec4(partial.more));
  }
  return result;
}

double ratioOfNorms(double squaredNumerator, double squaredDenominator) {
  return squaredNumerator == 0 ? 0 : std::sqrt(squaredNumerator / squaredDenominator);
}

}  // namespace pyro::explosion
