#pragma once

#include <map>
#include <memory>

#include "bench/fit.hpp"
#include "bench/yardstick.hpp"
#include "gpu/telemetry.hpp"

namespace pyro::bench {

gpu::Tunings tuningsOf(const std::vector<KernelChoice>& choices);
gpu::Tunings tuningsFor(const std::optional<Profile>& profile, const Setup& setup);

// Measures cases on one device. It keeps the common state of the last case, so cases that share
// one should come together.
class Workbench {
 public:
  Workbench(gpu::Device& device, MeasureSettings measure, std::optional<Profile> profile = {});

  gpu::Device& device() { return device_; }
  const MeasureSettings& measure() const { return measure_; }

  void setProfile(std::optional<Profile> profile) { profile_ = std::move(profile); }
  gpu::Tunings tunings(const Setup& setup) const { return tuningsFor(profile_, setup); }

  // Why a case that fits the device cannot run just now.
  std::optional<std::string> whyBusy(const Case& subject);

  // For a simulation that needs no common state, which is dropped if the two do not fit together.
  // False if it does not fit alone.
  bool makeRoomFor(const Setup& setup);

  // Both are made before the case's own simulation, which may not fit beside their makers.
  const sim::Snapshot& commonState(const Case& subject);
  Yardstick* yardstick(const Case& subject);

  std::unique_ptr<sim::Simulation> simulation(const Case& subject,
                                              sim::Output output = sim::Output::frame);

  // Makes one frame from the common state, and fills in the capture's accuracy and solve. With a
  // folder, it writes the solve's arrays there.
  void assess(const Case& subject, Capture& capture, const std::optional<Path>& solveFolder = {});

  // Times the case, and again if the GPU was disturbed meanwhile.
  Round time(const Case& subject, int number);

 private:
  struct Shared {
    Shared(gpu::Device& device, const Case& subject, int step);

    std::string key;
    StatePlan plan;
    gpu::Arena arena;
    sim::Snapshot state;
    std::optional<Yardstick> yardstick;
  };

  void dropUnsuitableState(const Case& subject);

  gpu::Device& device_;
  MeasureSettings measure_;
  std::optional<Profile> profile_;
  gpu::Sensors sensors_;
  std::optional<Shared> shared_;
  int lastingDisturbances_ = 0;
};

}  // namespace pyro::bench
