// Problems whose answers are known without the CPU reference, which could share a misreading of the
// model with the kernels.

#include <fmt/core.h>
#include <glm/geometric.hpp>

#include <numbers>

#include "base/random.hpp"
#include "explosion/cases/solve.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/errors.hpp"

namespace pyro::explosion {
namespace {

using reference::density;
using reference::samplesOf;
using reference::Scalar;
using reference::State;
using reference::temperature;
using std::numbers::pi;

// Air in which nothing burns, cools or rises, on cells of one metre, with steps of one second.
Setup inertSetup(Grid grid, const Settings& settings) {
  return {.grid = grid,
          .scene = {.width = static_cast<double>(grid.x),
                    .dt = 1,
                    .walls = Walls::none(),
                    .combustion = {.burnRate = 0, .cooling = 0},
                    .forces = {0, 0, 0}},
          .settings = settings,
          .frameSize = {9, 9}};
}

Settings converged(Fusion fusion) {
  return {.fusion = fusion, .tolerance = 1e-6, .maxIterations = 200};
}

State afterSteps(Checker& checker, const State& start, int steps) {
  const auto simulation = simulationFor(checker, start.setup);
  upload(*simulation, start);
  simulation->stepTo(steps);
  return downloadFields(*simulation);
}

double movedBlobError(Checker& checker, const Settings& settings, int side) {
  Setup setup = inertSetup({side, side, 4}, settings);
  const Vec3 velocity(0.5, 0.25, 0);
  setup.scene.initial.velocity = velocity;
  const int steps = side / 4;
  const auto blob = [&](Cell cell, int step) {
    const glm::dvec2 offset = (Vec3(cell) + 0.5 - velocity * double(step)) / double(side) - 0.45;
    return std::exp(-glm::dot(offset, offset) / 0.02);
  };
  State start(setup);
  forEachCell(setup.grid, [&](Cell cell) { start.scalars[cell][density] = blob(cell, 0); });
  const State end = afterSteps(checker, start, steps);
  double error = 0;
  forEachCell(setup.grid, [&](Cell cell) {
    error += std::abs(end.scalars[cell][density] - blob(cell, steps));
  });
  return error / (side * side);
}

Measurement checkAdvectionOrder(Checker& checker, Fusion fusion, Advection advection, int order) {
  const Settings settings{
      .fusion = fusion, .advection = advection, .solver = Solver::rbgs, .sweeps = 1};
  const double measured =
      std::log2(movedBlobError(checker, settings, 32) / movedBlobError(checker, settings, 64));
  // At these sizes the next term of the error still shows.
  return {std::abs(measured - order), 0.25};
}

Measurement checkNoNewExtrema(Checker& checker, Fusion fusion) {
  Setup setup = inertSetup({24, 20, 16}, {.fusion = fusion, .solver = Solver::rbgs, .sweeps = 1});
  setup.scene.walls = Walls::all();
  const auto simulation = simulationFor(checker, setup);
  const auto before = samplesOf(seed(*simulation, 3, 10).scalars, density);
  simulation->step();
  const auto after = samplesOf(downloadFields(*simulation).scalars, density);
  const double overshoot = std::max({0.0, std::ranges::max(after) - std::ranges::max(before),
                                     std::ranges::min(before) - std::ranges::min(after)});
  return {overshoot, roundingError(false)};
}

Measurement checkMirrorSymmetry(Checker& checker, Fusion fusion, VelocityLayout layout) {
  Setup setup{.grid = {20, 20, 20}, .settings = converged(fusion), .frameSize = {9, 9}};
  setup.settings.velocityLayout = layout;
  setup.scene.emitters = {{.shape = {.center = {4, 2.5, 4}, .radius = 2},
                           .fuel = 0.5,
                           .temperature = 900,
                           .velocity = {0, 2, 0}}};
  const State state = afterSteps(checker, State(setup), 4);
  State mirrored = state;
  forEachCell(setup.grid, [&](Cell cell) {
    const Cell image(setup.grid.x - 1 - cell.x, cell.y, setup.grid.z - 1 - cell.z);
    mirrored.velocity[cell] = state.velocity[image] * Vec3(-1, 1, -1);
    mirrored.scalars[cell] = state.scalars[image];
  });
  return {reference::stateError(mirrored, state), checker.filterError() / 3};
}

Measurement checkWalls(Checker& checker, Fusion fusion) {
  Setup setup = inertSetup({14, 12, 10}, converged(fusion));
  setup.scene.walls = Walls::all();
  setup.scene.initial.velocity = {1, -0.5, 0.25};
  const State state = afterSteps(checker, State(setup), 1);
  // A wind in a closed box is all gradient. Central differences leave half of it in the edge cells.
  double fastest = 0;
  forEachCell(setup.grid - 2, [&](Cell cell) {
    fastest = std::max(fastest, glm::length(state.velocity[cell + 1]));
  });
  return {fastest, setup.grid.x * roundingError(false)};
}

Measurement checkExpansion(Checker& checker, Fusion fusion) {
  constexpr int side = 24;
  Setup setup = inertSetup(Grid(side), converged(fusion));
  setup.scene.combustion = {.burnRate = 0.5, .cooling = 0, .expansion = 3};
  State start(setup);
  forEachCell(Grid(4), [&](Cell cell) { start.scalars[cell + side / 2 - 2] = {0.4, 1, 1000, 0}; });
  const State state = afterSteps(checker, start, 1);
  double outflow = 0;
  forEachCell(setup.grid, [&](Cell cell) {
    for (int face = 0; face < faceCount; ++face) {
      const Cell next = neighbourAcross(cell, face);
      if (!contains(setup.grid, next)) outflow += glm::dot(state.velocity[cell], Vec3(next - cell));
    }
  });
  const double added = 3 * (0.5 * 0.4) * 64;
  // The outermost centres lie half a cell inside the faces.
  return {std::abs(outflow / added - 1), std::pow(pi / side, 2)};
}

// The smoke is not the scene's initial air, which a solid might know.
Measurement checkWake(Checker& checker, Fusion fusion) {
  Setup setup = inertSetup({18, 14, 14}, {.fusion = fusion, .solver = Solver::rbgs});
  setup.scene.walls = Walls::all();
  setup.scene.obstacles = {{.center = {4, 7, 7}, .radius = 2.8, .velocity = {1.3, 0.2, 0}}};
  const reference::Vec4 smoke(0.2, 0.5, 100, 1);
  State start(setup);
  forEachCell(setup.grid, [&](Cell cell) {
    if (!start.solid[cell]) start.scalars[cell] = smoke;
  });
  constexpr int steps = 5;
  State end = afterSteps(checker, start, steps);
  end.step = steps;
  applyOnCpu(end, "move_obstacles");
  double error = 0;
  forEachCell(setup.grid, [&](Cell cell) {
    if (!end.solid[cell]) error = std::max(error, glm::length(end.scalars[cell] / smoke - 1.0));
  });
  return {error, steps * roundingError(false)};
}

Measurement checkManufacturedSolution(Checker& checker, Solver solver) {
  constexpr Grid grid{12, 10, 9};
  // Zero on the open faces, and level at the floor.
  const Vec3 waves = Vec3(pi, pi / 2, pi) / Vec3(grid);
  const Scalar exact = Scalar::from(grid, [&](Cell cell) {
    const Vec3 angle = waves * (Vec3(cell) + 0.5);
    return std::sin(angle.x) * std::cos(angle.y) * std::sin(angle.z);
  });
  const Scalar rhs =
      Scalar::from(grid, [&](Cell cell) { return -glm::dot(waves, waves) * exact[cell]; });
  const Solution solution =
      solveProblem(checker.device(), {rhs}, {.solver = solver, .tolerance = 1e-4}, 0);
  // The leading term of the stencil's truncation error.
  return {reference::relativeError(solution.pressure.values, exact.values), waves.z * waves.z / 12};
}

glm::vec4 centrePixel(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  simulation->render();
  const std::vector<glm::vec4> radiance = simulation->radiance();
  return radiance[radiance.size() / 2];
}

Setup smokySlab() {
  Setup setup = inertSetup({9, 9, 12}, {});
  setup.scene.initial.density = 0.05;
  setup.scene.light = {.direction = {0, -1, 0}, .intensity = 1, .ambient = 0};
  setup.render.blur = 0;
  return setup;
}

double depthOfAMetre(const Setup& setup) {
  return (setup.render.absorption + setup.render.scattering) * setup.scene.initial.density;
}

Measurement checkTransmittance(Checker& checker) {
  const Setup setup = smokySlab();
  return {std::abs(centrePixel(checker, setup).w / std::exp(-depthOfAMetre(setup) * 12) - 1),
          4 * roundingError(false)};
}

Measurement checkScatteredLight(Checker& checker) {
  const Setup setup = smokySlab();
  const double depth = depthOfAMetre(setup);
  const double albedo =
      setup.render.scattering / (setup.render.absorption + setup.render.scattering);
  // Lit from above, the middle of the slab is 4.5 m deep all along the view ray.
  const double scattered = albedo * std::exp(-depth * 4.5) * (1 - std::exp(-depth * 12));
  return {std::abs(centrePixel(checker, setup).g / scattered - 1), depth * checker.filterError()};
}

// The ground in the shadow of thick, even smoke looks like the ground in clear air, if the light is
// stronger by all that the smoke takes. The error is in levels of 255.
Measurement checkShadowOnGround(Checker& checker) {
  const auto pixelOnGround = [&](double soot) {
    Setup setup = smokySlab();
    setup.render.ground = true;
    setup.scene.initial.density = soot;
    // The point lies beside the box. Its ray to the sun crosses it from (9, 2) to (2, 9).
    setup.scene.camera = {.position = Vec3(13, 5, 6), .target = Vec3(11, 0, 6)};
    setup.scene.light.direction = {1, -1, 0};
    setup.scene.light.intensity = 3 * std::exp(depthOfAMetre(setup) * 7 * std::numbers::sqrt2);
    const auto simulation = simulationFor(checker, setup);
    simulation->render();
    return simulation->picture().at(setup.frameSize.x / 2, setup.frameSize.y / 2, 1);
  };
  return {std::abs(static_cast<double>(pixelOnGround(0.5) - pixelOnGround(0))), 1};
}

// From Mitchell Charity's table. Its Judd-Vos observer differs from CIE 1931 by up to 0.03.
struct Glow {
  int kelvin;
  double green;
  double blue;
};
constexpr std::array glows{Glow{1000, 0.034, 0}, Glow{2000, 0.26, 0.008}, Glow{3000, 0.49, 0.14}};

Measurement checkBlackBody(Checker& checker, Glow colour) {
  Setup setup = inertSetup(Grid(8), {});
  setup.scene.initial = {.temperature = colour.kelvin - ambientKelvin, .density = 1};
  setup.render.scattering = 0;
  const glm::dvec4 pixel = centrePixel(checker, setup);
  return {std::max(std::abs(pixel.g / pixel.r - colour.green),
                   std::abs(pixel.b / pixel.r - colour.blue)),
          0.03};
}

Measurement checkHalfDecay(Checker& checker, Fusion fusion) {
  constexpr int steps = 100;
  Setup setup = inertSetup(
      Grid(4),
      {.precision = Precision::fp16, .fusion = fusion, .solver = Solver::rbgs, .sweeps = 1});
  setup.scene.initial.temperature = 2000;
  setup.scene.combustion.cooling = 0.013;
  const double actual = afterSteps(checker, State(setup), steps).scalars[Cell(1)][temperature];
  // Rounding to nearest errs like a random walk. Truncation would lose most of a roundoff a step.
  return {std::abs(actual / (2000 * std::pow(1 - 0.013, steps)) - 1),
          2 * std::sqrt(steps) * halfRoundoff};
}

// Rays that jump over clean air must find what they would without jumping. Many of the specks lie
// at the faces of the map's blocks, and some are barely visible.
Measurement checkSkippedAir(Checker& checker, Shadow shadow) {
  Setup setup = inertSetup({112, 82, 66}, {.shadow = shadow, .shadowMethod = ShadowMethod::sweep});
  setup.frameSize = {160, 120};
  setup.render.blur = 0;
  setup.scene.camera.position = Vec3(170, 130, 150);
  State state(setup);
  Random random(9);
  for (int speck = 0; speck < 24; ++speck) {
    Cell cell(Vec3(random.between(0, 1), random.between(0, 1), random.between(0, 1)) *
              Vec3(setup.grid));
    int& along = cell[speck % 3];
    along = std::max(along / SMOKE_MAP_CELLS * SMOKE_MAP_CELLS - speck / 3 % 2, 0);
    state.scalars[cell][density] = speck < 18 ? 1 : 1e-5;
  }
  const auto simulation = simulationFor(checker, setup);
  upload(*simulation, "scalars", state);
  simulation->render();
  const std::vector<glm::vec4> jumping = simulation->radiance();
  World& world = simulation->world();
  world.write(fieldNamed("smoke_map"), std::vector<float>(cellCount(world.extent("smoke_map")), 1));
  // The map has a check of its own.
  checker.forgetKernels();
  simulation->record(*simulation->plan().back().pass);
  const std::vector<glm::vec4> walking = simulation->radiance();
  double error = 0;
  for (size_t i = 0; i < walking.size(); ++i)
    error = std::max<double>(error, glm::distance(jumping[i], walking[i]));
  return {error, 0};
}

}  // namespace

std::vector<Check> knownAnswers() {
  std::vector<Check> checks;
  // `measure` gets the checker, and then the arguments.
  const auto add = [&](const std::string& group, const std::string& name, auto measure,
                       auto... arguments) {
    checks.push_back({"known/" + group, name, Precision::fp32,
                      [=](Checker& checker) { return measure(checker, arguments...); }, true});
  };
  for (const Solver solver :
       {Solver::jacobi, Solver::rbgs, Solver::sor, Solver::vcycle, Solver::direct, Solver::mgpcg})
    add("manufactured-poisson", nameOf(solver), checkManufacturedSolution, solver);
  add("beer-lambert", "transmittance", checkTransmittance);
  add("beer-lambert", "scattered-light", checkScatteredLight);
  add("beer-lambert", "shadow-on-ground", checkShadowOnGround);
  for (const Shadow shadow : {Shadow::full, Shadow::half})
    add("smoke-map", nameOf(shadow) + "-shadow", checkSkippedAir, shadow);
  for (const Glow& glow : glows)
    add("black-body", fmt::format("{}K", glow.kelvin), checkBlackBody, glow);
  for (const Fusion fusion : {Fusion::split, Fusion::fused}) {
    const std::string group = "fp32/" + nameOf(fusion);
    add(group, "semi_lagrangian-order-1", checkAdvectionOrder, fusion, Advection::semiLagrangian,
        1);
    add(group, "maccormack-order-2", checkAdvectionOrder, fusion, Advection::maccormack, 2);
    add(group, "conservative-order-2", checkAdvectionOrder, fusion, Advection::conservative, 2);
    add(group, "no-new-extrema-at-cfl-10", checkNoNewExtrema, fusion);
    add(group, "mirror-symmetry", checkMirrorSymmetry, fusion, VelocityLayout::centred);
    add(group, "staggered-mirror-symmetry", checkMirrorSymmetry, fusion, VelocityLayout::staggered);
    add(group, "no-flow-through-walls", checkWalls, fusion);
    add(group, "expansion-adds-its-volume", checkExpansion, fusion);
    add(group, "no-wake-in-even-smoke", checkWake, fusion);
    add("fp16/" + nameOf(fusion), "decaying-field", checkHalfDecay, fusion);
    checks.back().precision = Precision::fp16;
  }
  return checks;
}

}  // namespace pyro::explosion
