#pragma once

#include <future>

#include "base/movie.hpp"
#include "explosion/sim/simulation.hpp"

namespace pyro::explosion {

// Films a run at the pace of its own time.
class MovieMaker {
 public:
  explicit MovieMaker(double dt);

  // After each step. It leaves out those that come faster than a browser shows frames.
  void film(Simulation& simulation);
  void save(const Path& path);

 private:
  double dt_;
  int stepsAFrame_;
  MovieWriter writer_;
  std::future<void> encoding_;  // of the last frame, while the device goes on
};

}  // namespace pyro::explosion
