#pragma once

#include <deque>

#include "custom/wiring.hpp"
#include "workload/workload.hpp"

namespace pyro::custom {

// A resource on the device: one of the two.
struct DeviceArray {
  static DeviceArray make(gpu::Arena& arena, const Resource& resource);

  gpu::Binding binding() const {
    return image.resource ? gpu::Binding(image) : gpu::Binding(buffer);
  }

  gpu::Buffer buffer{};
  gpu::Image image{};
};

// A frame of the user's dispatches, ready to run.
class FrameInstance : public Instance {
 public:
  FrameInstance(gpu::Device& device, Plan plan);

  // Every frame starts from the same state.
  void restore() override {}
  void prepareFrame() override;
  void recordFrame() override;

  // Both wait for the device.
  Numbers read(const std::string& name) const;
  void write(const std::string& name, const Numbers& contents);

 private:
  void fill(const Resource& resource);
  void copy(const DeviceArray& from, const DeviceArray& to, const Resource& resource);
  gpu::Dispatch dispatchOf(const WiredStep& wired);

  gpu::Device& device_;
  Frame frame_;
  gpu::Arena arena_;
  std::map<const Resource*, DeviceArray> arrays_;
  std::map<const Resource*, DeviceArray> untouched_;  // of those that must be restored
  std::deque<gpu::Kernel> kernels_;
  std::vector<gpu::Dispatch> dispatches_;
  std::optional<gpu::Dispatch> eviction_;
};

}  // namespace pyro::custom
