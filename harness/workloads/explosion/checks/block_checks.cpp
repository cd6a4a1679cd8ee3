// The tables of sparse storage against the CPU. An error is a count of blocks.

#include "base/random.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/blocks.hpp"

namespace pyro::explosion {
namespace {

// The blocks whose slot is not the one that follows from the wanted ones, in order.
double misplacedBlocks(const BlockPool& pool, gpu::Stream& stream, const Mask& wanted) {
  const Volume<uint32_t> slots = pool.slotsIn(stream, pool.table());
  const Grid room = pool.atlas() / BLOCK_TEXELS;
  int count = 0;
  int misplaced = 0;
  forEachCell(wanted.grid, [&](Cell block) {
    const int index = wanted[block] ? ++count : 0;
    const glm::uvec3 slot(index % room.x, index / room.x % room.y, index / (room.x * room.y));
    misplaced += slots[block] != (slot.x | slot.y << 8U | slot.z << 16U);
  });
  const kernels::BlockCensus census = pool.census(stream);
  int groups = 1;
  for (const glm::ivec4& counts : census.groupCounts) {
    misplaced += Grid(counts) !=
                 Grid(groups, std::min(count, BLOCKS_IN_A_ROW), groupsFor(count, BLOCKS_IN_A_ROW));
    groups *= 2;
  }
  return misplaced + std::abs(census.count - count);
}

double misplacedBlocks(Simulation& simulation, const char* field, const Mask& wanted) {
  return misplacedBlocks(*simulation.world().poolOf(field), simulation.stream(), wanted);
}

double wrongChoices(Simulation& simulation, reference::State& state) {
  state.step = ++simulation.world().step;
  simulation.record(basicPass("choose_blocks"));
  return misplacedBlocks(simulation, "scalars", reference::blocksOfScalars(state));
}

double wrongShadowChoices(Simulation& simulation, const reference::State& state) {
  const World& world = simulation.world();
  const Mask active =
      world.poolOf("scalars")->activeBlocksIn(simulation.stream(), world.tableOf("scalars"));
  simulation.record(basicPass("choose_shadow_blocks"));
  return misplacedBlocks(simulation, "shadow", reference::blocksOfShadow(state, active));
}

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
  checker.forgetKernels();
  return {wrongChoices(*simulation, state), 0};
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
  checker.forgetKernels();
  return {wrongShadowChoices(*simulation, state), 0};
}

Cell anyCell(Random& random, Grid grid) {
  return Vec3{random.between(0, grid.x), random.between(0, grid.y), random.between(0, grid.z)};
}

// A slab of several hundred blocks, with thin bars across it that are each near many of them. The
// first bar is outside the box. Each turn makes another axis the thin one.
Setup slabSetup(Setup setup, Random& random, int turns) {
  const auto turned = [&](Vec3 v) {
    return Vec3(v[turns % 3], v[(turns + 1) % 3], v[(turns + 2) % 3]);
  };
  setup.grid = turned({451, 303, 4});
  setup.scene.width = 0.2 * setup.grid.x;
  for (int i = 0; i < 12; ++i) {
    Vec3 size(random.between(0.3, 1));
    size[1 - i % 2] = random.between(8, 16);
    const Vec3 center{i == 0 ? -12 : random.between(0, 90), random.between(0, 60), 0.4};
    setup.scene.obstacles.push_back(
        {.kind = ShapeKind::box, .center = turned(center), .size = turned(size)});
  }
  return setup;
}

reference::State withSpecks(const Setup& setup, int count, Random& random) {
  reference::State state(setup);
  for (int i = 0; i < count; ++i)
    state.scalars[anyCell(random, setup.grid)][reference::density] = 1;
  return state;
}

// In a slow flow with gusts of a single cell, whether a block is wanted often turns on one cell.
Measurement checkScatteredChoice(Checker& checker, const Setup& small) {
  Random random(1);
  double wrong = 0;
  for (int turns = 0; turns < 3; ++turns) {
    const Setup setup = slabSetup(small, random, turns);
    const auto simulation = simulationFor(checker, setup);
    reference::State state = withSpecks(setup, 110, random);
    const auto anyFlow = [&](double cells) {
      return Vec3{random.between(-cells, cells), random.between(-cells, cells),
                  random.between(-cells, cells)} *
             state.cellSize() / setup.scene.dt;
    };
    for (Vec3& flow : state.velocity.values) flow = anyFlow(0.9);
    for (int i = 0; i < 300; ++i)
      state.velocity[anyCell(random, state.flow.grid)] = anyFlow(i < 10 ? 80 : i % 2 == 0 ? 20 : 3);
    upload(*simulation, state);
    const auto contents = reference::contentsOf(state);
    wrong += misplacedBlocks(*simulation, "scalars", Mask::from(contents.grid, [&](Cell block) {
      return contents[block].x != 0;
    }));
    wrong += wrongChoices(*simulation, state);
  }
  return {wrong, 0};
}

// In still, clean air, only an emitter makes a block wanted. Spheres alone have a test of their
// own.
Measurement checkScatteredEmitters(Checker& checker, const Setup& small) {
  Random random(4);
  double wrong = 0;
  for (const ShapeKind kind : {ShapeKind::sphere, ShapeKind::box}) {
    Setup setup = slabSetup(small, random, 0);
    setup.scene.emitters.resize(maxEmitters);
    for (Emitter& emitter : setup.scene.emitters) {
      const Vec3 center{random.between(0, 90), random.between(0, 60), 0.4};
      emitter.shape = {.kind = kind, .center = center, .size = {1.1, 1.7, 1.3}, .radius = 0.9};
    }
    const auto simulation = simulationFor(checker, setup);
    reference::State state(setup);
    upload(*simulation, state);
    wrong += wrongChoices(*simulation, state);
  }
  return {wrong, 0};
}

// At every reach of the blur up to a block, so that some end just short of a neighbour.
Measurement checkScatteredShadow(Checker& checker, const Setup& small) {
  Random random(2);
  Setup setup = slabSetup(small, random, 0);
  setup.settings.shadow = Shadow::half;
  const auto simulation = simulationFor(checker, setup);
  reference::State state = withSpecks(setup, 8, random);
  upload(*simulation, state);
  checker.forgetKernels();
  double wrong = 0;
  for (int reach = 1; reach <= BLOCK_TEXELS; ++reach) {
    state.setup.render.blur = (reach - 0.5) * 2 * state.cellSize() / 3;
    simulation->setRender(state.setup.render);
    wrong += wrongShadowChoices(*simulation, state);
  }
  return {wrong, 0};
}

Measurement checkSingleBlock(Checker& checker, const Setup& larger) {
  Setup setup = larger;
  setup.grid = Grid(BLOCK_TEXELS);
  return checkShadowChoice(checker, setup, Shapes::tuned);
}

// More chunks than a group has threads, and more wanted blocks than the pool has room for.
Measurement checkPlacing(Checker& checker, const Setup& setup) {
  const Launcher launch(checker.device(), setup.settings, false);
  gpu::Arena arena(checker.device());
  const BlockPool pool(arena, setup, {2048, 2048, 128}, 0.32);
  Random random(3);
  std::vector<uint32_t> needs(pool.needs().bytes / sizeof(uint32_t), BLOCK_EMPTY);
  auto need = needs.begin();
  int wanted = 0;
  Mask placed(pool.blocks());
  forEachCell(pool.blocks(), [&](Cell block) {
    *need = static_cast<uint32_t>(random.between(BLOCK_EMPTY, BLOCK_WANTED + 1));
    placed[block] = *need++ == BLOCK_WANTED && ++wanted <= pool.capacity();
  });
  pool.upload(launch.stream());
  gpu::upload(launch.stream(), pool.needs(), needs);
  pool.place(launch);
  return {misplacedBlocks(pool, launch.stream(), placed) +
              std::abs(pool.census(launch.stream()).mostWanted - wanted),
          0};
}

}  // namespace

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

std::vector<Check> checksOfBlockCounts(const Setup& setup) {
  std::vector<Check> checks;
  for (const auto& [name, measure] : {std::make_pair("scattered-blocks", checkScatteredChoice),
                                      {"scattered-emitters", checkScatteredEmitters},
                                      {"scattered-shadow-blocks", checkScatteredShadow},
                                      {"single-block", checkSingleBlock},
                                      {"many-blocks", checkPlacing}}) {
    checks.push_back(checkOf("tools/" + nameOf(setup.settings.precision), name, setup, measure));
  }
  return checks;
}

}  // namespace pyro::explosion
