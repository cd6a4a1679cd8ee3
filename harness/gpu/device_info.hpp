#pragma once

#include <glm/vec3.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/choice.hpp"
#include "base/gpu_model.hpp"
#include "shader/library.hpp"

namespace pyro::gpu {

// The defaults are what Vulkan guarantees.
struct Limits {
  int groupInvocations = 128;
  glm::ivec3 groupSize{128, 128, 64};
  int sharedBytes = 16384;
  int imageSide = 256;
  uint64_t bufferRange = uint64_t{1} << 27U;
  uint64_t allocationBytes = uint64_t{1} << 30U;
  int filterBits = 4;
  bool filtersFp32 = false;
  bool minMaxSamplers = false;
  bool sparseBinding = false;  // an image may then span several allocations
  int flatImageSide = 4096;
  glm::ivec3 groupCount{65535};
  uint64_t uniformRange = 16384;
  int storageBuffers = 4;  // that one kernel binds
  int storageImages = 4;
  int uniformBuffers = 12;
  int sampledImages = 16;
  int samplers = 16;
  int descriptorSets = 4;
  int pushBytes = 128;
  uint64_t texelBufferElements = 65536;
  int layers = 256;
  // The offset of a view must be a multiple of these.
  uint64_t storageAlignment = 256;
  uint64_t uniformAlignment = 256;
  uint64_t texelAlignment = 256;
  bool mirrorOnceSamplers = false;
  int anisotropy = 1;
  bool extendedFormats = false;  // Storage images may have those that NamedFormat marks.

  // Large groups and threads with many cells would spill there, so its default shapes are smaller.
  bool fewRegisters = false;

  bool filters(shader::Format format) const {
    return format.type == NumberType::float32 ? filtersFp32 : !traitsOf(format.type).isInteger();
  }
};

// What keeps a device's cases from having more memory.
enum class MemoryBound { heap, budget, host, cgroup, option };
constexpr auto choicesOf(MemoryBound /*tag*/) {
  return std::array{"the device's memory heap", "the driver's heapBudget", "the host's free memory",
                    "the cgroup's memory limit", "--memory-limit"};
}

struct MemoryRoom {
  uint64_t bytes = 0;
  MemoryBound bound = MemoryBound::heap;

  void lowerTo(uint64_t limit, MemoryBound cause) {
    if (limit < bytes) *this = {limit, cause};
  }
};

struct DeviceInfo {
  int index = 0;
  std::string name;
  std::string uuid;
  DeviceType type = DeviceType::other;
  std::string driver;
  std::string vulkanVersion;
  MemoryRoom memory{};     // what every case is planned against
  bool ownMemory = false;  // apart from the host's
  Limits limits;
  int processors = 1;  // that each run whole groups
  bool fp16Arithmetic = false;
  // Each is empty if the device can.
  std::string whyUnusable;
  std::string whyNoFp16;
  int vendorId = 0;
  int deviceId = 0;
  // The needs of shaders that it cannot meet, with the name of a feature that would meet each.
  std::map<std::string, std::string> lacking{};
  uint64_t heapBytes = 0;
  std::string pciAddress{};  // such as 0000:03:00.0, where the driver tells it
  int subgroupSize = 0;
  int timestampBits = 0;
  double nanosecondsPerTick = 0;
  std::vector<std::string> extensions{};
  bool hasRobustAccess = false;
  // A pipeline can require a size from the first to the second. Both are 0 if it cannot.
  std::pair<uint32_t, uint32_t> subgroupSizes{};
  uint32_t mostSubgroups = 0;  // in a group of such a pipeline
  std::vector<shader::CooperativeMatrix> matrices{};
  // The formats that it lacks for texel buffers, each with whether a shader would store there.
  std::set<std::pair<shader::Format, bool>> lackingTexels{};
  // The formats of which a sampler can give the lowest or the highest texel.
  std::set<shader::Format> minMaxFormats{};

  GpuModel model() const { return {name, vendorId, deviceId}; }
  bool has(std::string_view extension) const {
    return std::ranges::count(extensions, extension) > 0;
  }
  bool isSoftware() const { return type == DeviceType::software; }
};

// Why the device cannot run a module, such as "needs shaderFloat64, which the device lacks".
std::optional<std::string> whyUnfit(const shader::Module& module, const DeviceInfo& device);
// This also judges what depends on its specialization constants, which the interface has.
std::optional<std::string> whyUnfit(const shader::Module& module,
                                    const shader::Interface& interface, const DeviceInfo& device);

struct DeviceOptions {
  // An index, part of a name, a UUID or a PCI address. Empty takes the best device.
  std::string selector;
  bool requireGpu = false;
  bool validate = false;
  // Use no more than Vulkan guarantees.
  bool minimalLimits = false;
  // Even a software device gets as many groups as would fill a GPU, so that those paths are
  // checked.
  bool launchesAsOnGpu = false;
  std::optional<int> memoryLimitMib{};
  // In place of the room that there is now, so that all the processes of a run make the same plans.
  std::optional<MemoryRoom> plannedMemory{};
  shader::UserFiles shaders;
  std::optional<double> hangSeconds{};
  // With more than one, the driver compiles the pipelines of untimed work together.
  int compileThreads = 1;
  // Called whenever the device has finished some work.
  std::function<void()> heartbeat;
  // Told a shader's file name before the driver compiles it, and an empty one afterwards.
  std::function<void(const std::string&)> compiling;

  // How long one submission may take before it counts as hung.
  double patienceSeconds(const DeviceInfo& device) const {
    return hangSeconds.value_or(device.isSoftware() ? 300 : 60);
  }
};

// Fails if there is no Vulkan driver.
std::vector<DeviceInfo> listDevices();

// The device that the options ask for, with its limits lowered as they say.
DeviceInfo chooseDevice(const std::vector<DeviceInfo>& devices, const DeviceOptions& options);

}  // namespace pyro::gpu
