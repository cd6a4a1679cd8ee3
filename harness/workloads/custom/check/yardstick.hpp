#pragma once

#include <span>

#include "custom/check/bound.hpp"
#include "custom/contents.hpp"
#include "record/error_tally.hpp"

namespace pyro::custom {

// Most outputs have one column, and a division for each value would take most of the time.
inline size_t columnOf(size_t index, size_t columns) {
  return columns == 1 ? 0 : index % columns;
}

// The right values of an output, and the error that each may have.
//
// By default that error is a share of the value's size. A value that is small because its terms
// cancel has the rounding error of a large one, so its size counts as no less than is usual in its
// column, or than its sensitivity to the inputs. Where a frame updates a value in place, the error
// is also held to that share of the change, beyond the rounding of the value itself.
class Yardstick {
 public:
  struct InPlace {
    const Numbers* start = nullptr;  // null for an output that is not updated in place
    int writes = 0;
  };

  // It refers to `expected` and to the start, which must outlive it.
  Yardstick(const Numbers& expected, const Bound& bound, InPlace inPlace);

  // It allows more from then on. See Observation::sensitivityOf().
  void useSensitivity(std::span<const float> sensitivity);

  const Numbers& expected() const { return expected_; }
  const Bound& bound() const { return bound_; }
  bool isAllZeros() const { return isAllZeros_; }
  // An L2 error that the whole output may have, however small its values are.
  double wholeAllowance() const { return wholeAllowance_; }
  bool isExactAt(size_t index) const {
    return !bound_.mixedTypes.isEmpty() && bound_.mixedTypes.at(index) != NumberType::float32;
  }
  // The usual size of the values that are not 0, among those that have this one's place in an
  // item.
  double usualSizeAt(size_t index) const { return usual_[columnOf(index, usual_.size())]; }
  // For an output that is not updated in place.
  double allowedAt(size_t index, double expected) const;

  // Calls `visit` with an ErrorTally::Error for each value. Null stands for all zeros.
  void forEachError(const Numbers* actual, const auto& visit) const {
    forEachValue([&](size_t index, double value, double right,
                     double start) { visit(errorOf(index, value, right, start)); },
                 actual, &expected_, inPlace_.start);
  }
  // The same for one value.
  ErrorTally::Error errorAt(const Numbers* actual, size_t index) const;

 private:
  ErrorTally::Error errorOf(size_t index, double value, double right, double start) const {
    return {index, marked(value), marked(right),
            inPlace_.start ? allowedInPlace(index, right, start) : allowedAt(index, right)};
  }
  double sensitivityAt(size_t index) const;
  double allowedForSize(size_t index, double size) const;
  double allowedInPlace(size_t index, double expected, double start) const;

  const Numbers& expected_;
  Bound bound_;
  InPlace inPlace_;
  std::vector<double> usual_;
  std::vector<double> usualChange_;
  std::vector<double> usualSensitivity_;
  double peak_ = 0;
  bool isAllZeros_ = true;
  double wholeAllowance_ = 0;
  std::span<const float> sensitivity_;
  double blindAllowance_ = 0;  // stands in for a sensitivity that could not be measured
};

}  // namespace pyro::custom
