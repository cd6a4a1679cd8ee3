#pragma once

#include "base/choice.hpp"

namespace pyro {

// How a case stores its data. `hybrid` has some in each format.
enum class Precision { fp32, fp16, hybrid };
constexpr auto choicesOf(Precision /*tag*/) {
  return std::array{"fp32", "fp16", "hybrid"};
}

}  // namespace pyro
