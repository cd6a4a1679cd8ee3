#include "explosion/launch/launcher.hpp"

namespace pyro::explosion {

gpu::Tags tagsOf(const Settings& settings) {
  return {settings.halfFields() ? "f16" : "f32", settings.halfPressure() ? "p16" : "p32",
          settings.solverImpl == SolverImpl::tuned ? "packed" : "image",
          settings.isSparse() ? "sparse" : ""};
}

Launcher::Launcher(gpu::Device& device, const Settings& settings, bool obstacles,
                   gpu::Tunings tunings, gpu::ShaderSet shaders)
    : device_(&device),
      settings_(settings),
      halfFields_(settings.halfFields()),
      tags_(tagsOf(settings)),
      shaders_(shaders),
      tunings_(std::move(tunings)) {
  // What is not rounded at random, such as the pressure, is rounded to nearest.
  const bool nearest = settings.halfFields() && settings.rounding != Rounding::native;
  const bool filters = settings.halfFields() || limits().filtersFp32;
  switches_ = gpu::Switches()
                  .with(SWITCH_ROUND_IMAGES, nearest && !device.storeRounding().imagesToNearest)
                  .with(SWITCH_ROUND_BUFFERS, nearest && !device.storeRounding().buffersToNearest)
                  .with(SWITCH_STOCHASTIC,
                        settings.halfFields() && settings.rounding == Rounding::stochastic)
                  .with(SWITCH_MANUAL_FILTER, !filters)
                  .with(SWITCH_MINMAX_SAMPLERS, filters && limits().minMaxSamplers)
                  .with(SWITCH_OBSTACLES, obstacles);
}

void Launcher::operator()(gpu::Dispatch dispatch) const {
  dispatch.shader = &device_->shaders().find(dispatch.kernel->shader, tags_, shaders_,
                                             settings_.shaders.value_or(""));
  dispatch.switches.bits |= switches_.bits;
  if (!dispatch.tuning) dispatch.tuning = tuningOf(*dispatch.kernel);
  stream().dispatch(std::move(dispatch));
}

gpu::Tuning Launcher::tuningOf(const gpu::Kernel& kernel) const {
  // A profile may come from another device or release, so each of its entries is checked.
  const auto tuned = tunings_.find(kernel.name);
  if (tuned != tunings_.end() && kernel.takes(tuned->second, limits())) return tuned->second;
  return kernel.defaultTuning(halfFields_, limits());
}

Launcher Launcher::forDenseFields() const {
  Launcher launcher = *this;
  std::erase(launcher.tags_, "sparse");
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
  return {*device_, settings, switches_.has(SWITCH_OBSTACLES), tunings_, shaders_};
}

}  // namespace pyro::explosion
