#include "gpu/clock.hpp"

#include <algorithm>
#include <cmath>

#include "base/system.hpp"
#include "gpu/device.hpp"
#include "shared/params.h"

namespace pyro::gpu {
namespace {

const Kernel probeKernel{.name = "clock_probe", .shader = "arithmetic", .fp32 = {{128, 1, 1}}};

constexpr double tolerance = 1.03;
constexpr double batchMs = 20;

}  // namespace

ClockKeeper::ClockKeeper(Device& device)
    : stream_(device.stream()),
      arena_(device),
      probe_{.kernel = &probeKernel,
             .work = {1024, 512, 1},
             .bindings = {arena_.buffer(16)},
             .params = shader::ProbeParams{.repeats = 64, .value = NEVER_REACHED},
             .shader = &device.shaders().find(probeKernel.shader, {"f32"}, ShaderSet::embedded)} {
  probeMs(1);
  fastestMs_ = probeMs(1);
}

double ClockKeeper::probeMs(int repeats) {
  const auto load = [&] {
    for (int i = 0; i < repeats; ++i) stream_.dispatch(probe_);
  };
  return totalMs(stream_.timed(Granularity::whole, load)) / repeats;
}

void ClockKeeper::wake() {
  const Stopwatch waiting;
  double ms = probeMs(1);
  while (ms > tolerance * fastestMs_) {
    if (waiting.seconds() > patienceSeconds_) {
      // Heat or another program holds it down, and may do so for the whole run.
      fastestMs_ = ms;
      patienceSeconds_ /= 2;
      return;
    }
    ms = probeMs(static_cast<int>(std::ceil(batchMs / ms)));
  }
  fastestMs_ = std::min(fastestMs_, ms);
}

}  // namespace pyro::gpu
