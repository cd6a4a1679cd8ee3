// The numbers in a workload's resources.
#pragma once

#include <cmath>

#include "base/picture.hpp"
#include "custom/plan.hpp"

namespace pyro::custom {

bool startsAsZeros(const Resource& resource);
// What the resource holds before a frame.
Numbers initialContents(const Resource& resource, const Plan& plan);

// Writes a .npy file in the type that the scenario states.
void writeContents(const Path& file, const Resource& resource, const Numbers& contents);

// Shaders write a huge number for "no hit". As a number, one such would hide every other error, so
// it counts as infinite.
inline double marked(double value) {
  return std::abs(value) >= 1e29 ? value * INFINITY : value;
}

// Gigabytes are converted in pieces that stay in the cache.
inline constexpr size_t valuesInAPiece = 2048;

// Calls `visit` with each index, and with the value that each of the arrays has there. The arrays
// are equally long, and null stands for all zeros.
template <class... Arrays>
void forEachValue(const auto& visit, const Arrays*... arrays) {
  const std::array<const Numbers*, sizeof...(Arrays)> all{arrays...};
  const size_t count = std::max({(arrays ? arrays->size() : 0)...});
  std::array<std::array<double, valuesInAPiece>, sizeof...(Arrays)> pieces{};
  for (size_t first = 0; first < count; first += valuesInAPiece) {
    const size_t length = std::min(valuesInAPiece, count - first);
    for (size_t i = 0; i < all.size(); ++i) {
      if (all[i]) all[i]->read(first, std::span(pieces[i]).first(length));
    }
    std::apply(
        [&](const auto&... piece) {
          for (size_t i = 0; i < length; ++i) visit(first + i, piece[i]...);
        },
        pieces);
  }
}

// Replaces each value by what `change` makes of its index and of it.
void changeEachValue(Numbers& numbers, const auto& change) {
  std::vector<double> values;
  for (size_t first = 0; first < numbers.size(); first += valuesInAPiece) {
    values.resize(std::min(valuesInAPiece, numbers.size() - first));
    numbers.read(first, values);
    for (size_t i = 0; i < values.size(); ++i) values[i] = change(first + i, values[i]);
    numbers.write(first, values);
  }
}

// Of a 2D image, with 0 to 1 as black to white, or for integers 0 to 255.
Picture pictureOf(const Resource& image, const Numbers& texels);

}  // namespace pyro::custom
