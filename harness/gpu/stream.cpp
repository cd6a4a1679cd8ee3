#include "gpu/stream.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/half.hpp"
#include "base/scope_exit.hpp"
#include "base/system.hpp"
#include "frame/binder.hpp"
#include "gpu/commands.hpp"
#include "gpu/descriptors.hpp"

namespace pyro::gpu {
namespace {

// Each may need two timestamps.
constexpr uint32_t mostPendingOperations = Commands::maxTimestamps / 2;
constexpr uint64_t stagingBytes = uint64_t{16} << 20U;

// Some systems reset a device whose submission takes 2 s. A card's bandwidth grows with its memory,
// and even at a quarter of that this much traffic takes a fraction of a second.
uint64_t mostPendingBytes(const DeviceInfo& device) {
  if (device.type == DeviceType::integrated) return uint64_t{1} << 30U;
  return std::min(device.heapBytes / 2, uint64_t{8} << 30U);
}

bool continues(const Span& span, const frame::Label& label, std::string_view kernel,
               Granularity granularity) {
  return (granularity < Granularity::stages || span.label.stage == label.stage) &&
         (granularity < Granularity::passes || span.label == label) &&
         (granularity < Granularity::kernels || span.kernel == kernel);
}

VkImageSubresourceLayers layersOf(const frame::Image& image) {
  return {VK_IMAGE_ASPECT_COLOR_BIT, image.firstMip, image.firstLayer, image.layers};
}

// The bytes with the addresses in their places.
std::vector<std::byte> withAddresses(std::vector<std::byte> bytes,
                                     const std::vector<frame::Address>& addresses,
                                     const Context& context) {
  for (const auto& [offset, buffer] : addresses) {
    const VkDeviceAddress address = context.resource(buffer).address + buffer.offset;
    std::memcpy(&bytes[offset], &address, sizeof(address));
  }
  return bytes;
}

// The largest block of whole planes or layers, or else of whole rows, that starts `offset` bytes
// into the image and fits the staging buffer.
VkBufferImageCopy nextBlock(const frame::Image& image, uint64_t offset) {
  const glm::vec<3, uint64_t> size(image.size.x, image.size.y,
                                   image.layers * static_cast<uint32_t>(image.size.z));
  const uint64_t rowBytes = size.x * image.format.texelBytes();
  const uint64_t y = offset / rowBytes % size.y;
  const uint64_t z = offset / rowBytes / size.y;
  const uint64_t rows = stagingBytes / rowBytes;
  const glm::ivec3 start(0, y, z);
  const glm::uvec3 extent(size.x, std::min(rows, size.y - y),
                          std::clamp<uint64_t>(rows / size.y, 1, size.z - z));
  VkBufferImageCopy block{.imageSubresource = layersOf(image),
                          .imageOffset = {start.x, start.y, start.z},
                          .imageExtent = {extent.x, extent.y, extent.z}};
  if (image.layers > 1) {
    block.imageSubresource.baseArrayLayer +=
        static_cast<uint32_t>(std::exchange(block.imageOffset.z, 0));
    block.imageSubresource.layerCount = std::exchange(block.imageExtent.depth, 1);
  }
  return block;
}

// Records the copy of the next block between the staging buffer and a resource. Returns its size.
uint64_t copyBlock(VkCommandBuffer commands, VkBuffer staging, const Resource& resource,
                   const frame::Image& image, uint64_t offset, bool toDevice) {
  const VkBufferImageCopy block = nextBlock(image, offset);
  VkImage handle = resource.image.get();
  if (toDevice) {
    vkCmdCopyBufferToImage(commands, staging, handle, VK_IMAGE_LAYOUT_GENERAL, 1, &block);
  } else {
    vkCmdCopyImageToBuffer(commands, handle, VK_IMAGE_LAYOUT_GENERAL, staging, 1, &block);
  }
  const VkExtent3D& extent = block.imageExtent;
  return image.format.texelBytes() * extent.width * extent.height * extent.depth *
         block.imageSubresource.layerCount;
}

uint64_t copyBlock(VkCommandBuffer commands, VkBuffer staging, const Resource& resource,
                   const frame::Buffer& buffer, uint64_t offset, bool toDevice) {
  const uint64_t start = buffer.offset + offset;
  const VkBufferCopy block{toDevice ? 0 : start, toDevice ? start : 0,
                           std::min(stagingBytes, buffer.bytes - offset)};
  VkBuffer handle = resource.buffer.get();
  vkCmdCopyBuffer(commands, toDevice ? staging : handle, toDevice ? handle : staging, 1, &block);
  return block.size;
}

}  // namespace

Stream::Stream(Context& context)
    : context_(context),
      pipelines_(std::make_unique<Pipelines>(context)),
      descriptors_(std::make_unique<Descriptors>(context)),
      commands_(std::make_unique<Commands>(context)),
      staging_(createStaging(context, stagingBytes)) {}

Stream::~Stream() = default;

void Stream::run(const frame::Command& command) {
  if (admit_ && !admit_(command)) return;
  if (!mustWait(command)) return execute(command);
  waiting_.push_back(command);
  if (waiting_.size() == mostPendingOperations) runWaiting();
}

bool Stream::compilesAhead() const {
  // A message of the validation layer must be laid to the case that caused it.
  return context_.options.compileThreads > 1 && !context_.options.validate;
}

bool Stream::mustWait(const frame::Command& command) {
  if (granularity_ || !compilesAhead()) return false;
  const auto* dispatch = std::get_if<frame::Dispatch>(&command.operation);
  if (dispatch) frame::requireComplete(*dispatch);
  return !waiting_.empty() || (dispatch && !pipelines_->has(*dispatch));
}

void Stream::runWaiting() {
  if (waiting_.empty()) return;
  const std::vector<frame::Command> commands = std::exchange(waiting_, {});
  compileAhead(commands);
  for (const frame::Command& command : commands) execute(command);
}

void Stream::execute(const frame::Command& command) {
  for (int i = 0; i < command.repeats; ++i)
    std::visit([&](const auto& operation) { execute(operation, command.label); },
               command.operation);
}

void Stream::run(const std::vector<frame::Command>& commands) {
  for (const frame::Command& command : commands) run(command);
}

void Stream::open(const frame::Label& label, std::string_view kernel, uint64_t bytes,
                  const KernelUsage& usage) {
  if (pendingOperations_ == mostPendingOperations ||
      pendingBytes_ > mostPendingBytes(context_.info))
    finish();
  ++pendingOperations_;
  pendingBytes_ += bytes;
  commands_->showLabel(label);
  if (!granularity_) return;
  if (!spanIsOpen_ || !continues(spans_.back(), label, kernel, *granularity_)) {
    commands_->writeTimestamp();
    spans_.push_back({label, std::string(kernel)});
    spanIsOpen_ = true;
  }
  spans_.back().bytes += bytes;
  spans_.back().usage.include(usage);
}

void Stream::endSpan() {
  if (std::exchange(spanIsOpen_, false)) commands_->writeTimestamp();
}

void Stream::compileAhead(const std::vector<frame::Command>& commands) {
  if (!compilesAhead()) return;
  std::vector<const frame::Dispatch*> dispatches;
  for (const frame::Command& command : commands) {
    if (const auto* dispatch = std::get_if<frame::Dispatch>(&command.operation))
      dispatches.push_back(dispatch);
  }
  pipelines_->compileAhead(dispatches);
}

void Stream::execute(const frame::Dispatch& dispatch, const frame::Label& label) {
  const glm::ivec3 mostGroups = context_.info.limits.groupCount;
  for (int axis = 0; axis < 3 && !dispatch.groupCounts.resource; ++axis) {
    if (dispatch.groups[axis] > mostGroups[axis]) {
      throw DeviceError("{} needs {} groups in a row, and maxComputeWorkGroupCount[{}] is {}",
                        dispatch.name, dispatch.groups[axis], axis, mostGroups[axis]);
    }
  }
  frame::requireComplete(dispatch);
  const Pipeline& pipeline = pipelines_->pipelineFor(dispatch);
  if (!descriptors_->hasRoomFor(dispatch, pipeline)) {
    finish();
    descriptors_->release();
  }
  open(label, dispatch.name, dispatch.bytes, pipeline.usage);

  const std::vector<VkDescriptorSet>& sets = descriptors_->setsFor(dispatch, pipeline);
  VkCommandBuffer buffer = commands_->buffer();
  vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle.get());
  vkCmdBindDescriptorSets(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout.get(), 0,
                          static_cast<uint32_t>(sets.size()), sets.data(), 0, nullptr);
  const auto push = [&](const std::vector<std::byte>& bytes) {
    vkCmdPushConstants(buffer, pipeline.layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       static_cast<uint32_t>(bytes.size()), bytes.data());
  };
  if (!dispatch.addresses.empty()) {
    push(withAddresses(dispatch.pushed, dispatch.addresses, context_));
  } else if (!dispatch.pushed.empty()) {
    push(dispatch.pushed);
  }
  if (dispatch.readsWrittenUniforms) commands_->uniformsBarrier();
  if (const frame::Buffer& counts = dispatch.groupCounts; counts.resource) {
    // The barrier after each dispatch does not cover the reading of counts.
    commands_->countsBarrier();
    vkCmdDispatchIndirect(buffer, context_.resource(counts).buffer.get(), counts.offset);
  } else {
    const glm::uvec3 groups(dispatch.groups);
    vkCmdDispatch(buffer, groups.x, groups.y, groups.z);
  }
  if (!dispatch.overlapsNext) commands_->computeBarrier();
}

