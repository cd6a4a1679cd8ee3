// The ways in which a program gives data to a shader.

#include <array>
#include <cmath>
#include <cstring>

#include "scenes.hpp"

namespace guest {
namespace {

constexpr auto compute = VK_PIPELINE_BIND_POINT_COMPUTE;
constexpr auto storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

VkDescriptorSetLayoutBinding binding(uint32_t number, VkDescriptorType type, uint32_t count = 1,
                                     const VkSampler* sampler = nullptr) {
  return {number, type, count, VK_SHADER_STAGE_COMPUTE_BIT, sampler};
}

Buffer runOnce(Gpu& gpu, const Kernel& kernel, VkDescriptorSet set, const Buffer& result) {
  gpu.run([&](VkCommandBuffer commands) { dispatch(commands, kernel, set); });
  return result;
}

// Its two infos lie in the opposite order, with a gap between them.
struct TemplateData {
  VkDescriptorBufferInfo y;
  uint64_t gap;
  VkDescriptorBufferInfo x;
};

VkDescriptorUpdateTemplate templateFor(Gpu& gpu, const Kernel& kernel,
                                       VkDescriptorUpdateTemplateType type) {
  const std::array<VkDescriptorUpdateTemplateEntry, 2> entries{
      {{0, 0, 1, storage, offsetof(TemplateData, x)},
       {1, 0, 1, storage, offsetof(TemplateData, y)}}};
  return gpu.make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                  {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 2,
                   entries.data(), type, kernel.setLayout, compute, kernel.layout});
}

Buffer updateTemplate(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("update_template");
  const Buffer y = gpu.buffer(length);
  const TemplateData data{y.whole(), 0, gpu.buffer(length).whole()};
  VkDescriptorSet first = gpu.emptySet(kernel);
  vkUpdateDescriptorSetWithTemplate(
      gpu.device, first,
      templateFor(gpu, kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET), &data);
  const VkCopyDescriptorSet copy{.sType = VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET,
                                 .srcSet = first,
                                 .dstSet = gpu.emptySet(kernel),
                                 .descriptorCount = 2};
  vkUpdateDescriptorSets(gpu.device, 0, nullptr, 1, &copy);
  return runOnce(gpu, kernel, copy.dstSet, y);
}

// A second push replaces only the input.
Buffer pushDescriptors(Gpu& gpu) {
  const Kernel kernel = gpu.kernel(
      "push_descriptors", {.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR});
  const Buffer y = gpu.buffer(length);
  const TemplateData data{y.whole(), 0, gpu.buffer(length).whole()};
  const VkDescriptorBufferInfo other = gpu.buffer(length).whole();
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .descriptorCount = 1,
                                   .descriptorType = storage,
                                   .pBufferInfo = &other};
  gpu.run([&](VkCommandBuffer commands) {
    gpu.function<PFN_vkCmdPushDescriptorSetWithTemplateKHR>(
        "vkCmdPushDescriptorSetWithTemplateKHR")(
        commands, templateFor(gpu, kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR),
        kernel.layout, 0, &data);
    gpu.function<PFN_vkCmdPushDescriptorSetKHR>("vkCmdPushDescriptorSetKHR")(
        commands, compute, kernel.layout, 0, 1, &write);
    dispatch(commands, kernel, nullptr);
  });
  return y;
}

Buffer dynamicOffsets(Gpu& gpu) {
  constexpr auto dynamic = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  const Kernel kernel =
      gpu.kernel("dynamic_offsets", {.bindings = {binding(1, dynamic), binding(0, dynamic)}});
  const Buffer both = gpu.buffer(4 * size_t{length});
  const VkDescriptorBufferInfo range{both.handle, 256, length * sizeof(float)};
  VkDescriptorSet set = gpu.set(kernel, {range, range}, dynamic);
  const std::array<uint32_t, 2> offsets{8192, 512};
  gpu.run([&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, compute, kernel.layout, 0, 1, &set, 2, offsets.data());
    dispatch(commands, kernel, nullptr);
  });
  return both;
}

