// What a search chooses from: one value on each of several axes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace pyro::tune {

struct Axis {
  std::string name;
  // One for each value. It is missing where the value is no number.
  std::vector<std::optional<double>> numbers;
};

// The index of a value on each axis.
using Point = std::vector<size_t>;

// A space may have far too many points to list, so it only says whether one is allowed.
struct Space {
  std::vector<Axis> axes;
  std::function<bool(const Point&)> admits = [](const Point&) { return true; };
};

}  // namespace pyro::tune
