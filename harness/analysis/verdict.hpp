#pragma once

#include <array>

#include "base/choice.hpp"

namespace pyro {

// Of several, the first in this order applies.
enum class Verdict { regressed, inconclusive, improved, unchanged, added };
constexpr auto choicesOf(Verdict /*tag*/) {
  return std::array{"regressed", "inconclusive", "improved", "unchanged", "new"};
}

}  // namespace pyro
