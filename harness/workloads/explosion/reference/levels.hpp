// An adaptive velocity on the CPU. Each level is worked on as a dense grid, and keeps the results
// in its blocks.
#pragma once

#include "explosion/reference/state.hpp"

namespace pyro::explosion::reference {

// A field as one level sees it: its own values where it has blocks, and elsewhere those that it
// interpolates from the next level.
template <class T>
struct Layer {
  Layer(const State& whole, const Volume<T>& values, const Mask& active, int depth)
      : state(whole), stack(values), blocks(active), level(depth) {}

  bool holds(Cell cell) const { return shape.holds(blocks, level, cell); }
  Layer coarser() const { return {state, stack, blocks, level + 1}; }
  T operator[](Cell cell) const {
    return holds(cell) ? stack[shape.inStack(level, cell)]
                       : sample(coarser(), (Vec3(cell) + 0.5) / 2.0);
  }

  const State& state;
  const Volume<T>& stack;
  const Mask& blocks;
  int level;
  const LevelShape& shape = state.levelShape;
  Grid grid = shape.sizeOf(level);
};

// On the first level that holds the first of the eight cells around the position.
template <class T>
T sample(const Layer<T>& layer, Vec3 position) {
  Vec3 centred = position - 0.5;
  if (const Ties& ties = layer.state.ties; ties.tips(Tie::levelBorder)) {
    const Vec3 pastBorder = centred - double{FLOW_CELLS} * glm::round(centred / double{FLOW_CELLS});
    centred -= 2.0 * pastBorder * Vec3(glm::lessThan(glm::abs(pastBorder), Vec3(ties.margin)));
  }
  return layer.holds(glm::clamp(Cell(glm::floor(centred)), Cell(0), layer.grid - 1))
             ? trilinear<T>(layer, position)
             : sample(layer.coarser(), position / 2.0);
}

template <class T>
T largestOf(const Layer<T>& layer) {
  return largestOf(layer.stack);
}

inline Layer<Vec3> velocityOn(const State& state, int level) {
  return {state, state.velocity, state.velocityBlocks, level};
}

namespace levels {

// One level of a stack.
template <class T>
Volume<T> levelOf(const State& state, const Volume<T>& stack, int level) {
  return Volume<T>::from(state.levelShape.sizeOf(level),
                         [&](Cell cell) { return stack[state.levelShape.inStack(level, cell)]; });
}

// A stack in the latest blocks, from a function that gives the volume of a level.
template <class T, class Function>
Volume<T> stackOf(const State& state, const Function& volumeOf) {
  const LevelShape& shape = state.levelShape;
  Volume<T> stack(shape.stack(), T(0));
  for (int level = 0; level < shape.count(); ++level) {
    const Volume<T> values = volumeOf(level);
    forEachCell(values.grid, [&](Cell cell) {
      if (shape.holds(state.levelBlocks, level, cell))
        stack[shape.inStack(level, cell)] = values[cell];
    });
  }
  return stack;
}

// Visits each cell of a level and face at which that level ends within the box.
void forEachBorder(const State& state, int level, const std::function<void(Cell, int)>& visit);
// Whether a finer level lies under the cell.
bool isCovered(const State& state, int level, Cell cell);
// What the pressure in a stack gains across a border.
double riseAcross(const State& state, const Scalar& stack, int level, Cell cell, int face);

// Gives the further levels the blocks that those of level 0 need around them.
void nest(State& state);
// Gives every stored cell the mean of dense fields of level 0, and empties the other stacks.
void fill(State& state, const Volume<Vec3>& velocity, const Scalar& pressure);

// The work of the passes.
void chooseBlocks(State& state);
void carryPressure(State& state);
void predictVelocity(State& state);
void advectVelocity(State& state);
void correctVelocity(State& state);
void forceVelocity(State& state);
void findCurl(State& state);
void confine(State& state);
void findDivergence(State& state);
void join(State& state);
void removeMean(State& state);
void solve(State& state);
void subtractGradient(State& state);
void coarsen(State& state);

}  // namespace levels
}  // namespace pyro::explosion::reference
