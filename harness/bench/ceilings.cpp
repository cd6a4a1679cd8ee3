#include "bench/ceilings.hpp"

#include <algorithm>
#include <bit>

#include "base/random.hpp"
#include "record/statistics.hpp"
#include "shared/params.h"

namespace pyro::bench {
namespace {

const gpu::Kernel copyBuffer{.name = "copy_buffer", .fp32 = {{256, 1, 1}}};
const gpu::Kernel copyImage{.name = "copy_field", .fp32 = {{8, 8, 8}, {1, 1, 2}}};
const gpu::Kernel trilinear{.name = "trilinear", .fp32 = {{8, 4, 4}}};
const gpu::Kernel multiplyAdd{.name = "arithmetic", .fp32 = {{128, 1, 1}}};

// Far larger than any cache, where the device has the room.
uint64_t copyBytes(const gpu::Device& device) {
  const uint64_t wanted = uint64_t{1} << (device.info().isSoftware() ? 24U : 30U);
  return std::bit_floor(
      std::min({wanted, device.memoryBudget() / 8, device.info().limits.bufferRange}));
}

// Enough threads to fill the device for about a millisecond.
glm::ivec3 busyThreads(const gpu::Device& device) {
  return {1024, device.info().isSoftware() ? 4 : 1024, 1};
}

void fillWithNoise(gpu::Stream& stream, const gpu::Image& image) {
  Random random(1);
  std::vector<float> values(cellCount(image.size) * 4);
  for (float& value : values) value = static_cast<float>(random.between(1, 2));
  gpu::uploadFloats(stream, image, values);
}

double billionsPerSecond(gpu::Device& device, const Load& load) {
  device.wake();
  // The first runs compile the kernel and fill the caches. A software device's figures are only a
  // rough guide, and each run of it is slow.
  const size_t warming = device.info().isSoftware() ? 1 : 3;
  std::vector<double> times(device.info().isSoftware() ? 2 : 12);
  for (double& ms : times)
    ms = totalMs(device.stream().timed(gpu::Granularity::whole, load.record));
  times.erase(times.begin(), times.begin() + static_cast<std::ptrdiff_t>(warming));
  return load.amount / median(times) / 1e6;
}

const gpu::Shader* shaderIn(Precision precision, const gpu::Device& device,
                            const gpu::Kernel& kernel) {
  return &device.shaders().find(kernel.shader, {precision == Precision::fp32 ? "f32" : "f16"});
}

Load bufferCopy(gpu::Device& device, gpu::Arena& arena) {
  const uint64_t bytes = copyBytes(device);
  const gpu::Buffer source = arena.buffer(bytes);
  const gpu::Buffer target = arena.buffer(bytes);
  const glm::ivec3 size(4096, bytes / 16 / 4096, 1);
  device.stream().dispatch({&copyBuffer, size, {target, source}, shader::ProbeParams{size, 0}});
  const gpu::Dispatch copy{
      &copyBuffer, size, {source, target}, shader::ProbeParams{size, 1}, 2 * bytes};
  return {[&device, copy] { device.stream().dispatch(copy); }, static_cast<double>(copy.bytes)};
}

Load imageCopy(gpu::Device& device, gpu::Arena& arena, Precision precision) {
  const Grid size(256, 256, std::clamp<uint64_t>(copyBytes(device) >> 20U, 1, 256));
  const gpu::Image source =
      arena.image(size, gpu::Format::ofFloats(4, precision != Precision::fp32));
  const gpu::Image target = arena.image(size, source.format);
  fillWithNoise(device.stream(), source);
  const gpu::Dispatch copy{.kernel = &copyImage,
                           .work = size,
                           .bindings = {source, target},
                           .params = size,
                           .bytes = 2 * source.bytes(),
                           .shader = shaderIn(precision, device, copyImage)};
  return {[&device, copy] { device.stream().dispatch(copy); }, static_cast<double>(copy.bytes)};
}

Load trilinearSamples(gpu::Device& device, gpu::Arena& arena, Precision precision) {
  constexpr int samples = 128;

  const gpu::Image source =
      arena.image(Grid(32), gpu::Format::ofFloats(4, precision != Precision::fp32));
  fillWithNoise(device.stream(), source);
  const glm::ivec3 threads = busyThreads(device) * glm::ivec3(1, 1, 4);
  const bool filters = source.format.isHalf() || device.info().limits.filtersFp32;
  const gpu::Dispatch dispatch{.kernel = &trilinear,
                               .work = threads,
                               .bindings = {source, arena.buffer(16)},
                               .params = shader::ProbeParams{source.size, samples, NEVER_REACHED},
                               .switches = gpu::Switches().with(SWITCH_MANUAL_FILTER, !filters)};
  return {[&device, dispatch] { device.stream().dispatch(dispatch); },
          static_cast<double>(cellCount(threads)) * samples};
}

Load arithmetic(gpu::Device& device, gpu::Arena& arena, Precision precision) {
  constexpr int repeats = 64;
  constexpr int operationsInARepeat = 2 * 256;
  const gpu::Dispatch dispatch{.kernel = &multiplyAdd,
                               .work = busyThreads(device),
                               .bindings = {arena.buffer(16)},
                               .params = shader::ProbeParams{{}, repeats, NEVER_REACHED},
                               .shader = shaderIn(precision, device, multiplyAdd)};
  return {[&device, dispatch] { device.stream().dispatch(dispatch); },
          static_cast<double>(cellCount(dispatch.work)) * repeats * operationsInARepeat};
}

Load emptyDispatches(gpu::Device& device, gpu::Arena& arena) {
  const gpu::Dispatch dispatch{
      &copyBuffer, glm::ivec3(1), {arena.buffer(16), arena.buffer(16)}, shader::ProbeParams{}};
  return {[&device, dispatch] { device.stream().dispatch(dispatch); }, 1};
}

}  // namespace

uint64_t evictionBytes(const gpu::DeviceInfo& device) {
  // Twice the largest cache of a GPU, which is 128 MiB.
  const uint64_t wanted = uint64_t{1} << (device.isSoftware() ? 24U : 28U);
  return std::bit_floor(std::min({wanted, device.memory.bytes / 8, device.limits.bufferRange}));
}

gpu::Dispatch cacheEviction(gpu::Device& device, gpu::Arena& arena) {
  static const gpu::Kernel evict{.name = "evict_cache"};
  const gpu::Buffer ballast = arena.buffer(evictionBytes(device.info()));
  const gpu::Buffer sink = arena.buffer(16);
  const glm::ivec3 size(4096, ballast.bytes / 16 / 4096, 1);
  // Noise, which no memory can compress.
  device.stream().dispatch({&copyBuffer, size, {sink, ballast}, shader::ProbeParams{size, 0}});
  return {
      &evict, size, {ballast, sink}, shader::ProbeParams{size, 0, NEVER_REACHED}, ballast.bytes};
}

std::vector<Benchmark> ceilingBenchmarks(gpu::Device& device) {
  std::vector<Benchmark> all;
  const auto add = [&](const std::string& name, const char* unit, auto make, auto... precision) {
    all.push_back({"ceiling/" + name, unit, [=, &device] {
                     const auto arena = std::make_shared<gpu::Arena>(device);
                     Load load = make(device, *arena, precision...);
                     load.prepare = [arena] {};  // keeps the memory alive
                     return load;
                   }});
  };
  add("buffer_copy", "bytes", bufferCopy);
  add("dispatch", "items", emptyDispatches);
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    const bool half = precision == Precision::fp16;
    if (half && !device.info().whyNoFp16.empty()) continue;
    add("image_copy/" + nameOf(precision), "bytes", imageCopy, precision);
    add("trilinear/" + nameOf(precision), "items", trilinearSamples, precision);
    if (!half || device.info().fp16Arithmetic)
      add("arithmetic/" + nameOf(precision), "items", arithmetic, precision);
  }
  return all;
}

Ceilings measureCeilings(gpu::Device& device) {
  gpu::Arena arena(device);
  Ceilings ceilings{billionsPerSecond(device, bufferCopy(device, arena)),
                    billionsPerSecond(device, arithmetic(device, arena, Precision::fp32))};
  if (device.info().fp16Arithmetic) {
    ceilings.fp16Gflops = billionsPerSecond(device, arithmetic(device, arena, Precision::fp16));
  }
  return ceilings;
}

}  // namespace pyro::bench
