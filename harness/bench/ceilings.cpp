#include "bench/ceilings.hpp"

#include <algorithm>
#include <bit>

#include "base/random.hpp"
#include "record/statistics.hpp"
#include "sim/simulation.hpp"

namespace pyro::bench {
namespace {

const gpu::Kernel copyBuffer{.name = "copy_buffer", .fp32 = {{256, 1, 1}}};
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
  std::vector<double> times(12);
  for (double& ms : times)
    ms = totalMs(device.stream().timed(gpu::Granularity::whole, load.record));
  // The first runs compile the kernel and fill the caches.
  return load.amount / median({times.begin() + 3, times.end()}) / 1e6;
}

}  // namespace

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
  const Settings settings{.precision = precision, .rounding = Rounding::native};
  const Grid size(256, 256, std::clamp<uint64_t>(copyBytes(device) >> 20U, 1, 256));
  const gpu::Image source = arena.image(size, {4, settings.halfFields()});
  const gpu::Image target = arena.image(size, source.format);
  fillWithNoise(device.stream(), source);
  const sim::Launcher launch(device, settings, false);
  return {[=] { sim::copyField(launch, source, target); }, 2 * static_cast<double>(source.bytes())};
}

Load trilinearSamples(gpu::Device& device, gpu::Arena& arena, Precision precision) {
  constexpr int samples = 128;
  const Settings settings{.precision = precision};
  const gpu::Image source = arena.image(Grid(32), {4, settings.halfFields()});
  fillWithNoise(device.stream(), source);
  const glm::ivec3 threads = busyThreads(device) * glm::ivec3(1, 1, 4);
  const gpu::Dispatch dispatch{&trilinear,
                               threads,
                               {source, arena.buffer(16)},
                               shader::ProbeParams{source.size, samples, NEVER_REACHED}};
  const sim::Launcher launch(device, settings, false);
  return {[=] { launch(dispatch); }, static_cast<double>(cellCount(threads)) * samples};
}

Load arithmetic(gpu::Device& device, gpu::Arena& arena, Precision precision) {
  constexpr int repeats = 64;
  constexpr int operationsInARepeat = 2 * 256;
  const gpu::Dispatch dispatch{.kernel = &multiplyAdd,
                               .work = busyThreads(device),
                               .bindings = {arena.buffer(16)},
                               .params = shader::ProbeParams{{}, repeats, NEVER_REACHED},
                               .formats = {.halfFields = precision == Precision::fp16}};
  return {[&device, dispatch] { device.stream().dispatch(dispatch); },
          static_cast<double>(cellCount(dispatch.work)) * repeats * operationsInARepeat};
}

Load emptyDispatches(gpu::Device& device, gpu::Arena& arena) {
  const gpu::Dispatch dispatch{
      &copyBuffer, glm::ivec3(1), {arena.buffer(16), arena.buffer(16)}, shader::ProbeParams{}};
  return {[&device, dispatch] { device.stream().dispatch(dispatch); }, 1};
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
