#pragma once

#include "gpu/sensors/sensors.hpp"
#include "workload/workload.hpp"

namespace pyro::bench {

struct TimedFrame {
  std::vector<gpu::Span> spans;
  double wallMs = 0;  // from the start of its recording until the host sees it finished
  int count = 0;      // the workload's `frameCount`
};

// Runs a frame, and leaves the device at its full clock for the next.
TimedFrame timeFrame(gpu::Device& device, Instance& instance, gpu::Granularity granularity);

// Times the rounds of one process.
class RoundTimer {
 public:
  RoundTimer(gpu::Device& device, const Scenario& scenario)
      : device_(device), scenario_(scenario), sensors_(gpu::sensorsOf(device.info())) {}

  // It is timed again if the GPU was disturbed meanwhile.
  Round time(Session& session, const Case& subject, int number);

 private:
  std::vector<TimedFrame> runFrames(Instance& instance, int count, gpu::Granularity granularity);
  Round timeOnce(Instance& instance);

  gpu::Device& device_;
  const Scenario& scenario_;
  std::unique_ptr<gpu::Sensors> sensors_;
  int lastingDisturbances_ = 0;
};

}  // namespace pyro::bench
