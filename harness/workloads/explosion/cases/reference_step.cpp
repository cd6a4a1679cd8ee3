#include "explosion/cases/reference_step.hpp"

#include "explosion/scene/meshes.hpp"

namespace pyro::explosion {
namespace {

// A tuned solver keeps each array in one buffer. Where that would be longer than the device can
// bind, the textbook solver takes over, because its arrays are images.
Settings exactSolverFor(const Setup& setup, const gpu::Limits& limits) {
  Settings settings = convergedSettings(setup.velocityGrid(), !setup.scene.obstacles.empty());
  settings.warmStart = false;
  gpu::Arena tally;
  const Array array(tally, setup.velocityGrid(), settings);
  if (tally.footprint().largestBuffer > std::min(limits.bufferRange, limits.allocationBytes)) {
    settings.solverImpl = SolverImpl::textbook;
    if (settings.solver == Solver::direct) settings.solver = Solver::vcycle;
  }
  return settings;
}

}  // namespace

ReferenceStep::ReferenceStep(gpu::Device& device, const Setup& setup, const Snapshot& state,
                             gpu::Placement placement)
    : arena_(device, placement),
      fields_(arena_, setup.with({})),
      scheme_(setup.settings.schemeAlone()) {
  Simulation reference(device, setup.with(convergedSettings(setup)), Output::frame, {},
                       shader::Origin::embedded);
  state.restore(reference.world());
  reference.frame();
  fields_.save(reference.world());
  picture_ = reference.picture();
}

double ReferenceStep::fieldError(const World& world) const {
  gpu::Arena arena(world.launch.device());
  return Meter(arena, world.setup.grid).fieldError(world, fields_);
}

ExactProjection::ExactProjection(gpu::Arena& arena, const Setup& setup, const gpu::Limits& limits)
    : settings_(exactSolverFor(setup, limits)),
      grid_(setup.velocityGrid()),
      exported_(arena.image(grid_, {1})),
      exportedHalf_(arena.image(grid_, {1, NumberType::float16})),
      converged_(arena.image(grid_, {1})),
      meter_(arena, grid_),
      domain_(arena, grid_, setup.scene.walls, SolidsPlan::of(asSimulated(setup).scene),
              settings_.solver),
      solver_(arena, domain_, settings_) {}

gpu::Footprint ExactProjection::footprint(const Setup& setup, const gpu::Limits& limits) {
  gpu::Arena tally;
  const ExactProjection projection(tally, setup, limits);
  return tally.footprint();
}

double ExactProjection::errorOf(World& world) {
  const Launcher exact(world.launch.device(), settings_, world.domain.hasSolids(), {},
                       shader::Origin::embedded);
  domain_.setSolids(exact, world.domain.solids(exact.stream()));
  const frame::Image& exported =
      world.setup.settings.halfPressure() && !world.levels ? exportedHalf_ : exported_;
  const auto exportArray = [&](const char* name) {
    if (world.levels) return world.flatten(fieldNamed(name), 0, exported);
    world.array(name).exportTo(world.launch, exported);
  };
  exportArray("rhs");
  solver_.rhs().importFrom(exact, exported);
  // Rounding to FP16 has given sealed regions a small mean again.
  domain_.regions().removeMeans(exact, solver_.rhs());
  solver_.solve(exact);
  solver_.pressure().exportTo(exact, converged_);
  exportArray("pressure");
  return meter_.projectionError(world, exported, converged_);
}

}  // namespace pyro::explosion
