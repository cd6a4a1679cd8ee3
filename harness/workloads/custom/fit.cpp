#include "custom/fit.hpp"

#include <fmt/format.h>
#include <glm/common.hpp>
#include <utility>

#include "bench/ceilings.hpp"
#include "custom/contents.hpp"
#include "frame/binder.hpp"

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
    if (shader::namesOf(resource.format).isExtended && !limits().extendedFormats)
      note(resource.name + " needs shaderStorageImageExtendedFormats, which the device lacks");
  }

  void check(const WiredStep& wired) {
    const std::string& name = wired.step->name;
    const glm::ivec3 group = wired.interface.group;
    const glm::ivec3 groups = groupsFor(wired.step->threads, glm::min(group, limits().groupSize));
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
    if (const auto whyNot = gpu::whyUnfit(*wired.module, wired.interface, device_))
      note(name + " " + *whyNot);
    for (const Connection& each : wired.connections) {
      if (each.declared.kind == shader::Kind::uniformBuffer)
        atMost(name, "a uniform block of {} bytes",
               each.resource ? each.resource->bytes() : each.uniforms.size(),
               "maxUniformBufferRange", limits().uniformRange);
      if (each.declared.isTexelBuffer())
        atMost(name, "{} texels in a buffer",
               each.resource->bytes() /
                   frame::texelFormatOf(each.resource->view(), each.declared, wired.interface)
                       .texelBytes(),
               "maxTexelBufferElements", limits().texelBufferElements);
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
                 .value_or(frame::Sampling::named(
                     each.declared.kind == shader::Kind::sampler ? each.declared.name() : ""))
                 .filter == frame::Filter::linear;
    };
    if (!wired.interface.takesFilteredSamples) return false;
    if (image.declared.kind == shader::Kind::sampledImage) return isLinear(image);
    return image.declared.kind == shader::Kind::texture &&
           std::ranges::any_of(wired.connections, [&](const Connection& each) {
             return each.declared.kind == shader::Kind::sampler && isLinear(each);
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

  const gpu::DeviceInfo& device_;
};

// The check holds an output and its start for the case and for its reference, and one more output
// while it measures a sensitivity for each value.
uint64_t hostBytesToCheck(const Resource& output) {
  return (startsAsZeros(output) ? 3 : 5) * output.bytes() + output.count() * sizeof(float);
}

}  // namespace

Fit fitOf(const Wiring& wiring, const gpu::DeviceInfo& device) {
  LimitCheck limits(device);
  gpu::Arena engine;
  gpu::Arena copies;
  uint64_t hostBytes = 0;
  for (const Resource& resource : wiring.plan().resources) {
    limits.check(resource);
    engine.allocate(resource.view());
    if (wiring.mustRestore(resource)) copies.allocate(resource.view());
    if (wiring.writes(resource)) hostBytes += hostBytesToCheck(resource);
  }
  for (const WiredStep& step : wiring.steps()) limits.check(step);
  if (wiring.plan().coldCache) copies.buffer(bench::evictionBytes(device));
  const gpu::Footprint all = engine.footprint() + copies.footprint();
  return {engine.footprint().bytes, all.bytes, hostBytes,
          limits.exceeded ? limits.exceeded : exceededLimit(all, device)};
}

}  // namespace pyro::custom
