#include "explosion/measure/movie_maker.hpp"

#include <cmath>

namespace pyro::explosion {
namespace {

constexpr double shortestFrame = 0.016;
// Longer steps are played faster than life, and far shorter ones slower.
constexpr double longestFrame = 0.5;
constexpr int mostStepsAFrame = 16;

}  // namespace

MovieMaker::MovieMaker(double dt)
    : dt_(std::clamp(dt, shortestFrame / mostStepsAFrame, longestFrame)),
      stepsAFrame_(static_cast<int>(std::ceil(shortestFrame / dt_))) {}

void MovieMaker::film(Simulation& simulation) {
  const int step = simulation.world().wholeSteps();
  if (step % stepsAFrame_ != 0) return;
  const auto millisecondsAt = [&](int steps) {
    return static_cast<int>(std::lround(1000 * dt_ * steps));
  };
  simulation.render();
  Picture frame = simulation.picture();
  if (encoding_.valid()) encoding_.get();
  encoding_ = std::async(std::launch::async,
                         [this, frame = std::move(frame),
                          duration = millisecondsAt(step + stepsAFrame_) - millisecondsAt(step)] {
                           writer_.add(frame, duration);
                         });
}

void MovieMaker::save(const Path& path) {
  if (encoding_.valid()) encoding_.get();
  if (!writer_.isEmpty()) writeFile(path, writer_.finish());
}

}  // namespace pyro::explosion
