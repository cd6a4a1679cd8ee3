#pragma once

#include <array>

namespace pyro::shader {

// The faults that a shader may have although its results are right.
enum class FaultKind { outOfBounds, race, uninitialized };
constexpr auto choicesOf(FaultKind /*tag*/) {
  return std::array{"out_of_bounds", "race", "uninitialized"};
}

}  // namespace pyro::shader
