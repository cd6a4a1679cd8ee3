#pragma once

#include <glm/common.hpp>
#include <glm/vec3.hpp>

#include <limits>

namespace pyro::explosion {

using Vec3 = glm::dvec3;

// Its faces are parallel to the grid's. By default it holds nothing.
struct Box {
  Vec3 low{std::numeric_limits<double>::max()};
  Vec3 high{std::numeric_limits<double>::lowest()};

  void include(const Box& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }
  Box widened(double margin) const { return {low - margin, high + margin}; }
};

}  // namespace pyro::explosion
