#pragma once

#include <functional>
#include <string>

namespace pyro {

using Filter = std::function<bool(const std::string& name)>;

// Accepts the names in which the regular expression is found.
Filter parseFilter(const std::string& pattern);
// Accepts the names that the regular expression matches whole.
Filter wholeMatch(const std::string& pattern);

}  // namespace pyro
