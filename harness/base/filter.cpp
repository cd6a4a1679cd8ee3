#include "base/filter.hpp"

#include <regex>

#include "base/error.hpp"

namespace pyro {

Filter parseFilter(const std::string& pattern) {
  try {
    return [expression = std::regex(pattern)](const std::string& name) {
      return std::regex_search(name, expression);
    };
  } catch (const std::regex_error& error) {
    throw InputError("the filter {} is not a regular expression: {}", pattern, error.what());
  }
}

Filter wholeMatch(const std::string& pattern) {
  return parseFilter("^(?:" + pattern + ")$");
}

}  // namespace pyro
