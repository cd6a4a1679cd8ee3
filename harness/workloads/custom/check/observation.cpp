#include "custom/check/observation.hpp"

#include <cmath>
#include <cstring>

#include "base/random.hpp"
#include "custom/contents.hpp"
#include "custom/instance.hpp"

namespace pyro::custom {
namespace {

bool haveSameBits(const Numbers& first, const Numbers& second, size_t index) {
  const size_t bytes = traitsOf(first.type()).bytes;
  return std::memcmp(&first.bytes()[index * bytes], &second.bytes()[index * bytes], bytes) == 0;
}

// Only a value that equals its starting one can be unwritten. If there is any, the frame runs again
// over the opposite bits of its result, and an unwritten value keeps those.
std::vector<bool> findUnwritten(FrameInstance& instance, const Resource& resource,
                                const Output& output) {
  const Numbers& values = output.values;
  std::vector<bool> unwritten(values.size());
  bool hasAny = false;
  forEachValue(
      [&](size_t index, double value, double start) {
        if (value == start) hasAny = unwritten[index] = true;
      },
      &values, output.start ? &*output.start : nullptr);
  if (!hasAny) return {};

  Numbers poison = values;
  for (std::byte& each : poison.bytes()) each = ~each;
  instance.prepareFrame();
  instance.write(resource.name, poison);
  instance.recordFrame();
  const Numbers after = instance.read(resource.name);
  hasAny = false;
  for (size_t i = 0; i < unwritten.size(); ++i) {
    unwritten[i] = unwritten[i] && haveSameBits(after, poison, i);
    hasAny = hasAny || unwritten[i];
  }
  return hasAny ? unwritten : std::vector<bool>();
}

// An input of the frame, which can be made a little smaller in a random half of its values.
//
// The shader must stay safe to run. So whole numbers, which may be counts or indices, stay as they
// are, and so do the tiny ones that the bits of an integer look like. No value leaves the range of
// the others.
class NudgeableInput {
 public:
  explicit NudgeableInput(Numbers values) : values_(std::move(values)) {
    forEachValue(
        [&](size_t /*index*/, double value) {
          lowest_ = std::min(lowest_, value);
          highest_ = std::max(highest_, value);
        },
        &values_);
  }

  const Numbers& values() const { return values_; }

  Numbers nudged(double share, uint64_t seed) const {
    Numbers result = values_;
    changeEachValue(result, [&](size_t index, double value) {
      const double size = std::abs(value);
      if (!(size > 1e-30 && size < 0x1p52) ||
          value == static_cast<double>(static_cast<int64_t>(value)))
        return value;
      const auto isChosen = static_cast<double>(scrambled(index + (seed << 40U)) % 2);
      return std::clamp(value * (1 - share * isChosen), lowest_, highest_);
    });
    return result;
  }

 private:
  Numbers values_;
  double lowest_ = INFINITY;
  double highest_ = -INFINITY;
};

// The contents of a resource, with each member of a struct as the type that the shaders give it.
Numbers asDeclared(Numbers contents, const Resource& resource, const Wiring& wiring) {
  if (traitsOf(contents.type()).bytes != 4) return contents;
  for (const WiredStep& step : wiring.steps()) {
    for (const Connection& each : step.connections) {
      if (each.part.resource == &resource && !each.declared.mixedTypes.isEmpty())
        contents.reinterpret(each.declared.mixedTypes);
    }
  }
  return contents;
}

}  // namespace

Observation::Observation(gpu::Device& device, const Plan& plan,
                         const std::set<std::string>& alsoKept)
    : device_(device), wiring_(plan, device.shaders()) {
  FrameInstance instance(device, plan);
  // The second frame is taken, because the timed ones are not the first either.
  for (int turn = 0; turn < 2; ++turn) {
    instance.prepareFrame();
    instance.recordFrame();
  }
  for (const Resource& resource : wiring_.plan().resources) {
    if (!wiring_.writes(resource) && !alsoKept.contains(resource.name)) continue;
    Output output{asDeclared(instance.read(resource.name), resource, wiring_)};
    if (!startsAsZeros(resource))
      output.start = flow_.writes(resource.name)
                         ? asDeclared(initialContents(resource, plan), resource, wiring_)
                         : output.values;
    outputs_.emplace(resource.name, std::move(output));
  }
  for (auto& [name, output] : outputs_) {
    output.knowsWrites = !flow_.reads(name);
    if (output.knowsWrites) output.unwritten = findUnwritten(instance, plan.resource(name), output);
  }
}

const std::vector<float>& Observation::sensitivityOf(const std::string& resource) {
  if (!sensitivities_) measureSensitivities();
  return sensitivities_.value()[resource];
}

void Observation::measureSensitivities() {
  constexpr uint64_t turns = 4;
  // A nudge must survive the rounding of FP16.
  constexpr double size = 0x1p-7;
  const Plan& plan = wiring_.plan();
  auto& sensitivities = sensitivities_.emplace();
  std::map<std::string, NudgeableInput> inputs;
  for (const Resource& each : plan.resources) {
    if (!flow_.reads(each.name) || startsAsZeros(each)) continue;
    if (!asDeclared(Numbers(each.format.type, 0), each, wiring_).hasFloats()) continue;
    inputs.emplace(each.name, asDeclared(initialContents(each, plan), each, wiring_));
  }
  if (inputs.empty()) return;

  FrameInstance instance(device_, plan);
  for (uint64_t turn = 0, seed = 0; turn < turns; ++turn) {
    instance.prepareFrame();
    std::map<std::string, Numbers> nudgedStarts;
    for (const auto& [name, input] : inputs) {
      Numbers contents = input.nudged(size, ++seed);
      instance.write(name, contents);
      if (flow_.writes(name)) nudgedStarts.emplace(name, std::move(contents));
    }
    instance.recordFrame();
    for (const auto& [name, output] : outputs_) {
      const bool isInteger =
          traitsOf(output.values.type()).isInteger() && !output.values.hasFloats();
      if (!flow_.writes(name) || isInteger) continue;
      std::vector<float>& sensitivity = sensitivities[name];
      sensitivity.resize(output.values.size());
      // A value that is updated in place moves with its own start, which says nothing of its
      // change.
      const auto note = [&](size_t index, double before, double after, double oldStart,
                            double newStart) {
        const double move = after - before;
        const auto moved = static_cast<float>(
            std::min(std::abs(move), std::abs(move - (newStart - oldStart))) / size);
        if (std::isfinite(moved)) sensitivity[index] = std::max(sensitivity[index], moved);
      };
      const Numbers after = asDeclared(instance.read(name), plan.resource(name), wiring_);
      const bool wasNudged = nudgedStarts.contains(name);
      forEachValue(note, &output.values, &after, wasNudged ? &inputs.at(name).values() : nullptr,
                   wasNudged ? &nudgedStarts.at(name) : nullptr);
    }
  }
  std::erase_if(sensitivities, [](const auto& each) {
    return std::ranges::all_of(each.second, [](float moved) { return moved == 0; });
  });
}

}  // namespace pyro::custom
