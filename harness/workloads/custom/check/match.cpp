#include "custom/check/match.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/random.hpp"

namespace pyro::custom {

namespace {

// It is the same for the same values in any order.
uint64_t sumOfHashes(const Numbers& numbers) {
  uint64_t sum = 0;
  forEachValue(
      [&](size_t /*index*/, double value) { sum += scrambled(std::bit_cast<uint64_t>(value)); },
      &numbers);
  return sum;
}

}  // namespace

void Matcher::add(const ErrorTally::Error& error) {
  tally_.add(error);
  // An infinity is right where it is expected, as in a field of distances.
  if (!std::isinf(error.expected)) squaredValues_ += error.expected * error.expected;
  if (error.value == error.expected) return;
  const double difference = error.value - error.expected;
  squaredErrors_ += difference * difference;
  // Rounding counts for next to nothing here, so that it does not hide what two faults share.
  const double share = std::min(error.ratio(), 1.0);
  const double weighted = std::clamp(difference, -1e30, 1e30) * share * share;
  deviation_[scrambled(error.index) % deviation_.size()] += weighted * randomWeight(error.index);
}

bool Matcher::hasWrongValue() const {
  return bound_.atol ? tally_.beyond() > 0 : tally_.exceedsRounding();
}

Match Matcher::result(const Names& names) const {
  Match match{squaredErrors_ == 0 ? 0 : std::sqrt(squaredErrors_ / squaredValues_)};
  if (squaredValues_ > 0) match.summingError = wholeAllowance_ / std::sqrt(squaredValues_);
  if (!hasWrongValue() && match.error <= std::max(bound_.whole, match.summingError)) return match;
  match.deviation.assign(deviation_.begin(), deviation_.end());
  const ErrorTally::Error& worst = tally_.worst();
  std::string fault =
      fmt::format("{} is {}, but {} has {}", names.at(worst.index), valueText(worst.value),
                  names.reference, valueText(worst.expected));
  if (!hasWrongValue()) {
    fault = fmt::format("{} as a whole is off by {:.2g}, where {:.2g} is allowed; {}", names.output,
                        match.error, bound_.whole, fault);
  } else if (worst.allowed > 0 && std::isfinite(worst.expected)) {
    fault += fmt::format(" ±{:.2g}", worst.allowed);
  }
  if (hasWrongValue() && tally_.beyond() > 1) {
    fault += fmt::format("; {} values are wrong", tally_.beyond());
    if (!bound_.anyOrder) fault += ", and the first is " + names.at(tally_.first().index);
  }
  match.fault = fault;
  return match;
}

Match matchInOrder(const Numbers* actual, const Yardstick& yardstick, const Names& names) {
  const Numbers& expected = yardstick.expected();
  if (actual && actual->type() == expected.type() && actual->bytes() == expected.bytes()) return {};
  Matcher matcher(yardstick);
  yardstick.forEachError(actual, [&](const ErrorTally::Error& error) { matcher.add(error); });
  Match match = matcher.result(names);
  if (match.fault && actual && sumOfHashes(*actual) == sumOfHashes(expected))
    *match.fault += R"(; it has the right values in another order, which "order": "any" allows)";
  return match;
}

Fingerprint fingerprintOf(const Yardstick& yardstick, size_t entries) {
  Fingerprint fingerprint(yardstick.expected().size(), entries);
  const Spacing& spacing = yardstick.bound().spacing;
  yardstick.forEachError(nullptr, [&](const ErrorTally::Error& each) {
    fingerprint.add(each.expected, each.allowed,
                    yardstick.isExactAt(each.index) ? 0 : spacing.at(each.expected));
  });
  return fingerprint;
}

}  // namespace pyro::custom
