// How far an output may be from the right one.
#pragma once

#include "custom/check/observation.hpp"

namespace pyro::custom {

// The distance between neighbouring numbers of a type.
struct Spacing {
  double relative = 0;
  double absolute = 0;

  double at(double value) const { return relative * std::abs(value) + absolute; }
};

// How a buffer divides into items, such as structs or the rows of a matrix.
struct ItemLayout {
  size_t width = 1;    // the values in an item
  size_t padding = 0;  // what the values before the first item lack of filling whole items
};

struct Bound {
  // The relative L2 error of the whole output, and whether the user has stated it.
  double whole = 0;
  bool isWholeStated = false;
  // The error of each value, as a share of its size. Yardstick says what that size is.
  double relative = 0;
  // If the user has stated a bound for each value, it is `atol + relative * |expected|`.
  std::optional<double> atol{};
  // The relative L2 error that the rounding of the types involved explains.
  double rounding = 0;
  Spacing spacing{};  // of the output's own type
  // The largest absolute spacing among the resources that a value passes through.
  double smallestStep = 0;
  // The integers among floats in a struct must be exact.
  MixedTypes mixedTypes{};

  bool anyOrder = false;
  ItemLayout items{};

  bool isExact() const { return whole == 0 || (relative == 0 && atol.value_or(0) == 0); }
};

// For an output of `own` that is held to the same output of `reference`. For one that is held to a
// file, both are the same.
Bound boundOf(const Expectation& output, const Observation& own, const Observation& reference);

}  // namespace pyro::custom
