// The tables of sparse storage against the CPU. An error is a count of blocks.

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/blocks.hpp"

namespace pyro::explosion {
namespace {

double wrongContents(Simulation& simulation) {
  const auto expected = reference::contentsOf(downloadFields(simulation));
  const auto actual = simulation.world().poolOf("scalars")->contents(simulation.stream());
  int wrong = 0;
  forEachCell(expected.grid, [&](Cell block) { wrong += actual[block] != expected[block]; });
  return wrong;
}

Measurement checkChoice(Checker& checker, const Setup& setup, Shapes shapes) {
  const auto simulation = simulationFor(checker, setup, shapes);
  reference::State state = seed(*simulation, 1);
  state.step = ++simulation->world().step;
  checker.forgetKernels();
  simulation->record(basicPass("choose_blocks"));
  return {misplacedBlocks(simulation->world(), "scalars", reference::blocksOfScalars(state)), 0};
}

Measurement checkContents(Checker& checker, const Setup& setup, Shapes shapes) {
  const auto simulation = simulationFor(checker, setup, shapes);
  seed(*simulation, 1);
  const double ofCopy = wrongContents(*simulation);
  ++simulation->world().step;
  for (const PlannedPass& planned : simulation->plan()) {
    simulation->record(*planned.pass);
    if (planned.pass->writesField("burn")) break;
  }
  return {ofCopy + wrongContents(*simulation), 0};
}

Measurement checkShadowChoice(Checker& checker, const Setup& setup, Shapes shapes) {
  const auto simulation = simulationFor(checker, setup, shapes);
  const reference::State state = seed(*simulation, 1);
  const World& world = simulation->world();
  const auto slots =
      world.poolOf("scalars")->slotsIn(simulation->stream(), world.tableOf("scalars"));
  const Mask active = Mask::from(slots.grid, [&](Cell block) { return slots[block] != AIR_SLOT; });
  checker.forgetKernels();
  simulation->record(basicPass("choose_shadow_blocks"));
  return {misplacedBlocks(world, "shadow", reference::blocksOfShadow(state, active)), 0};
}

}  // namespace

double misplacedBlocks(const World& world, const char* field, const Mask& wanted) {
  const BlockPool& pool = *world.poolOf(field);
  const Volume<uint32_t> slots = pool.slotsIn(world.launch.stream(), pool.table());
  const Grid room = pool.atlas() / BLOCK_TEXELS;
  int count = 0;
  int misplaced = 0;
  forEachCell(wanted.grid, [&](Cell block) {
    const int index = wanted[block] ? ++count : 0;
    const glm::uvec3 slot(index % room.x, index / room.x % room.y, index / (room.x * room.y));
    misplaced += slots[block] != (slot.x | slot.y << 8U | slot.z << 16U);
  });
  return misplaced + std::abs(pool.census(world.launch.stream()).count - count);
}

std::vector<Check> checksOfBlocks(const std::string& group, const Setup& setup, Shapes shapes) {
  // Far enough above FP16's rounding of the air's oxygen for the reference to ignore that.
  Setup coarse = setup;
  coarse.settings.sparseThreshold = 0x1p-7;
  std::vector<Check> checks;
  for (const auto& [name, measure] : {std::make_pair("choose_blocks", checkChoice),
                                      {"contents", checkContents},
                                      {"choose_shadow_blocks", checkShadowChoice}}) {
    checks.push_back(
        {group, name, setup.settings.precision,
         [=, measure = measure](Checker& checker) { return measure(checker, coarse, shapes); }});
  }
  return checks;
}

}  // namespace pyro::explosion
