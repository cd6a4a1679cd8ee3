#include "gpu.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace guest {

void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("VkResult " + std::to_string(result));
}

uint32_t setting(const char* name, uint32_t standard) {
  const char* text = std::getenv(name);
  return text ? static_cast<uint32_t>(std::stoul(text)) : standard;
}

Gpu::Gpu() {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
      .apiVersion = VK_MAKE_API_VERSION(0, 1, setting("MINOR", 3), 0)};
  const char* labels = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &labels};
  check(vkCreateInstance(&info, nullptr, &instance));
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(instance, &count, &physical);
  openDevice();
}

void Gpu::openDevice() {
  uint32_t count = 1;
  VkQueueFamilyProperties family{};
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, &family);
  queues.resize(std::min(family.queueCount, 2U));
  const std::array priorities{1.0F, 1.0F};
  const VkDeviceQueueCreateInfo queueInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = static_cast<uint32_t>(queues.size()),
                                          .pQueuePriorities = priorities.data()};
  // It is a VkPhysicalDeviceShaderObjectFeaturesEXT, which has the same members.
  VkPhysicalDeviceSynchronization2Features shaderObjects{static_cast<VkStructureType>(1000482000),
                                                         nullptr, VK_TRUE};
  const bool hasShaderObjects = setting("SHADER_OBJECTS", 0) != 0;
  VkPhysicalDeviceVulkan13Features of13{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .pNext = hasShaderObjects ? &shaderObjects : nullptr,
      .synchronization2 = VK_TRUE,
      .maintenance4 = VK_TRUE};
  const VkPhysicalDeviceVulkan12Features of12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &of13,
      .timelineSemaphore = VK_TRUE,
      .bufferDeviceAddress = VK_TRUE};
  const std::array extensions{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, "VK_EXT_shader_object"};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &of12,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queueInfo,
                                .enabledExtensionCount = hasShaderObjects ? 2U : 1U,
                                .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(physical, &info, nullptr, &device));
  for (uint32_t i = 0; i < queues.size(); ++i) vkGetDeviceQueue(device, 0, i, &queues[i]);
}

Gpu::~Gpu() {
  vkDeviceWaitIdle(device);
  destroyLast(endings_.size());
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

void Gpu::destroyLast(size_t count) {
  for (; count > 0; --count, endings_.pop_back()) endings_.back()();
}

void Gpu::atEnd(std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  endings_.push_back(std::move(action));
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) {
  VkPhysicalDeviceMemoryProperties all{};
  vkGetPhysicalDeviceMemoryProperties(physical, &all);
  uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1U) == 0 ||
         (all.memoryTypes[type].propertyFlags & wanted) != wanted)
    ++type;
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  return make(vkAllocateMemory, vkFreeMemory,
              {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
}

// None can be the source of a copy, unless the layer makes it so.
VkBuffer Gpu::bufferOf(size_t count) {
  return make(
      vkCreateBuffer, vkDestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
       .size = count * sizeof(float),
       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
}

Buffer Gpu::buffer(size_t count) {
  VkBuffer handle = bufferOf(count);
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, handle, &needs);
  VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, handle, memory, 0));
  void* mapped = nullptr;
  check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  const std::span values(static_cast<float*>(mapped), count);
  for (float& value : values) {
    seed_ = seed_ * 1664525 + 1013904223;
    value = static_cast<float>(seed_ >> 8U) * 0x1p-24F;
  }
  return {handle, memory, values};
}

Buffer Gpu::alias(const Buffer& other, size_t first) {
  VkBuffer handle = bufferOf(other.values.size() - first);
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, handle, &needs);
  check(vkBindBufferMemory(device, handle, other.memory, first * sizeof(float)));
  return {handle, other.memory, other.values.subspan(first)};
}

VkDeviceAddress Gpu::addressOf(const Buffer& buffer) const {
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                       buffer.handle};
  return vkGetBufferDeviceAddress(device, &info);
}

Image Gpu::image(VkFormat format, uint32_t side, uint32_t mips, VkImageUsageFlags usage) {
  VkImage handle = make(vkCreateImage, vkDestroyImage,
                        {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                         .imageType = VK_IMAGE_TYPE_2D,
                         .format = format,
                         .extent = {side, side, 1},
                         .mipLevels = mips,
                         .arrayLayers = 1,
                         .samples = VK_SAMPLE_COUNT_1_BIT,
                         .usage = usage});
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device, handle, &needs);
  check(vkBindImageMemory(device, handle, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  return {
      handle,
      make(vkCreateImageView, vkDestroyImageView,
           {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
            .image = handle,
            .viewType = VK_IMAGE_VIEW_TYPE_2D,
            .format = format,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, 1}})};
}

