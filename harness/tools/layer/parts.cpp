#include "layer/parts.hpp"

#include <cstring>

#include "layer/device.hpp"
#include "layer/formats.hpp"
#include "layer/reach.hpp"

namespace pyro::layer {
namespace {

TexelFormat requireFormat(VkFormat format) {
  const std::optional<TexelFormat> known = texelFormatOf(format);
  if (!known)
    throw Refusal("it binds texels of VkFormat " + std::to_string(format) +
                  ", which a workload cannot have");
  return *known;
}

bool keepsChannels(const VkComponentMapping& mapping) {
  int own = VK_COMPONENT_SWIZZLE_R;
  for (const VkComponentSwizzle each : {mapping.r, mapping.g, mapping.b, mapping.a}) {
    if (each != own++ && each != VK_COMPONENT_SWIZZLE_IDENTITY) return false;
  }
  return true;
}

void requirePlain(const VkImageCreateInfo& image, const VkImageViewCreateInfo& view) {
  if ((image.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) == 0)
    throw Refusal(
        "it binds an image that cannot be copied: one that is shared, or an attachment of an "
        "imageless framebuffer");
  if (image.samples != VK_SAMPLE_COUNT_1_BIT) throw Refusal("it binds a multisampled image");
  if ((image.flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT) != 0)
    throw Refusal("it binds a compressed image");
  if ((image.imageType == VK_IMAGE_TYPE_3D) != (view.viewType == VK_IMAGE_VIEW_TYPE_3D))
    throw Refusal("it binds a slice of a 3D image");
  if (!keepsChannels(view.components)) throw Refusal("it binds a view that reorders channels");
}

Part imagePart(const std::shared_ptr<Image>& image, const VkImageViewCreateInfo& view,
               VkImageLayout layout) {
  const TexelFormat format = requireFormat(view.format);
  requirePlain(image->info, view);
  VkImageSubresourceRange range = view.subresourceRange;
  range.levelCount = std::min(range.levelCount, image->info.mipLevels - range.baseMipLevel);
  range.layerCount = std::min(range.layerCount, image->info.arrayLayers - range.baseArrayLayer);
  Part part{.owner = image,
            .image = image->handle,
            .layout = layout,
            .transitioned = range,
            .startsWithBlue = format.startsWithBlue};
  // The planes of an image change their layout together, unless each has memory of its own.
  if (range.aspectMask >= VK_IMAGE_ASPECT_PLANE_0_BIT &&
      (image->info.flags & VK_IMAGE_CREATE_DISJOINT_BIT) == 0)
    part.transitioned.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT;

  const VkExtent3D whole = sizeOfPlane(image->info, range.aspectMask);
  Json levels = Json::array();
  for (uint32_t mip = range.baseMipLevel; mip < range.baseMipLevel + range.levelCount; ++mip) {
    const VkExtent3D size{std::max(whole.width >> mip, 1U), std::max(whole.height >> mip, 1U),
                          std::max(whole.depth >> mip, 1U)};
    const VkDeviceSize bytes =
        VkDeviceSize{format.bytes} * size.width * size.height * size.depth * range.layerCount;
    part.levels.push_back(
        {.bufferOffset = part.bytes,
         .imageSubresource = {range.aspectMask, mip, range.baseArrayLayer, range.layerCount},
         .imageExtent = size});
    levels.push_back({part.bytes, bytes});
    part.bytes += (bytes + 15) / 16 * 16;
  }
  const VkExtent3D& first = part.levels.front().imageExtent;
  std::vector shape{first.depth, first.height, first.width};
  shape.erase(shape.begin(), shape.end() - 1 - image->info.imageType);
  part.description = {{"image", image->id},
                      {"plane", range.aspectMask},
                      {"format", format.name},
                      {"shape", shape},
                      {"mip", range.baseMipLevel},
                      {"levels", levels},
                      {"layer", range.baseArrayLayer},
                      {"layers", range.layerCount}};
  return part;
}

Part bufferPart(const std::shared_ptr<Buffer>& buffer, VkDeviceSize offset, VkDeviceSize bytes) {
  if (!buffer->canBeCopied) throw Refusal("it binds a buffer that cannot be copied");
  if (offset >= buffer->bytes) throw Refusal("it binds a range after the end of its buffer");
  bytes = std::min(bytes, buffer->bytes - offset);
  return {.description = {{"memory", buffer->memory},
                          {"offset", buffer->memoryOffset + offset},
                          {"bytes", bytes}},
          .bytes = bytes,
          .owner = buffer,
          .buffer = buffer->handle,
          .offset = offset};
}

class PartFinder {
 public:
  explicit PartFinder(const Device& device) : device_(device) {}

  void addBinding(const ComputeState& state, uint32_t set, uint32_t number) {
    const std::string name = "binding " + std::to_string(set) + ":" + std::to_string(number);
    const auto bound = state.sets.find(set);
    if (bound == state.sets.end() || !bound->second.set ||
        !bound->second.set->layout()->bindings.contains(number))
      throw Refusal(name + " comes from no descriptor set; descriptor buffers cannot be lifted");
    const SetLayout::Binding& declared = bound->second.set->layout()->bindings.at(number);
    Contents contents = bound->second.set->contentsOf(number);
    parts.bindings.push_back({bound->second.set, number, contents.version});
    contents.elements.resize(std::max(contents.elements.size(), declared.immutableSamplers.size()));
    Json elements = Json::array();
    for (Descriptor& each : contents.elements) {
      const size_t place = elements.size();
      if (place < declared.immutableSamplers.size()) {
        each.type = declared.type;
        each.sampler = declared.immutableSamplers[place];
      }
      const auto& offsets = bound->second.dynamicOffsets;
      if (offsets.contains(number) && place < offsets.at(number).size())
        each.range.offset += offsets.at(number)[place];
      elements.push_back(describe(each, declared));
    }
    if (std::ranges::all_of(elements, &Json::is_null))
      throw Refusal(name + " holds no buffer, image or sampler when the dispatch is recorded");
    parts.description["bindings"].push_back(
        {{"set", set}, {"binding", number}, {"elements", elements}});
  }

