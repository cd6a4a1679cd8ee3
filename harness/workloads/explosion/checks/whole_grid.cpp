#include "explosion/checks/whole_grid.hpp"

#include "base/host.hpp"
#include "explosion/passes/own_passes.hpp"
#include "explosion/sim/meter.hpp"
#include "workload/fit.hpp"

namespace pyro::explosion {
namespace {

// The waves of the velocity have this speed in m/s, and the step is chosen to move them so many
// cells.
constexpr double waveSpeed = 5;
constexpr double cellsPerStep = 0.7;
// The mean of the waves of fuel, oxygen, temperature and soot.
constexpr glm::vec4 meanScalars(0.5, 0.5, 600, 0.5);

// The case's grid, walls, shapes and camera, with rates at which each term of a step changes its
// field by a tenth or more.
Setup livelySetup(Setup setup, const gpu::Device& device) {
  Settings& settings = setup.settings;
  // Two right kernels may reach a tolerance after different numbers of iterations.
  if (settings.stopsByResidual(!setup.scene.obstacles.empty())) settings.cycles = 2;
  settings.tolerance.reset();
  settings.substeps = 1;

  Scene& scene = setup.scene;
  scene.dt = cellsPerStep * scene.cellSize(setup.velocityGrid()) / waveSpeed;
  const double perStep = 1 / scene.dt;
  scene.initial = {};
  // In an open box, expansion in every cell would raise a pressure whose rounding hides all else.
  // So would a lift that the weight did not cancel on average.
  scene.combustion = {.ignition = 0,
                      .burnRate = 0.5 * perStep,
                      .heat = 500,
                      .smoke = 1,
                      .cooling = 0.1 * perStep,
                      .expansion = scene.walls == Walls::all() ? 2.0 : 0.0,
                      .dissipation = scene.combustion.dissipation > 0 ? 0.2 * perStep : 0};
  const double push = waveSpeed * perStep;
  scene.forces = {.buoyancy = push / meanScalars.z,
                  .weight = push / meanScalars.w,
                  .vorticity = perStep,
                  .wind = {2, -1, 3},
                  .drag = scene.forces.drag > 0 ? 0.2 * perStep : 0};
  for (Emitter& emitter : scene.emitters)
    emitter = {.shape = emitter.shape,
               .fuel = 1,
               .oxygen = 1.2,
               .temperature = 1200,
               .density = 1,
               .velocity = {3, 4, -2},
               .noise = 0.3};

  // The smoke is thin enough for the far side of the box to show.
  setup.render.scattering = 2 / glm::length(scene.extent(setup.grid));
  setup.render.absorption = setup.render.scattering / 8;
  setup.render.exposure = 1;
  scene.light.intensity = 2;

  // Sparse storage keeps every block of smoky air. If those do not fit, only the emitters give
  // smoke.
  Setup smoky = setup;
  smoky.settings.poolShare.reset();
  smoky.scene.initial.density = meanScalars.w;
  const gpu::Footprint footprint = Simulation::footprint(smoky, Output::frame);
  const bool fits = !exceededLimit(footprint, device.info()) &&
                    2 * footprint.bytes <= device.freeMemory() && hostCanHoldFields(smoky);
  return fits || !settings.isSparse() ? smoky : setup;
}

// `shift` moves the waves, by that share of their length.
void fillWithWaves(Simulation& simulation, float shift) {
  World& world = simulation.world();
  gpu::Arena arena(world.launch.device());
  // A field in blocks is filled from a dense image.
  const auto wavesFor = [&](const char* field, glm::vec4 means, glm::vec4 amplitudes, float moved) {
    const frame::Image& stored = world.image(field);
    const frame::Image dense =
        world.tableOf(field).resource ? arena.image(world.extent(field), stored.format) : stored;
    fillWaves(world.launch, dense, means, amplitudes, moved);
    return dense;
  };
  if (!world.setup.scene.initial.isClean()) {
    const frame::Image scalars = wavesFor("scalars", meanScalars, 0.8F * meanScalars, shift + 0.3F);
    if (world.setup.settings.isSparse()) copyIntoBlocks(world, scalars);
  }
  const frame::Image velocity =
      wavesFor("velocity", glm::vec4(0), {waveSpeed, waveSpeed, waveSpeed, 0}, shift);
  if (world.levels) copyIntoLevels(world, velocity, arena.image(Grid(1), {1}));
  if (world.setup.settings.isStaggered()) simulation.record(basicPass("stagger"));
}

// The largest differences of a tile. Those of the fields are shares of the waves' size.
struct TileDifferences {
  static constexpr std::array names{"velocity", "fuel", "oxygen", "temperature", "soot", "picture"};

