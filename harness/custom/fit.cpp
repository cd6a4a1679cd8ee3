#include "custom/fit.hpp"

#include <fmt/format.h>
#include <spirv_cross/spirv.hpp>
#include <utility>

#include "bench/ceilings.hpp"
#include "custom/contents.hpp"
#include "custom/instance.hpp"
#include "gpu/formats.hpp"
#include "gpu/spirv_edits.hpp"

namespace pyro::custom {
namespace {

// Keeps the first limit that is exceeded.
class LimitCheck {
 public:
  explicit LimitCheck(const gpu::DeviceInfo& device) : device_(device) {}

  void check(const Resource& resource) {
    if (!resource.isImage) return;
    if (resource.shape.size() == 2)
      atMost(resource.name, "a side of {}", std::ranges::max(resource.shape), "maxImageDimension2D",
             limits().flatImageSide);
    if (gpu::namesOf(resource.format).isExtended)
      needs(resource.name, spv::CapabilityStorageImageExtendedFormats);
  }

  void check(const WiredStep& wired) {
    const std::string& name = wired.step->name;
    const glm::ivec3 group = wired.group();
    const glm::ivec3 groups =
        gpu::groupsFor(wired.step->threads, glm::min(group, limits().groupSize));
    for (int axis = 0; axis < 3; ++axis) {
      atMost(name, "a group that is {} long", group[axis],
             fmt::format("maxComputeWorkGroupSize[{}]", axis), limits().groupSize[axis]);
      atMost(name, "{} groups in a row", groups[axis],
             fmt::format("maxComputeWorkGroupCount[{}]", axis), limits().groupCount[axis]);
    }
    atMost(name, "{} threads in a group", cellCount(group), "maxComputeWorkGroupInvocations",
           limits().groupInvocations);
    atMost(name, "{} bytes of shared memory", wired.interface.sharedBytes,
           "maxComputeSharedMemorySize", limits().sharedBytes);
    const auto count = [&](gpu::BindingKind kind) {
      return std::ranges::count(wired.interface.slots, kind, &gpu::Slot::kind);
    };
    atMost(name, "{} storage buffers", count(gpu::BindingKind::storageBuffer),
           "maxPerStageDescriptorStorageBuffers", limits().storageBuffers);
    atMost(name, "{} storage images", count(gpu::BindingKind::storageImage),
           "maxPerStageDescriptorStorageImages", limits().storageImages);
    for (const int capability : wired.interface.capabilities) needs(name, capability);
    for (const Connection& each : wired.connections) {
      if (each.slot.kind == gpu::BindingKind::uniformBuffer)
        atMost(name, "a uniform block of {} bytes",
               each.resource ? each.resource->bytes() : each.uniforms.size(),
               "maxUniformBufferRange", limits().uniformRange);
      if (isFiltered(each, wired) && each.resource->format.type == NumberType::float32 &&
          !limits().filtersFp32)
        note(fmt::format("{} filters {}, and the device lacks SAMPLED_IMAGE_FILTER_LINEAR for FP32",
                         name, each.resource->name));
    }
  }

  std::optional<std::string> exceeded;

 private:
  const gpu::Limits& limits() const { return device_.limits; }

  static bool isFiltered(const Connection& image, const WiredStep& wired) {
    const auto isLinear = [](const Connection& each) {
      return each.sampling
                 .value_or(gpu::Sampling::named(
                     each.slot.kind == gpu::BindingKind::sampler ? each.slot.names.front() : ""))
                 .filter == gpu::Filter::linear;
    };
    if (!gpu::takesFilteredSamples(wired.shader->code)) return false;
    if (image.slot.kind == gpu::BindingKind::sampledImage) return isLinear(image);
    return image.slot.kind == gpu::BindingKind::texture &&
           std::ranges::any_of(wired.connections, [&](const Connection& each) {
             return each.slot.kind == gpu::BindingKind::sampler && isLinear(each);
           });
  }

  void note(const std::string& reason) {
    if (!exceeded) exceeded = reason;
  }

  void atMost(const std::string& who, const char* what, auto needed, const std::string& limit,
              auto allowed) {
    if (std::cmp_greater(needed, allowed))
      note(fmt::format("{} needs {}; {} is {}", who, fmt::format(fmt::runtime(what), needed), limit,
                       allowed));
  }

  void needs(const std::string& who, int capability) {
    if (const auto lacking = device_.lacking.find(capability); lacking != device_.lacking.end())
      note(fmt::format("{} needs {}, which the device lacks", who, lacking->second));
  }

  const gpu::DeviceInfo& device_;
};

// The check holds an output and its start for the case and for its reference, and one more output
// while it measures a sensitivity for each value.
uint64_t hostBytesToCheck(const Resource& output) {
  return (startsAsZeros(output) ? 3 : 5) * output.bytes() + output.count() * sizeof(float);
}

}  // namespace

Fit fitOf(const Frame& frame, const gpu::DeviceInfo& device) {
  LimitCheck limits(device);
  gpu::Arena own;
  gpu::Arena copies;
  uint64_t hostBytes = 0;
  for (const Resource& resource : frame.plan().resources) {
    limits.check(resource);
    DeviceArray::make(own, resource);
    if (frame.mustRestore(resource)) DeviceArray::make(copies, resource);
    if (frame.writes(resource)) hostBytes += hostBytesToCheck(resource);
  }
  for (const WiredStep& step : frame.steps()) limits.check(step);
  if (frame.plan().coldCache) copies.buffer(bench::evictionBytes(device));
  const gpu::Footprint all = own.footprint() + copies.footprint();
  return {own.footprint().bytes, all.bytes, hostBytes,
          limits.exceeded ? limits.exceeded : exceededLimit(all, device)};
}

}  // namespace pyro::custom
