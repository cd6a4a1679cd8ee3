#include "gpu/descriptors.hpp"

#include "base/error.hpp"
#include "frame/binder.hpp"

namespace pyro::gpu {
namespace {

constexpr uint32_t mostSets = 1024;
// The pool has this many of each kind.
constexpr uint32_t mostDescriptors = 16 * mostSets;

size_t descriptorsOf(const frame::Dispatch& dispatch) {
  size_t count = 0;
  for (const shader::Declaration& each : dispatch.module->interface.declarations)
    count += dispatch.bindings.countOf(each);
  return count;
}

// Adds the numbers that tell this binding from any other.
void describe(const frame::Binding& binding, std::vector<uint64_t>& key) {
  const auto add = [&](auto... numbers) { (key.push_back(static_cast<uint64_t>(numbers)), ...); };
  if (const auto* buffer = std::get_if<frame::Buffer>(&binding.view)) {
    add(buffer->resource, buffer->bytes, buffer->offset, buffer->format.channels,
        buffer->format.type);
  } else {
    const auto& image = std::get<frame::Image>(binding.view);
    add(image.resource, image.firstMip << 8U | image.mips,
        uint64_t{image.firstLayer} << 32U | image.layers);
  }
  add(binding.sampling ? binding.sampling->key() : UINT64_MAX);
}

Owned<VkSampler> createSampler(const Context& context, frame::Sampling sampling) {
  using frame::Filter;
  const Filter filter = sampling.filter;
  const auto wrapAlong = [&](size_t axis) {
    return std::array{
        VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
        VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
        VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER}[static_cast<size_t>(sampling.wraps[axis])];
  };
  const VkSamplerReductionModeCreateInfo reduction{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
      .reductionMode =
          filter == Filter::lowest ? VK_SAMPLER_REDUCTION_MODE_MIN : VK_SAMPLER_REDUCTION_MODE_MAX};
  const VkFilter kind = filter == Filter::nearest ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
  const VkSamplerCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .pNext = sampling.reduces() ? &reduction : nullptr,
      .magFilter = kind,
      .minFilter = kind,
      .mipmapMode =
          sampling.blendsMips ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .addressModeU = wrapAlong(0),
      .addressModeV = wrapAlong(1),
      .addressModeW = wrapAlong(2),
      .anisotropyEnable = sampling.anisotropy > 1,
      .maxAnisotropy = static_cast<float>(sampling.anisotropy),
      .maxLod = sampling.countsTexels ? 0 : VK_LOD_CLAMP_NONE,
      .borderColor =
          std::array{VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK,
                     VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE}[static_cast<size_t>(sampling.border)],
      .unnormalizedCoordinates = sampling.countsTexels};
  return create(context, vkCreateSampler, vkDestroySampler, info, "create a sampler");
}

// The declaration says whether the layers are an array, a cube or just one.
VkImageView imageViewFor(const Context& context, const frame::Image& image,
                         const shader::Declaration& declared) {
  const std::array plain{VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_3D,
                         VK_IMAGE_VIEW_TYPE_CUBE};
  const std::array layered{VK_IMAGE_VIEW_TYPE_1D_ARRAY, VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                           VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY};
  const VkImageViewType type =
      (declared.hasLayers ? layered : plain)
          .at(declared.isCube ? 3 : static_cast<size_t>(image.dimensions - 1));
  const Resource& resource = context.resource(image);
  Owned<VkImageView>& view =
      resource.views[{type, image.firstMip, image.mips, image.firstLayer, image.layers}];
  const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = resource.image.get(),
                                   .viewType = type,
                                   .format = vulkanFormatOf(image.format),
                                   .subresourceRange = rangeOf(image)};
  if (!view.get())
    view = create(context, vkCreateImageView, vkDestroyImageView, info, "create a view");
  return view.get();
}

}  // namespace

Descriptors::Descriptors(const Context& context) : context_(context) {
  std::vector<VkDescriptorPoolSize> sizes;
  for (int kind = 0; kind <= static_cast<int>(shader::Kind::sampler); ++kind)
    sizes.push_back({descriptorTypeOf(static_cast<shader::Kind>(kind)), mostDescriptors});
  const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = mostSets,
                                        .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                        .pPoolSizes = sizes.data()};
  pool_ = create(context, vkCreateDescriptorPool, vkDestroyDescriptorPool, info,
                 "create a descriptor pool");
}

bool Descriptors::hasRoomFor(const frame::Dispatch& dispatch, const Pipeline& pipeline) const {
  return usedSets_ + pipeline.setLayouts.size() <= mostSets &&
         usedDescriptors_ + descriptorsOf(dispatch) <= mostDescriptors;
}

