#pragma once

#include "explosion/scene/settings.hpp"
#include "gpu/device.hpp"
#include "shared/params.h"

namespace pyro::explosion {

// The stages of a frame. Pressure is part of the simulation, and timed on its own as well.
namespace stage {
inline constexpr std::string_view simulate = "simulate";
inline constexpr std::string_view pressure = "pressure";
inline constexpr std::string_view shadow = "shadow";
inline constexpr std::string_view render = "render";
}  // namespace stage

// The compiled form of each kernel that the settings need.
gpu::Tags tagsOf(const Settings& settings);

// Dispatches kernels in the formats, with the switches and in the tuning of one variant.
class Launcher {
 public:
  Launcher(gpu::Device& device, const Settings& settings, bool obstacles, gpu::Tunings tunings = {},
           gpu::ShaderSet shaders = gpu::ShaderSet::chosen);

  void operator()(gpu::Dispatch dispatch) const;

  // The profile's tuning, where it has one that is right for the kernel and fits the device.
  gpu::Tuning tuningOf(const gpu::Kernel& kernel) const;
  int processors() const { return device_->info().processors; }

  // The solver's kernels know only the pressure's precision.
  Launcher forSolver() const;
  Launcher forSolverIn(Precision precision) const;
  Launcher forDenseFields() const;
  void turnOn(gpu::Switches more) { switches_.bits |= more.bits; }
  void retune(gpu::Tunings tunings) { tunings_ = std::move(tunings); }

  gpu::Device& device() const { return *device_; }
  gpu::Stream& stream() const { return device_->stream(); }
  const gpu::Limits& limits() const { return device_->info().limits; }

 private:
  gpu::Device* device_;
  Settings settings_;
  bool halfFields_;
  gpu::Tags tags_;
  gpu::ShaderSet shaders_;
  gpu::Switches switches_;
  gpu::Tunings tunings_;
};

}  // namespace pyro::explosion
