#pragma once

#include "shader/instrument.hpp"
#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {

// One for each instruction of the editor's body, which nothing has changed yet.
std::vector<Place> placesIn(const Editor& editor, const Module& module);

}  // namespace pyro::shader
