#include "scenario/parameters.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

bool isIdentifier(std::string_view text) {
  const auto isLetter = [](unsigned char each) {
    return each < 0x80 && (std::isalnum(each) != 0 || each == '_');
  };
  constexpr size_t longest = 64;
  return !text.empty() && text.size() <= longest && std::ranges::all_of(text, isLetter) &&
         (text[0] < '0' || text[0] > '9');
}

Codec<codec::Named<Json>> parametersCodec(const Codec<Json>& value) {
  static const std::vector<std::string> taken = split(
      "name workload grids grid precision case scenario variant status reason speedup speedup_low "
      "speedup_high frame_ms frame_ms_low frame_ms_high wall_ms wall_ms_low wall_ms_high "
      "memory_mib "
      "output_error check check_fault rounds disturbed_rounds "
      "look look_error look_floor look_error_finest stop iterations_used",
      ' ');
  return codec::checked(codec::named(value, maxParameters), [](const Node& node,
                                                               const codec::Named<Json>& all) {
    for (const auto& [name, unused] : all) {
      if (!isIdentifier(name) || std::ranges::count(taken, name) > 0)
        node.member(name).fail(
            "a parameter needs a name as in C, of up to 64 letters, that is no key of a variant "
            "and no column");
    }
  });
}

std::vector<Option> parameterOptions(const Json& definition, const Codec<Json>& value) {
  std::vector<Option> options;
  const auto* declared = memberOf(definition, "parameters").get_ptr<const JsonObject*>();
  for (size_t i = 0; declared && i < std::min(declared->size(), maxParameters); ++i) {
    const auto& [name, standard] = *(declared->begin() + static_cast<std::ptrdiff_t>(i));
    options.push_back(optionOf(name, value));
    options.back().standard = standard;
  }
  return options;
}

void requireSameParameters(const Node& document, const Scenario& scenario,
                           const std::string& section) {
  for (const Variant& variant : scenario.variants) {
    if (sectionOf(variant, scenario, section)["parameters"] !=
        scenario.sections[section]["parameters"])
      document.fail(fmt::format(
          "the variant {} changes {}.parameters; a variant or the matrix sets a parameter by its "
          "own name",
          variant.name, section));
  }
}

}  // namespace pyro
