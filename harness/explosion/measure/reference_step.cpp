#include "explosion/measure/reference_step.hpp"

#include "explosion/mesh/meshes.hpp"

namespace pyro::explosion {
namespace {

Settings exactSettings(const Setup& setup) {
  return convergedSettings(setup.grid, !setup.scene.obstacles.empty());
}

Setup withExactSettings(Setup setup) {
  setup.settings = exactSettings(setup);
  return setup;
}

Settings fromZero(Settings settings) {
  settings.warmStart = false;
  return settings;
}

}  // namespace

ReferenceStep::ReferenceStep(gpu::Device& device, const Setup& setup, const Snapshot& state,
                             gpu::Placement placement)
    : arena_(device, placement), fields_(arena_, withExactSettings(setup)) {
  Simulation reference(device, withExactSettings(setup), Output::frame, {},
                       gpu::ShaderSet::embedded);
  state.restore(reference.world());
  reference.frame();
  fields_.save(reference.world());
  picture_ = reference.picture();
}

double ReferenceStep::fieldError(const World& world) const {
  gpu::Arena arena(world.launch.device());
  return Meter(arena, world.setup.grid).fieldError(world, fields_);
}

ExactProjection::ExactProjection(gpu::Arena& arena, const Setup& setup)
    : grid_(setup.velocityGrid()),
      exported_(arena.image(grid_, {1})),
      exportedHalf_(arena.image(grid_, {1, NumberType::float16})),
      converged_(arena.image(grid_, {1})),
      meter_(arena, grid_),
      domain_(arena, grid_, setup.scene.walls, SolidsPlan::of(withMeshes(setup).scene),
              exactSettings(setup).solver),
      solver_(arena, domain_, fromZero(exactSettings(setup.ofVelocity()))) {}

gpu::Footprint ExactProjection::footprint(const Setup& setup) {
  gpu::Arena tally;
  const ExactProjection projection(tally, setup);
  return tally.footprint();
}

double ExactProjection::errorOf(World& world) {
  const Launcher exact(world.launch.device(), exactSettings(world.setup), world.domain.hasSolids(),
                       {}, gpu::ShaderSet::embedded);
  domain_.setSolids(exact, world.domain.solids(exact.stream()));
  const gpu::Image& exported = world.setup.settings.halfPressure() ? exportedHalf_ : exported_;
  world.solver.rhs().exportTo(world.launch, exported);
  solver_.rhs().importFrom(exact, exported);
  // Rounding to FP16 has given sealed regions a small mean again.
  domain_.regions().removeMeans(exact, solver_.rhs());
  solver_.solve(exact);
  solver_.pressure().exportTo(exact, converged_);
  world.solver.pressure().exportTo(world.launch, exported);
  return meter_.projectionError(world, exported, converged_);
}

}  // namespace pyro::explosion
