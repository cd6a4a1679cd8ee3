#include "custom/check/any_order.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/random.hpp"
#include "base/text.hpp"

namespace pyro::custom {
namespace {

// The values of an output, with zeros before and after them that make whole items.
class Items {
 public:
  Items(const Numbers* numbers, size_t count, const ItemLayout& layout)
      : layout_(layout),
        count_(count),
        values_((layout.padding + count + layout.width - 1) / layout.width * layout.width) {
    if (numbers) numbers->read(0, std::span(values_).subspan(layout.padding, count));
    std::ranges::transform(values_, values_.begin(), marked);
  }

  size_t size() const { return values_.size() / layout_.width; }
  std::span<const double> operator[](size_t item) const {
    return std::span(values_).subspan(item * layout_.width, layout_.width);
  }
  // The place of an item's value in the output.
  size_t indexOf(size_t item, size_t column) const {
    const size_t padded = std::max(item * layout_.width + column, layout_.padding);
    return std::min(padded - layout_.padding, count_ - 1);
  }

  std::vector<size_t> inOrder() const {
    std::vector<size_t> order(size());
    std::iota(order.begin(), order.end(), size_t{0});
    std::ranges::sort(order, [&](size_t first, size_t second) {
      return std::ranges::lexicographical_compare((*this)[first], (*this)[second]);
    });
    return order;
  }

  // The columns that hold whole numbers, such as an index. Rounding leaves those as they are, so
  // they tell which items belong together. Large numbers alone do not count, since those are always
  // whole.
  std::vector<size_t> keyColumns(const Spacing& spacing) const {
    std::vector<size_t> keys;
    for (size_t column = 0; column < layout_.width; ++column) {
      bool areWhole = true;
      bool hasSmall = false;
      for (size_t item = 0; item < size() && areWhole; ++item) {
        const double value = (*this)[item][column];
        areWhole = value == std::round(value);
        hasSmall = hasSmall || (value != 0 && 16 * spacing.at(value) < 1);
      }
      if (areWhole && hasSmall) keys.push_back(column);
    }
    return keys;
  }

  // These items, by their values in the key columns and then in one more column.
  std::vector<size_t> sorted(std::vector<size_t> items, std::vector<size_t> keys,
                             size_t column) const {
    keys.push_back(column);
    std::ranges::sort(items, [&](size_t first, size_t second) {
      return std::ranges::lexicographical_compare(
          keys, keys, {}, [&](size_t key) { return (*this)[first][key]; },
          [&](size_t key) { return (*this)[second][key]; });
    });
    return items;
  }

  std::string text(size_t item) const {
    constexpr size_t most = 8;
    std::vector<std::string> parts;
    for (const double value : (*this)[item].first(std::min(layout_.width, most)))
      parts.push_back(valueText(value));
    return "(" + join(parts) + (layout_.width > most ? ", ...)" : ")");
  }

