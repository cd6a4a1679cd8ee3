#include "reference/errors.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace pyro::reference {

Samples samplesOf(const Volume<Vec3>& field) {
  Samples samples;
  for (const Vec3& value : field.values) samples.insert(samples.end(), {value.x, value.y, value.z});
  return samples;
}

Samples samplesOf(const Volume<Vec4>& field, int firstChannel, int channels) {
  Samples samples;
  for (const Vec4& value : field.values) {
    for (int i = 0; i < channels; ++i) samples.push_back(value[firstChannel + i]);
  }
  return samples;
}

double relativeError(const Samples& actual, const Samples& expected) {
  double differences = 0;
  double values = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    differences += (actual[i] - expected[i]) * (actual[i] - expected[i]);
    values += expected[i] * expected[i];
  }
  if (std::isnan(differences)) return std::numeric_limits<double>::infinity();
  return differences == 0 ? 0 : std::sqrt(differences / values);
}

double worstError(const Samples& actual, const Samples& expected, double ignoredShare) {
  Samples differences;
  double largest = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (!std::isfinite(actual[i])) return std::numeric_limits<double>::infinity();
    differences.push_back(std::abs(actual[i] - expected[i]));
    largest = std::max(largest, std::abs(expected[i]));
  }
  const auto ignored =
      static_cast<std::ptrdiff_t>(ignoredShare * static_cast<double>(differences.size()));
  const auto worst = differences.begin() + ignored;
  std::ranges::nth_element(differences, worst, std::greater());
  return *worst == 0 ? 0 : *worst / largest;
}

double stateError(const State& actual, const State& expected) {
  double largest = relativeError(samplesOf(actual.velocity), samplesOf(expected.velocity));
  for (const Channel channel : {fuel, oxygen, temperature, density}) {
    largest = std::max(largest, relativeError(samplesOf(actual.scalars, channel),
                                              samplesOf(expected.scalars, channel)));
  }
  return largest;
}

}  // namespace pyro::reference
