// HLSL evaluates both sides of `?:` and `&&`, and so does WGSL's select(). So in `i < n ? s[i] :
// 0`, the load happens for every i. What is loaded only to be dropped is no fault.
#pragma once

#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {

// A load's result is used only if the condition has this value.
struct Guard {
  Id condition;
  bool value;
};

// By the id of a load's result. Each condition is known before its load.
std::multimap<Id, Guard> guardsIn(const Editor& editor);

}  // namespace pyro::shader
