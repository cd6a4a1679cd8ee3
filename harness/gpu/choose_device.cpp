#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/device_info.hpp"

namespace pyro::gpu {
namespace {

bool matches(const DeviceInfo& device, const std::string& selector) {
  const std::string wanted = lowercase(trimmed(selector));
  if (wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos) {
    return wanted.empty() || wanted == std::to_string(device.index);
  }
  // nvidia-smi and Slurm write a UUID as GPU-xxxxxxxx-...
  const std::string digits = replaceAll(wanted.substr(wanted.starts_with("gpu-") ? 4 : 0), "-", "");
  return digits == replaceAll(device.uuid, "-", "") || wanted == device.pciAddress ||
         lowercase(device.name).find(wanted) != std::string::npos;
}

std::string listed(const std::vector<DeviceInfo>& devices) {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const DeviceInfo& device : devices) {
    names.push_back(fmt::format("{}: {}", device.index, device.name));
  }
  return join(names, "; ");
}

}  // namespace

DeviceInfo chooseDevice(const std::vector<DeviceInfo>& devices, const DeviceOptions& options) {
  const auto rank = [](const DeviceInfo& device) {
    return std::pair(!device.whyUnusable.empty(), device.type);
  };
  const DeviceInfo* best = nullptr;
  for (const DeviceInfo& device : devices) {
    if (matches(device, options.selector) && (!best || rank(device) < rank(*best))) best = &device;
  }
  if (!best) {
    throw DeviceError("--device {}: no such device. This machine has {}", options.selector,
                      listed(devices));
  }
  if (!best->whyUnusable.empty()) {
    throw DeviceError("{} cannot be used: {}", best->name, best->whyUnusable);
  }
  if (options.requireGpu && best->isSoftware()) {
    throw DeviceError(
        "--require-gpu: {} is a software device. Install the GPU's Vulkan driver; in a container, "
        "NVIDIA's also needs NVIDIA_DRIVER_CAPABILITIES=graphics,utility and the libegl1 package",
        best->name);
  }

  DeviceInfo chosen = *best;
  if (options.minimalLimits)
    chosen.limits = Limits{.filterBits = chosen.limits.filterBits,
                           .extendedFormats = chosen.limits.extendedFormats};
  if (options.minimalLimits) chosen.minMaxFormats.clear();
  if (options.plannedMemory) chosen.memory = *options.plannedMemory;
  if (options.memoryLimitMib)
    chosen.memory.lowerTo(static_cast<uint64_t>(*options.memoryLimitMib) << 20U,
                          MemoryBound::option);
  return chosen;
}

}  // namespace pyro::gpu
