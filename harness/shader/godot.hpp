#pragma once

#include <string>

namespace pyro::shader {

// A shader file of Godot's has sections under lines such as `#[compute]`. This empties those lines,
// and all the other sections. Any other text is returned as it is.
std::string withoutGodotSections(const std::string& text);

}  // namespace pyro::shader
