#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace pyro {

inline constexpr float largestHalf = 65504.0F;
// The largest relative error of rounding to nearest.
inline constexpr double halfRoundoff = 0x1p-11;
inline constexpr double floatRoundoff = 0x1p-24;

inline float fromHalf(uint16_t half) {
  const uint32_t sign = (half & 0x8000U) << 16U;
  const uint32_t magnitude = half & 0x7FFFU;
  if (magnitude >= 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | magnitude << 13U);
  // The product moves the exponent's bias from 15 to 127, for subnormal values too.
  return std::bit_cast<float>(sign | magnitude << 13U) * 0x1p112F;
}

// Rounds to nearest, ties to even.
inline uint16_t toHalf(float value) {
  const uint32_t sign = std::bit_cast<uint32_t>(value) >> 16U & 0x8000U;
  const float magnitude = std::abs(value);
  uint32_t bits = std::isnan(value) ? 0x7E00U : 0x7C00U;
  if (magnitude < 0x1p-14F) {
    bits = static_cast<uint32_t>(std::nearbyint(magnitude * 0x1p24F));
  } else if (magnitude < 65520.0F) {
    const uint32_t rebiased = std::bit_cast<uint32_t>(magnitude) - (112U << 23U);
    bits = (rebiased + 0xFFFU + (rebiased >> 13U & 1U)) >> 13U;
  }
  return static_cast<uint16_t>(sign | bits);
}

}  // namespace pyro
