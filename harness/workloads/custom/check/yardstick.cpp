#include "custom/check/yardstick.hpp"

#include <bit>
#include <cfloat>
#include <numeric>
#include <utility>

namespace pyro::custom {
namespace {

// What a sum in FP32 may lose in another order, as a share of the size of its terms.
constexpr double summingError = 3e-6;

// The usual size of the values of each column that are not 0, as a power of two. It is their
// median, unless a hundredth of them are far smaller than chance would make them. Those then are
// values of their own kind, such as the depths among markers for "no hit", and must not drown.
class UsualSizes {
 public:
  explicit UsualSizes(size_t columns) : counts_(columns) {}

  void add(size_t index, double value) {
    if (value != 0 && std::isfinite(value))
      ++counts_[columnOf(index, counts_.size())]
               [std::bit_cast<uint64_t>(std::abs(value)) >> fractionBits];
  }

  std::vector<double> sizes() const {
    std::vector<double> usual;
    for (const auto& counts : counts_) {
      const size_t total = std::accumulate(counts.begin(), counts.end(), size_t{0});
      const auto sizeAtOneIn = [&](size_t parts) {
        uint64_t exponent = 0;
        for (size_t below = counts[0]; parts * below < total; below += counts[exponent]) ++exponent;
        return std::bit_cast<double>(exponent << fractionBits);
      };
      usual.push_back(std::min(sizeAtOneIn(2), 128 * sizeAtOneIn(100)));
    }
    return usual;
  }

 private:
  static constexpr unsigned fractionBits = 52;
  std::vector<std::array<size_t, 2048>> counts_;  // by column and exponent
};

// The largest finite size among the values, apart from a marker: a large whole number that repeats.
class Peak {
 public:
  void add(double value) {
    const double size = std::abs(value);
    if (size <= second_ || std::isinf(size)) return;
    if (size > largest_) {
      second_ = std::exchange(largest_, size);
      repeats_ = false;
    } else if (size == largest_) {
      repeats_ = true;
    } else {
      second_ = size;
    }
  }

  double size() const {
    return repeats_ && largest_ >= 1000 && largest_ == std::round(largest_) ? second_ : largest_;
  }

 private:
  double largest_ = 0;
  double second_ = 0;
  bool repeats_ = false;
};

}  // namespace

Yardstick::Yardstick(const Numbers& expected, const Bound& bound, InPlace inPlace)
    : expected_(expected), bound_(bound), inPlace_(bound.atol ? InPlace() : inPlace) {
  // Narrow items are structs or texels, whose members may differ in size. Wide ones are rows.
  constexpr size_t widestStruct = 32;
  const size_t columns = bound.items.width <= widestStruct ? bound.items.width : 1;
  UsualSizes values(columns);
  UsualSizes changes(columns);
  Peak peak;
  forEachValue(
      [&](size_t index, double stored, double start) {
        const double value = marked(stored);
        isAllZeros_ = isAllZeros_ && value == 0;
        if (isExactAt(index)) return;
        peak.add(value);
        values.add(index, value);
        if (inPlace_.start) changes.add(index, value - start);
      },
      &expected, inPlace_.start);
  peak_ = peak.size();
  usual_ = values.sizes();
  usualChange_ = changes.sizes();
}

void Yardstick::useSensitivity(std::span<const float> sensitivity) {
  sensitivity_ = sensitivity;
  UsualSizes columns(usual_.size());
  double squares = 0;
  for (size_t i = 0; i < sensitivity.size(); ++i) {
    columns.add(i, sensitivity[i]);
    squares += double{sensitivity[i]} * sensitivity[i];
  }
  if (!bound_.isWholeStated) wholeAllowance_ = summingError * std::sqrt(squares);
  usualSensitivity_ = columns.sizes();
  // Terms that cancel are seldom larger than the largest result.
  if (sensitivity.empty())
    blindAllowance_ = 4 * std::min<double>(bound_.spacing.relative, FLT_EPSILON) * peak_;
}

ErrorTally::Error Yardstick::errorAt(const Numbers* actual, size_t index) const {
  const auto valueIn = [&](const Numbers* numbers) { return numbers ? numbers->at(index) : 0; };
  return errorOf(index, valueIn(actual), expected_.at(index), valueIn(inPlace_.start));
}

// Among millions of values, a few hardly move in any of the nudges by chance, so none counts as
// less sensitive than half of what is usual.
double Yardstick::sensitivityAt(size_t index) const {
  if (sensitivity_.empty()) return 0;
  return std::max<double>(sensitivity_[index],
                          usualSensitivity_[columnOf(index, usualSensitivity_.size())] / 2);
}

// A hash or a threshold can turn a nudge into any change at all. So terms that are larger than any
// result get no share of the tolerance, but only the error of summing them.
double Yardstick::allowedForSize(size_t index, double size) const {
  const double terms = sensitivityAt(index);
  return std::max(bound_.relative * std::max(size, std::min(terms, peak_)), summingError * terms);
}

double Yardstick::allowedAt(size_t index, double expected) const {
  if (bound_.atol) return *bound_.atol + bound_.relative * std::abs(expected);
  if (isExactAt(index)) return 0;
  const double size = std::max(std::abs(expected), usualSizeAt(index));
  return std::max(allowedForSize(index, size), blindAllowance_) + 1.5 * bound_.smallestStep;
}

double Yardstick::allowedInPlace(size_t index, double expected, double start) const {
  constexpr double roundingsInAnUpdate = 4;
  const double change =
      std::max(std::abs(expected - start), usualChange_[columnOf(index, usualChange_.size())]);
  return std::min(allowedAt(index, expected),
                  allowedForSize(index, change) +
                      roundingsInAnUpdate * inPlace_.writes * bound_.spacing.at(expected));
}

}  // namespace pyro::custom
