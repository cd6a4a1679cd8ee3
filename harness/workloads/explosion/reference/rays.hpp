// Rays through the box and its obstacles, for the operations of the picture.
#pragma once

#include "explosion/reference/state.hpp"

namespace pyro::explosion::reference {

struct Ray {
  Vec3 origin;
  Vec3 direction;

  Vec3 at(double distance) const { return origin + distance * direction; }
};

inline Vec3 extentOf(const State& state) {
  return state.setup.scene.extent(state.setup.grid);
}

template <class T>
T sampleAt(const State& state, const Volume<T>& field, Vec3 metres) {
  return sample(field, metres / extentOf(state) * Vec3(field.grid));
}

// The part of a ray that is inside the box. There is none if first >= second.
std::pair<double, double> insideBox(const State& state, const Ray& ray);

struct Hit {
  double distance = 0;
  const Obstacle* obstacle = nullptr;
};

// An obstacle outside the box counts too. Without one, the distance lies beyond the box.
Hit firstHit(const State& state, const Ray& ray);

Ray viewRay(const State& state, Cell pixel);

}  // namespace pyro::explosion::reference
