#pragma once

#include "base/choice.hpp"

namespace pyro {

// Why the iterations within a frame ended.
enum class Stop { fixed, converged, stalled, capped };
constexpr auto choicesOf(Stop /*tag*/) {
  return std::array{"fixed", "converged", "stalled", "capped"};
}

}  // namespace pyro
