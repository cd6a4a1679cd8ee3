#include "bench/yardstick.hpp"

namespace pyro::bench {
namespace {

Settings exactSettings(const Setup& setup) {
  return sim::convergedSettings(!setup.scene.obstacles.empty());
}

Settings fromZero(Settings settings) {
  settings.warmStart = false;
  return settings;
}

}  // namespace

Yardstick::Storage::Storage(gpu::Arena& copies, gpu::Arena& scratch, const Setup& setup)
    : velocity(copies.image(setup.grid, {})),
      scalars(copies.image(setup.grid, {})),
      exported(scratch.image(setup.grid, {1, false})),
      exportedHalf(scratch.image(setup.grid, {1, true})),
      converged(scratch.image(setup.grid, {1, false})),
      meter(scratch, setup.grid),
      domain(scratch, setup.grid, setup.scene.walls, sim::SolidsPlan::of(setup.scene),
             exactSettings(setup).solver),
      solver(scratch, domain, fromZero(exactSettings(setup))) {}

Yardstick::Yardstick(gpu::Device& device, const Setup& setup, const sim::Snapshot& state,
                     gpu::Placement placement)
    : device_(device),
      copies_(device, placement),
      scratch_(device),
      storage_(copies_, scratch_, setup) {
  Setup exact = setup;
  exact.settings = exactSettings(setup);
  sim::Simulation reference(device, exact, sim::Output::frame, {}, gpu::ShaderSet::embedded);
  reference.restore(state);
  reference.frame();
  const sim::World& world = reference.world();
  sim::copyField(world.launch, world.velocity.now, storage_.velocity);
  sim::copyField(world.launch, world.scalars.now, storage_.scalars);
  picture_ = reference.picture();
  storage_.domain.setSolids(world.launch, world.domain.solids(device.stream()));
}

double Yardstick::projectionError(sim::World& world) {
  const sim::Launcher exact(device_, exactSettings(world.setup), world.domain.hasSolids(), {},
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

void Yardstick::judge(sim::Simulation& simulation, Accuracy& accuracy) {
  const Picture picture = simulation.picture();
  accuracy.psnr = psnr(picture, picture_);
  accuracy.ssim = ssim(picture, picture_);
  accuracy.fieldError =
      storage_.meter.fieldError(simulation.world(), storage_.velocity, storage_.scalars);
  accuracy.projectionError = projectionError(simulation.world());
}

}  // namespace pyro::bench
