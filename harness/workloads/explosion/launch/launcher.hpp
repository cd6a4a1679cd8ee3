#pragma once

#include <unordered_map>

#include "explosion/scene/settings.hpp"
#include "gpu/device.hpp"
#include "shared/params.h"
#include "workload/kernel.hpp"

namespace pyro::explosion {

// The stages of a frame. Pressure is part of the simulation, and timed on its own as well.
namespace stage {
inline constexpr std::string_view simulate = "simulate";
inline constexpr std::string_view pressure = "pressure";
inline constexpr std::string_view shadow = "shadow";
inline constexpr std::string_view render = "render";
}  // namespace stage

// The compiled form of each kernel that the settings need.
shader::Tags tagsOf(const Settings& settings);

// Dispatches kernels in the formats, with the switches and in the tuning of one variant.
class Launcher {
 public:
  Launcher(gpu::Device& device, const Settings& settings, bool obstacles, Tunings tunings = {},
           shader::Origin shaders = shader::Origin::chosen);

  void operator()(Launch launch) const;

  // The profile's tuning, where it has one that is right for the kernel and fits the device.
  Tuning tuningOf(const Kernel& kernel) const;
  bool prefersFewGroups() const { return device_->prefersFewGroups(); }
  int processors() const { return device_->info().processors; }

  // The solver's kernels know only the pressure's precision.
  Launcher forSolver() const;
  Launcher forSolverIn(Precision precision) const;
  Launcher forDenseFields() const { return without({"sparse", "adaptive", "levels"}); }
  Launcher forDenseVelocity() const { return without({"adaptive", "levels"}); }
  void setSwitch(uint32_t id, bool on) { switches_.set(id, on); }
  void retune(Tunings tunings) { tunings_ = std::move(tunings); }

  // The launches that follow are shown to `listener` and not run.
  using Listener = std::function<void(const Launch&, const shader::Module&)>;
  void divertTo(Listener listener) { listener_ = std::move(listener); }

  gpu::Device& device() const { return *device_; }
  gpu::Stream& stream() const { return device_->stream(); }
  const gpu::Limits& limits() const { return device_->info().limits; }

 private:
  using Modules = std::unordered_map<std::string, const shader::Module*>;

  Launcher without(std::initializer_list<std::string_view> tags) const;

  gpu::Device* device_;
  Settings settings_;
  bool halfFields_;
  shader::Tags tags_;
  shader::Origin shaders_;
  shader::Constants switches_;
  Tunings tunings_;
  Listener listener_;
  // The forms that have been found for these tags. Finding one anew would show in a frame's time.
  std::shared_ptr<Modules> modules_ = std::make_shared<Modules>();
};

}  // namespace pyro::explosion
