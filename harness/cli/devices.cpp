#include "base/table.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "explosion/measure/fit.hpp"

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

class DevicesCommand : public Command {
 public:
  Manual manual() const override {
    return {"devices", "List the Vulkan devices, and what each can run",
            "  pyrobench devices\n  pyrobench devices --json"};
  }

  void declare(Arguments& arguments) override { declareJson(arguments, json_); }

  ExitCode run() override {
    const std::vector<gpu::DeviceInfo> devices = gpu::listDevices();
    Table table{{"index", "name", "type", "driver", "vulkan", "uuid", "memory_mib", "usable",
                 "fp16", "largest_fp32_grid", "largest_fp16_grid", "note"}};
    for (const gpu::DeviceInfo& device : devices) {
      const bool usable = device.whyUnusable.empty();
      table.rows.push_back({device.index, device.name, nameOf(device.type), device.driver,
                            device.vulkanVersion, device.uuid, device.memoryBytes >> 20U, usable,
                            usable && device.whyNoFp16.empty(),
                            largestCube(device, Precision::fp32),
                            largestCube(device, Precision::fp16), noteOn(device)});
    }
    if (json_) {
      print(indented(table.records()));
    } else {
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
