#include "custom/instance.hpp"

#include "bench/ceilings.hpp"
#include "custom/contents.hpp"

namespace pyro::custom {

DeviceArray DeviceArray::make(gpu::Arena& arena, const Resource& resource) {
  if (resource.isImage)
    return {.image = arena.image(resource.size(), resource.format,
                                 static_cast<int>(resource.shape.size()))};
  // Without the arena's padding, which a shader would find in the length of its array.
  return {.buffer = {arena.buffer(resource.bytes()).resource, resource.bytes()}};
}

FrameInstance::FrameInstance(gpu::Device& device, Plan plan)
    : device_(device), frame_(std::move(plan), device.shaders()), arena_(device) {
  for (const Resource& resource : frame_.plan().resources) {
    const DeviceArray& own = arrays_[&resource] = DeviceArray::make(arena_, resource);
    fill(resource);
    if (frame_.mustRestore(resource))
      copy(own, untouched_[&resource] = DeviceArray::make(arena_, resource), resource);
  }
  for (const WiredStep& wired : frame_.steps()) dispatches_.push_back(dispatchOf(wired));
  if (frame_.plan().coldCache) eviction_ = bench::cacheEviction(device, arena_);
}

void FrameInstance::fill(const Resource& resource) {
  if (!startsAsZeros(resource))
    return write(resource.name, initialContents(resource, frame_.plan()));
  const DeviceArray& array = arrays_.at(&resource);
  resource.isImage ? device_.stream().clear(array.image) : device_.stream().clear(array.buffer);
}

void FrameInstance::copy(const DeviceArray& from, const DeviceArray& to, const Resource& resource) {
  resource.isImage ? device_.stream().copy(from.image, to.image)
                   : device_.stream().copy(from.buffer, to.buffer);
}

gpu::Dispatch FrameInstance::dispatchOf(const WiredStep& wired) {
  gpu::Dispatch dispatch{.kernel = &kernels_.emplace_back(
                             gpu::Kernel{.name = wired.step->name, .fp32 = {wired.group()}}),
                         .work = wired.step->threads,
                         .params = wired.pushed,
                         .bytes = wired.bytes(),
                         .shader = wired.shader};
  for (const auto& [slot, resource, sampling, uniforms] : wired.connections) {
    dispatch.bindings.resize(slot.binding + 1);
    gpu::Binding& binding = dispatch.bindings.back();
    if (resource) binding = arrays_.at(resource).binding();
    if (resource && slot.kind == gpu::BindingKind::uniformBuffer)
      dispatch.readsWrittenUniforms = true;
    if (!uniforms.empty()) {
      const gpu::Buffer block = arena_.buffer(uniforms.size());
      device_.stream().write(block, uniforms);
      binding = block;
    }
    binding.sampling = sampling;
  }
  return dispatch;
}

void FrameInstance::prepareFrame() {
  for (const auto& [resource, untouched] : untouched_)
    copy(untouched, arrays_.at(resource), *resource);
  if (eviction_) device_.stream().dispatch(*eviction_);
}

void FrameInstance::recordFrame() {
  gpu::Stream& stream = device_.stream();
  for (size_t i = 0; i < dispatches_.size(); ++i) {
    const Step& step = frame_.plan().steps[i];
    stream.setLabel(frameTimer, step.name);
    for (int turn = 0; turn < step.repeat; ++turn) stream.dispatch(dispatches_[i]);
  }
  stream.setLabel();
}

Numbers FrameInstance::read(const std::string& name) const {
  const Resource& resource = frame_.plan().resource(name);
  Numbers contents(resource.format.type, resource.count());
  const DeviceArray& array = arrays_.at(&resource);
  resource.isImage ? device_.stream().read(array.image, contents.bytes())
                   : device_.stream().read(array.buffer, contents.bytes());
  return contents;
}

void FrameInstance::write(const std::string& name, const Numbers& contents) {
  const Resource& resource = frame_.plan().resource(name);
  const DeviceArray& array = arrays_.at(&resource);
  resource.isImage ? device_.stream().write(array.image, contents.bytes())
                   : device_.stream().write(array.buffer, contents.bytes());
}

}  // namespace pyro::custom
