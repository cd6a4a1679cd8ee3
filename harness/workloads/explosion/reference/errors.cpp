#include "explosion/reference/errors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pyro::explosion::reference {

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

Samples scaledErrors(const Samples& actual, const Samples& expected) {
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  Samples errors(expected.size(), std::numeric_limits<double>::infinity());
  for (size_t i = 0; i < errors.size(); ++i) {
    const double difference = std::abs(actual[i] - expected[i]);
    if (std::isfinite(difference)) errors[i] = difference == 0 ? 0 : difference / largest;
  }
  return errors;
}

double worstError(const Samples& actual, const Samples& expected) {
  return std::ranges::max(scaledErrors(actual, expected));
}

double stateError(const State& actual, const State& expected) {
  double largest = relativeError(samplesOf(actual.velocity), samplesOf(expected.velocity));
  for (const Channel channel : {fuel, oxygen, temperature, density}) {
    largest = std::max(largest, relativeError(samplesOf(actual.scalars, channel),
                                              samplesOf(expected.scalars, channel)));
  }
  return largest;
}

}  // namespace pyro::explosion::reference
