#include "bench/ceilings.hpp"

#include <algorithm>
#include <bit>

#include "base/random.hpp"
#include "record/statistics.hpp"
#include "shared/params.h"

namespace pyro::bench {
namespace {

const Kernel copyBuffer{.name = "copy_buffer", .fp32 = {{256, 1, 1}}};
const Kernel copyImage{.name = "copy_field", .fp32 = {{8, 8, 8}, {1, 1, 2}}};
const Kernel trilinear{.name = "trilinear", .fp32 = {{8, 4, 4}}};
const Kernel multiplyAdd{.name = "arithmetic", .fp32 = {{128, 1, 1}}};
const Kernel readShared{.name = "shared_reads", .fp32 = {{128, 1, 1}}};

// Far larger than any cache of a GPU, where the device has the room. Every run measures this, and
// a software device copies slowly, so it gets little.
uint64_t copyBytes(const gpu::Device& device) {
  const uint64_t wanted = uint64_t{1} << (device.info().isSoftware() ? 22U : 30U);
  return std::bit_floor(
      std::min({wanted, device.memoryBudget() / 8, device.info().limits.bufferRange}));
}

// Enough threads to fill the device for about a millisecond.
glm::ivec3 busyThreads(const gpu::Device& device) {
  return {1024, device.info().isSoftware() ? 1 : 1024, 1};
}

void fillWithNoise(gpu::Stream& stream, const frame::Image& image) {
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

frame::Dispatch probeOf(const gpu::Device& device, Launch launch,
                        Precision precision = Precision::fp32) {
  const shader::Module& module =
      device.shaders().find(launch.kernel->shader, {precision == Precision::fp32 ? "f32" : "f16"});
  return dispatchOf(std::move(launch), module, device.info().limits);
}

Load loadOf(gpu::Device& device, const Launch& launch, uint64_t amount,
            Precision precision = Precision::fp32) {
  const frame::Command command{probeOf(device, launch, precision)};
  return {[&device, command] { device.stream().run(command); }, static_cast<double>(amount)};
}

Load bufferCopy(gpu::Device& device, gpu::Arena& arena) {
  const uint64_t bytes = copyBytes(device);
  const frame::Buffer source = arena.buffer(bytes);
  const frame::Buffer target = arena.buffer(bytes);
  const glm::ivec3 size(4096, bytes / 16 / 4096, 1);
  device.stream().run(
      probeOf(device, {&copyBuffer, size, {target, source}, kernels::ProbeParams{size, 0}}));
  return loadOf(device,
                {&copyBuffer, size, {source, target}, kernels::ProbeParams{size, 1}, 2 * bytes},
                2 * bytes);
}

Load imageCopy(gpu::Device& device, gpu::Arena& arena, Precision precision) {
  const Grid size(256, 256, std::clamp<uint64_t>(copyBytes(device) >> 20U, 1, 256));
  const frame::Image source =
      arena.image(size, shader::Format::ofFloats(4, precision != Precision::fp32));
  const frame::Image target = arena.image(size, source.format);
  fillWithNoise(device.stream(), source);
  const uint64_t bytes = 2 * source.bytes();
  return loadOf(device, {&copyImage, size, {source, target}, size, bytes}, bytes, precision);
}

Load trilinearSamples(gpu::Device& device, gpu::Arena& arena, Precision precision) {
  constexpr int samples = 128;

  const frame::Image source =
      arena.image(Grid(32), shader::Format::ofFloats(4, precision != Precision::fp32));
  fillWithNoise(device.stream(), source);
  const glm::ivec3 threads = busyThreads(device) * glm::ivec3(1, 1, 4);
  const bool filters = source.format.isHalf() || device.info().limits.filtersFp32;
  const Launch launch{.kernel = &trilinear,
                      .work = threads,
                      .bindings = {source, arena.buffer(16)},
                      .params = kernels::ProbeParams{source.size, samples, NEVER_REACHED},
                      .constants = shader::Constants().with(SWITCH_MANUAL_FILTER, !filters)};
  return loadOf(device, launch, cellCount(threads) * samples);
}

Load arithmetic(gpu::Device& device, gpu::Arena& arena, Precision precision) {
  const int repeats = device.info().isSoftware() ? 16 : 64;
  constexpr uint64_t operationsInARepeat = 512;
  const Launch launch{&multiplyAdd,
                      busyThreads(device),
                      {arena.buffer(16)},
                      kernels::ProbeParams{{}, repeats, NEVER_REACHED}};
  return loadOf(device, launch,
                cellCount(launch.work) * static_cast<uint64_t>(repeats) * operationsInARepeat,
                precision);
}

Load sharedReads(gpu::Device& device, gpu::Arena& arena) {
  constexpr int repeats = 128;
  constexpr int bytesInARepeat = 32 * 4;
  const Launch launch{&readShared,
                      busyThreads(device),
                      {arena.buffer(16)},
                      kernels::ProbeParams{{}, repeats, NEVER_REACHED}};
  return loadOf(device, launch, cellCount(launch.work) * repeats * bytesInARepeat);
}

Load emptyDispatches(gpu::Device& device, gpu::Arena& arena) {
  return loadOf(
      device,
      {&copyBuffer, glm::ivec3(1), {arena.buffer(16), arena.buffer(16)}, kernels::ProbeParams{}},
      1);
}

}  // namespace

uint64_t evictionBytes(const gpu::DeviceInfo& device) {
  // Twice the largest cache of a GPU, which is 128 MiB.
  const uint64_t wanted = uint64_t{1} << (device.isSoftware() ? 24U : 28U);
  return std::bit_floor(std::min({wanted, device.memory.bytes / 8, device.limits.bufferRange}));
}

frame::Dispatch cacheEviction(gpu::Device& device, gpu::Arena& arena) {
  static const Kernel evict{.name = "evict_cache"};
  const frame::Buffer ballast = arena.buffer(evictionBytes(device.info()));
  const frame::Buffer sink = arena.buffer(16);
  const glm::ivec3 size(4096, ballast.bytes / 16 / 4096, 1);
  // Noise, which no memory can compress.
  device.stream().run(
      probeOf(device, {&copyBuffer, size, {sink, ballast}, kernels::ProbeParams{size, 0}}));
  return probeOf(
      device,
      {&evict, size, {ballast, sink}, kernels::ProbeParams{size, 0, NEVER_REACHED}, ballast.bytes});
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
  add("shared_reads", "bytes", sharedReads);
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

OtherCeilings measureOtherCeilings(gpu::Device& device) {
  constexpr int inARow = 100;
  gpu::Arena arena(device);
  const Load empty = emptyDispatches(device, arena);
  const auto many = [&] {
    for (int i = 0; i < inARow; ++i) empty.record();
  };
  const double ofWide = billionsPerSecond(device, trilinearSamples(device, arena, Precision::fp32));
  return {.wideGsamples = ofWide,
          .narrowGsamples =
              device.info().whyNoFp16.empty()
                  ? billionsPerSecond(device, trilinearSamples(device, arena, Precision::fp16))
                  : ofWide,
          .sharedGbPerS = billionsPerSecond(device, sharedReads(device, arena)),
          .dispatchMs = 1e-6 / billionsPerSecond(device, {many, inARow})};
}

}  // namespace pyro::bench
