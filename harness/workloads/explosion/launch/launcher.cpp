#include "explosion/launch/launcher.hpp"

namespace pyro::explosion {

shader::Tags tagsOf(const Settings& settings) {
  return {settings.halfFields() ? "f16" : "f32",
          settings.halfPressure() ? "p16" : "p32",
          settings.solverImpl == SolverImpl::tuned ? "packed" : "image",
          settings.isSparse() ? "sparse" : "",
          settings.isAdaptive() ? "adaptive" : "",
          settings.isAdaptive() ? "levels" : ""};
}

Launcher::Launcher(gpu::Device& device, const Settings& settings, bool obstacles, Tunings tunings,
                   shader::Origin shaders)
    : device_(&device),
      settings_(settings),
      halfFields_(settings.halfFields()),
      tags_(tagsOf(settings)),
      shaders_(shaders),
      tunings_(std::move(tunings)) {
  // What is not rounded at random, such as the pressure, is rounded to nearest.
  const bool nearest = settings.halfFields() && settings.rounding != Rounding::native;
  const bool filters = settings.halfFields() || limits().filtersFp32;
  switches_ = shader::Constants()
                  .with(SWITCH_ROUND_IMAGES, nearest && !device.storeRounding().imagesToNearest)
                  .with(SWITCH_ROUND_BUFFERS, nearest && !device.storeRounding().buffersToNearest)
                  .with(SWITCH_STOCHASTIC,
                        settings.halfFields() && settings.rounding == Rounding::stochastic)
                  .with(SWITCH_MANUAL_FILTER, !filters)
                  .with(SWITCH_MINMAX_SAMPLERS, filters && limits().minMaxSamplers)
                  .with(SWITCH_OBSTACLES, obstacles);
}

void Launcher::operator()(Launch launch) const {
  const shader::Module*& module = (*modules_)[launch.kernel->shader];
  if (!module)
    module = &device_->shaders().find(launch.kernel->shader, tags_, shaders_,
                                      settings_.shaders.value_or(""));
  for (const auto& [id, on] : switches_.all()) {
    if (on) launch.constants.set(id, true);
  }
  if (!launch.tuning) launch.tuning = tuningOf(*launch.kernel);
  if (listener_) return listener_(launch, *module);
  stream().run(dispatchOf(std::move(launch), *module, limits()));
}

Tuning Launcher::tuningOf(const Kernel& kernel) const {
  // A profile may come from another device or release, so each of its entries is checked.
  const auto tuned = tunings_.find(kernel.name);
  if (tuned != tunings_.end() && kernel.takes(tuned->second, limits())) return tuned->second;
  return kernel.defaultTuning(halfFields_, limits());
}

Launcher Launcher::without(std::initializer_list<std::string_view> tags) const {
  Launcher launcher = *this;
  for (const std::string_view tag : tags) {
    if (std::erase(launcher.tags_, tag) > 0) launcher.modules_ = std::make_shared<Modules>();
  }
  return launcher;
}

Launcher Launcher::forSolver() const {
  Launcher launcher = *this;
  launcher.halfFields_ = settings_.halfPressure();
  return launcher;
}

Launcher Launcher::forSolverIn(Precision precision) const {
  Settings settings = settings_;
  settings.precision = precision;
  Launcher launcher(*device_, settings, switches_.find(SWITCH_OBSTACLES) == 1U, tunings_, shaders_);
  launcher.listener_ = listener_;
  return launcher;
}

}  // namespace pyro::explosion
