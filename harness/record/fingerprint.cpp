#include "record/fingerprint.hpp"

#include "base/error.hpp"
#include "base/npy.hpp"
#include "base/random.hpp"
#include "record/error_tally.hpp"

// Stored runs depend on which values are kept and on their weights, so neither may change.

namespace pyro {

Fingerprint::Fingerprint(size_t count, size_t entries)
    : count_(count),
      singles_(count <= entries ? count : entries / 4),
      entries_(std::min(count, entries) + 1),
      nextSingle_(indexOfSingle(0)),
      nextBlock_(blocks() > 0 ? startOfBlock(1) : 0) {}

// One from each stretch, at a random place, so that no column of a matrix is always missed.
size_t Fingerprint::indexOfSingle(size_t single) const {
  const size_t start = single * count_ / singles_;
  return start + scrambled(single) % ((single + 1) * count_ / singles_ - start);
}

void Fingerprint::add(double value, double allowed, double step) {
  const size_t index = index_++;
  if (index == nextSingle_) {
    entries_[single_] = {value, std::isinf(value) ? 0 : allowed * allowed};
    nextSingle_ = indexOfSingle(++single_);
  }
  if (blocks() == 0) return;
  if (index == nextBlock_) nextBlock_ = startOfBlock(++block_ + 1);
  const double weight = randomWeight(index);
  if (std::isinf(value)) {
    entries_.back().value += value > 0 ? weight : -weight;
    return;
  }
  Entry& sum = entries_[singles_ + block_ * sumsInABlock + index % sumsInABlock];
  sum.value += weight * value;
  // Even if each of its values moves by a step, the sum stays within five deviations.
  const double error = std::max(allowed, 5 * step);
  sum.allowedSquared += error * error;
}

std::string Fingerprint::encode() const {
  std::vector<double> numbers;
  for (const Entry& entry : entries_)
    numbers.insert(numbers.end(), {entry.value, std::sqrt(entry.allowedSquared)});
  return encodeNpy({entries_.size(), 2}, numbers);
}

Fingerprint Fingerprint::decode(std::string_view bytes, std::string_view source, size_t count) {
  const NpyArray array = parseNpy(bytes, source);
  const size_t rows = array.values.size() / 2;
  constexpr size_t fewest = 2 * sumsInABlock;
  if (rows <= std::min(count, fewest) || rows > count + 1)
    throw InputError("{} is no fingerprint of {} values", source, count);
  Fingerprint fingerprint(count, rows - 1);
  for (size_t i = 0; i < rows; ++i)
    fingerprint.entries_[i] = {array.values[2 * i], std::pow(array.values[2 * i + 1], 2)};
  return fingerprint;
}

std::optional<std::string> Fingerprint::changeTo(const Fingerprint& now,
                                                 const OutputRecord& output) const {
  ErrorTally singles;
  ErrorTally sums;
  for (size_t i = 0; i < entries_.size(); ++i) {
    const double allowed = output.isExact ? 0 : std::sqrt(entries_[i].allowedSquared);
    (i < singles_ ? singles : sums).add({i, now.entries_[i].value, entries_[i].value, allowed});
  }
  for (const ErrorTally* tally : {&singles, &sums}) {
    if (tally->exceedsRounding()) return describeChange(now, output, tally->worst().index);
  }
  return std::nullopt;
}

std::string Fingerprint::describeChange(const Fingerprint& now, const OutputRecord& output,
                                        size_t entry) const {
  const auto nameOf = [&](size_t index) { return nameElement(output.name, output.shape, index); };
  const char* sorted = output.isSorted ? "once sorted, " : "";
  if (entry < singles_)
    return fmt::format("{}{} was {}, and is {}", sorted, nameOf(indexOfSingle(entry)),
                       valueText(entries_[entry].value), valueText(now.entries_[entry].value));
  if (entry + 1 == entries_.size()) return "other values are infinite";
  const size_t block = (entry - singles_) / sumsInABlock;
  return fmt::format("{}it differs between {} and {}", sorted, nameOf(startOfBlock(block)),
                     nameOf(startOfBlock(block + 1) - 1));
}

}  // namespace pyro
