#include "sim/launcher.hpp"

namespace pyro::sim {

Launcher::Launcher(gpu::Device& device, const Settings& settings, bool obstacles,
                   gpu::Tunings tunings, gpu::ShaderSet shaders)
    : device_(&device),
      formats_{settings.halfFields(), settings.halfPressure(),
               settings.solverImpl == SolverImpl::tuned, shaders},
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
  dispatch.formats = formats_;
  dispatch.switches.bits |= switches_.bits;
  dispatch.tuning = tuningOf(*dispatch.kernel);
  stream().dispatch(dispatch);
}

gpu::Tuning Launcher::tuningOf(const gpu::Kernel& kernel) const {
  // A profile may come from another device or release, so each of its entries is checked.
  const auto tuned = tunings_.find(kernel.name);
  if (tuned != tunings_.end() && kernel.takes(tuned->second, limits())) return tuned->second;
  return kernel.defaultTuning(formats_.halfFields, limits());
}

Launcher Launcher::forSolver() const {
  Launcher launcher = *this;
  launcher.formats_.halfFields = formats_.halfPressure;
  return launcher;
}

}  // namespace pyro::sim
