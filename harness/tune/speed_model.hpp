// A Gaussian process that predicts the speed of the points that have not been tried.
#pragma once

#include "tune/space.hpp"

namespace pyro::tune {

struct Sample {
  Point point;
  double speed;  // 0 for a failure
};

// Two points are taken to be alike as far as their values are. On an axis of numbers, neighbours
// are more alike than distant values, and yet each value may be special, as a power of two often
// is. How much each of the two matters on each axis is learnt from the samples.
class SpeedModel {
 public:
  explicit SpeedModel(const std::vector<Axis>& axes);

  void learnFrom(const std::vector<Sample>& samples);

  // Offers the candidates to `take`, the most promising first, until it has taken `count`. Each
  // that it takes makes its surroundings less worth a trial.
  void choose(const std::vector<Sample>& samples, const std::vector<Point>& candidates,
              size_t count, const std::function<bool(const Point&)>& take) const;

 private:
  // For each axis and value, its rank from 0 to 1. An axis that has no order has none.
  std::vector<std::vector<double>> ranks_;
  // The logarithms of two weights for each axis, of distance and of difference, and last of the
  // noise.
  std::vector<double> logWeights_;
  std::vector<double> usualLogWeights_;
};

}  // namespace pyro::tune
