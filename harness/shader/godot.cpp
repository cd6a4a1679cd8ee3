#include "shader/godot.hpp"

#include "base/text.hpp"

namespace pyro::shader {

std::string withoutGodotSections(const std::string& text) {
  if (text.find("#[compute]") == std::string::npos) return text;
  std::vector<std::string> lines = split(text, '\n');
  bool isKept = true;
  for (std::string& line : lines) {
    const std::string_view words = trimmed(line);
    if (words.starts_with("#[")) isKept = words.starts_with("#[compute]");
    // Godot puts the defines of a version there, and a scenario gives them as `defines`.
    if (!isKept || words.starts_with("#[") || words == "#VERSION_DEFINES") line.clear();
  }
  return join(lines, "\n");
}

}  // namespace pyro::shader
