#pragma once

#include <map>
#include <memory>

#include "explosion/cases/fit.hpp"
#include "explosion/cases/reference_step.hpp"
#include "explosion/reading/case_setup.hpp"
#include "workload/abilities.hpp"

namespace pyro::explosion {

// Builds the simulations of cases on one device. It keeps the common state of the last case, so
// cases that share one should come together.
class CaseBuilder {
 public:
  CaseBuilder(gpu::Device& device, MeasureSettings measure, std::optional<Profile> profile = {});

  gpu::Device& device() { return device_; }
  const MeasureSettings& measure() const { return measure_; }

  void setProfile(std::optional<Profile> profile) { profile_ = std::move(profile); }
  Tunings tunings(const Setup& setup) const {
    return tuningsFor(profile_, setup.settings.precision, setup.grid);
  }

  // Why a case that fits the device cannot run just now.
  std::optional<std::string> whyBusy(const CaseSetup& subject);

  // For a simulation that needs no common state, which is dropped if the two do not fit together.
  // False if it does not fit alone.
  bool makeRoomFor(const Setup& setup);

  // Both are made before the case's own simulation, which may not fit beside their makers.
  const Snapshot& commonState(const CaseSetup& subject);
  ReferenceStep* referenceStep(const CaseSetup& subject);

  std::unique_ptr<Simulation> simulation(const CaseSetup& subject, Output output = Output::frame);

  // Makes one frame from the common state, and fills in the capture's metrics and solve. With a
  // folder, it writes the solve's arrays there.
  void assess(const CaseSetup& subject, Capture& capture,
              const std::optional<Path>& solveFolder = {});

 private:
  struct Shared {
    Shared(gpu::Device& device, const CaseSetup& subject, int step);

    std::string key;
    StatePlan plan;
    gpu::Arena arena;
    Snapshot state;
    std::optional<ReferenceStep> referenceStep;
  };

  void dropUnsuitableState(const CaseSetup& subject);

  gpu::Device& device_;
  MeasureSettings measure_;
  std::optional<Profile> profile_;

  std::optional<Shared> shared_;
};

}  // namespace pyro::explosion