  // What lies behind an address is taken to go on to the end of its buffer.
  void addAddressesIn(const std::vector<uint8_t>& pushed) {
    for (size_t offset = 0; offset + sizeof(VkDeviceAddress) <= pushed.size(); offset += 4) {
      VkDeviceAddress address = 0;
      std::memcpy(&address, &pushed[offset], sizeof(address));
      std::shared_ptr<Buffer> longest;
      device_.resources.buffers.forEach([&](const std::shared_ptr<Buffer>& each) {
        if (each->address != 0 && address - each->address < each->bytes &&
            !withMemory(each).empty() &&
            (!longest || each->address + each->bytes > longest->address + longest->bytes))
          longest = each;
      });
      if (longest)
        parts.description["addresses"].push_back(
            {offset, add(bufferPart(longest, address - longest->address, VK_WHOLE_SIZE), true)});
    }
  }

  Json addRange(const BufferRange& range, bool mayBeWritten) {
    const auto buffer = range.buffer.lock();
    if (withMemory(buffer).empty()) return nullptr;
    VkDeviceSize bytes = std::min(range.bytes, buffer->bytes - range.offset);
    if (range.format != VK_FORMAT_UNDEFINED) bytes -= bytes % requireFormat(range.format).bytes;
    return add(bufferPart(buffer, range.offset, bytes), mayBeWritten);
  }

  Parts parts;

 private:
  size_t add(Part part, bool mayBeWritten) {
    const auto same = std::ranges::find(parts.all, part.description, &Part::description);
    const auto place = static_cast<size_t>(same - parts.all.begin());
    if (same == parts.all.end()) parts.all.push_back(std::move(part));
    parts.all[place].mayBeWritten |= mayBeWritten;
    return place;
  }

  Json addImage(const Descriptor& descriptor, const SetLayout::Binding& declared) {
    const auto view = descriptor.view.lock();
    if (!view) return nullptr;
    const auto image = view->image.lock();
    if (!image && !declared.mayBePartial) throw Refusal("it binds an image of a swapchain");
    if (withMemory(image).empty()) return nullptr;
    // A stale element may be in another layout, and a wrong transition would destroy its texels.
    if (declared.mayBePartial && descriptor.layout != VK_IMAGE_LAYOUT_GENERAL)
      throw Refusal("it binds images that may be stale, in a partially bound array");
    return add(imagePart(image, view->info, descriptor.layout),
               descriptor.type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
  }

  // Null for an element that is empty or stale.
  Json describe(const Descriptor& descriptor, const SetLayout::Binding& declared) {
    const VkDescriptorType type = descriptor.type;
    Json element;
    if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
      if (!descriptor.sampler) return nullptr;
      if (descriptor.sampler->words.empty())
        throw Refusal("it binds a sampler that a workload cannot have, such as one that compares");
      element["sampler"] = descriptor.sampler->words;
      if (type == VK_DESCRIPTOR_TYPE_SAMPLER) return element;
    }
    const bool stores = type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER ||
                        type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
                        type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    element["part"] = type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? addImage(descriptor, declared)
                                                               : addRange(descriptor.range, stores);
    if (element["part"].is_null()) return nullptr;
    if (descriptor.range.format != VK_FORMAT_UNDEFINED)
      element["format"] = requireFormat(descriptor.range.format).name;
    return element;
  }

  const Device& device_;
};

}  // namespace

std::vector<std::shared_ptr<Copyable>> withMemory(const std::weak_ptr<Copyable>& object) {
  std::vector all{ifAlive(object)};
  if (!all.front()) return {};
  for (const std::weak_ptr<Copyable>& memory : std::vector(all.front()->memories)) {
    if (!all.emplace_back(ifAlive(memory))) return {};
  }
  return all;
}

Parts partsOf(const Device& device, const Kernel& kernel, const ComputeState& state,
              const Launch& launch) {
  const Shader& shader = kernel.shader;
  if (!shader.module->isSpirv) throw Refusal("the program gave the driver a binary, and no SPIR-V");
  if (launch.hasBase) throw Refusal("its first group is not the one at 0");
  PartFinder finder(device);
  finder.parts.description = {{"snapshot", kernel.number},
                              {"constants", shader.constants},
                              {"subgroup_size", shader.subgroupSize},
                              {"robust", shader.isRobust},
                              {"groups", launch.groups},
                              {"pushed", state.pushed},
                              {"bindings", Json::array()},
                              {"addresses", Json::array()}};
  const Reach reach = reachOf(shader.module->code, shader.entry);
  for (const auto& [set, binding] : reach.slots) finder.addBinding(state, set, binding);
  if (reach.takesAddresses) finder.addAddressesIn(state.pushed);
  if (launch.counts) finder.parts.description["counts"] = finder.addRange(*launch.counts, false);
  return std::move(finder.parts);
}

}  // namespace pyro::layer
