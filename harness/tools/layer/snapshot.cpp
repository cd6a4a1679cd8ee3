#include "layer/snapshot.hpp"

#include "layer/device.hpp"

namespace pyro::layer {
namespace {

constexpr const char* overLimit = "its data would pass the limit of a capture; see --limit";

}  // namespace

Snapshot::Snapshot(Device& device, const Kernel& kernel, const ComputeState& state,
                   const Launch& launch, uint64_t roomBytes)
    : device_(device), kernel_(kernel) {
  try {
    parts_ = partsOf(device, kernel, state, launch);
    VkDeviceSize end = 0;
    for (const Part& part : parts_.all) {
      const VkDeviceSize aligned = (part.bytes + 15) / 16 * 16;
      offsets_.push_back({end, end + aligned});
      end += aligned * (part.mayBeWritten ? 2 : 1);
    }
    if (end == 0) throw Refusal("it binds no buffer and no image");
    if (end > roomBytes) throw Refusal(overLimit);
    buffer_ = HostBuffer::make(device.next, device.physical, end);
    if (!buffer_) throw Refusal("the host has no memory for a copy of its data");
    device.copier.heldBytes += bytes_ = end;
  } catch (const Refusal& refusal) {
    refusal_ = refusal.what();
    parts_ = {};
  }
}

Snapshot::~Snapshot() {
  device_.copier.heldBytes -= bytes_;
  if (submissions_ == 0) device_.copier.takeAnother(kernel_);
}

void Snapshot::recordCopy(VkCommandBuffer twin, const Part& part, VkDeviceSize offset) const {
  const Next& next = device_.next;
  if (part.buffer) {
    const VkBufferCopy region{part.offset, offset, part.bytes};
    return next.vkCmdCopyBuffer(twin, part.buffer, buffer_->handle(), 1, &region);
  }
  const VkImageLayout readable =
      part.layout == VK_IMAGE_LAYOUT_GENERAL ? part.layout : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  const auto change = [&](VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
                                       .oldLayout = from,
                                       .newLayout = to,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = part.image,
                                       .subresourceRange = part.transitioned};
    if (from != to)
      next.vkCmdPipelineBarrier(twin, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                &barrier);
  };
  change(part.layout, readable);
  for (VkBufferImageCopy level : part.levels) {
    level.bufferOffset += offset;
    next.vkCmdCopyImageToBuffer(twin, part.image, readable, buffer_->handle(), 1, &level);
  }
  change(readable, part.layout);
}

void Snapshot::recordCopies(VkCommandBuffer twin, Moment moment) const {
  if (!buffer_) return;
  const Next& next = device_.next;
  barrierBeforeTransfers(next, twin, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  for (size_t i = 0; i < parts_.all.size(); ++i) {
    if (moment == Moment::before || parts_.all[i].mayBeWritten)
      recordCopy(twin, parts_.all[i], offsets_[i][static_cast<size_t>(moment)]);
  }
  // What follows must not overwrite the data while it is being copied.
  next.vkCmdPipelineBarrier(twin, VK_PIPELINE_STAGE_TRANSFER_BIT,
                            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 0,
                            nullptr);
}

bool Snapshot::isDue() {
  if (!device_.copier.hasBegun()) return false;
  ++submissions_;
  return submissions_ == 1 || (submissions_ == laterTurn && !device_.copier.takesFrame());
}

bool Snapshot::canRun() const {
  return !isRunning_ && std::ranges::none_of(parts_.all, [](const Part& each) {
    return withMemory(each.owner).empty();
  });
}

void Snapshot::noteSubmission(bool isWanted, bool runs) {
  const auto hasChanged = [](const BindingVersion& each) {
    return each.set->versionOf(each.binding) != each.version;
  };
  if (isWanted && refusal_.empty() && std::ranges::any_of(parts_.bindings, hasChanged))
    refusal_ = "its descriptors were updated after the dispatch was recorded";
  if (runs) {
    isRunning_ = true;
    for (const Part& part : parts_.all)
      std::ranges::move(withMemory(part.owner), std::back_inserter(inUse_));
    isWanted_ = isWanted;
  } else if (isWanted) {
    device_.spool.log({{"snapshot", kernel_.number},
                       {"refusal", "its data was destroyed or busy when it was to be copied"}});
  }
}

Json Snapshot::storeParts() const {
  const Spool& spool = device_.spool;
  if (spool.storedBytes() + bytes_ > spool.copying().limitBytes) throw Refusal(overLimit);
  const auto store = [&](std::string_view bytes) {
    const std::optional<std::string> name = spool.store(bytes);
    if (!name) throw Refusal("its data could not be written to the temporary folder");
    return *name;
  };
  Json line = parts_.description;
  const std::vector<uint32_t>& code = kernel_.shader.module->code;
  line["code"] =
      store({reinterpret_cast<const char*>(code.data()), code.size() * sizeof(uint32_t)});
  for (size_t i = 0; i < parts_.all.size(); ++i) {
    const Part& part = parts_.all[i];
    Json description = part.description;
    for (size_t moment = 0; moment < (part.mayBeWritten ? 2 : 1); ++moment) {
      char* data = buffer_->data() + offsets_[i][moment];
      for (size_t at = 0; part.startsWithBlue && at < part.bytes; at += 4)
        std::swap(data[at], data[at + 2]);
      description[moment == 0 ? "before" : "after"] = store({data, part.bytes});
    }
    line["parts"].push_back(description);
  }
  return line;
}

void Snapshot::finish(uint64_t call) {
  isRunning_ = false;
  inUse_.clear();
  if (!isWanted_) return;
  Json line;
  try {
    if (!refusal_.empty()) throw Refusal(refusal_);
    line = storeParts();
  } catch (const Refusal& refusal) {
    line = {{"snapshot", kernel_.number}, {"refusal", refusal.what()}};
  }
  line["call"] = call;
  device_.spool.log(line);
}

}  // namespace pyro::layer
