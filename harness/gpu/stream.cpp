#include "gpu/stream.hpp"

#include <algorithm>

#include "base/half.hpp"
#include "base/scope_exit.hpp"
#include "base/system.hpp"
#include "gpu/commands.hpp"
#include "gpu/pipelines.hpp"
#include "gpu/shader_library.hpp"

namespace pyro::gpu {
namespace {

constexpr uint64_t stagingBytes = uint64_t{16} << 20U;
constexpr VkImageSubresourceRange wholeImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

// Some systems reset a device whose submission takes 2 s. A card's bandwidth grows with its memory,
// and even at a quarter of that this much traffic takes a fraction of a second.
uint64_t mostPendingBytes(const DeviceInfo& device) {
  if (device.type == DeviceType::integrated) return uint64_t{1} << 30U;
  return std::min(device.heapBytes / 2, uint64_t{8} << 30U);
}

bool continues(const Span& span, const Label& label, std::string_view kernel,
               Granularity granularity) {
  return (granularity < Granularity::stages || span.label.stage == label.stage) &&
         (granularity < Granularity::passes || span.label == label) &&
         (granularity < Granularity::kernels || span.kernel == kernel);
}

// The largest block of whole planes, or else of whole rows, that starts `offset` bytes into the
// image and fits the staging buffer.
VkBufferImageCopy nextBlock(const Image& image, uint64_t offset) {
  const glm::vec<3, uint64_t> size(image.size);
  const uint64_t rowBytes = size.x * image.format.texelBytes();
  const uint64_t y = offset / rowBytes % size.y;
  const uint64_t z = offset / rowBytes / size.y;
  const uint64_t rows = stagingBytes / rowBytes;
  const glm::ivec3 start(0, y, z);
  const glm::uvec3 extent(size.x, std::min(rows, size.y - y),
                          std::clamp<uint64_t>(rows / size.y, 1, size.z - z));
  return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
          .imageOffset = {start.x, start.y, start.z},
          .imageExtent = {extent.x, extent.y, extent.z}};
}

// Records the copy of the next block between the staging buffer and a resource. Returns its size.
uint64_t copyBlock(VkCommandBuffer commands, VkBuffer staging, const Image& image, uint64_t offset,
                   bool toDevice) {
  const VkBufferImageCopy block = nextBlock(image, offset);
  VkImage handle = image.resource->image.get();
  if (toDevice) {
    vkCmdCopyBufferToImage(commands, staging, handle, VK_IMAGE_LAYOUT_GENERAL, 1, &block);
  } else {
    vkCmdCopyImageToBuffer(commands, handle, VK_IMAGE_LAYOUT_GENERAL, staging, 1, &block);
  }
  const VkExtent3D& extent = block.imageExtent;
  return image.format.texelBytes() * extent.width * extent.height * extent.depth;
}

uint64_t copyBlock(VkCommandBuffer commands, VkBuffer staging, const Buffer& buffer,
                   uint64_t offset, bool toDevice) {
  const VkBufferCopy block{toDevice ? 0 : offset, toDevice ? offset : 0,
                           std::min(stagingBytes, buffer.bytes - offset)};
  VkBuffer handle = buffer.resource->buffer.get();
  vkCmdCopyBuffer(commands, toDevice ? staging : handle, toDevice ? handle : staging, 1, &block);
  return block.size;
}

}  // namespace

Stream::Stream(Context& context, const ShaderLibrary& shaders)
    : context_(context),
      shaders_(shaders),
      pipelines_(std::make_unique<Pipelines>(context)),
      commands_(std::make_unique<Commands>(context)),
      staging_(createStaging(context, stagingBytes)) {}

Stream::~Stream() = default;

void Stream::open(std::string_view kernel, uint64_t bytes, const KernelUsage& usage) {
  if (pendingOperations_ == Pipelines::maxSets || pendingBytes_ > mostPendingBytes(context_.info))
    finish();
  ++pendingOperations_;
  pendingBytes_ += bytes;
  commands_->showLabel(label_);
  if (!granularity_) return;
  if (!spanIsOpen_ || !continues(spans_.back(), label_, kernel, *granularity_)) {
    commands_->writeTimestamp();
    spans_.push_back({label_, std::string(kernel)});
    spanIsOpen_ = true;
  }
  spans_.back().bytes += bytes;
  spans_.back().usage.include(usage);
}

