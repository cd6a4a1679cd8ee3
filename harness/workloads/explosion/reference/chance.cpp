// The seeded numbers of the emitters' noise and of stochastic rounding.

#include <cmath>

#include "explosion/reference/operations.hpp"

namespace pyro::explosion::reference {
namespace {

// They are defined by this hash, so its constants are the kernel's.
uint32_t latticeHash(Cell point, uint32_t seed) {
  const glm::uvec3 at(point);
  uint32_t hash = at.x * 0x8DA6B343U + at.y * 0xD8163841U + at.z * 0xCB1AB31FU + seed * 0x9E3779B9U;
  hash = (hash ^ hash >> 16U) * 0x85EBCA6BU;
  hash = (hash ^ hash >> 13U) * 0xC2B2AE35U;
  return hash ^ hash >> 16U;
}

}  // namespace

Vec4 latticeValues(Cell point, int seed) {
  const uint32_t hash = latticeHash(point, static_cast<uint32_t>(seed));
  return Vec4(hash & 255U, hash >> 8U & 255U, hash >> 16U & 255U, hash >> 24U) / 127.5 - 1.0;
}

Vec4 roundedAtRandom(Vec4 values, Cell cell, uint32_t seed) {
  const uint32_t first = latticeHash(cell, seed);
  const uint32_t second = latticeHash(cell, ~seed);
  const Vec4 chances = Vec4(first & 65535U, first >> 16U, second & 65535U, second >> 16U) / 65535.0;
  for (int i = 0; i < 4; ++i) {
    const double spacing = std::ldexp(1, std::max(std::ilogb(values[i]), -14) - 10);
    const double below = std::floor(values[i] / spacing) * spacing;
    values[i] = values[i] - below > chances[i] * spacing ? below + spacing : below;
  }
  return values;
}

}  // namespace pyro::explosion::reference
