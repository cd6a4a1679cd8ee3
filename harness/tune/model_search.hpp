#pragma once

#include <set>

#include "base/random.hpp"
#include "tune/speed_model.hpp"

namespace pyro::tune {

// Chooses which points of a space to try, from the times of those before. The same seed and the
// same times give the same choices. It needs no device.
class ModelSearch {
 public:
  ModelSearch(Space space, uint64_t seed);

  // The points to try together next, the most promising first. There are none once all have been
  // tried.
  std::vector<Point> propose(size_t most);
  // A point without a time has failed. It need not be one that was proposed.
  void observe(const Point& point, std::optional<double> ms);
  // The point is being tried already, and is not to be proposed.
  void exclude(const Point& point) { claimed_.insert(point); }

  // The points, whether or not they are admitted.
  static uint64_t sizeOf(const std::vector<Axis>& axes);
  // The last axis changes fastest.
  static Point pointAt(uint64_t index, const std::vector<Axis>& axes);

 private:
  // Returns whether the point is admitted, and has not been claimed before.
  bool claim(const Point& point);
  // Goes on through the whole space in a shuffled order, until `visit` returns false.
  void wander(const std::function<bool(const Point&)>& visit);
  std::vector<Sample> samplesToLearnFrom();
  std::vector<Point> candidatesAround(const std::vector<Sample>& samples);

  Space space_;
  Random random_;
  uint64_t seed_;
  SpeedModel model_{space_.axes};
  uint64_t size_ = sizeOf(space_.axes);
  uint64_t place_ = 0;
  std::set<Point> claimed_;  // also those that are not admitted
  std::vector<Sample> samples_;
};

}  // namespace pyro::tune
