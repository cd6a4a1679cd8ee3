// Just enough of Vulkan for the guest's scenes. It shares no code with pyrobench.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace guest {

void check(VkResult result);
// The whole number in an environment variable.
uint32_t setting(const char* name, uint32_t standard);

struct Buffer {
  VkBuffer handle;
  VkDeviceMemory memory;
  std::span<float> values;

  VkDescriptorBufferInfo whole() const { return {handle, 0, VK_WHOLE_SIZE}; }
};

struct Image {
  VkImage handle;
  VkImageView view;
};

struct Kernel {
  VkDescriptorSetLayout setLayout;
  VkPipelineLayout layout;
  VkPipeline pipeline;
};

struct KernelOptions {
  std::string shader = "axpy";
  std::vector<VkDescriptorSetLayoutBinding> bindings{
      {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
      {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
  VkDescriptorSetLayoutCreateFlags flags = 0;
  uint32_t rounds = 3;  // the specialization constant 1
};

class Gpu {
 public:
  Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  template <class Function>
  Function function(const char* name) const {
    return reinterpret_cast<Function>(vkGetDeviceProcAddr(device, name));
  }

  // It is filled with numbers from 0 to 1, which differ from buffer to buffer.
  Buffer buffer(size_t count);
  // Another VkBuffer on the same memory, from the value `first` on.
  Buffer alias(const Buffer& other, size_t first);
  VkDeviceAddress addressOf(const Buffer& buffer) const;
  Image image(VkFormat format, uint32_t side, uint32_t mips, VkImageUsageFlags usage);
  // An empty name gives it none.
  Kernel kernel(const std::string& name, const KernelOptions& options = {});
  VkDescriptorSet emptySet(const Kernel& kernel);
  // The buffers fill the bindings from 0 on.
  VkDescriptorSet set(const Kernel& kernel, const std::vector<VkDescriptorBufferInfo>& buffers,
                      VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);

  // Each has a pool of its own, so any thread may record one.
  VkCommandBuffer commands(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  // Both wait for the work.
  void submit(const std::vector<VkCommandBuffer>& buffers, size_t queue = 0);
  void run(const std::function<void(VkCommandBuffer)>& record);

  VkSemaphore timeline();
  // The work waits for the value, and then signals the next. This returns at once.
  void submitAfter(VkCommandBuffer commands, VkSemaphore semaphore, uint64_t value);
  void signalAndWait(VkSemaphore semaphore, uint64_t signalled, uint64_t awaited);

  // The object is destroyed with this.
  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    check(create(device, &info, nullptr, &handle));
    atEnd([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }
  void atEnd(std::function<void()> action);
  // Destroys the objects that were made last, already now.
  void destroyLast(size_t count);

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  std::vector<VkQueue> queues;  // two, if the device has them

 private:
  void openDevice();
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted);
  VkBuffer bufferOf(size_t count);

  std::mutex mutex_;
  std::mutex queueMutex_;
  std::vector<std::function<void()>> endings_;
  uint32_t seed_ = 1;
};

std::vector<uint32_t> codeOf(const std::string& shader);
void begin(VkCommandBuffer commands, VkCommandBufferUsageFlags flags = 0);
// Everything before it is finished and visible after it.
void barrier(VkCommandBuffer commands);

}  // namespace guest
