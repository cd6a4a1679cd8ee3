#pragma once

#include "custom/frame.hpp"
#include "workload/workload.hpp"

namespace pyro::custom {

// A frame of the user's dispatches, on the device and ready to run.
class FrameInstance : public Instance {
 public:
  FrameInstance(gpu::Device& device, Plan plan);

  void prepareFrame() override { stream_.run(frame_.preparation); }
  void recordFrame() override { stream_.run(frame_.commands); }

  void keepResults() override;
  std::optional<std::string> differenceFromKept() override;

  // Both wait for the device.
  Numbers read(const std::string& name) const;
  void write(const std::string& name, const Numbers& contents);

 private:
  gpu::Stream& stream_;
  Wiring wiring_;
  WorkloadFrame frame_{wiring_};
  gpu::Arena arena_;
  std::map<std::string, Numbers> kept_;
};

}  // namespace pyro::custom