void Stream::endSpan() {
  if (std::exchange(spanIsOpen_, false)) commands_->writeTimestamp();
}

void Stream::dispatch(Dispatch dispatch) {
  const Kernel& kernel = *dispatch.kernel;
  if (!dispatch.shader) dispatch.shader = &shaders_.find(kernel.shader);
  if (admit_ && !admit_(dispatch)) return;
  const Limits& limits = context_.info.limits;
  const Tuning tuning = dispatch.shader->adapt(
      dispatch.tuning ? *dispatch.tuning : kernel.defaultTuning(false, limits), kernel, limits);
  const glm::ivec3 groups = groupsFor(dispatch.work, kernel.coveredBy(tuning));
  for (int axis = 0; axis < 3 && !dispatch.groupCounts.resource; ++axis) {
    if (groups[axis] > limits.groupCount[axis]) {
      throw DeviceError("{} needs {} groups in a row, and maxComputeWorkGroupCount[{}] is {}",
                        kernel.name, groups[axis], axis, limits.groupCount[axis]);
    }
  }
  const Pipeline& pipeline = pipelines_->pipelineFor(dispatch, tuning);
  open(kernel.name, dispatch.bytes, pipeline.usage);

  VkDescriptorSet set = pipelines_->bind(pipeline, dispatch);
  VkCommandBuffer buffer = commands_->buffer();
  vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle.get());
  vkCmdBindDescriptorSets(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout.get(), 0, 1, &set,
                          0, nullptr);
  vkCmdPushConstants(buffer, pipeline.layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                     sizeof(Params::bytes), dispatch.params.bytes.data());
  if (dispatch.readsWrittenUniforms) commands_->uniformsBarrier();
  if (const Resource* written = dispatch.groupCounts.resource) {
    // The barrier after each dispatch does not cover the reading of counts.
    commands_->countsBarrier();
    vkCmdDispatchIndirect(buffer, written->buffer.get(), dispatch.groupCountsOffset);
  } else {
    const glm::uvec3 counts(groups);
    vkCmdDispatch(buffer, counts.x, counts.y, counts.z);
  }
  commands_->computeBarrier();
}

void Stream::clear(const Buffer& buffer) {
  open("clear", buffer.bytes, {});
  commands_->fullBarrier();
  vkCmdFillBuffer(commands_->buffer(), buffer.resource->buffer.get(), 0, VK_WHOLE_SIZE, 0);
  commands_->fullBarrier();
}

void Stream::update(const Buffer& buffer, std::span<const std::byte> bytes) {
  open("update", bytes.size(), {});
  commands_->fullBarrier();
  vkCmdUpdateBuffer(commands_->buffer(), buffer.resource->buffer.get(), 0, bytes.size(),
                    bytes.data());
  commands_->fullBarrier();
}

void Stream::clear(const Image& image) {
  open("clear", image.bytes(), {});
  const VkClearColorValue zeros{};
  commands_->fullBarrier();
  vkCmdClearColorImage(commands_->buffer(), image.resource->image.get(), VK_IMAGE_LAYOUT_GENERAL,
                       &zeros, 1, &wholeImage);
  commands_->fullBarrier();
}

void Stream::copy(const Buffer& source, const Buffer& target) {
  open("copy", 2 * source.bytes, {});
  const VkBufferCopy whole{.size = source.bytes};
  commands_->fullBarrier();
  vkCmdCopyBuffer(commands_->buffer(), source.resource->buffer.get(), target.resource->buffer.get(),
                  1, &whole);
  commands_->fullBarrier();
}

