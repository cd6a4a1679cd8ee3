#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace pyro {

// Sums up how far many values are from the right ones, each against the error that it may have.
class ErrorTally {
 public:
  struct Error {
    size_t index = 0;
    double value = 0;
    double expected = 0;
    double allowed = 0;

    // The error over the allowed one. It is infinite for a NaN, or where none is allowed.
    double ratio() const {
      if (value == expected) return 0;
      const double quotient = std::abs(value - expected) / allowed;
      return std::isnan(quotient) ? INFINITY : quotient;
    }
  };

  // No value is this many times as far off as it may be by chance.
  static constexpr double mostByChance = 8;

  void add(const Error& error) {
    if (error.value != 0 || error.expected != 0) ++count_;
    const double ratio = error.ratio();
    squares_ += ratio * ratio;
    if (ratio > worstRatio_) {
      worstRatio_ = ratio;
      worst_ = error;
    }
    if (ratio <= 1) {
      squaresWithin_ += ratio * ratio;
    } else if (beyond_++ == 0) {
      first_ = error;
    }
  }

  const Error& worst() const { return worst_; }
  // How many values have more error than they may, and the first of those.
  size_t beyond() const { return beyond_; }
  const Error& first() const { return first_; }

  // Whether rounding cannot explain the errors. Where all values round badly, as in a long sum in
  // FP16, a few among millions pass their bound by chance. So one value must also be eight times
  // as far off as is usual, unless the values are too far off on average.
  bool exceedsRounding() const {
    const auto count = static_cast<double>(count_);
    return beyond_ > 0 &&
           (squares_ > count || worstRatio_ > mostByChance * std::sqrt(squaresWithin_ / count));
  }

 private:
  size_t count_ = 0;  // without the zeros that are right, which show no rounding
  size_t beyond_ = 0;
  double squares_ = 0;
  double squaresWithin_ = 0;
  double worstRatio_ = 0;
  Error worst_;
  Error first_;
};

}  // namespace pyro
