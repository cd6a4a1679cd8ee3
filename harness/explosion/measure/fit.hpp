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

// How a grid's common state is made. The settings depend on the grid, the scene and the device
// alone, so that no filter or shard changes the state. Only the placements depend on the variant.
struct StatePlan {
  Settings settings;       // the defaults, in FP16 if FP32 does not fit
  gpu::Footprint maker;    // the simulation that makes the state
  gpu::Footprint scratch;  // for the accuracy columns
  Copies state;
  Copies reference;

  bool hasReference() const { return settings.precision == Precision::fp32; }
  bool placesLike(const StatePlan& other) const {
    return state.placement == other.state.placement &&
           reference.placement == other.reference.placement;
  }
};

StatePlan planState(const Setup& setup, const gpu::DeviceInfo& device);

// A simulation, with all that the plan keeps on the device beside it.
gpu::Footprint onDevice(const gpu::Footprint& simulation, const StatePlan& plan);

Fit fitOf(const Setup& setup, const gpu::DeviceInfo& device);

}  // namespace pyro::explosion
