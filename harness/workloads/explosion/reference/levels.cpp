#include "explosion/reference/levels.hpp"

#include <glm/geometric.hpp>

#include "explosion/reference/operations.hpp"

namespace pyro::explosion::reference::levels {
namespace {

double widthOf(int level) {
  return 1 << level;
}

Vec3 outwards(int face) {
  return neighbourAcross(Cell(0), face);
}

// One level as a dense state, whose velocity is 0 outside the blocks. The smoke, the emitters and
// the obstacles lie in level 0 alone, and the confinement is as strong as there.
State denseStateOf(const State& state, int level) {
  Setup setup = level == 0 ? state.setup : state.flow;
  setup.settings.velocityStorage = VelocityStorage::dense;
  if (level > 0) {
    setup.grid = state.levelShape.sizeOf(level);
    setup.scene.initial = {};
    setup.scene.emitters.clear();
    setup.scene.forces.vorticity /= widthOf(level);
  }
  // A new state would look for its solids again.
  const std::vector<Obstacle> obstacles = std::exchange(setup.scene.obstacles, {});
  State dense(setup);
  dense.step = state.step;
  if (level == 0) {
    dense.setup.scene.obstacles = obstacles;
    dense.flow.scene.obstacles = state.flow.scene.obstacles;
    dense.solid = state.solid;
    dense.scalars = state.scalars;
    dense.burn = state.burn;
  }
  dense.velocity = levelOf(state, state.velocity, level);
  return dense;
}

bool isConfined(const State& state, int level, Cell cell) {
  bool confined = true;
  forEachCell(Grid(2), [&](Cell corner) {
    const Cell far = glm::clamp(cell + CONFINEMENT_REACH * (2 * corner - 1), Cell(0),
                                state.levelShape.sizeOf(level) - 1);
    confined = confined && state.levelShape.holds(state.levelBlocks, level, far);
  });
  return confined;
}

template <class T>
T meanOver(const Volume<T>& values, Cell first, int side) {
  T sum(0);
  forEachCell(Grid(side), [&](Cell part) { sum += values[first + part]; });
  return sum / static_cast<double>(cellCount(Grid(side)));
}

template <class T>
void coarsenStack(const State& state, Volume<T>& stack) {
  const LevelShape& shape = state.levelShape;
  shape.forEachStoredCell(state.levelBlocks, [&](int level, Cell cell) {
    if (isCovered(state, level, cell))
      stack[shape.inStack(level, cell)] = meanOver(stack, shape.inStack(level - 1, 2 * cell), 2);
  });
}

}  // namespace

void forEachBorder(const State& state, int level, const std::function<void(Cell, int)>& visit) {
  const LevelShape& shape = state.levelShape;
  forEachCell(shape.sizeOf(level), [&](Cell cell) {
    for (int face = 0; face < faceCount && shape.holds(state.levelBlocks, level, cell); ++face) {
      const Cell next = neighbourAcross(cell, face);
      if (contains(shape.sizeOf(level), next) && !shape.holds(state.levelBlocks, level, next))
        visit(cell, face);
    }
  });
}

bool isCovered(const State& state, int level, Cell cell) {
  return level > 0 && state.levelShape.holds(state.levelBlocks, level - 1, 2 * cell);
}

// The next level's cells are twice as far apart.
double riseAcross(const State& state, const Scalar& stack, int level, Cell cell, int face) {
  const Cell parent = state.levelShape.inStack(level + 1, cell / 2);
  return (stack[neighbourAcross(parent, face)] - stack[parent]) / 2;
}

void nest(State& state) {
  const LevelShape& shape = state.levelShape;
  for (int level = 1; level < shape.count(); ++level) {
    forEachCell(shape.blocksOf(level), [&](Cell block) {
      bool wanted = level == shape.last();
      forEachCell(Grid(4), [&](Cell offset) {
        const Cell finer = 2 * block - 1 + offset;
        wanted = wanted || (contains(shape.blocksOf(level - 1), finer) &&
                            state.levelBlocks[shape.inTable(level - 1, finer)]);
      });
      state.levelBlocks[shape.inTable(level, block)] = wanted;
    });
  }
}

void fill(State& state, const Volume<Vec3>& velocity, const Scalar& pressure) {
  const auto meansOf = [&]<class T>(const Volume<T>& dense) {
    return stackOf<T>(state, [&](int level) {
      return Volume<T>::from(state.levelShape.sizeOf(level),
                             [&](Cell cell) { return meanOver(dense, cell << level, 1 << level); });
    });
  };
  state.velocityBlocks = state.levelBlocks;
  state.velocity = meansOf(velocity);
  state.keptPressure = state.pressure = meansOf(pressure);
  state.carriedBurn = state.rhs = Scalar(state.levelShape.stack());
}

void carryPressure(State& state) {
  state.pressure = stackOf<double>(state, [&](int level) {
    const Layer<double> kept(state, state.keptPressure, state.velocityBlocks, level);
    return Scalar::from(
        kept.grid, [&](Cell cell) { return level == 0 && state.solid[cell] ? 0 : kept[cell]; });
  });
}

void advectVelocity(State& state) {
  levels::predictVelocity(state);
  takePredictedVelocity(state);
  state.velocityBlocks = state.levelBlocks;
}

void forceVelocity(State& state) {
  std::vector<Scalar> burns;
  state.velocity = stackOf<Vec3>(state, [&](int level) {
    State dense = denseStateOf(state, level);
    for (const auto operation : {emitVelocity, applyBuoyancy, moveWithSolids}) operation(dense);
    burns.push_back(dense.carriedBurn);
    return dense.velocity;
  });
  state.carriedBurn =
      stackOf<double>(state, [&](int level) { return burns[static_cast<size_t>(level)]; });
}

void findCurl(State& state) {
  state.curl = stackOf<Vec4>(state, [&](int level) {
    State dense = denseStateOf(state, level);
    reference::findCurl(dense);
    return dense.curl;
  });
}

void confine(State& state) {
  state.velocity = stackOf<Vec3>(state, [&](int level) {
    State dense = denseStateOf(state, level);
    dense.curl = levelOf(state, state.curl, level);
    const Volume<Vec3> change = confinementOf(dense);
    return Volume<Vec3>::from(change.grid, [&](Cell cell) {
      return dense.velocity[cell] + (isConfined(state, level, cell) ? change[cell] : Vec3(0));
    });
  });
}

// The pressure has the units of level 0 on every level. At a border, the cell's own velocity stands
// in for that beyond it.
void findDivergence(State& state) {
  state.rhs = stackOf<double>(state, [&](int level) {
    State dense = denseStateOf(state, level);
    dense.carriedBurn = levelOf(state, state.carriedBurn, level);
    reference::findDivergence(dense);
    forEachBorder(state, level, [&](Cell cell, int face) {
      dense.rhs[cell] += glm::dot(dense.velocity[cell], outwards(face)) / 2;
    });
    for (double& value : dense.rhs.values) value *= widthOf(level);
    return dense.rhs;
  });
}

void join(State& state) {
  const LevelShape& shape = state.levelShape;
  for (int level = 0; level < shape.last(); ++level) {
    forEachBorder(state, level, [&](Cell cell, int face) {
      const Cell parent = shape.inStack(level + 1, cell / 2);
      Vec3 missing = (state.velocity[parent] + state.velocity[neighbourAcross(parent, face)]) / 2.0;
      forEachCell(Grid(2), [&](Cell offset) {
        const Cell sibling = cell / 2 * 2 + offset;
        if (sibling[face / 2] == cell[face / 2])
          missing -= state.velocity[shape.inStack(level, sibling)] / 4.0;
      });
      state.rhs[shape.inStack(level, cell)] += widthOf(level) * glm::dot(missing, outwards(face));
    });
  }
}

void removeMean(State& state) {
  const LevelShape& shape = state.levelShape;
  const Scalar flat = Scalar::from(state.flow.grid, [&](Cell cell) {
    int level = 0;
    while (!shape.holds(state.levelBlocks, level, cell >> level)) ++level;
    return state.rhs[shape.inStack(level, cell >> level)] / (widthOf(level) * widthOf(level));
  });
  Scalar rest = flat;
  removeSealedMeans(rest, state.solid, state.setup.scene.walls);
  shape.forEachStoredCell(state.levelBlocks, [&](int level, Cell cell) {
    state.rhs[shape.inStack(level, cell)] -=
        (flat[cell << level] - rest[cell << level]) * widthOf(level) * widthOf(level);
  });
}

void subtractGradient(State& state) {
  state.velocity = stackOf<Vec3>(state, [&](int level) {
    State dense = denseStateOf(state, level);
    dense.pressure = levelOf(state, state.pressure, level);
    for (double& value : dense.pressure.values) value /= widthOf(level);
    reference::subtractGradient(dense);
    // That has taken the pressure beyond a border for 0.
    forEachBorder(state, level, [&](Cell cell, int face) {
      const double beyond = dense.pressure[cell] +
                            riseAcross(state, state.pressure, level, cell, face) / widthOf(level);
      dense.velocity[cell] -= beyond / 2 * outwards(face);
    });
    return dense.velocity;
  });
  state.keptPressure = state.pressure;
}

void coarsen(State& state) {
  coarsenStack(state, state.velocity);
  coarsenStack(state, state.keptPressure);
}

}  // namespace pyro::explosion::reference::levels
