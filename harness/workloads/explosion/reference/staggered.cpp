// A velocity on the faces of the cells. Its advection is in advection.cpp.

#include "explosion/reference/operations.hpp"

namespace pyro::explosion::reference {
namespace {

Cell cellBelow(const State& state, Cell face, int axis) {
  return glm::clamp(neighbourAcross(face, 2 * axis), Cell(0), state.flow.grid - 1);
}

Cell cellAbove(const State& state, Cell face) {
  return glm::min(face, state.flow.grid - 1);
}

bool liesOnWall(const State& state, Cell face, int axis) {
  const Walls walls = state.setup.scene.walls;
  return (face[axis] == 0 && walls.has(2 * axis)) ||
         (face[axis] == state.flow.grid[axis] && walls.has(2 * axis + 1));
}

// Of the two cells beside the face.
std::optional<Cell> solidBeside(const State& state, Cell face, int axis) {
  for (const Cell cell : {cellAbove(state, face), cellBelow(state, face, axis)}) {
    if (state.solid[cell]) return cell;
  }
  return std::nullopt;
}

bool isOpenToFlow(const State& state, Cell face, int axis) {
  return !liesOnWall(state, face, axis) && !solidBeside(state, face, axis);
}

double meanBeside(const State& state, const Volume<Vec3>& centres, Cell face, int axis) {
  return (centres[cellBelow(state, face, axis)] + centres[cellAbove(state, face)])[axis] / 2;
}

// Gives each face the value of `change`, from the face, its axis and its value so far.
template <class Change>
void changeFaces(State& state, const Change& change) {
  forEachCell(state.faceVelocity.grid, [&](Cell texel) {
    for (int axis = 0; axis < 3; ++axis) {
      double& value = state.faceVelocity[texel][axis];
      value = change(faceOfTexel(state, texel, axis), axis, value);
    }
  });
}

Vec3 upperFaces(const State& state, Cell cell) {
  Vec3 upper;
  for (int axis = 0; axis < 3; ++axis)
    upper[axis] = state.faceVelocity[neighbourAcross(cell, 2 * axis + 1)][axis];
  return upper;
}

}  // namespace

Cell faceOfTexel(const State& state, Cell texel, int axis) {
  return glm::min(texel, neighbourAcross(state.flow.grid - 1, 2 * axis + 1));
}

Vec3 positionOfFace(Cell face, int axis) {
  Vec3 position = Vec3(face) + 0.5;
  position[axis] -= 0.5;
  return position;
}

void stagger(State& state) {
  state.faceVelocity = Volume<Vec4>(state.flow.grid + 1);
  changeFaces(state, [&](Cell face, int axis, double /*value*/) {
    if (liesOnWall(state, face, axis)) return 0.0;
    const std::optional<Cell> solid = solidBeside(state, face, axis);
    return solid ? state.velocity[*solid][axis] : meanBeside(state, state.velocity, face, axis);
  });
}

void centreFaces(State& state) {
  state.velocity = Volume<Vec3>::from(state.flow.grid, [&](Cell cell) {
    return (Vec3(state.faceVelocity[cell]) + upperFaces(state, cell)) / 2.0;
  });
}

void forceFaces(State& state) {
  const Scene& scene = state.flow.scene;
  const Volume<Vec3> lift = liftOf(state);
  changeFaces(state, [&](Cell face, int axis, double value) {
    if (liesOnWall(state, face, axis)) return 0.0;
    if (const std::optional<Cell> solid = solidBeside(state, face, axis))
      return scene.obstacleAt(metresOf(state.flow, *solid), state.flow.grid, state.time())
          ->velocityOver(state.time(), scene.dt)[axis];
    const Vec3 metres = positionOfFace(face, axis) * scene.cellSize(state.flow.grid);
    return dragged(state, emittedVelocity(state, metres, Vec3(value)) +
                              meanBeside(state, lift, face, axis))[axis];
  });
  const Scalar burn = coarseBurnOf(state);
  forEachCell(state.faceVelocity.grid, [&](Cell texel) {
    state.faceVelocity[texel].w = clamped(state.solid, texel) ? 0 : clamped(burn, texel);
  });
}

void confineFaces(State& state) {
  const Volume<Vec3> force = confinementOf(state);
  changeFaces(state, [&](Cell face, int axis, double value) {
    return value + (isOpenToFlow(state, face, axis) ? meanBeside(state, force, face, axis) : 0);
  });
}

void divergeFaces(State& state) {
  const Scene& scene = state.flow.scene;
  state.rhs = Scalar::from(state.flow.grid, [&](Cell cell) {
    const Vec4 lower = state.faceVelocity[cell];
    const Vec3 outflow = upperFaces(state, cell) - Vec3(lower);
    const double expansion = scene.combustion.expansion * lower.w / scene.dt;
    return state.solid[cell]
               ? 0
               : outflow.x + outflow.y + outflow.z - scene.cellSize(state.flow.grid) * expansion;
  });
}

void projectFaces(State& state) {
  // Beyond an open face, the pressure mirrors to its negative.
  const auto pressureIn = [&](Cell cell) {
    return clamped(state.pressure, cell) * (contains(state.flow.grid, cell) ? 1 : -1);
  };
  changeFaces(state, [&](Cell face, int axis, double value) {
    if (!isOpenToFlow(state, face, axis)) return value;
    return value - (pressureIn(face) - pressureIn(neighbourAcross(face, 2 * axis)));
  });
  centreFaces(state);
}

}  // namespace pyro::explosion::reference
