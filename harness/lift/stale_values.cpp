#include "lift/stale_values.hpp"

#include <cstring>

#include "custom/check/observation.hpp"
#include "custom/contents.hpp"
#include "custom/instance.hpp"

namespace pyro::lift {
namespace {

// Runs a frame with some of one output's starting values replaced by zeros.
class Probe {
 public:
  Probe(gpu::Device& device, const custom::Plan& plan) : instance_(device, plan) {
    instance_.prepareFrame();
    instance_.recordFrame();
    for (const custom::Expectation& each : plan.expected)
      results_.emplace(each.resource, instance_.read(each.resource));
  }

  // This takes the unchanged values at `first`, and at every `step` values after it. If no result
  // depends on them, those that the frame stores again become zeros in `start`.
  void clear(const std::string& name, Numbers& start, size_t first, size_t step) {
    const Numbers& result = results_.at(name);
    const size_t size = traitsOf(start.type()).bytes;
    const auto at = [&](auto& numbers, size_t index) { return &numbers.bytes()[index * size]; };
    const auto agree = [&](const Numbers& one, const Numbers& other, size_t index) {
      return std::memcmp(at(one, index), at(other, index), size) == 0;
    };
    Numbers zeroed = start;
    for (size_t i = first; i < start.size(); i += step) {
      if (agree(start, result, i)) std::memset(at(zeroed, i), 0, size);
    }
    if (zeroed.bytes() == start.bytes()) return;
    instance_.prepareFrame();
    instance_.write(name, zeroed);
    instance_.recordFrame();
    for (const auto& [other, before] : results_) {
      if (other != name && instance_.read(other).bytes() != before.bytes()) return;
    }
    const Numbers after = instance_.read(name);
    for (size_t i = 0; i < start.size(); ++i) {
      if (agree(after, result, i)) continue;
      if (agree(zeroed, start, i) || !agree(after, zeroed, i)) return;
      std::memcpy(at(zeroed, i), at(start, i), size);
    }
    start = std::move(zeroed);
  }

 private:
  custom::FrameInstance instance_;
  std::map<std::string, Numbers> results_;
};

// The values in one element of a buffer's array, or in one texel.
size_t membersOf(const custom::Resource& resource, const custom::Wiring& wiring) {
  auto members = static_cast<size_t>(resource.format.channels);
  for (const custom::WiredStep& step : wiring.steps()) {
    for (const custom::Connection& each : step.connections) {
      if (each.part.resource == &resource)
        members =
            std::max(members, each.declared.elementBytes / traitsOf(resource.format.type).bytes);
    }
  }
  return members;
}

}  // namespace

void dropStaleBytes(gpu::Device& device, const custom::Plan& plan, const Json& clearedOutputs) {
  if (clearedOutputs.empty()) return;
  const custom::Observation seen(device, plan);
  for (const custom::Expectation& expected : plan.expected) {
    if (!clearedOutputs.contains(expected.resource) || !expected.file) continue;
    const custom::Output& output = seen.outputs().at(expected.resource);
    const std::string before = readFile(clearedOutputs[expected.resource].get<std::string>());
    std::string after = readFile(plan.folder / expected.file->path);
    const size_t size = traitsOf(output.values.type()).bytes;
    for (size_t i = 0; i < output.unwritten.size(); ++i) {
      if (output.unwritten[i] && before.compare(i * size, size, after, i * size, size) == 0)
        after.replace(i * size, size, size, '\0');
    }
    writeFile(plan.folder / expected.file->path, after);
  }
}

void clearRewrittenValues(gpu::Device& device, const custom::Plan& plan) {
  constexpr size_t mostMembers = 64;
  const custom::Wiring wiring(plan, device.shaders());
  const custom::Dataflow flow(wiring);
  Probe probe(device, plan);
  for (const custom::Expectation& expected : plan.expected) {
    const custom::Resource& resource = wiring.plan().resource(expected.resource);
    if (!resource.contents.file || !flow.updatesInPlace(resource.name)) continue;
    Numbers start = custom::initialContents(resource, plan);
    probe.clear(resource.name, start, 0, 1);
    // A struct may have inputs beside its outputs, so its members are also tried one by one.
    const size_t members = membersOf(resource, wiring);
    for (size_t member = 0; members > 1 && members <= mostMembers && member < members; ++member)
      probe.clear(resource.name, start, member, members);
    writeFile(plan.folder / resource.contents.file->path, asChars(start.bytes()));
  }
}

}  // namespace pyro::lift
