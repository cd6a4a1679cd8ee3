#include "explosion/sim/soot_ledger.hpp"

#include <cmath>

#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

const Kernel countSoot = Reduction::kernel("count_soot");
const Kernel countTraced = Reduction::kernel("count_traced");
const Kernel countCarried = Reduction::kernel("count_carried");

bool emitsSoot(const World& world) {
  return std::ranges::any_of(world.setup.scene.emitters, [&](const Emitter& emitter) {
    return emitter.density > 0 && world.isActive(emitter);
  });
}

// Without emitters, it must leave its inputs as they were.
bool canBeTried(const PlannedPass& planned) {
  const Pass& pass = *planned.pass;
  return planned.operations.size() == 1 || (pass.readsField("scalars") && pass.inPlace.empty());
}

void bindTables(const World& world, Launch& dispatch) {
  world.bindAsSource("scalars", dispatch);
  if (const BlockPool* pool = world.poolOf("scalars")) pool->bindAsOwn(dispatch);
  world.bindFlow(dispatch);
}

}  // namespace

SootLedger::SootLedger(gpu::Arena& arena, Simulation& simulation)
    : simulation_(simulation), world_(simulation.world()), sums_(arena, world_.setup.grid) {
  count({1, 0});
}

void SootLedger::step() {
  simulation_.step([&](const PlannedPass& planned) { record(planned); });
}

void SootLedger::record(const PlannedPass& planned) {
  if (world_.setup.settings.conserves()) {
    countSweeps(planned);
  } else if (&planned == simulation_.plan().data()) {
    countOutflow(std::nullopt);
  }
  const Pass& pass = *planned.pass;
  const bool reacts = planned.does({"react", "react_scalars"});
  const bool emits = planned.does({"emit", "react_scalars"}) && emitsSoot(world_);
  const Scene& scene = world_.setup.scene;
  // What there was before the dissipation, for each unit that is left.
  const double before = reacts ? std::exp(scene.combustion.dissipation * scene.dt) : 1;
  isKnown_ = isKnown_ && (!emits || canBeTried(planned)) && before < 100;
  const Pass* const burner = reacts ? &pass : nullptr;
  if (!isKnown_) return simulation_.record(pass);
  if (emits) {
    // An emitter only raises the soot to its own, and a fused pass never stores what was there. So
    // the pass runs without the emitters first.
    world_.tryWithoutEmitters([&] {
      simulation_.record(pass);
      count({-before, 0}, burner);
    });
  }
  simulation_.record(pass);
  if (emits || reacts) count({emits ? before : 0, before - 1}, emits ? nullptr : burner);
}

void SootLedger::count(glm::dvec2 sootWeights, const Pass* burner) const {
  const bool isCarried = burner && !burner->writesField("burn");
  const char* burnImage = !burner ? "scalars" : isCarried ? "velocity" : "burn";
  kernels::CountParams params{.burnWeights = glm::vec4(0),
                              .size = world_.setup.grid,
                              .skipsSolids = !world_.setup.settings.advectsApart(),
                              .sootWeights = sootWeights};
  if (burner)
    params.burnWeights[isCarried ? 3 : 0] = static_cast<float>(world_.setup.scene.combustion.smoke);
  Launch dispatch{
      &countSoot,
      sums_.work(),
      {sums_.partials(), world_.domain.faces(), world_.image("scalars"), world_.image(burnImage)},
      params,
      world_.bytes("scalars")};
  bindTables(world_, dispatch);
  world_.launch(dispatch);
}

void SootLedger::countSweeps(const PlannedPass& planned) {
  const std::vector<int> axes = sweptAxes(planned);
  // A pair of images has room to try out one sweep.
  isKnown_ = isKnown_ && axes.size() <= 2;
  if (!axes.empty()) countOutflow(axes.front());
  if (axes.size() != 2) return;
  // The pass never stores what its second sweep starts from, so the first runs on its own before.
  world_.tryWithoutEmitters([&] {
    simulation_.record(basicPass(planned.does({"carry_x"}) ? "carry_x" : "carry_y"));
    countOutflow(axes.back());
  });
}

void SootLedger::countOutflow(std::optional<int> sweptAxis) const {
  if (world_.setup.scene.walls == Walls::all()) return;
  Launch dispatch{
      .kernel = sweptAxis ? &countCarried : &countTraced,
      .work = sums_.work(),
      .bindings = {world_.scene, world_.domain.faces(),
                   world_.image(sweptAxis ? "face_velocity" : "velocity"),
                   world_.binding("scalars", frame::Filter::nearest),
                   world_.binding(sweptAxis > 0 ? "gas" : "scalars", frame::Filter::nearest),
                   sums_.partials()},
      .params = world_.stepParams(world_.setup.grid),
      .constants = switchesAlong(sweptAxis.value_or(0))
                       .with(CONSTANT_RATIO, world_.setup.settings.gridRatio())};
  bindTables(world_, dispatch);
  world_.launch(dispatch);
}

std::optional<double> SootLedger::drift(double soot) const {
  if (!isKnown_) return std::nullopt;
  const glm::dvec4 sums = sums_.read(simulation_.stream()).sums *
                          std::pow(world_.setup.scene.cellSize(world_.setup.grid), 3);
  const double supplied = sums.x + sums.z;
  const double unexplained = std::abs(soot - (supplied - sums.y));
  // Soot from nowhere is all unexplained.
  return unexplained == 0 ? 0 : supplied > 0 ? unexplained / supplied : 1;
}

}  // namespace pyro::explosion