void Stream::execute(const frame::Clear& clear, const frame::Label& label) {
  open(label, "clear", frame::bytesOf(clear.target));
  const Resource& target = context_.resource(clear.target);
  commands_->fullBarrier();
  if (const auto* image = std::get_if<frame::Image>(&clear.target)) {
    const VkClearColorValue colour{.uint32 = {clear.word, clear.word, clear.word, clear.word}};
    const VkImageSubresourceRange range = rangeOf(*image);
    vkCmdClearColorImage(commands_->buffer(), target.image.get(), VK_IMAGE_LAYOUT_GENERAL, &colour,
                         1, &range);
  } else {
    // Vulkan fills whole words, and each buffer has room for its last.
    const auto& range = std::get<frame::Buffer>(clear.target);
    vkCmdFillBuffer(commands_->buffer(), target.buffer.get(), range.offset,
                    (range.bytes + 3) / 4 * 4, clear.word);
  }
  commands_->fullBarrier();
}

void Stream::execute(const frame::Copy& copy, const frame::Label& label) {
  open(label, "copy", 2 * frame::bytesOf(copy.source));
  const Resource& source = context_.resource(copy.source);
  const Resource& target = context_.resource(copy.target);
  commands_->fullBarrier();
  if (const auto* image = std::get_if<frame::Image>(&copy.source)) {
    const glm::uvec3 size(image->size);
    const VkImageCopy whole{.srcSubresource = layersOf(*image),
                            .dstSubresource = layersOf(std::get<frame::Image>(copy.target)),
                            .extent = {size.x, size.y, size.z}};
    vkCmdCopyImage(commands_->buffer(), source.image.get(), VK_IMAGE_LAYOUT_GENERAL,
                   target.image.get(), VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
  } else {
    const auto& from = std::get<frame::Buffer>(copy.source);
    const VkBufferCopy range{from.offset, std::get<frame::Buffer>(copy.target).offset, from.bytes};
    vkCmdCopyBuffer(commands_->buffer(), source.buffer.get(), target.buffer.get(), 1, &range);
  }
  commands_->fullBarrier();
}

void Stream::execute(const frame::Update& update, const frame::Label& label) {
  open(label, "update", update.bytes.size());
  // Vulkan updates whole words.
  std::vector<std::byte> words = withAddresses(update.bytes, update.addresses, context_);
  words.resize((words.size() + 3) / 4 * 4);
  commands_->fullBarrier();
  vkCmdUpdateBuffer(commands_->buffer(), context_.resource(update.target).buffer.get(),
                    update.target.offset, words.size(), words.data());
  commands_->fullBarrier();
}

void Stream::initialize(const frame::View& view) {
  if (const auto* image = std::get_if<frame::Image>(&view)) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                       .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = context_.resource(view).image.get(),
                                       .subresourceRange = rangeOf(*image)};
    vkCmdPipelineBarrier(commands_->buffer(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
  }
  // No command that waits can know a new resource, so this may overtake them.
  execute(frame::Clear{view}, label_);
}

template <class Byte>
void Stream::transfer(frame::View view, std::span<Byte> host) {
  constexpr bool toDevice = std::is_const_v<Byte>;
  if (auto* buffer = std::get_if<frame::Buffer>(&view))
    buffer->bytes = std::min<uint64_t>(buffer->bytes, host.size());
  runWaiting();
  // The transfer is in no span.
  endSpan();
  for (uint64_t offset = 0; offset < host.size();) {
    const auto copyNext = [&](const auto& each) {
      return copyBlock(commands_->buffer(), staging_->buffer.get(), context_.resource(view), each,
                       offset, toDevice);
    };
    commands_->fullBarrier();
    const uint64_t block = std::visit(copyNext, view);
    commands_->fullBarrier();
    const uint64_t bytes = std::min(block, host.size() - offset);
    if constexpr (toDevice) std::memcpy(staging_->mapped, &host[offset], bytes);
    finish();
    if constexpr (!toDevice) std::memcpy(&host[offset], staging_->mapped, bytes);
    offset += block;
  }
}

void Stream::write(const frame::View& view, std::span<const std::byte> bytes) {
  transfer(view, bytes);
}

void Stream::read(const frame::View& view, std::span<std::byte> bytes) {
  transfer(view, bytes);
}

void Stream::finish() {
  if (deferredError_) std::rethrow_exception(std::exchange(deferredError_, nullptr));
  runWaiting();
  if (!commands_->isRecording()) return;
  endSpan();
  for (const double ms : commands_->submit()) {
    if (finishedSpans_ < spans_.size()) spans_[finishedSpans_++].ms = ms;
  }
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

void Stream::watched(const Watcher& admit, const std::function<void()>& work) {
  const ScopeExit stopWatching([&, outer = std::exchange(admit_, admit)] { admit_ = outer; });
  work();
}

void uploadFloats(Stream& stream, const frame::Image& image, std::span<const float> values) {
  if (!image.format.isHalf()) return stream.write(image, std::as_bytes(values));
  std::vector<uint16_t> halves(values.size());
  std::ranges::transform(values, halves.begin(), toHalf);
  stream.write(image, std::as_bytes(std::span(halves)));
}

std::vector<float> downloadFloats(Stream& stream, const frame::Image& image) {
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
