// Holding the values of an output to a Yardstick.
#pragma once

#include "custom/check/yardstick.hpp"
#include "record/fingerprint.hpp"

namespace pyro::custom {

// How messages name the two sides.
struct Names {
  std::string output;
  std::vector<size_t> shape;
  std::string reference;  // a variant or a file

  std::string at(size_t index) const { return nameElement(output, shape, index); }
};

struct Match {
  double error = 0;         // the relative L2 error
  double summingError = 0;  // the part of such an error that terms which cancel explain
  std::optional<std::string> fault{};
  std::vector<double> deviation{};  // see OutputRecord
};

// Collects the errors of one output.
class Matcher {
 public:
  explicit Matcher(const Yardstick& yardstick)
      : bound_(yardstick.bound()), wholeAllowance_(yardstick.wholeAllowance()) {}

  void add(const ErrorTally::Error& error);

  Match result(const Names& names) const;

 private:
  bool hasWrongValue() const;

  const Bound& bound_;
  double wholeAllowance_;
  ErrorTally tally_;
  double squaredErrors_ = 0;
  double squaredValues_ = 0;
  std::array<double, 8> deviation_{};
};

// Value by value. Null stands for all zeros.
Match matchInOrder(const Numbers* actual, const Yardstick& yardstick, const Names& names);

// Of the yardstick's own values.
Fingerprint fingerprintOf(const Yardstick& yardstick, size_t entries);

}  // namespace pyro::custom
