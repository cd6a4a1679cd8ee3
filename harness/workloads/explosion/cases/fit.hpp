#pragma once

// What fits a device, decided before anything is allocated.

#include "explosion/scene/setup.hpp"
#include "gpu/device_info.hpp"
#include "gpu/memory.hpp"
#include "workload/fit.hpp"

namespace pyro::explosion {

// Copies that the harness keeps beside a simulation. On the host they leave it room, but are slow.
struct Copies {
  gpu::Footprint footprint;
  gpu::Placement placement = gpu::Placement::device;

  uint64_t hostBytes() const { return placement == gpu::Placement::host ? footprint.bytes : 0; }
};

// How a grid's common state is made. No filter or shard changes it. Where the dense reference fits,
// only the placements depend on the variant.
struct StatePlan {
  // The defaults. Without a reference they are in FP16, and stored as the variant is.
  Settings settings;
  gpu::Footprint maker;    // the simulation that makes the state
  gpu::Footprint scratch;  // for the accuracy columns
  Copies state;
  Copies reference;
  // The simulation that makes the reference step of the case's scheme. Nothing if it does not fit.
  std::optional<gpu::Footprint> referenceMaker{};

  // Then the state is made in FP32, with the default settings.
  bool hasRoomForReference() const { return reference.footprint.bytes > 0; }
  bool isLike(const StatePlan& other) const {
    return settings == other.settings && state.placement == other.state.placement &&
           reference.placement == other.reference.placement;
  }
};

StatePlan planState(const Setup& setup, const gpu::DeviceInfo& device);

// A simulation, with all that the plan keeps on the device beside it.
gpu::Footprint onDevice(const gpu::Footprint& simulation, const StatePlan& plan);

Fit fitOf(const Setup& setup, const gpu::DeviceInfo& device);

}  // namespace pyro::explosion