std::vector<uint32_t> codeOf(const std::string& shader) {
  const auto path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / (shader + ".spv");
  std::vector<uint32_t> code(std::filesystem::file_size(path) / sizeof(uint32_t));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(code.data()), std::ssize(code) * 4);
  return code;
}

Kernel Gpu::kernel(const std::string& name, const KernelOptions& options) {
  Kernel made{make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                   {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, options.flags,
                    static_cast<uint32_t>(options.bindings.size()), options.bindings.data()})};
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0, 32};
  made.layout = make(
      vkCreatePipelineLayout, vkDestroyPipelineLayout,
      {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &made.setLayout, 1, &pushed});
  const std::vector<uint32_t> code = codeOf(options.shader);
  VkShaderModule module =
      make(vkCreateShaderModule, vkDestroyShaderModule,
           {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size() * 4, code.data()});
  const VkSpecializationMapEntry entry{1, 0, sizeof(uint32_t)};
  const VkSpecializationInfo constants{1, &entry, sizeof(uint32_t), &options.rounds};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, module, "main", &constants},
      .layout = made.layout};
  check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made.pipeline));
  atEnd([made, this] { vkDestroyPipeline(device, made.pipeline, nullptr); });
  const VkDebugUtilsObjectNameInfoEXT naming{
      VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, VK_OBJECT_TYPE_PIPELINE,
      reinterpret_cast<uint64_t>(made.pipeline), name.c_str()};
  if (!name.empty())
    reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
        vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT"))(device, &naming);
  return made;
}

VkDescriptorSet Gpu::emptySet(const Kernel& kernel) {
  std::vector<VkDescriptorPoolSize> sizes;
  for (int type = 0; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC; ++type)
    sizes.push_back({static_cast<VkDescriptorType>(type), 4});
  VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1,
                                static_cast<uint32_t>(sizes.size()), sizes.data()});
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                         pool, 1, &kernel.setLayout};
  VkDescriptorSet made = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device, &info, &made));
  return made;
}

// One write runs on from each binding into the next.
VkDescriptorSet Gpu::set(const Kernel& kernel, const std::vector<VkDescriptorBufferInfo>& buffers,
                         VkDescriptorType type) {
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = emptySet(kernel),
                                   .descriptorCount = static_cast<uint32_t>(buffers.size()),
                                   .descriptorType = type,
                                   .pBufferInfo = buffers.data()};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  return write.dstSet;
}

VkCommandBuffer Gpu::commands(VkCommandBufferLevel level) {
  VkCommandPool pool = make(vkCreateCommandPool, vkDestroyCommandPool,
                            {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                             VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         pool, level, 1};
  VkCommandBuffer made = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device, &info, &made));
  return made;
}

void Gpu::submit(const std::vector<VkCommandBuffer>& buffers, size_t queue) {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = static_cast<uint32_t>(buffers.size()),
                          .pCommandBuffers = buffers.data()};
  const VkFenceCreateInfo fenceInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  check(vkCreateFence(device, &fenceInfo, nullptr, &fence));
  {
    const std::scoped_lock lock(queueMutex_);
    check(vkQueueSubmit(queues[queue % queues.size()], 1, &info, fence));
  }
  check(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
  vkDestroyFence(device, fence, nullptr);
}

VkSemaphore Gpu::timeline() {
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  return make(vkCreateSemaphore, vkDestroySemaphore,
              {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
}

void Gpu::submitAfter(VkCommandBuffer commands, VkSemaphore semaphore, uint64_t value) {
  const auto at = [&](uint64_t each) {
    return VkSemaphoreSubmitInfo{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, each,
                                 VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  };
  const VkCommandBufferSubmitInfo work{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                       commands};
  const VkSemaphoreSubmitInfo wait = at(value);
  const VkSemaphoreSubmitInfo signal = at(value + 1);
  const VkSubmitInfo2 batch{
      VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &work, 1, &signal};
  check(vkQueueSubmit2(queues[value % queues.size()], 1, &batch, VK_NULL_HANDLE));
}

void Gpu::signalAndWait(VkSemaphore semaphore, uint64_t signalled, uint64_t awaited) {
  const VkSemaphoreSignalInfo start{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore,
                                    signalled};
  check(vkSignalSemaphore(device, &start));
  const VkSemaphoreWaitInfo end{
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &awaited};
  check(vkWaitSemaphores(device, &end, UINT64_MAX));
}

void Gpu::run(const std::function<void(VkCommandBuffer)>& record) {
  VkCommandBuffer once = commands();
  begin(once, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
  record(once);
  check(vkEndCommandBuffer(once));
  submit({once});
}

void begin(VkCommandBuffer commands, VkCommandBufferUsageFlags flags) {
  const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, flags,
                                      &nothing};
  check(vkBeginCommandBuffer(commands, &info));
}

void barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all,
                       0, nullptr, 0, nullptr);
}

}  // namespace guest