 private:
  ItemLayout layout_;
  size_t count_;
  std::vector<double> values_;
};

// The items of each side that the other side does not have exactly. Both lists are equally long.
std::array<std::vector<size_t>, 2> leftOver(const Items& actual, const Items& expected) {
  const std::vector<size_t> own = actual.inOrder();
  const std::vector<size_t> right = expected.inOrder();
  const auto precedes = std::ranges::lexicographical_compare;
  std::array<std::vector<size_t>, 2> left;
  for (size_t i = 0, j = 0; i < own.size() || j < right.size();) {
    if (j == right.size() || (i < own.size() && precedes(actual[own[i]], expected[right[j]]))) {
      left[0].push_back(own[i++]);
    } else if (i == own.size() || precedes(expected[right[j]], actual[own[i]])) {
      left[1].push_back(right[j++]);
    } else {
      ++i;
      ++j;
    }
  }
  return left;
}

// A number for each of these items, with the item, from the lowest to the highest.
std::vector<std::pair<double, size_t>> ranked(const std::vector<size_t>& items,
                                              const auto& numberOf) {
  std::vector<std::pair<double, size_t>> numbers;
  numbers.reserve(items.size());
  for (const size_t item : items) numbers.emplace_back(numberOf(item), item);
  std::ranges::sort(numbers);
  return numbers;
}

// Columns that match one by one may still be paired up wrongly. A mix of all the columns shows
// that. This returns such an item of `actual`, if there is one.
std::optional<size_t> findMispaired(const Items& actual, const Items& expected,
                                    const std::array<std::vector<size_t>, 2>& left,
                                    const Yardstick& yardstick) {
  if (yardstick.bound().isExact()) return left[0].front();
  const auto mix = [&](const Items& items, size_t item, bool ofAllowedErrors) {
    double sum = 0;
    for (size_t column = 0; column < items[item].size(); ++column) {
      const size_t index = items.indexOf(item, column);
      const double value = items[item][column];
      const double usual = yardstick.usualSizeAt(index);
      if (std::isinf(value) || usual == 0) continue;
      sum += std::abs(randomWeight(column)) / usual *
             (ofAllowedErrors ? yardstick.allowedAt(index, value) : value);
    }
    return sum;
  };
  const auto own = ranked(left[0], [&](size_t item) { return mix(actual, item, false); });
  const auto right = ranked(left[1], [&](size_t item) { return mix(expected, item, false); });
  ErrorTally tally;
  for (size_t i = 0; i < own.size(); ++i)
    tally.add({own[i].second, own[i].first, right[i].first, mix(expected, right[i].second, true)});
  return tally.exceedsRounding() ? std::optional(tally.worst().index) : std::nullopt;
}

}  // namespace

Match matchInAnyOrder(const Numbers* actual, const Yardstick& yardstick, const Names& names) {
  const Bound& bound = yardstick.bound();
  const size_t count = yardstick.expected().size();
  const Items own(actual, count, bound.items);
  const Items right(&yardstick.expected(), count, bound.items);
  const auto left = leftOver(own, right);
  if (left[0].empty()) return {};

  Matcher matcher(yardstick);
  const std::vector<size_t> keys = right.keyColumns(bound.spacing);
  std::vector<bool> isLeft(right.size());
  for (const size_t item : left[1]) isLeft[item] = true;
  for (size_t column = 0; column < bound.items.width; ++column) {
    for (size_t item = 0; item < right.size(); ++item) {
      if (!isLeft[item]) matcher.add({0, right[item][column], right[item][column], 0});
    }
    const std::vector<size_t> values = own.sorted(left[0], keys, column);
    const std::vector<size_t> wanted = right.sorted(left[1], keys, column);
    for (size_t i = 0; i < values.size(); ++i) {
      const size_t index = own.indexOf(values[i], column);
      const double expected = right[wanted[i]][column];
      matcher.add({index, own[values[i]][column], expected, yardstick.allowedAt(index, expected)});
    }
  }
  Match match = matcher.result(names);
  if (match.fault) {
    match.fault = "in any order, the items differ: " + *match.fault;
    // Errors were weighted by their places, which differ between variants that agree.
    match.deviation = {0};
    for (const size_t item : left[0]) match.deviation[0] += std::atan(own[item].front());
    for (const size_t item : left[1]) match.deviation[0] -= std::atan(right[item].front());
  } else if (const auto item = bound.items.width > 1 ? findMispaired(own, right, left, yardstick)
                                                     : std::nullopt) {
    match.fault = fmt::format("the item {} at {} is none of those that {} has", own.text(*item),
                              names.at(own.indexOf(*item, 0)), names.reference);
  }
  return match;
}

Numbers inStandardOrder(const Numbers& values, const Bound& bound) {
  const Items items(&values, values.size(), bound.items);
  const size_t width = bound.items.width;
  const std::vector<size_t> order = items.inOrder();
  std::vector<double> sorted(items.size() * width);
  const std::vector<size_t> keys = items.keyColumns(bound.spacing);
  for (size_t column = 0; column < width; ++column) {
    const std::vector<size_t> own = bound.isExact() ? order : items.sorted(order, keys, column);
    for (size_t i = 0; i < own.size(); ++i) sorted[i * width + column] = items[own[i]][column];
  }
  Numbers result(NumberType::float64, values.size());
  result.write(0, std::span(sorted).last(values.size()));
  return result;
}

}  // namespace pyro::custom