Buffer descriptorArray(Gpu& gpu) {
  const Kernel kernel =
      gpu.kernel("descriptor_array", {"array", {binding(0, storage, 3), binding(1, storage)}});
  const Buffer y = gpu.buffer(length);
  const auto input = [&] { return gpu.buffer(length).whole(); };
  return runOnce(gpu, kernel, gpu.set(kernel, {input(), input(), input(), y.whole()}), y);
}

// Two VkBuffers share memory. The shader writes through one, and reads that back through the other.
Buffer overlap(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("overlap", {"overlap"});
  const Buffer first = gpu.buffer(length + 64);
  return runOnce(gpu, kernel, gpu.set(kernel, {first.whole(), gpu.alias(first, 64).whole()}),
                 first);
}

Buffer throughAddresses(Gpu& gpu, const std::string& shader, VkDeviceAddress input) {
  const Kernel kernel = gpu.kernel(shader, {shader, {}});
  const Buffer y = gpu.buffer(length);
  const std::array addresses{input, gpu.addressOf(y)};
  gpu.run([&](VkCommandBuffer commands) {
    vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, sizeof(Pushed),
                       sizeof(addresses), addresses.data());
    dispatch(commands, kernel, nullptr);
  });
  return y;
}

Buffer addresses(Gpu& gpu) {
  return throughAddresses(gpu, "addresses", gpu.addressOf(gpu.buffer(length + 16)) + 64);
}

Buffer addressInBuffer(Gpu& gpu) {
  const Buffer table = gpu.buffer(4);
  const VkDeviceAddress input = gpu.addressOf(gpu.buffer(length));
  std::memcpy(table.values.data(), &input, sizeof(input));
  return throughAddresses(gpu, "address_in_buffer", gpu.addressOf(table));
}

// The counts are written by a transfer within the same command buffer.
Buffer indirect(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("indirect");
  const Buffer y = gpu.buffer(length);
  const Buffer counts = gpu.buffer(8);
  VkDescriptorSet set = gpu.set(kernel, {gpu.buffer(length).whole(), y.whole()});
  gpu.run([&](VkCommandBuffer commands) {
    const VkDispatchIndirectCommand groups{5, 1, 1};
    vkCmdUpdateBuffer(commands, counts.handle, 16, sizeof(groups), &groups);
    barrier(commands);
    dispatch(commands, kernel, set, {.count = 0});
    const Pushed pushed;
    vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 8, &pushed);
    vkCmdDispatchIndirect(commands, counts.handle, 16);
    barrier(commands);
  });
  return y;
}

void transition(VkCommandBuffer commands, const Image& image, VkImageLayout from,
                VkImageLayout to) {
  const VkImageMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = from,
      .newLayout = to,
      .image = image.handle,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, 1}};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

