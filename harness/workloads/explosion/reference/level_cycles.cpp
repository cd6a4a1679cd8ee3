// The V-cycle of an adaptive velocity. Each level has the equation of a dense grid, in which the
// pressure beyond a border is a known term.

#include "explosion/reference/levels.hpp"

namespace pyro::explosion::reference::levels {
namespace {

class Cycle {
 public:
  explicit Cycle(const State& state) : state_(state), equations_{state.equation()} {
    while (std::ssize(equations_) < state.levelShape.count())
      equations_.push_back(equations_.back().coarser(false));
  }

  Scalar correctionOf(const Scalar& pressure, const Scalar& rhs) {
    residual_ =
        stackOf<double>(state_, [&](int level) { return residualOf(pressure, rhs, level); });
    correction_ = Scalar(residual_.grid);
    descend(0);
    return correction_;
  }

 private:
  const Poisson& equationOf(int level) const { return equations_[static_cast<size_t>(level)]; }

  // The dense equation takes the pressure beyond a border for 0.
  Scalar rhsWithin(const Scalar& pressure, const Scalar& rhs, int level) const {
    Scalar values = levelOf(state_, rhs, level);
    forEachBorder(state_, level, [&](Cell cell, int face) {
      values[cell] -= pressure[state_.levelShape.inStack(level, cell)] +
                      riseAcross(state_, pressure, level, cell, face);
    });
    return values;
  }

  Scalar residualOf(const Scalar& pressure, const Scalar& rhs, int level) const {
    return equationOf(level).residual(levelOf(state_, pressure, level),
                                      rhsWithin(pressure, rhs, level));
  }

  void setCorrection(int level, const Scalar& values) {
    forEachCell(values.grid, [&](Cell cell) {
      if (state_.levelShape.holds(state_.levelBlocks, level, cell))
        correction_[state_.levelShape.inStack(level, cell)] = values[cell];
    });
  }

  void smooth(int level, int sweeps) {
    for (int half = 0; half < 2 * sweeps; ++half) {
      Scalar values = levelOf(state_, correction_, level);
      equationOf(level).relaxColour(values, rhsWithin(correction_, residual_, level), half % 2,
                                    state_.setup.settings.smootherOmega);
      setCorrection(level, values);
    }
  }

  void descend(int level) {
    const Settings& settings = state_.setup.settings;
    const Poisson& equation = equationOf(level);
    if (level == state_.levelShape.last()) {
      Scalar values(equation.grid());
      equation.vCycle(values, levelOf(state_, residual_, level), settings);
      return setCorrection(level, values);
    }
    const Poisson& coarse = equationOf(level + 1);
    smooth(level, settings.preSmooth);
    const Scalar restricted =
        equation.restrictTo(coarse, residualOf(correction_, residual_, level), false);
    forEachCell(coarse.grid(), [&](Cell cell) {
      if (isCovered(state_, level + 1, cell))
        residual_[state_.levelShape.inStack(level + 1, cell)] = restricted[cell];
    });
    descend(level + 1);
    Scalar values = equation.prolong(coarse, levelOf(state_, correction_, level + 1),
                                     !state_.setup.scene.obstacles.empty());
    forEachCell(values.grid, [&](Cell cell) {
      values[cell] += correction_[state_.levelShape.inStack(level, cell)];
    });
    setCorrection(level, values);
    smooth(level, settings.postSmooth);
  }

  const State& state_;
  std::vector<Poisson> equations_;
  Scalar residual_;
  Scalar correction_;
};

}  // namespace

void solve(State& state) {
  if (!state.setup.settings.warmStart) state.pressure = Scalar(state.pressure.grid);
  Cycle cycle(state);
  for (int i = 0; i < state.iterations; ++i) {
    const Scalar correction = cycle.correctionOf(state.pressure, state.rhs);
    forEachCell(correction.grid, [&](Cell cell) { state.pressure[cell] += correction[cell]; });
  }
}

}  // namespace pyro::explosion::reference::levels
