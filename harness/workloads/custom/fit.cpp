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
    if (resource.shape.size() < 3)
      atMost(resource.name, "a side of {}", std::ranges::max(resource.shape), "maxImageDimension2D",
             limits().flatImageSide);
    atMost(resource.name, "{} layers", resource.layers.value_or(1), "maxImageArrayLayers",
           limits().layers);
    if (shader::namesOf(resource.format).isExtended && !limits().extendedFormats)
      note(resource.name + " needs shaderStorageImageExtendedFormats, which the device lacks");
  }

  void check(const WiredStep& wired) {
    const Step& step = *wired.step;
    const std::string& name = step.name;
    const glm::ivec3 group = wired.interface->group;
    const glm::ivec3 groups = step.threads
                                  ? groupsFor(*step.threads, glm::min(group, limits().groupSize))
                                  : step.groups.value_or(glm::ivec3(1));
    for (int axis = 0; axis < 3; ++axis) {
      atMost(name, "a group that is {} long", group[axis],
             fmt::format("maxComputeWorkGroupSize[{}]", axis), limits().groupSize[axis]);
      atMost(name, "{} groups in a row", groups[axis],
             fmt::format("maxComputeWorkGroupCount[{}]", axis), limits().groupCount[axis]);
    }
    atMost(name, "{} threads in a group", cellCount(group), "maxComputeWorkGroupInvocations",
           limits().groupInvocations);
    atMost(name, "{} bytes of shared memory", wired.interface->sharedBytes,
           "maxComputeSharedMemorySize", limits().sharedBytes);
    if (const auto whyNot = gpu::whyUnfit(*wired.module, *wired.interface, device_))
      note(name + " " + *whyNot);
    if (step.subgroupSize != 0) checkSubgroups(step, cellCount(group));
    for (const Connection& each : wired.connections) {
      if (each.declared.isBuffer() || each.declared.isTexelBuffer()) checkBuffer(each, wired);
      if (each.sampling) checkSampling(name, *each.sampling);
      for (const frame::Sampling& sampling : samplingsOf(each, wired))
        checkFilter(name, *each.part.resource, sampling);
    }
  }

  std::optional<std::string> exceeded;

 private:
  const gpu::Limits& limits() const { return device_.limits; }

  void checkSubgroups(const Step& step, uint64_t threads) {
    const auto [smallest, largest] = device_.subgroupSizes;
    if (smallest == 0)
      return note(step.name + " needs subgroupSizeControl, which the device lacks");
    if (step.subgroupSize < smallest || step.subgroupSize > largest)
      note(fmt::format("{} needs subgroups of {}; the device has {} to {}", step.name,
                       step.subgroupSize, smallest, largest));
    atMost(step.name, "{} subgroups in a group",
           (threads + step.subgroupSize - 1) / step.subgroupSize, "maxComputeWorkgroupSubgroups",
           device_.mostSubgroups);
  }

  void checkBuffer(const Connection& each, const WiredStep& wired) {
    const std::string& name = wired.step->name;
    const shader::Declaration& declared = each.declared;
    const auto& range = std::get<frame::Buffer>(each.part.view);
    const bool isUniform = declared.kind == shader::Kind::uniformBuffer;
    const auto [kind, alignment] = isUniform ? std::pair("Uniform", limits().uniformAlignment)
                                   : declared.isBuffer()
                                       ? std::pair("Storage", limits().storageAlignment)
                                       : std::pair("Texel", limits().texelAlignment);
    if (range.offset % alignment != 0)
      note(fmt::format("{} needs a view at byte {}; min{}BufferOffsetAlignment is {}", name,
                       range.offset, kind, alignment));
    if (isUniform)
      atMost(name, "a uniform block of {} bytes",
             std::max<uint64_t>(range.bytes, each.uniforms.bytes.size()), "maxUniformBufferRange",
             limits().uniformRange);
    if (!declared.isTexelBuffer()) return;
    const shader::Format format = frame::texelFormatOf(range, declared, *wired.interface);
    atMost(name, "{} texels in a buffer", range.bytes / format.texelBytes(),
           "maxTexelBufferElements", limits().texelBufferElements);
    if (device_.lackingTexels.contains({format, declared.storesTexels()}))
      note(fmt::format("{} needs a texel buffer of {}, which the device lacks", name,
                       shader::namesOf(format).glsl));
  }

  void checkSampling(const std::string& name, const frame::Sampling& sampling) {
    if (sampling.reduces() && device_.minMaxFormats.empty())
      note(name + " needs samplerFilterMinmax, which the device lacks");
    if (std::ranges::count(sampling.wraps, frame::Wrap::mirrorOnce) > 0 &&
        !limits().mirrorOnceSamplers)
      note(name + " needs samplerMirrorClampToEdge, which the device lacks");
    atMost(name, "an anisotropy of {}", int{sampling.anisotropy}, "maxSamplerAnisotropy",
           limits().anisotropy);
  }

  void checkFilter(const std::string& name, const Resource& image,
                   const frame::Sampling& sampling) {
    if (sampling.reduces() && !device_.minMaxFormats.contains(image.format))
      note(fmt::format("{} needs SAMPLED_IMAGE_FILTER_MINMAX for {}, which the device lacks", name,
                       image.kind()));
    if (sampling.filter == frame::Filter::linear && image.format.type == NumberType::float32 &&
        !limits().filtersFp32)
      note(fmt::format("{} filters {}, and the device lacks SAMPLED_IMAGE_FILTER_LINEAR for FP32",
                       name, image.name));
  }

  // The ways in which the shader may sample an image. A texture may go with any of its samplers.
  static std::vector<frame::Sampling> samplingsOf(const Connection& image, const WiredStep& wired) {
    std::vector<frame::Sampling> ways;
    if (!wired.interface->takesFilteredSamples) return ways;
    for (const Connection& each : wired.connections) {
      if (image.declared.kind == shader::Kind::texture
              ? each.declared.kind == shader::Kind::sampler
              : image.declared.kind == shader::Kind::sampledImage && &each == &image)
        ways.push_back(each.sampling.value_or(frame::Sampling()));
    }
    return ways;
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
    if (resource.mip == 0) engine.allocate(resource.viewOfAllMips());
    if (wiring.mustRestore(resource)) copies.allocate(resource.view());
    if (wiring.writes(resource)) hostBytes += hostBytesToCheck(resource);
  }
  for (const WiredStep& step : wiring.steps()) {
    if (step.module) limits.check(step);
  }
  if (wiring.plan().coldCache) copies.buffer(bench::evictionBytes(device));
  const gpu::Footprint all = engine.footprint() + copies.footprint();
  return {engine.footprint().bytes, all.bytes, hostBytes,
          limits.exceeded ? limits.exceeded : exceededLimit(all, device)};
}

}  // namespace pyro::custom
