#include "base/embedded.hpp"
#include "base/table.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "explosion/cases/fit.hpp"
#include "gpu/sensors/sensors.hpp"

namespace pyro::cli {
namespace {

// The side of the largest cube that runs with the default settings at this precision, or 0.
int largestCube(const gpu::DeviceInfo& device, Precision precision) {
  int fits = 0;
  for (int stride = largestSide; stride >= 1 && device.whyUnusable.empty(); stride /= 2) {
    const explosion::Setup setup{.grid = Grid(fits + stride), .settings = {.precision = precision}};
    if (setup.grid.x <= largestSide && !explosion::fitOf(setup, device).whyNot) fits += stride;
  }
  return fits < smallestSide ? 0 : fits;
}

std::string noteOn(const gpu::DeviceInfo& device) {
  if (!device.whyUnusable.empty()) return "cannot be used: " + device.whyUnusable;
  if (!device.whyNoFp16.empty()) return "no fp16 or hybrid: " + device.whyNoFp16;
  return device.isSoftware() ? "runs every variant, on the CPU: not for GPU timings"
                             : "runs every variant";
}

Json limitsOf(const gpu::Limits& limits) {
  const auto list = [](glm::ivec3 sides) { return JsonArray{sides.x, sides.y, sides.z}; };
  return JsonObject{{"maxComputeWorkGroupInvocations", limits.groupInvocations},
                    {"maxComputeWorkGroupSize", list(limits.groupSize)},
                    {"maxComputeWorkGroupCount", list(limits.groupCount)},
                    {"maxComputeSharedMemorySize", limits.sharedBytes},
                    {"maxImageDimension2D", limits.flatImageSide},
                    {"maxImageDimension3D", limits.imageSide},
                    {"maxStorageBufferRange", limits.bufferRange},
                    {"maxUniformBufferRange", limits.uniformRange},
                    {"maxMemoryAllocationSize", limits.allocationBytes},
                    {"maxPerStageDescriptorStorageBuffers", limits.storageBuffers},
                    {"maxPerStageDescriptorStorageImages", limits.storageImages},
                    {"subTexelPrecisionBits", limits.filterBits},
                    {"filters_fp32", limits.filtersFp32},
                    {"min_max_samplers", limits.minMaxSamplers},
                    {"sparse_binding", limits.sparseBinding},
                    {"few_registers", limits.fewRegisters}};
}

Json readingOf(const gpu::DeviceInfo& device) {
  const std::unique_ptr<gpu::Sensors> sensors = gpu::sensorsOf(device);
  if (!sensors) return nullptr;
  const gpu::SensorReading reading = sensors->read();
  return JsonObject{{"clock_mhz", reading.clockMhz},
                    {"memory_clock_mhz", reading.memoryClockMhz},
                    {"temperature_c", reading.temperatureC},
                    {"power_w", reading.powerW}};
}

// What only a bug report needs.
Json detailsOf(const gpu::DeviceInfo& device) {
  std::set<std::string> lacking;
  for (const auto& feature : device.lacking) lacking.insert(feature.second);
  return JsonObject{{"vendor_id", device.vendorId},
                    {"device_id", device.deviceId},
                    {"subgroup_size", device.subgroupSize},
                    {"timestamp_bits", device.timestampBits},
                    {"timestamp_period_ns", device.nanosecondsPerTick},
                    {"limits", limitsOf(device.limits)},
                    {"lacking_features", lacking},
                    {"extensions", device.extensions},
                    {"sensors", readingOf(device)},
                    {"kernel", kernelRelease()},
                    {"pyrobench", fmt::format("{} ({})", programVersion(), programCommit())}};
}

class DevicesCommand : public Command {
 public:
  Manual manual() const override {
    return {"devices", "List the Vulkan devices, and what each can run",
            "  pyrobench devices\n  pyrobench devices --json    all that a bug report needs"};
  }

  void declare(Arguments& arguments) override { declareJson(arguments, json_); }

  ExitCode run() override {
    const std::vector<gpu::DeviceInfo> devices = gpu::listDevices();
    Table table{{"index", "name", "type", "driver", "vulkan", "uuid", "memory_mib", "usable",
                 "fp16", "largest_fp32_grid", "largest_fp16_grid", "note", "pci", "room_mib",
                 "room_within"}};
    for (const gpu::DeviceInfo& device : devices) {
      const bool usable = device.whyUnusable.empty();
      table.rows.push_back(
          {device.index, device.name, nameOf(device.type), device.driver, device.vulkanVersion,
           device.uuid, device.heapBytes >> 20U, usable, usable && device.whyNoFp16.empty(),
           largestCube(device, Precision::fp32), largestCube(device, Precision::fp16),
           noteOn(device), device.pciAddress.empty() ? Json() : Json(device.pciAddress),
           device.memory.bytes >> 20U, nameOf(device.memory.bound)});
    }
    if (json_) {
      JsonArray records = table.records();
      for (size_t i = 0; i < devices.size(); ++i) records[i].update(detailsOf(devices[i]));
      print(indented(records));
    } else {
      table.dropEmptyColumns();
      print(table.sideways().text());
    }
    gpu::chooseDevice(devices, {});  // fails if none is usable
    return success;
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> makeDevices() {
  return std::make_unique<DevicesCommand>();
}

}  // namespace pyro::cli
