#include "explosion/files/resample.hpp"

#include <algorithm>
#include <cmath>

namespace pyro::explosion {
namespace {

// The share of a cell's contents that lies less than `x` cells past its centre. Where the grid gets
// finer, the contents are spread as linear interpolation does.
double shareBefore(double x, bool spread) {
  if (!spread) return std::clamp(x + 0.5, 0.0, 1.0);
  const double tail = std::pow(std::max(1 - std::abs(x), 0.0), 2) / 2;
  return x < 0 ? tail : 1 - tail;
}

Volume<float> resampledAlong(int axis, const Volume<float>& values, int cells) {
  const int before = values.grid[axis];
  const double width = static_cast<double>(before) / cells;
  std::vector<std::vector<std::pair<int, double>>> sources(static_cast<size_t>(cells));
  for (size_t i = 0; i < sources.size(); ++i) {
    const double start = static_cast<double>(i) * width;
    for (int source = static_cast<int>(start) - 1; source < start + width + 1; ++source) {
      const double share = shareBefore(start + width - source - 0.5, width < 1) -
                           shareBefore(start - source - 0.5, width < 1);
      if (share > 0) sources[i].emplace_back(std::clamp(source, 0, before - 1), share / width);
    }
  }
  Grid size = values.grid;
  size[axis] = cells;
  return Volume<float>::from(size, [&](Cell cell) {
    double sum = 0;
    for (const auto& [source, weight] : sources[static_cast<size_t>(cell[axis])]) {
      cell[axis] = source;
      sum += weight * values[cell];
    }
    return sum;
  });
}

}  // namespace

Volume<float> resampled(Volume<float> values, Grid size) {
  // What shrinks goes first, so that nothing in between is larger than both.
  for (const bool shrinks : {true, false}) {
    for (int axis = 0; axis < 3; ++axis) {
      if (shrinks ? size[axis] < values.grid[axis] : size[axis] > values.grid[axis])
        values = resampledAlong(axis, values, size[axis]);
    }
  }
  return values;
}

}  // namespace pyro::explosion
