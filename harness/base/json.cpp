#include "base/json.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/text.hpp"

namespace pyro {
namespace {

// A shell script can test 12, and fails on 12.0.
void makeWholeNumbersIntegers(Json& value) {
  if (value.is_structured()) {
    for (Json& inner : value) makeWholeNumbersIntegers(inner);
  } else if (const double* number = value.get_ptr<const double*>();
             number && std::abs(*number) < 0x1p53 && *number == std::floor(*number)) {
    value = static_cast<int64_t>(*number);
  }
}

std::string written(Json value, int indent) {
  makeWholeNumbersIntegers(value);
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

const Json& memberOf(const Json& value, std::string_view key) {
  static const Json null;
  const auto member = value.find(key);
  return member == value.end() ? null : *member;
}

std::string oneLine(Json value) {
  return written(std::move(value), -1);
}

std::string indented(Json value) {
  return written(std::move(value), 2) + "\n";
}

Json withoutDefaults(const Json& value, const Json& defaults) {
  if (!value.is_object()) return value;
  Json kept = Json::object();
  for (const auto& [key, member] : value.items()) {
    if (!defaults.contains(key) || member != defaults[key])
      kept[key] = withoutDefaults(member, memberOf(defaults, key));
  }
  return kept;
}

std::vector<std::string> differences(const Json& before, const Json& after,
                                     const std::string& path) {
  if (before == after) return {};
  std::vector<std::string> found;
  const auto descend = [&](const Json& from, const Json& to, const std::string& inner) {
    for (std::string& line : differences(from, to, inner)) found.push_back(std::move(line));
  };
  if (before.is_object() && after.is_object()) {
    const std::string prefix = path.empty() ? path : path + ".";
    for (const auto& [key, value] : before.items())
      descend(value, memberOf(after, key), prefix + key);
    for (const auto& [key, value] : after.items()) {
      if (!before.contains(key)) descend({}, value, prefix + key);
    }
  } else if (before.is_array() && after.is_array() && before.size() == after.size() &&
             before.front().is_structured()) {
    for (size_t i = 0; i < before.size(); ++i)
      descend(before[i], after[i], fmt::format("{}[{}]", path, i));
  } else {
    found.push_back(fmt::format("{}: {} -> {}", path, utf8Prefix(oneLine(before), 60),
                                utf8Prefix(oneLine(after), 60)));
  }
  return found;
}

}  // namespace pyro
