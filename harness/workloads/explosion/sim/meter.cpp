#include "explosion/sim/meter.hpp"

#include <algorithm>
#include <cmath>

#include "base/half.hpp"

namespace pyro::explosion {
namespace {

const Kernel totalsKernel = Reduction::kernel("totals");
const Kernel droppedKernel = Reduction::kernel("dropped");
const Kernel fieldDifference = Reduction::kernel("field_difference");
const Kernel gradientDifference = Reduction::kernel("gradient_difference");
const Kernel tileDifference = Reduction::kernel("tile_difference");
const Kernel disturbKernel{.name = "disturb_field"};
const Kernel wavesKernel{.name = "fill_waves"};

// It has no resource if the snapshot's field is dense.
const frame::Buffer& tableIn(const Snapshot& snapshot, std::string_view field) {
  return field == "velocity" ? snapshot.levelTable() : snapshot.table();
}

// The world's field is read through the source's table, and the snapshot's through the kernel's
// own.
void launchComparison(const World& world, const Snapshot& expected, std::string_view field,
                      Launch dispatch) {
  const frame::Buffer& table = tableIn(expected, field);
  if (const BlockPool* pool = world.poolOf(field)) {
    world.bindAsSource(field, dispatch);
    pool->bindAsOwn(dispatch, table.resource ? table : pool->table());
    return world.launch.forDenseVelocity()(dispatch);
  }
  if (!world.levels) return world.launch.forDenseFields()(dispatch);
  world.levels->bind(dispatch, world.tableOf(field), table.resource ? table : world.tableOf(field));
  world.launch(dispatch);
}

}  // namespace

void disturbField(const Launcher& launch, const frame::Image& field, double amplitude, int seed) {
  launch({&disturbKernel,
          field.size,
          {field},
          kernels::DisturbParams{field.size, static_cast<uint32_t>(seed),
                                 static_cast<float>(amplitude)},
          2 * field.bytes()});
}

kernels::WaveParams wavesOf(glm::vec4 means, glm::vec4 amplitudes, float shift) {
  return {.means = means,
          .amplitudes = amplitudes,
          .phases = glm::vec4(0.1, 0.4, 0.6, 0.9) + shift,
          .turnsAlongX = {0.031, 0.059, -0.053, 0.043},
          .turnsAlongY = {0.061, -0.037, 0.047, 0.067},
          .turnsAlongZ = {-0.051, 0.049, 0.041, -0.029}};
}

void fillWaves(const Launcher& launch, const frame::Image& field, glm::vec4 means,
               glm::vec4 amplitudes, float shift) {
  launch({&wavesKernel, field.size, {field}, wavesOf(means, amplitudes, shift), field.bytes()});
}

FieldTotals Meter::totals(const World& world) const {
  Launch dispatch{&totalsKernel,
                  reduction_.work(),
                  {reduction_.partials(), world.image("velocity"), world.image("scalars")},
                  world.setup.grid,
                  world.bytes("velocity") + world.bytes("scalars")};
  world.bindAsSource("scalars", dispatch);
  if (const BlockPool* pool = world.poolOf("scalars")) pool->bindAsOwn(dispatch);
  world.bindFlow(dispatch);
  world.launch(dispatch);
  const Reduction::Result total = reduction_.read(world.launch.stream());
  const Norms norms = world.solver.norms(world.launch);
  const double cellSize = world.setup.scene.cellSize(world.setup.grid);
  const double cellVolume = std::pow(cellSize, 3);
  FieldTotals totals{
      total.sums.x * cellVolume, total.sums.y * cellVolume,
      0.5 * total.sums.z * cellVolume * std::pow(world.setup.settings.gridRatio(), 3),
      total.peaks.x, total.peaks.z * cellSize};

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

FieldTotals Meter::dropped(const World& world) const {
  const BlockPool& pool = *world.poolOf("scalars");
  Launch dispatch{
      .kernel = &droppedKernel,
      .work = reduction_.work(),
      .bindings = {world.scene,
                   {},
                   world.image("velocity"),
                   world.image("scalars"),
                   reduction_.partials(),
                   pool.needs()},
      .params = world.stepParams(world.setup.grid),
      .constants = shader::Constants().with(CONSTANT_RATIO, world.setup.settings.gridRatio())};
  world.bindAsSource("scalars", dispatch);
  pool.bindAsOwn(dispatch);
  world.bindFlow(dispatch);
  world.launch(dispatch);
  const glm::dvec4 sums = reduction_.read(world.launch.stream()).sums *
                          std::pow(world.setup.scene.cellSize(world.setup.grid), 3);
  return {.soot = sums.x, .heat = sums.y};
}

double Meter::fieldError(const World& world, const Snapshot& expected) const {
  const auto compare = [&](std::string_view name) {
    const frame::Image& field = world.image(name);
    const frame::Image& reference = expected.image(name);
    Launch dispatch{&fieldDifference,
                    reduction_.work(),
                    {reduction_.partials(), field, reference},
                    reference.size,
                    field.bytes() + reference.bytes()};
    const bool inBlocks = tableIn(expected, name).resource;
    if (inBlocks) dispatch.params = world.extent(name);
    dispatch.constants.set(SWITCH_BOTH_IN_BLOCKS, inBlocks);
    if (!inBlocks && world.extent(name) != reference.size)
      dispatch.constants.set(CONSTANT_RATIO, world.setup.settings.gridRatio());
    launchComparison(world, expected, name, dispatch);
    return reduction_.read(world.launch.stream());
  };
  const Reduction::Result flow = compare("velocity");
  double largest = ratioOfNorms(flow.sums.x + flow.sums.y + flow.sums.z,
                                flow.moreSums.x + flow.moreSums.y + flow.moreSums.z);
  const Reduction::Result carried = compare("scalars");
  for (int channel = 0; channel < 4; ++channel) {
    largest = std::max(largest, ratioOfNorms(carried.sums[channel], carried.moreSums[channel]));
  }
  return largest;
}

glm::dvec4 Meter::worstTile(const World& world, const Snapshot& expected,
                            std::string_view field) const {
  Launch dispatch{&tileDifference,
                  reduction_.work(),
                  {reduction_.partials(), world.image(field), expected.image(field)},
                  world.extent(field),
                  2 * world.bytes(field)};
  launchComparison(world, expected, field, dispatch);
  return reduction_.read(world.launch.stream()).peaks;
}

double Meter::projectionError(const World& world, const frame::Image& pressure,
                              const frame::Image& converged) const {
  world.launch({&gradientDifference,
                reduction_.work(),
                {reduction_.partials(), world.domain.faces(), pressure, converged},
                kernels::SolverParams{world.domain.levels().front()},
                pressure.bytes() + converged.bytes()});
  const Reduction::Result total = reduction_.read(world.launch.stream());
  return ratioOfNorms(total.sums.x, total.sums.y);
}

}  // namespace pyro::explosion
