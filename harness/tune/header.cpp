#include "tune/header.hpp"

#include <fmt/format.h>
#include <cctype>

#include "base/text.hpp"
#include "scenario/paths.hpp"

namespace pyro::tune {
namespace {

constexpr const char* howToChooseBlock =
    "Define one of the TUNED_FOR_ names before including this. Without one, the last block "
    "applies.";

std::string macroName(std::string text) {
  for (char& letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    letter = std::isalnum(code) != 0 ? static_cast<char>(std::toupper(code)) : '_';
  }
  return text;
}

std::string defineOf(const std::string& name, const Json& value) {
  return fmt::format("#define {} {}\n", macroName(name), oneLine(value));
}

std::string definesOf(const KernelChoice& choice) {
  std::string text;
  for (const auto& [name, sides] : {std::pair("group", choice.group), {"cells", choice.cells}}) {
    for (int axis = 0; axis < 3; ++axis)
      text += defineOf(fmt::format("{}_{}_{}", choice.kernel, name, "xyz"[axis]), sides[axis]);
  }
  return text + defineOf(choice.kernel + "_path", choice.path);
}

// The preprocessor has no text, so a choice is a name that is defined.
std::string definesOf(const Json& settings, const WorkloadInfo& workload) {
  std::string text;
  for (const auto& [name, value] : settings.items()) {
    if (value.is_null() || workload.isPath({name})) continue;
    if (value.is_string()) {
      text += defineOf(fmt::format("tuned_{}_{}", name, value.get<std::string>()), 1);
    } else {
      text += defineOf("tuned_" + name, value.is_boolean() ? Json(value == true ? 1 : 0) : value);
    }
  }
  return text;
}

std::string openingOf(const Profile& profile, const std::string& remark) {
  std::string text = fmt::format("// What `pyrobench tune` found on {}, {}.\n// {}\n",
                                 profile.device, profile.driver, remark);
  // A backslash would carry the comment on.
  std::erase(text, '\\');
  return text + "#ifndef PYROBENCH_TUNING_H\n#define PYROBENCH_TUNING_H\n";
}

}  // namespace

std::string headerOf(const Profile& profile, const std::vector<DefinesOfSize>& sizes) {
  const auto linesOf = [](const DefinesOfSize& size) {
    std::string lines;
    for (const auto& [name, value] : size.defines)
      lines += fmt::format("#define {} {}\n", name, value);
    return lines;
  };
  if (sizes.size() == 1)
    return openingOf(profile, "The tuned parameters of the variant " + sizes[0].name + ".") + "\n" +
           linesOf(sizes[0]) + "\n#endif\n";
  std::string text = openingOf(profile, howToChooseBlock);
  for (const DefinesOfSize& size : sizes) {
    const std::string condition = fmt::format("{}if defined({})", &size == sizes.data() ? "" : "el",
                                              macroName("tuned_for_" + size.name));
    text += fmt::format("\n#{}\n{}", &size == &sizes.back() ? "else" : condition, linesOf(size));
  }
  return text + "#endif\n\n#endif\n";
}

std::string headerOf(const Profile& profile, const std::optional<Scenario>& tuned) {
  // By size, so that the last block is that of the largest grid.
  std::map<std::pair<size_t, std::string>, std::string> blocks;
  const auto blockOf = [&](Precision precision, Grid grid) -> std::string& {
    return blocks[{cellCount(grid),
                   macroName(fmt::format("tuned_for_{}_{}", nameOf(precision), gridName(grid)))}];
  };
  for (const KernelChoice& choice : profile.kernels)
    blockOf(choice.precision, choice.grid) += definesOf(choice);
  for (const Case& subject : tuned ? expandCases(*tuned) : std::vector<Case>()) {
    Json settings = subject.settings;
    settings.update(shownValues(subject.sections, *tuned));
    blockOf(subject.precision(), subject.grid) += definesOf(settings, *tuned->workload);
  }

  std::string text = openingOf(profile, howToChooseBlock);
  size_t index = 0;
  for (const auto& [key, defines] : blocks) {
    const bool isLast = ++index == blocks.size();
    text += fmt::format("\n#{} defined({}){}\n{}{}", index == 1 ? "if" : "elif", key.second,
                        isLast ? " || 1" : "", defines, isLast ? "#endif\n" : "");
  }
  return text + "\n#endif\n";
}

}  // namespace pyro::tune
