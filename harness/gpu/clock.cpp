#include "gpu/clock.hpp"

#include <algorithm>
#include <cmath>

#include "base/system.hpp"
#include "gpu/device.hpp"
#include "shared/params.h"

namespace pyro::gpu {
namespace {

constexpr double tolerance = 1.03;
constexpr double longestBatchMs = 20;

}  // namespace

ClockKeeper::ClockKeeper(Device& device)
    : stream_(device.stream()),
      arena_(device),
      probe_{.name = "clock_probe",
             .module = &device.shaders().find("arithmetic", {"f32"}, shader::Origin::embedded),
             .constants = shader::Constants().with(0, 128),  // the width of its group
             .bindings = {arena_.buffer(16)},
             .pushed = frame::asBytes(kernels::ProbeParams{.repeats = 64, .value = NEVER_REACHED}),
             .groups = {8, 512, 1}} {
  probeMs(1);
  fastestMs_ = probeMs(1);
}

double ClockKeeper::probeMs(int repeats) {
  const auto load = [&] {
    for (int i = 0; i < repeats; ++i) stream_.run(probe_);
  };
  return totalMs(stream_.timed(Granularity::whole, load)) / repeats;
}

void ClockKeeper::wake() {
  const Stopwatch waiting;
  double ms = probeMs(1);
  // After a short pause only the first probe is slow, so the batches start small.
  for (double batchMs = ms; ms > tolerance * fastestMs_;
       batchMs = std::min(2 * batchMs, longestBatchMs)) {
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
