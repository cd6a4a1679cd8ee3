#include "explosion/sim/launcher.hpp"

namespace pyro::explosion {

Launcher::Launcher(gpu::Device& device, const Settings& settings, bool obstacles,
                   gpu::Tunings tunings, gpu::ShaderSet shaders)
    : device_(&device),
      halfFields_(settings.halfFields()),
      halfPressure_(settings.halfPressure()),
      packed_(settings.solverImpl == SolverImpl::tuned),
      shaders_(shaders),
      tunings_(std::move(tunings)) {
  const bool nearest = settings.halfFields() && settings.rounding == Rounding::nearest;
  const bool filters = settings.halfFields() || limits().filtersFp32;
  switches_ = gpu::Switches()
                  .with(SWITCH_ROUND_IMAGES, nearest && !device.storeRounding().imagesToNearest)
                  .with(SWITCH_ROUND_BUFFERS, nearest && !device.storeRounding().buffersToNearest)
                  .with(SWITCH_MANUAL_FILTER, !filters)
                  .with(SWITCH_MINMAX_SAMPLERS, filters && limits().minMaxSamplers)
                  .with(SWITCH_OBSTACLES, obstacles);
}

void Launcher::operator()(gpu::Dispatch dispatch) const {
  const gpu::Tags tags{halfFields_ ? "f16" : "f32", halfPressure_ ? "p16" : "p32",
                       packed_ ? "packed" : "image"};
  dispatch.shader = &device_->shaders().find(dispatch.kernel->shader, tags, shaders_);
  dispatch.switches.bits |= switches_.bits;
  dispatch.tuning = tuningOf(*dispatch.kernel);
  stream().dispatch(std::move(dispatch));
}

gpu::Tuning Launcher::tuningOf(const gpu::Kernel& kernel) const {
  // A profile may come from another device or release, so each of its entries is checked.
  const auto tuned = tunings_.find(kernel.name);
  if (tuned != tunings_.end() && kernel.takes(tuned->second, limits())) return tuned->second;
  return kernel.defaultTuning(halfFields_, limits());
}

Launcher Launcher::forSolver() const {
  Launcher launcher = *this;
  launcher.halfFields_ = halfPressure_;
  return launcher;
}

}  // namespace pyro::explosion