void Stream::copy(const Image& source, const Image& target) {
  open("copy", 2 * source.bytes(), {});
  const glm::uvec3 size(source.size);
  const VkImageSubresourceLayers layers{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
  const VkImageCopy whole{
      .srcSubresource = layers, .dstSubresource = layers, .extent = {size.x, size.y, size.z}};
  commands_->fullBarrier();
  vkCmdCopyImage(commands_->buffer(), source.resource->image.get(), VK_IMAGE_LAYOUT_GENERAL,
                 target.resource->image.get(), VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
  commands_->fullBarrier();
}

void Stream::prepare(const Image& image) {
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = image.resource->image.get(),
                                     .subresourceRange = wholeImage};
  vkCmdPipelineBarrier(commands_->buffer(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                       VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
  clear(image);
}

template <class Target, class Byte>
void Stream::transfer(const Target& target, std::span<Byte> host) {
  constexpr bool toDevice = std::is_const_v<Byte>;
  // The transfer is in no span.
  endSpan();
  for (uint64_t offset = 0; offset < host.size();) {
    commands_->fullBarrier();
    const uint64_t block =
        copyBlock(commands_->buffer(), staging_->buffer.get(), target, offset, toDevice);
    commands_->fullBarrier();
    const uint64_t bytes = std::min(block, host.size() - offset);
    if constexpr (toDevice) std::memcpy(staging_->mapped, &host[offset], bytes);
    finish();
    if constexpr (!toDevice) std::memcpy(&host[offset], staging_->mapped, bytes);
    offset += block;
  }
}

void Stream::write(const Buffer& buffer, std::span<const std::byte> bytes) {
  transfer(Buffer{buffer.resource, std::min<uint64_t>(buffer.bytes, bytes.size())}, bytes);
}

void Stream::read(const Buffer& buffer, std::span<std::byte> bytes) {
  transfer(Buffer{buffer.resource, std::min<uint64_t>(buffer.bytes, bytes.size())}, bytes);
}

void Stream::write(const Image& image, std::span<const std::byte> bytes) {
  transfer(image, bytes);
}

void Stream::read(const Image& image, std::span<std::byte> bytes) {
  transfer(image, bytes);
}

void Stream::finish() {
  if (deferredError_) std::rethrow_exception(std::exchange(deferredError_, nullptr));
  if (!commands_->isRecording()) return;
  endSpan();
  for (const double ms : commands_->submit()) {
    if (finishedSpans_ < spans_.size()) spans_[finishedSpans_++].ms = ms;
  }
  pipelines_->releaseSets();
  pendingOperations_ = 0;
  pendingBytes_ = 0;
  context_.instance.throwIfValidationFailed();
  if (context_.options.heartbeat) context_.options.heartbeat();
  throwIfInterrupted();
}

void Stream::drain() noexcept {
  try {
    if (!context_.abandoned) finish();
  } catch (...) {
    deferredError_ = std::current_exception();
  }
}

std::vector<Span> Stream::timed(Granularity granularity, const std::function<void()>& work) {
  finish();
  const ScopeExit stopTiming([&] {
    granularity_.reset();
    spans_.clear();
    finishedSpans_ = 0;
    spanIsOpen_ = false;
  });
  granularity_ = granularity;
  work();
  finish();
  return spans_;
}

void Stream::watched(const std::function<bool(const Dispatch&)>& admit,
                     const std::function<void()>& work) {
  const ScopeExit stopWatching([&, outer = std::exchange(admit_, admit)] { admit_ = outer; });
  work();
}

void uploadFloats(Stream& stream, const Image& image, std::span<const float> values) {
  if (!image.format.isHalf()) return stream.write(image, std::as_bytes(values));
  std::vector<uint16_t> halves(values.size());
  std::ranges::transform(values, halves.begin(), toHalf);
  stream.write(image, std::as_bytes(std::span(halves)));
}

std::vector<float> downloadFloats(Stream& stream, const Image& image) {
  std::vector<float> values(cellCount(image.size) * static_cast<size_t>(image.format.channels));
  if (image.format.isHalf()) {
    std::vector<uint16_t> halves(values.size());
    stream.read(image, std::as_writable_bytes(std::span(halves)));
    std::ranges::transform(halves, values.begin(), fromHalf);
  } else {
    stream.read(image, std::as_writable_bytes(std::span(values)));
  }
  return values;
}

}  // namespace pyro::gpu