const std::vector<VkDescriptorSet>& Descriptors::setsFor(const frame::Dispatch& dispatch,
                                                         const Pipeline& pipeline) {
  sought_.first = &pipeline;
  sought_.second.clear();
  const shader::Interface& interface = dispatch.module->interface;
  dispatch.bindings.forEachSlot(interface, [&](const shader::Declaration&, shader::Slot slot) {
    describe(dispatch.bindings.at(slot), sought_.second);
  });
  if (const auto known = written_.find(sought_); known != written_.end()) return known->second;

  std::vector<VkDescriptorSet> sets;
  for (const Owned<VkDescriptorSetLayout>& layout : pipeline.setLayouts) {
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool_.get(),
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layout.get()};
    check(vkAllocateDescriptorSets(context_.device, &info, &sets.emplace_back()),
          "allocate descriptors");
  }
  usedSets_ += sets.size();
  usedDescriptors_ += descriptorsOf(dispatch);
  dispatch.bindings.forEachSlot(interface,
                                [&](const shader::Declaration& declared, shader::Slot slot) {
                                  write(sets[slot.set], declared, slot, dispatch);
                                });
  return written_[sought_] = sets;
}

void Descriptors::write(VkDescriptorSet set, const shader::Declaration& declared, shader::Slot slot,
                        const frame::Dispatch& dispatch) {
  const Limits& limits = context_.info.limits;
  const auto& [view, sampling] = dispatch.bindings.at(slot);
  VkDescriptorImageInfo imageInfo{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  VkDescriptorBufferInfo bufferInfo{};
  VkBufferView texels = VK_NULL_HANDLE;
  if (declared.kind == shader::Kind::sampler) {
    imageInfo.sampler = samplerFor(sampling.value_or(frame::Sampling::named(declared.name())));
  } else if (const auto* image = std::get_if<frame::Image>(&view)) {
    frame::Sampling how = sampling.value_or(frame::Sampling{});
    // A kernel may be given such a sampler, and do without it where the device has none.
    if (how.reduces() && !context_.info.minMaxFormats.contains(image->format))
      how.filter = frame::Filter::linear;
    if (!how.reduces() && !limits.filters(image->format)) {
      how.filter = frame::Filter::nearest;
      how.blendsMips = false;
    }
    imageInfo.sampler = samplerFor(how);
    imageInfo.imageView = imageViewFor(context_, *image, declared);
  } else if (const auto& buffer = std::get<frame::Buffer>(view); declared.isTexelBuffer()) {
    texels = texelViewFor(buffer, declared, dispatch);
  } else {
    // A driver takes such a range without complaint, and then reads and writes the wrong bytes.
    if (buffer.bytes > limits.bufferRange)
      throw DeviceError("{} was given a buffer of {} bytes; maxStorageBufferRange is {}",
                        dispatch.name, buffer.bytes, limits.bufferRange);
    bufferInfo = {context_.resource(view).buffer.get(), buffer.offset, buffer.bytes};
  }
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .dstBinding = slot.binding,
                                   .dstArrayElement = slot.element,
                                   .descriptorCount = 1,
                                   .descriptorType = descriptorTypeOf(declared.kind),
                                   .pImageInfo = &imageInfo,
                                   .pBufferInfo = &bufferInfo,
                                   .pTexelBufferView = &texels};
  vkUpdateDescriptorSets(context_.device, 1, &write, 0, nullptr);
}

VkBufferView Descriptors::texelViewFor(const frame::Buffer& buffer,
                                       const shader::Declaration& declared,
                                       const frame::Dispatch& dispatch) {
  const shader::Format format = frame::texelFormatOf(buffer, declared, dispatch.module->interface);
  const uint64_t count = buffer.bytes / format.texelBytes();
  const VkBufferViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = context_.resource(buffer).buffer.get(),
                                    .format = vulkanFormatOf(format),
                                    .offset = buffer.offset,
                                    .range = count * format.texelBytes()};
  return texelViews_
      .emplace_back(
          create(context_, vkCreateBufferView, vkDestroyBufferView, info, "create a view"))
      .get();
}

VkSampler Descriptors::samplerFor(frame::Sampling sampling) {
  const auto [entry, added] = samplers_.try_emplace(sampling.key());
  if (added) entry->second = createSampler(context_, sampling);
  return entry->second.get();
}

void Descriptors::release() {
  vkResetDescriptorPool(context_.device, pool_.get(), 0);
  written_.clear();
  texelViews_.clear();
  usedSets_ = usedDescriptors_ = 0;
}

}  // namespace pyro::gpu
