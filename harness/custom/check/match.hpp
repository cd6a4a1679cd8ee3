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
  double error = 0;  // the relative L2 error
  std::optional<std::string> fault{};
  std::vector<double> deviation{};  // see OutputRecord
};

// Collects the errors of one output.
class Matcher {
 public:
  explicit Matcher(const Bound& bound) : bound_(bound) {}

  void add(const ErrorTally::Error& error);

  const ErrorTally& tally() const { return tally_; }
  bool hasWrongValue() const;
  Match result(const Names& names) const;

 private:
  const Bound& bound_;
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
