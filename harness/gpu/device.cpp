#include "gpu/device.hpp"

#include <algorithm>

#include "base/half.hpp"
#include "gpu/vulkan.hpp"
#include "shared/params.h"

namespace pyro::gpu {
namespace {

StoreRounding probeRounding(Device& device) {
  constexpr float step = 0x1p-10F;
  Arena arena(device);
  const frame::Image image = arena.image({1, 1, 1}, {4, NumberType::float16});
  const frame::Buffer buffer = arena.buffer(8);
  Stream& stream = device.stream();
  for (const auto& [form, target] :
       {std::pair("image", frame::Binding(image)), {"packed", buffer}}) {
    stream.run(frame::Dispatch{
        .name = "probe_rounding",
        .module = &device.shaders().find("probe_rounding", {form}, shader::Origin::embedded),
        .bindings = {target},
        .pushed = frame::asBytes(kernels::ProbeParams{.value = step})});
  }

  const std::vector<float> nearest{1 + step, 1, -1 - step, -1};
  return {downloadFloats(stream, image) == nearest,
          std::ranges::equal(download<uint16_t>(stream, buffer, 4), nearest, {}, fromHalf)};
}

}  // namespace

Device::Device(const DeviceOptions& options)
    : shaders_(options.shaders),
      context_(std::make_unique<Context>(options, shaders_.needs())),
      stream_(std::make_unique<Stream>(*context_)) {
  if (info().whyNoFp16.empty()) rounding_ = probeRounding(*this);
  if (!info().isSoftware()) clock_.emplace(*this);
}

Device::~Device() {
  clock_.reset();
  // Shutting a driver down while its device hangs could block for ever.
  if (context_->abandoned) std::ignore = context_.release();
}

const DeviceOptions& Device::options() const {
  return context_->options;
}

const DeviceInfo& Device::info() const {
  return context_->info;
}

std::map<uint64_t, uint64_t> Device::addressedBuffers() const {
  std::map<uint64_t, uint64_t> buffers;
  for (const auto& [id, resource] : context_->resources) {
    if (resource->address != 0) buffers[resource->address] = resource->bytes;
  }
  return buffers;
}

void Device::wake() {
  if (clock_) clock_->wake();
}

uint64_t Device::freeMemory() const {
  const uint64_t usable = memoryBudget() / 100 * 97;
  return usable - std::min(usable, heldBytes_);
}

uint64_t Device::memoryBudget() const {
  const uint64_t planned = info().memory.bytes;
  return context_->hasBudget ? std::min(heapBudgetOf(context_->physical), planned) : planned;
}

}  // namespace pyro::gpu
