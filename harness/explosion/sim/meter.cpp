#include "explosion/sim/meter.hpp"

#include <algorithm>
#include <cmath>

#include "base/half.hpp"

namespace pyro::explosion {
namespace {

const gpu::Kernel totalsKernel = Reduction::kernel("totals");
const gpu::Kernel fieldDifference = Reduction::kernel("field_difference");
const gpu::Kernel gradientDifference = Reduction::kernel("gradient_difference");
const gpu::Kernel disturbKernel{.name = "disturb_field"};

}  // namespace

void disturbField(const Launcher& launch, const gpu::Image& field, double amplitude, int seed) {
  launch({&disturbKernel,
          field.size,
          {field},
          shader::DisturbParams{field.size, static_cast<uint32_t>(seed),
                                static_cast<float>(amplitude)},
          2 * field.bytes()});
}

FieldTotals Meter::totals(const World& world) const {
  world.launch({&totalsKernel,
                reduction_.work(),
                {reduction_.partials(), world.image("velocity"), world.image("scalars")},
                {},
                world.bytes("velocity") + world.bytes("scalars")});
  const Reduction::Result total = reduction_.read(world.launch.stream());
  const Norms norms = world.solver.norms(world.launch);
  const double cellVolume = std::pow(world.setup.scene.cellSize(world.setup.grid), 3);
  FieldTotals totals{total.sums.x * cellVolume, total.sums.y * cellVolume,
                     0.5 * total.sums.z * cellVolume, total.peaks.x};

  const Settings& settings = world.setup.settings;
  if ((settings.halfFields() && total.peaks.y >= largestHalf) ||
      (settings.halfPressure() && norms.largestValue >= largestHalf)) {
    totals.fault = "an FP16 value saturated";
  } else if (!std::isfinite(total.sums.x + total.sums.y + total.sums.z + total.sums.w +
                            norms.pressure)) {
    totals.fault = "a value became NaN or infinite";
  }
  return totals;
}

double Meter::fieldError(const World& world, const gpu::Image& velocity,
                         const gpu::Image& scalars) const {
  const auto compare = [&](const gpu::Image& field, const gpu::Image& reference) {
    world.launch({&fieldDifference,
                  reduction_.work(),
                  {reduction_.partials(), field, reference},
                  {},
                  field.bytes() + reference.bytes()});
    return reduction_.read(world.launch.stream());
  };
  const Reduction::Result flow = compare(world.image("velocity"), velocity);
  double largest = ratioOfNorms(flow.sums.x + flow.sums.y + flow.sums.z,
                                flow.moreSums.x + flow.moreSums.y + flow.moreSums.z);
  const Reduction::Result carried = compare(world.image("scalars"), scalars);
  for (int channel = 0; channel < 4; ++channel) {
    largest = std::max(largest, ratioOfNorms(carried.sums[channel], carried.moreSums[channel]));
  }
  return largest;
}

double Meter::projectionError(const World& world, const gpu::Image& pressure,
                              const gpu::Image& converged) const {
  world.launch({&gradientDifference,
                reduction_.work(),
                {reduction_.partials(), world.domain.faces(), pressure, converged},
                shader::SolverParams{world.domain.levels().front()},
                pressure.bytes() + converged.bytes()});
  const Reduction::Result total = reduction_.read(world.launch.stream());
  return ratioOfNorms(total.sums.x, total.sums.y);
}

}  // namespace pyro::explosion
