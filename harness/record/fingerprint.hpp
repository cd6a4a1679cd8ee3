// A few thousand numbers that stand for an output of any size, so that two runs can tell a changed
// result from other rounding.
//
// A small output is kept whole. Of a large one, a fingerprint keeps some single values, which show
// a fault that is spread over small values, and a few sums for each block of neighbours, which show
// a fault in one place. A sum gives its values random signs, so that rounding errors mostly cancel.
#pragma once

#include <optional>

#include "record/outputs.hpp"

namespace pyro {

class Fingerprint {
 public:
  // For an output of `count` values. It takes 16 bytes for each of `entries`.
  Fingerprint(size_t count, size_t entries);

  // The values must come in order. `allowed` is the error that one may have, and `step` is its
  // distance from the next number that can be stored.
  void add(double value, double allowed, double step);

  // The bytes of a .npy file with a row for each entry: its value, and the error that it may have.
  std::string encode() const;
  static Fingerprint decode(std::string_view bytes, std::string_view source, size_t count);

  bool canBeComparedWith(const Fingerprint& other) const { return sizes() == other.sizes(); }
  // Where `now` differs from this one by more than rounding, if it does.
  std::optional<std::string> changeTo(const Fingerprint& now, const OutputRecord& output) const;

 private:
  // Neighbours go into different sums, so that the errors of a short fault cannot cancel. With
  // twelve, each member of a vector of 2, 3 or 4 also has sums of its own.
  static constexpr size_t sumsInABlock = 12;

  struct Entry {
    double value = 0;
    double allowedSquared = 0;
  };

  std::pair<size_t, size_t> sizes() const { return {count_, entries_.size()}; }
  size_t blocks() const { return (entries_.size() - singles_ - 1) / sumsInABlock; }
  size_t indexOfSingle(size_t single) const;
  size_t startOfBlock(size_t block) const { return block * count_ / blocks(); }
  std::string describeChange(const Fingerprint& now, const OutputRecord& output,
                             size_t entry) const;

  size_t count_;
  size_t singles_;
  // The single values, then the sums of each block, and last a sum over the places of infinite
  // values.
  std::vector<Entry> entries_;

  // Where add() has got to.
  size_t index_ = 0;
  size_t single_ = 0;
  size_t block_ = 0;
  size_t nextSingle_ = 0;
  size_t nextBlock_ = 0;
};

}  // namespace pyro