  std::array<double, names.size()> values;
};

// An error that is NaN is the worst.
LocalDifference worseOf(const LocalDifference& first, const LocalDifference& second) {
  const auto [error, bound] = second.measurement;
  const bool isWorse =
      std::isnan(error) || error * first.measurement.bound >= first.measurement.error * bound;
  return isWorse ? second : first;
}

LocalDifference compareFrameOfWaves(gpu::Device& device, const Setup& setup,
                                    const Tunings& tunings) {
  const Setup own = livelySetup(withReplacingPassesOnly(setup), device);
  const Setup embedded = withAddedPassesOnly(own);
  const auto frameOf = [&](shader::Origin shaders, float shift) {
    const bool isOwn = shaders == shader::Origin::chosen;
    auto simulation = std::make_unique<Simulation>(device, isOwn ? own : embedded, Output::frame,
                                                   isOwn ? tunings : Tunings(), shaders);
    fillWithWaves(*simulation, shift);
    simulation->frame();
    return simulation;
  };

  // The copy is on the host, because the case's memory was planned without it.
  gpu::Arena onHost(device, gpu::Placement::host);
  const Meter meter(onHost, own.grid);
  Snapshot expected(onHost, own);
  auto reference = frameOf(shader::Origin::embedded, 0);
  expected.save(reference->world());
  const Picture expectedPicture = reference->picture();
  reference.reset();

  const auto differencesOf = [&](const std::unique_ptr<Simulation>& simulation) {
    const World& world = simulation->world();
    const glm::dvec4 flow = meter.worstTile(world, expected, "velocity") / waveSpeed;
    const glm::dvec4 gas = meter.worstTile(world, expected, "scalars") / glm::dvec4(meanScalars);
    // A maximum can drop a NaN.
    const double lost = meter.totals(world).fault ? std::nan("") : 0;
    return TileDifferences{{lost + std::max({flow.x, flow.y, flow.z}), gas.x, gas.y, gas.z, gas.w,
                            worstTileDifference(simulation->picture(), expectedPicture) / 255}};
  };
  // A right kernel that filters or rounds in another way is like a slightly different start. The
  // embedded kernels show how much the frame makes of such a start.
  constexpr float slightShift = 3e-4F;
  const TileDifferences noise = differencesOf(frameOf(shader::Origin::embedded, slightShift));
  const TileDifferences found = differencesOf(frameOf(shader::Origin::chosen, 0));

  LocalDifference worst{"", {0, 1}};
  for (size_t i = 0; i < found.values.size(); ++i) {
    const Measurement each{found.values[i], 0.004 + 2 * noise.values[i]};
    worst = worseOf(worst, {TileDifferences::names[i], each});
  }
  return worst;
}

}  // namespace

bool hasUsersKernels(const Setup& setup, const shader::Library& shaders) {
  return shaders.hasReplacements(setup.settings.shaders.value_or("")) ||
         withAddedPassesOnly(setup).settings != setup.settings;
}

bool hostCanHoldFields(const Setup& setup) {
  gpu::Arena tally;
  const Snapshot copy(tally, setup);
  return tally.footprint().bytes <= availableHostMemory().bytes / 2;
}

LocalDifference checkWholeGrid(gpu::Device& device, const Setup& setup, const Tunings& tunings) {
  LocalDifference withOwnWalls = compareFrameOfWaves(device, setup, tunings);
  if (setup.scene.walls == Walls::all()) return withOwnWalls;
  // Only a closed box has the expansion.
  Setup closed = setup;
  closed.scene.walls = Walls::all();
  return worseOf(withOwnWalls, compareFrameOfWaves(device, closed, tunings));
}

}  // namespace pyro::explosion
