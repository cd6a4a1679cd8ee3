#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace pyro {

inline constexpr float largestHalf = 65504.0F;
// The largest relative error of rounding to nearest.
inline constexpr double halfRoundoff = 0x1p-11;
inline constexpr double floatRoundoff = 0x1p-24;

float fromHalf(uint16_t half);
// Rounds to nearest, ties to even.
uint16_t toHalf(float value);

}  // namespace pyro