// A sampled image whose mip levels have other colours, an immutable sampler, a storage image, a
// texel buffer and a uniform block.
Buffer withImages(Gpu& gpu, const std::string& name, VkFormat format) {
  VkSampler sampler = gpu.make(vkCreateSampler, vkDestroySampler,
                               {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = VK_FILTER_LINEAR,
                                .minFilter = VK_FILTER_LINEAR,
                                .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                .maxLod = VK_LOD_CLAMP_NONE,
                                .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE});
  const std::array types{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                         VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                         VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, storage};
  KernelOptions options{"images", {}};
  for (uint32_t i = 0; i < types.size(); ++i)
    options.bindings.push_back(binding(i, types[i], 1, i == 0 ? &sampler : nullptr));
  const Kernel kernel = gpu.kernel(name, options);
  const Image sampled =
      gpu.image(format, 8, 3, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  const Image stored = gpu.image(VK_FORMAT_R16G16B16A16_SFLOAT, 32, 1, VK_IMAGE_USAGE_STORAGE_BIT);
  VkBufferView texels =
      gpu.make(vkCreateBufferView, vkDestroyBufferView,
               {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0,
                gpu.buffer(length + 64).handle, VK_FORMAT_R8G8B8A8_UNORM, 256, VK_WHOLE_SIZE});
  const Buffer y = gpu.buffer(length);
  const std::array<VkDescriptorImageInfo, 2> images{
      {{nullptr, sampled.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL},
       {nullptr, stored.view, VK_IMAGE_LAYOUT_GENERAL}}};
  const std::array buffers{gpu.buffer(4).whole(), y.whole()};
  VkDescriptorSet set = gpu.emptySet(kernel);
  for (uint32_t i = 0; i < types.size(); ++i) {
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     nullptr,
                                     set,
                                     i,
                                     0,
                                     1,
                                     types[i],
                                     &images[i % 2],
                                     &buffers[(i + 1) % 2],
                                     &texels};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
  }
  gpu.run([&](VkCommandBuffer commands) {
    transition(commands, stored, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    transition(commands, sampled, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    for (uint32_t mip = 0; mip < 3; ++mip) {
      const VkClearColorValue colour{{0.9F / static_cast<float>(mip * mip + 1), 0.5F, 0.1F, 1}};
      const VkImageSubresourceRange level{VK_IMAGE_ASPECT_COLOR_BIT, mip, 1, 0, 1};
      vkCmdClearColorImage(commands, sampled.handle, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, &colour,
                           1, &level);
    }
    transition(commands, sampled, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
               VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    dispatch(commands, kernel, set);
    dispatch(commands, kernel, set);
  });
  return y;
}

// The shader does not use the third binding, whose buffer is gone.
Buffer staleDescriptor(Gpu& gpu) {
  const Kernel kernel =
      gpu.kernel("stale_descriptor",
                 {.bindings = {binding(0, storage), binding(1, storage), binding(2, storage)}});
  const Buffer y = gpu.buffer(length);
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = 64,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  VkBuffer doomed = VK_NULL_HANDLE;
  check(vkCreateBuffer(gpu.device, &info, nullptr, &doomed));
  check(vkBindBufferMemory(gpu.device, doomed, gpu.buffer(length).memory, 0));
  VkDescriptorSet set = gpu.set(kernel, {gpu.buffer(length).whole(), y.whole(), {doomed, 0, 64}});
  vkDestroyBuffer(gpu.device, doomed, nullptr);
  return runOnce(gpu, kernel, set, y);
}

// From the second call on, the output holds the results already. Its end is never written, and
// holds NaN and other stale numbers.
Buffer steadyOutput(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("steady_output", {"scale"});
  const Buffer y = gpu.buffer(length + 64);
  y.values.back() = NAN;
  VkDescriptorSet set = gpu.set(kernel, {gpu.buffer(length).whole(), y.whole()});
  for (int turn = 0; turn < 10; ++turn) runOnce(gpu, kernel, set, y);
  return y;
}

// From the second call on, one member of each struct is stored again with what it holds already.
Buffer steadyMember(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("steady_member", {"members"});
  const Buffer bodies = gpu.buffer(3 * size_t{length});
  VkDescriptorSet set = gpu.set(kernel, {bodies.whole(), bodies.whole()});
  for (int turn = 0; turn < 10; ++turn) runOnce(gpu, kernel, set, bodies);
  return bodies;
}

// The push constants also have the address of a buffer that the shader never reaches. The program
// frees that while the work waits for a semaphore.
Buffer freedInFlight(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("freed_in_flight", {"addresses", {}});
  const Buffer y = gpu.buffer(length);
  const Buffer x = gpu.buffer(length);
  VkSemaphore semaphore = gpu.timeline();
  VkCommandBuffer commands = gpu.commands();
  const std::array addresses{gpu.addressOf(x), gpu.addressOf(y),
                             gpu.addressOf(gpu.buffer(1 << 20))};
  begin(commands);
  vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, sizeof(Pushed),
                     sizeof(addresses), addresses.data());
  dispatch(commands, kernel, nullptr);
  check(vkEndCommandBuffer(commands));
  gpu.submitAfter(commands, semaphore, 1);
  gpu.destroyLast(2);
  gpu.signalAndWait(semaphore, 1, 2);
  return y;
}

// The shader stores an address, which no replay can get again.
Buffer unrepeatable(Gpu& gpu) {
  throughAddresses(gpu, "unrepeatable", gpu.addressOf(gpu.buffer(length)));
  return gpu.buffer(length);
}

// The functions and the structure are newer than Debian 12's headers.
Buffer shaderObject(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("");
  const Buffer y = gpu.buffer(length);
  const std::vector<uint32_t> code = codeOf("axpy");
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 32};
  const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
  const struct {
    uint32_t type;
    const void* next;
    std::array<uint32_t, 4> flagsStagesAndCodeType;
    size_t bytes;
    const void* code;
    const char* entry;
    uint32_t setCount;
    const VkDescriptorSetLayout* sets;
    uint32_t rangeCount;
    const VkPushConstantRange* ranges;
    const void* constants;
  } info{1000482002,        nullptr, {0, stage, 0, 1}, code.size() * 4, code.data(), "main", 1,
         &kernel.setLayout, 1,       &range,           nullptr};
  void* shader = nullptr;
  check(gpu.function<VkResult (*)(VkDevice, uint32_t, const void*, const void*, void**)>(
      "vkCreateShadersEXT")(gpu.device, 1, &info, nullptr, &shader));
  VkDescriptorSet set = gpu.set(kernel, {gpu.buffer(length).whole(), y.whole()});
  gpu.run([&](VkCommandBuffer commands) {
    gpu.function<void (*)(VkCommandBuffer, uint32_t, const void*, void**)>("vkCmdBindShadersEXT")(
        commands, 1, &stage, &shader);
    // These two are Vulkan 1.4's ways to bind a set and to push constants.
    const struct {
      uint32_t type;
      const void* next;
      VkShaderStageFlags stages;
      VkPipelineLayout layout;
      std::array<uint32_t, 2> firstAndCount;
      const VkDescriptorSet* sets;
      std::array<uint64_t, 2> noOffsets;
    } sets{1000545003, nullptr, stage, kernel.layout, {0, 1}, &set, {}};
    gpu.function<void (*)(VkCommandBuffer, const void*)>("vkCmdBindDescriptorSets2")(commands,
                                                                                     &sets);
    const Pushed pushed;
    const struct {
      uint32_t type;
      const void* next;
      VkPipelineLayout layout;
      std::array<uint32_t, 3> stagesOffsetAndSize;
      const void* values;
    } constants{1000545004, nullptr, kernel.layout, {stage, 0, sizeof(pushed)}, &pushed};
    gpu.function<void (*)(VkCommandBuffer, const void*)>("vkCmdPushConstants2")(commands,
                                                                                &constants);
    vkCmdDispatch(commands, length / 64, 1, 1);
    barrier(commands);
  });
  gpu.function<void (*)(VkDevice, void*, const void*)>("vkDestroyShaderEXT")(gpu.device, shader,
                                                                             nullptr);
  return y;
}

}  // namespace

Scenes bindingScenes() {
  return {{"update_template", updateTemplate},
          {"push_descriptors", pushDescriptors},
          {"dynamic_offsets", dynamicOffsets},
          {"descriptor_array", descriptorArray},
          {"overlap", overlap},
          {"addresses", addresses},
          {"address_in_buffer", addressInBuffer},
          {"indirect", indirect},
          {"images", [](Gpu& gpu) { return withImages(gpu, "images", VK_FORMAT_B8G8R8A8_UNORM); }},
          {"srgb", [](Gpu& gpu) { return withImages(gpu, "srgb", VK_FORMAT_R8G8B8A8_SRGB); }},
          {"stale_descriptor", staleDescriptor},
          {"steady_output", steadyOutput},
          {"steady_member", steadyMember},
          {"freed_in_flight", freedInFlight},
          {"unrepeatable", unrepeatable},
          {"shader_object", shaderObject}};
}

}  // namespace guest
