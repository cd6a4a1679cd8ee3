// The sources of error that passes declare; see ErrorSource in pass.hpp.
#pragma once

#include <algorithm>

#include "base/half.hpp"
#include "explosion/scene/setup.hpp"

namespace pyro::explosion {

// What a kernel's few dozen FP32 operations, and then its store, can lose.
inline double roundingError(bool half) {
  return 64 * floatRoundoff + (half ? halfRoundoff : 0);
}

namespace error_of {

// Neighbours in the seeded fields differ by half their largest value at most. The filter may also
// round its result to the format of the image.
inline double filtering(const Setup& setup, double filterError) {
  return filterError / 2 + roundingError(setup.settings.halfFields());
}

// Beside a wall or a solid, neighbouring faces differ by twice as much.
inline double filteringFaces(const Setup& /*setup*/, double filterError) {
  return filterError / 2;
}

// A mean of eight is one filtered sample, whose weights are exact.
inline double meanOfEight(const Setup& setup, double /*filterError*/) {
  return roundingError(setup.settings.halfFields());
}

// Each level takes its means from those that the level before it has stored.
inline double meansOfMeans(const Setup& setup, double filterError) {
  return setup.levelShape().last() * meanOfEight(setup, filterError);
}

// An emitter's thin edge makes much of the rounding of a position.
inline double emitterEdges(const Setup& setup, double /*filterError*/) {
  if (!setup.scene.hasRareShapes()) return 0;
  return 4 * floatRoundoff * setup.scene.width /
         std::ranges::min(setup.scene.emitters, {}, &Emitter::edge).edge();
}

// A few roundings of the heat are divided by as little as a sixteenth of a cell's gas.
inline double thinGas(const Setup& /*setup*/, double /*filterError*/) {
  return 16 * 8 * floatRoundoff;
}

// The direction of the confinement is a ratio of differences, which amplifies FP32 rounding.
inline double direction(const Setup& /*setup*/, double /*filterError*/) {
  return 16 * roundingError(false);
}

// The table of colours is FP16, and linear between its entries.
inline double colourTable(const Setup& /*setup*/, double /*filterError*/) {
  return 0.002 + halfRoundoff;
}

}  // namespace error_of
}  // namespace pyro::explosion
