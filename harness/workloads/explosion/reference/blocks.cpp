#include "explosion/reference/blocks.hpp"

#include <glm/geometric.hpp>
#include <glm/vector_relational.hpp>

#include "explosion/reference/levels.hpp"
#include "shared/blocks.h"

namespace pyro::explosion::reference {
namespace {

// Cells, with both ends included.
struct Range {
  Cell first;
  Cell last;

  Range widened(Cell before, Cell after, Grid grid) const {
    return {glm::max(first - before, 0), glm::min(last + after, grid - 1)};
  }
  template <class Visit>
  void forEach(const Visit& visit) const {
    forEachCell(last - first + 1, [&](Cell offset) { visit(first + offset); });
  }
};

Grid blocksOf(Grid grid) {
  return glm::max((grid + BLOCK_CELLS - 2) / BLOCK_CELLS, 1);
}

Range cellsOf(Cell block, Grid grid) {
  return {block * BLOCK_CELLS, glm::min((block + 1) * BLOCK_CELLS, grid - 1)};
}

Range blocksHolding(Range cells, Grid grid) {
  return {glm::min(cells.first / BLOCK_CELLS, blocksOf(grid) - 1),
          glm::min(cells.last / BLOCK_CELLS, blocksOf(grid) - 1)};
}

bool isNearAnObstacle(const State& state, const Box& box) {
  return std::ranges::any_of(state.setup.scene.obstacles, [&](const Obstacle& obstacle) {
    const Box bounds = obstacle.bounds(state.time());
    return glm::all(glm::lessThan(bounds.low - state.cellSize(), box.high)) &&
           glm::all(glm::greaterThan(bounds.high + state.cellSize(), box.low));
  });
}

bool isEmittedInto(const State& state, Range cells) {
  return std::ranges::any_of(state.setup.scene.emitters, [&](const Emitter& emitter) {
    const Scene& scene = state.setup.scene;
    const Box box{state.metres(cells.first), state.metres(cells.last)};
    const Box bounds = emitter.bounds(state.time(), scene.dt);
    const bool reaches =
        scene.hasRareShapes()
            ? glm::all(glm::lessThan(bounds.low, box.high)) &&
                  glm::all(glm::greaterThan(bounds.high, box.low))
            : emitter.shape.gap(glm::clamp(emitter.shape.center, box.low, box.high), 0) <
                  emitter.edge();
    return reaches && emitter.emitsAfter(state.step - 1, scene.dt);
  });
}

// An adaptive velocity is taken from the finest level that holds any of the cells, with all that
// they are interpolated from there.
void forEachFlow(const State& state, Range cells, const std::function<void(Vec3)>& visit) {
  if (!state.setup.settings.isAdaptive())
    return cells.forEach([&](Cell cell) { visit(state.velocity[cell]); });
  const auto holdsAny = [&](int level) {
    bool holds = false;
    Range{cells.first >> level, cells.last >> level}.forEach(
        [&](Cell cell) { holds = holds || velocityOn(state, level).holds(cell); });
    return holds;
  };
  int level = 0;
  while (!holdsAny(level)) ++level;
  const Layer<Vec3> velocity = velocityOn(state, level);
  const int toCentre = (1 << level) / 2;
  Range{(cells.first - toCentre) >> level, (cells.last + toCentre) >> level}
      .widened(Cell(0), Cell(0), velocity.grid)
      .forEach([&](Cell cell) { visit(velocity[cell]); });
}

// Whether any block has matter in the planes of the range along every axis.
bool hasMatter(const Volume<glm::uvec3>& contents, Range cells, Grid grid) {
  bool found = false;
  blocksHolding(cells, grid).forEach([&](Cell other) {
    glm::uvec3 planes(0);
    for (int plane = 0; plane < BLOCK_TEXELS; ++plane) {
      const Cell at = other * BLOCK_CELLS + plane;
      const glm::uvec3 within(glm::equal(glm::clamp(at, cells.first, cells.last), at));
      planes |= within << static_cast<unsigned>(plane);
    }
    found = found || glm::all(glm::notEqual(contents[other] & planes, glm::uvec3(0)));
  });
  return found;
}

// All that the cells may trace back to, and a margin. Nothing if that is too far to search.
std::optional<Range> sourcesOf(const State& state, Range cells) {
  const int ratio = state.setup.settings.gridRatio();
  Cell back(1);
  Cell ahead(1);
  const Range coarse{glm::max(cells.first - ratio / 2, 0) / ratio,
                     glm::min((cells.last + ratio / 2) / ratio, state.flow.grid - 1)};
  forEachFlow(state, coarse, [&](Vec3 velocity) {
    const Vec3 shift = velocity * state.setup.scene.dt / state.cellSize();
    back = glm::max(back, Cell(glm::ceil(shift)));
    ahead = glm::max(ahead, Cell(glm::ceil(-shift)));
  });
  if (glm::any(glm::greaterThanEqual(glm::max(back, ahead), Cell(4 * BLOCK_CELLS))))
    return std::nullopt;
  const bool amongSolids =
      isNearAnObstacle(state, {state.metres(cells.first - back), state.metres(cells.last + ahead)});
  const int margin = amongSolids ? 1 + REACH_INTO_SOLIDS : 1;
  return cells.widened(back + margin, ahead + margin, state.setup.grid);
}

}  // namespace

Volume<glm::uvec3> contentsOf(const State& state) {
  const Setup& setup = state.setup;
  const Vec4 air(0, setup.scene.initial.oxygen, 0, 0);
  const Vec4 faint = setup.settings.sparseThreshold * Vec4(1, 100, 1000, 1);
  return Volume<glm::uvec3>::from(blocksOf(setup.grid), [&](Cell block) {
    const Range cells = cellsOf(block, setup.grid);
    glm::uvec3 planes(0);
    cells.forEach([&](Cell cell) {
      if (glm::any(glm::greaterThan(glm::abs(state.scalars[cell] - air), faint)))
        planes |= glm::uvec3(1) << glm::uvec3(cell - cells.first);
    });
    return planes;
  });
}

Mask blocksOfScalars(const State& state) {
  const Grid grid = state.setup.grid;
  const Volume<glm::uvec3> contents = contentsOf(state);
  return Mask::from(contents.grid, [&](Cell block) {
    const std::optional<Range> sources = sourcesOf(state, cellsOf(block, grid));
    return !sources || !state.setup.scene.initial.isClean() ||
           isEmittedInto(state, cellsOf(block, grid)) || hasMatter(contents, *sources, grid);
  });
}

void levels::chooseBlocks(State& state) {
  const Grid grid = state.setup.grid;
  const int ratio = state.setup.settings.gridRatio();
  const Volume<glm::uvec3> contents = contentsOf(state);
  state.levelBlocks = Mask(state.levelShape.table());
  forEachCell(state.levelShape.blocksOf(0), [&](Cell block) {
    const Range cells =
        Range{block * FLOW_CELLS * ratio, (block + 1) * FLOW_CELLS * ratio - 1}.widened(
            Cell(FLOW_MARGIN * ratio), Cell(FLOW_MARGIN * ratio), grid);
    state.levelBlocks[block] =
        !state.setup.scene.initial.isClean() || isEmittedInto(state, cells) ||
        isNearAnObstacle(state, {state.metres(cells.first), state.metres(cells.last)}) ||
        hasMatter(contents, cells, grid);
  });
  nest(state);
}

Mask blocksOfShadow(const State& state, const Mask& ofScalars) {
  const Setup& setup = state.setup;
  const Grid size = setup.shadowGrid();
  const Vec3 cellSize = setup.scene.extent(setup.grid) / Vec3(size);
  const Cell reach = Cell(glm::ceil(3.0 * (setup.render.blur / cellSize))) + 1;
  const double clearance = 2 * (setup.render.blur + state.cellSize());
  return Mask::from(blocksOf(size), [&](Cell block) {
    const auto [first, last] = cellsOf(block, size).widened(reach, reach, size);
    bool found = false;
    blocksHolding({glm::max(first * setup.grid / size - 1, 0), (last + 1) * setup.grid / size},
                  setup.grid)
        .forEach([&](Cell other) { found = found || ofScalars[other]; });
    // An obstacle outside the box takes its shadow from the edge.
    const Box everywhere{Box().high, Box().low};
    return found ||
           isNearAnObstacle(state, {glm::mix(Vec3(first) * cellSize - clearance, everywhere.low,
                                             glm::equal(first, Cell(0))),
                                    glm::mix(Vec3(last + 1) * cellSize + clearance, everywhere.high,
                                             glm::equal(last, size - 1))});
  });
}

}  // namespace pyro::explosion::reference
