// Conservative advection, as a remap of each line of cells along one axis.

#include <cmath>

#include "explosion/reference/operations.hpp"

namespace pyro::explosion::reference {
namespace {

// The temperature is that of a unit of gas already.
Vec4 amountsOnly(double factor) {
  return {factor, factor, 1, factor};
}

// One line, with its faces numbered like the cells above them.
class Line {
 public:
  Line(const State& state, Cell first, int axis)
      : state_(state), first_(first), axis_(axis), cells_(state.setup.grid[axis]) {}

  Cell cell(int index) const {
    Cell at = first_;
    at[axis_] = std::clamp(index, 0, cells_ - 1);
    return at;
  }

  double gas(int index) const {
    if (isOutside(index)) return std::numeric_limits<double>::infinity();
    return axis_ == 0 ? 1 : std::max(state_.gas[cell(index)], 1e-6);
  }

  Vec4 mixture(int index) const {
    if (isOutside(index)) return scalarsOf(state_.setup.scene.initial);
    return state_.scalars[cell(index)] / amountsOnly(gas(index));
  }

  // The flow, cut to what the cell upstream holds and receives. A cell that drains both ways shares
  // its gas between them.
  double gasThrough(int face) const {
    const double wanted = flow(face);
    const int way = wanted > 0 ? 1 : -1;
    const int source = wanted > 0 ? face - 1 : face;
    if (wanted == 0 || isOutside(source)) return wanted;
    const double behind = way * flow(face - way);
    const double most = behind < 0 ? gas(source) * way * wanted / (way * wanted - behind)
                                   : gas(source) + way * gasThrough(face - way);
    return way * std::min(way * wanted, most);
  }

  // What that gas holds, when the mixture of each cell is linear in its gas.
  Vec4 scalarsThrough(int face) const {
    double rest = std::abs(gasThrough(face));
    const int way = flow(face) > 0 ? 1 : -1;
    Vec4 sum(0);
    for (int source = way > 0 ? face - 1 : face; rest > 0; source -= way) {
      const double taken = std::min(rest, gas(source));
      sum += taken * (mixture(source) + way * (1 - taken / gas(source)) / 2 * slope(source));
      rest -= taken;
    }
    return static_cast<double>(way) * sum;
  }

 private:
  bool isOutside(int index) const {
    return (index < 0 || index >= cells_) && !state_.setup.scene.walls.has(2 * axis_ + (index > 0));
  }

  // In cells a step.
  double flow(int face) const {
    const int ratio = state_.setup.settings.gridRatio();
    Cell coarse = first_ / ratio;
    coarse[axis_] = face / ratio;
    const bool isEnd = face == 0 || face == cells_;
    if (isEnd && (!isOutside(face == 0 ? -1 : face) || clamped(state_.solid, coarse))) return 0;
    const Vec4 speed =
        glm::mix(state_.faceVelocity[coarse],
                 clamped(state_.faceVelocity, neighbourAcross(coarse, 2 * axis_ + 1)),
                 static_cast<double>(face % ratio) / ratio);
    return speed[axis_] * state_.setup.scene.dt / state_.cellSize();
  }

  Vec4 slope(int index) const {
    const auto riseTo = [&](int side) {
      return (mixture(index + side) - mixture(index)) *
             (side * std::min(16 * gas(index + side), 1.0));
    };
    const Vec4 down = riseTo(-1);
    const Vec4 up = riseTo(1);
    const Vec4 least =
        glm::min(glm::abs(down + up) / 2.0, 2.0 * glm::min(glm::abs(down), glm::abs(up)));
    return glm::mix(Vec4(0), glm::sign(up) * least, glm::greaterThan(down * up, Vec4(0)));
  }

  const State& state_;
  Cell first_;
  int axis_;
  int cells_;
};

Vec4 sumWhere(const State& state, const Mask& solid, bool isSolid) {
  Vec4 sum(0);
  forEachCell(state.setup.grid, [&](Cell cell) {
    if ((solid[cell] != 0) == isSolid) sum += state.scalars[cell];
  });
  return sum;
}

}  // namespace

glm::dvec2 carryAlong(State& state, int axis) {
  Volume<Vec4> scalars(state.setup.grid);
  Scalar gas(state.setup.grid);
  glm::dvec2 crossing(0);
  const auto noteEntering = [&](double soot) {
    crossing += glm::max(glm::dvec2(soot, -soot), 0.0);
  };
  forEachCell(state.setup.grid, [&](Cell cell) {
    const Line line(state, cell, axis);
    const int i = cell[axis];
    const Vec4 in = line.scalarsThrough(i);
    const Vec4 out = line.scalarsThrough(i + 1);
    if (i == 0) noteEntering(in[density]);
    if (i == state.setup.grid[axis] - 1) noteEntering(-out[density]);
    const Vec4 amounts = line.gas(i) * line.mixture(i) + in - out;
    gas[cell] = std::max(line.gas(i) + line.gasThrough(i) - line.gasThrough(i + 1), 0.0);
    // A cell that is nearly empty makes up the rest with its own temperature.
    const double filler = std::max(1.0 / 16 - gas[cell], 0.0);
    scalars[cell] = glm::max(amounts, 0.0);
    scalars[cell][temperature] = std::max(
        (amounts[temperature] + filler * line.mixture(i)[temperature]) / (gas[cell] + filler), 0.0);
  });
  state.scalars = scalars;
  state.gas = gas;
  return crossing;
}

void weighSolids(State& state) {
  const Mask solid = solidsOf(state.setup, state.time() - state.setup.scene.dt);
  state.solidContents = Volume<Vec4>(Grid(1), sumWhere(state, solid, true));
}

void giveBack(State& state) {
  const Mask solid = solidsOf(state.setup, state.time());
  const Vec4 gained = sumWhere(state, solid, true) - state.solidContents.values.front();
  const Vec4 fluid = sumWhere(state, solid, false);
  for (const Channel channel : {fuel, oxygen, density}) {
    const double factor =
        fluid[channel] > 0 ? std::max(1 + gained[channel] / fluid[channel], 0.0) : 1;
    for (Vec4& gas : state.scalars.values) gas[channel] *= factor;
  }
}

}  // namespace pyro::explosion::reference
