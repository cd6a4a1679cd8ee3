#pragma once

#include <vector>

#include "reference/state.hpp"

namespace pyro::reference {

// The channels of a field that are judged together, as one list of numbers.
using Samples = std::vector<double>;

Samples samplesOf(const Volume<Vec3>& field);
Samples samplesOf(const Volume<Vec4>& field, int firstChannel, int channels = 1);

// ||actual - expected|| / ||expected||, where 0/0 is 0.
double relativeError(const Samples& actual, const Samples& expected);

// The largest difference over the largest expected value, once the worst `ignoredShare` of the
// differences are set aside. Infinite if any actual value is not finite.
double worstError(const Samples& actual, const Samples& expected, double ignoredShare = 0);

// The largest relative error of the velocity and the four scalars.
double stateError(const State& actual, const State& expected);

}  // namespace pyro::reference
