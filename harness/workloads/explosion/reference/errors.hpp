#pragma once

#include <vector>

#include "explosion/reference/state.hpp"

namespace pyro::explosion::reference {

// The channels of a field that are judged together, as one list of numbers.
using Samples = std::vector<double>;

Samples samplesOf(const Volume<Vec3>& field);
Samples samplesOf(const Volume<Vec4>& field, int firstChannel, int channels = 1);

// ||actual - expected|| / ||expected||, where 0/0 is 0.
double relativeError(const Samples& actual, const Samples& expected);

// Each difference over the largest expected value. Infinite where the actual value is not finite.
Samples scaledErrors(const Samples& actual, const Samples& expected);
// The largest of those.
double worstError(const Samples& actual, const Samples& expected);

// The largest relative error of the velocity and the four scalars.
double stateError(const State& actual, const State& expected);

}  // namespace pyro::explosion::reference
