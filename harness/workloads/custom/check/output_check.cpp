#include "custom/check/output_check.hpp"

#include <fmt/core.h>

#include "base/npy.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "custom/check/any_order.hpp"
#include "custom/data_files.hpp"
#include "record/folder.hpp"

namespace pyro::custom {
namespace {

std::optional<size_t> firstNaN(const Numbers& numbers) {
  std::optional<size_t> first;
  if (!numbers.hasFloats()) return first;
  forEachValue(
      [&](size_t index, double value) {
        if (std::isnan(value) && !first) first = index;
      },
      &numbers);
  return first;
}

// Whether the frame has left the output as it found it, or has only cleared it.
bool isBlank(const Output& output) {
  const std::vector<std::byte>& bytes = output.values.bytes();
  return (output.start && output.start->bytes() == bytes) ||
         std::ranges::count(bytes, std::byte{0}) == std::ssize(bytes);
}

}  // namespace

OutputCheck::OutputCheck(Expectation expectation, Side own, Side reference, bool mayNudge)
    : expectation_(std::move(expectation)),
      own_(std::move(own)),
      reference_(std::move(reference)),
      mayNudge_(mayNudge),
      names_{name(), own_.seen->wiring().plan().resource(name()).arrayShape(),
             expectation_.file ? expectation_.file->path : reference_.variant} {}

Finding OutputCheck::judge() const {
  Finding finding;
  const Plan& plan = own_.seen->wiring().plan();
  if (const auto index = firstNaN(outputOf(*own_.seen).values)) {
    finding.fault = fmt::format("{} has NaN, first at {}", name(), names_.at(*index));
  } else if (expectation_.file) {
    const Resource& resource = plan.resource(name());
    // The file of a mixed struct holds bits, and any other is kept more exactly than the output.
    const MixedTypes& mixed = outputOf(*own_.seen).values.mixedTypes();
    Numbers expected = readData(*expectation_.file, resource, plan.folder,
                                mixed.isEmpty() ? NumberType::float64 : resource.format.type);
    expected.reinterpret(mixed);
    finding = compareWith(expected);
  } else if (!reference_.seen) {
    finding.whyUnchecked = fmt::format(
        "{} is not checked, because {} crashed or hung; put a "
        "variant that runs first",
        name(), reference_.variant);
  } else if (const auto shape = model().wiring().plan().resource(name()).arrayShape();
             shape != names_.shape) {
    finding.fault = fmt::format(
        "{} has another shape than that of {}, {}; if it is no result, give it \"scratch\": true",
        name(), reference_.variant, shapeText(shape));
  } else if (reference_.seen != own_.seen && firstNaN(outputOf(model()).values)) {
    finding.whyUnchecked =
        fmt::format("{} is not checked, because that of {} has NaN; put a right variant first",
                    name(), reference_.variant);
  } else {
    finding = compareWith(outputOf(model()).values);
  }
  finding.record.name = name();
  finding.record.shape = names_.shape;
  finding.record.reference = expectation_.file ? "" : reference_.variant;
  finding.record.matches = finding.error && finding.fault.empty();
  return finding;
}

Finding OutputCheck::compareWith(const Numbers& expected) const {
  const Output& own = outputOf(*own_.seen);
  const Bound bound = boundOf(expectation_, *own_.seen, model());
  Yardstick yardstick = yardstickOf(expected, bound, model());
  Match found = match(&own.values, yardstick);
  // Measuring the sensitivity takes time, and can only allow more.
  if (found.fault) {
    addSensitivity(yardstick);
    found = match(&own.values, yardstick);
  }
  Finding finding{.error = found.error, .rounding = std::max(bound.rounding, found.summingError)};
  const std::string weakness = whyItCannotFail(yardstick);
  // Appending fills the same places in any order, and other ways to choose a place may not.
  const std::optional<std::string> unwritten =
      !bound.anyOrder || model().flow().appendsTo(name()) ? describeUnwritten() : std::nullopt;
  if (found.fault) {
    finding.fault = *found.fault + (unwritten ? "; " + *unwritten : "") +
                    (weakness.empty() ? "" : "; note that " + weakness);
    // Variants that all do nothing must not outvote the reference.
    if (!isBlank(own)) finding.record.deviation = found.deviation;
  } else if (!weakness.empty()) {
    finding.whyUnchecked =
        weakness +
        ", so a variant that does nothing would pass; give the inputs `random` or `from`, or give "
        "a resource that is no result \"scratch\": true";
  } else {
    finding.fault = unwritten.value_or("");
  }
  return finding;
}

Yardstick OutputCheck::yardstickOf(const Numbers& expected, const Bound& bound,
                                   const Observation& seen) const {
  const std::optional<Numbers>& start = outputOf(seen).start;
  const bool isInPlace = start && !bound.anyOrder && seen.flow().updatesInPlace(name());
  return {expected, bound, {isInPlace ? &*start : nullptr, seen.flow().timesWritten(name())}};
}

void OutputCheck::addSensitivity(Yardstick& yardstick) const {
  const Bound& bound = yardstick.bound();
  if (bound.atol || bound.isExact()) return;
  const bool canMeasure = mayNudge_ && !bound.anyOrder && (expectation_.file || reference_.seen);
  yardstick.useSensitivity(canMeasure ? std::span<const float>(model().sensitivityOf(name()))
                                      : std::span<const float>());
}

Match OutputCheck::match(const Numbers* actual, const Yardstick& yardstick) const {
  return (yardstick.bound().anyOrder ? matchInAnyOrder : matchInOrder)(actual, yardstick, names_);
}

std::string OutputCheck::whyItCannotFail(const Yardstick& yardstick) const {
  if (yardstick.isAllZeros()) return fmt::format("{} is all zeros in {}", name(), names_.reference);
  const std::optional<Numbers>& contents = outputOf(*own_.seen).start;
  const Numbers* start = contents ? &*contents : nullptr;
  // A few values nearly always show it, which saves a pass over all of them.
  for (uint64_t i = 0; i < 16 && !yardstick.bound().anyOrder; ++i) {
    const size_t index = scrambled(i) % yardstick.expected().size();
    if (yardstick.errorAt(start, index).ratio() > ErrorTally::mostByChance) return "";
  }
  if (match(start, yardstick).fault) return "";
  return fmt::format("{} in {} is within the tolerance of its starting contents", name(),
                     names_.reference);
}

// A value may be right by luck although it was never written, as a 0 in a buffer that starts as
// zeros. An application would find what the last frame left there.
std::optional<std::string> OutputCheck::describeUnwritten() const {
  const Output& own = outputOf(*own_.seen);
  if (own.unwritten.empty() || !reference_.seen) return std::nullopt;
  const Output& right = outputOf(*reference_.seen);
  if (!right.knowsWrites || right.values.size() != own.values.size()) return std::nullopt;
  size_t count = 0;
  size_t first = 0;
  for (size_t i = own.values.size(); i-- > 0;) {
    if (!own.leftUnwritten(i) || right.leftUnwritten(i)) continue;
    ++count;
    first = i;
  }
  if (count == 0) return std::nullopt;
  return fmt::format("it leaves {} unwritten that {} writes, from {} on, which should be {}",
                     counted(count, "value"), reference_.variant, names_.at(first),
                     valueText(right.values.at(first)));
}

void OutputCheck::keepFingerprint(size_t entries, OutputRecord& record,
                                  FingerprintFiles& files) const {
  const Observation& own = *own_.seen;
  Bound bound = boundOf(expectation_, own, own);
  if (reference_.seen && !expectation_.file)
    bound.anyOrder = bound.anyOrder || boundOf(expectation_, own, model()).anyOrder;
  const std::optional<Numbers> sorted =
      bound.anyOrder ? std::optional(inStandardOrder(outputOf(own).values, bound)) : std::nullopt;
  const Numbers& values = sorted ? *sorted : outputOf(own).values;
  record.hash = hashText(asChars(values.bytes()));
  record.isExact = bound.isExact();
  record.isSorted = bound.anyOrder;
  // Variants often agree to the bit, and then one fingerprint serves them all.
  std::string& known = files.namesByOutput[fmt::format(
      "{} {} {} {} {} {} {}", name(), record.hash, record.reference, entries, bound.relative,
      bound.atol.value_or(-1), own.flow().timesWritten(name()))];
  record.fingerprint = known;
  if (!known.empty()) return;
  Yardstick yardstick = yardstickOf(values, bound, own);
  addSensitivity(yardstick);
  const std::string bytes = fingerprintOf(yardstick, entries).encode();
  record.fingerprint = known = hashText(bytes);
  writeFileOnce(fingerprintPath(files.folder, record), bytes);
}

}  // namespace pyro::custom
