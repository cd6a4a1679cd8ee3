#include "custom/check/yardstick.hpp"

#include <bit>
#include <cfloat>
#include <numeric>

namespace pyro::custom {
namespace {

// The median size of the values of each column that are not 0, rounded down to a power of two.
class ColumnMedians {
 public:
  explicit ColumnMedians(size_t columns) : counts_(columns) {}

  void add(size_t index, double value) {
    if (value != 0 && std::isfinite(value))
      ++counts_[columnOf(index, counts_.size())]
               [std::bit_cast<uint64_t>(std::abs(value)) >> fractionBits];
  }

  std::vector<double> medians() const {
    std::vector<double> sizes;
    for (const auto& counts : counts_) {
      const size_t total = std::accumulate(counts.begin(), counts.end(), size_t{0});
      uint64_t exponent = 0;
      for (size_t below = counts[0]; 2 * below < total; below += counts[exponent]) ++exponent;
      sizes.push_back(std::bit_cast<double>(exponent << fractionBits));
    }
    return sizes;
  }

 private:
  static constexpr unsigned fractionBits = 52;
  std::vector<std::array<size_t, 2048>> counts_;  // by column and exponent
};

}  // namespace

Yardstick::Yardstick(const Numbers& expected, const Bound& bound, InPlace inPlace)
    : expected_(expected), bound_(bound), inPlace_(bound.atol ? InPlace() : inPlace) {
  // Narrow items are structs or texels, whose members may differ in size. Wide ones are rows.
  constexpr size_t widestStruct = 32;
  const size_t columns = bound.items.width <= widestStruct ? bound.items.width : 1;
  ColumnMedians values(columns);
  ColumnMedians changes(columns);
  forEachValue(
      [&](size_t index, double stored, double start) {
        const double value = marked(stored);
        hasInfinity_ = hasInfinity_ || std::isinf(value);
        if (std::isfinite(value)) peak_ = std::max(peak_, std::abs(value));
        values.add(index, value);
        if (inPlace_.start) changes.add(index, value - start);
      },
      &expected, inPlace_.start);
  usual_ = values.medians();
  usualChange_ = changes.medians();
}

void Yardstick::useSensitivity(std::span<const float> sensitivity) {
  sensitivity_ = sensitivity;
  ColumnMedians columns(usual_.size());
  for (size_t i = 0; i < sensitivity.size(); ++i) columns.add(i, sensitivity[i]);
  usualSensitivity_ = columns.medians();
  // Terms that cancel are seldom larger than the largest result.
  if (sensitivity.empty())
    blindAllowance_ = 4 * std::min<double>(bound_.spacing.relative, FLT_EPSILON) * peak_;
}

ErrorTally::Error Yardstick::errorAt(const Numbers* actual, size_t index) const {
  const auto valueIn = [&](const Numbers* numbers) { return numbers ? numbers->at(index) : 0; };
  return errorOf(index, valueIn(actual), expected_.at(index), valueIn(inPlace_.start));
}

// Among millions of values, a few hardly move in any of the nudges by chance, so none counts as
// less sensitive than half of what is usual. A hash or a threshold can turn a nudge into any change
// at all, so none counts as more sensitive than the largest value is large.
double Yardstick::sensitivityAt(size_t index) const {
  if (sensitivity_.empty()) return 0;
  const double least = usualSensitivity_[columnOf(index, usualSensitivity_.size())] / 2;
  return std::min(std::max<double>(sensitivity_[index], least), peak_);
}

double Yardstick::allowedAt(size_t index, double expected) const {
  if (bound_.atol) return *bound_.atol + bound_.relative * std::abs(expected);
  const double size = std::max({std::abs(expected), usualSizeAt(index), sensitivityAt(index)});
  return std::max(bound_.relative * size, blindAllowance_) + 1.5 * bound_.spacing.absolute;
}

double Yardstick::allowedInPlace(size_t index, double expected, double start) const {
  constexpr double roundingsInAnUpdate = 4;
  const double change =
      std::max({std::abs(expected - start), usualChange_[columnOf(index, usualChange_.size())],
                sensitivityAt(index)});
  return std::min(allowedAt(index, expected),
                  bound_.relative * change +
                      roundingsInAnUpdate * inPlace_.writes * bound_.spacing.at(expected));
}

}  // namespace pyro::custom
