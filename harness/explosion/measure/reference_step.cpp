#include "explosion/measure/reference_step.hpp"

namespace pyro::explosion {
namespace {

Settings exactSettings(const Setup& setup) {
  return convergedSettings(!setup.scene.obstacles.empty());
}

Settings fromZero(Settings settings) {
  settings.warmStart = false;
  return settings;
}

}  // namespace

ReferenceStep::Storage::Storage(gpu::Arena& copies, gpu::Arena& scratch, const Setup& setup)
    : velocity(copies.image(setup.grid, {})),
      scalars(copies.image(setup.grid, {})),
      exported(scratch.image(setup.grid, {1, false})),
      exportedHalf(scratch.image(setup.grid, {1, true})),
      converged(scratch.image(setup.grid, {1, false})),
      meter(scratch, setup.grid),
      domain(scratch, setup.grid, setup.scene.walls, SolidsPlan::of(setup.scene),
             exactSettings(setup).solver),
      solver(scratch, domain, fromZero(exactSettings(setup))) {}

ReferenceStep::ReferenceStep(gpu::Device& device, const Setup& setup, const Snapshot& state,
                             gpu::Placement placement)
    : device_(device),
      copies_(device, placement),
      scratch_(device),
      storage_(copies_, scratch_, setup) {
  Setup exact = setup;
  exact.settings = exactSettings(setup);
  Simulation reference(device, exact, Output::frame, {}, gpu::ShaderSet::embedded);
  reference.restore(state);
  reference.frame();
  const World& world = reference.world();
  copyField(world.launch, world.image("velocity"), storage_.velocity);
  copyField(world.launch, world.image("scalars"), storage_.scalars);
  picture_ = reference.picture();
  storage_.domain.setSolids(world.launch, world.domain.solids(device.stream()));
}

double ReferenceStep::projectionError(World& world) {
  const Launcher exact(device_, exactSettings(world.setup), world.domain.hasSolids(), {},
                       gpu::ShaderSet::embedded);
  const gpu::Image& exported =
      world.setup.settings.halfPressure() ? storage_.exportedHalf : storage_.exported;
  world.solver.rhs().exportTo(world.launch, exported);
  storage_.solver.rhs().importFrom(exact, exported);
  // Rounding to FP16 has given sealed regions a small mean again.
  storage_.domain.regions().removeMeans(exact, storage_.solver.rhs());
  storage_.solver.solve(exact);
  storage_.solver.pressure().exportTo(exact, storage_.converged);
  world.solver.pressure().exportTo(world.launch, exported);
  return storage_.meter.projectionError(world, exported, storage_.converged);
}

double ReferenceStep::fieldError(const World& world) const {
  return storage_.meter.fieldError(world, storage_.velocity, storage_.scalars);
}

}  // namespace pyro::explosion
