#include "base/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/half.hpp"

namespace pyro {
namespace {

// Calls `visit` with a value of the C++ type that is stored. The two floats of 16 bits have their
// bits.
template <class Visit>
auto withStoredType(NumberType type, const Visit& visit) {
  const NumberTraits& traits = traitsOf(type);
  if (type == NumberType::float32) return visit(float{});
  if (type == NumberType::float64) return visit(double{});
  if (type == NumberType::int64) return visit(int64_t{});
  if (type == NumberType::uint64) return visit(uint64_t{});
  if (traits.letter == 'i')
    return traits.bytes == 4   ? visit(int32_t{})
           : traits.bytes == 2 ? visit(int16_t{})
                               : visit(int8_t{});
  return traits.bytes == 4   ? visit(uint32_t{})
         : traits.bytes == 2 ? visit(uint16_t{})
                             : visit(uint8_t{});
}

// A bfloat16 is the upper half of a float.
float fromBfloat(uint16_t bits) {
  return std::bit_cast<float>(uint32_t{bits} << 16U);
}

// Rounds to nearest, ties to even.
uint16_t toBfloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7FC0
                           : static_cast<uint16_t>((bits + 0x7FFFU + (bits >> 16U & 1U)) >> 16U);
}

}  // namespace

const NumberTraits& traitsOf(NumberType type) {
  static constexpr std::array<NumberTraits, choicesOf(NumberType{}).size()> traits{{{'f', 4, 1},
                                                                                    {'f', 2, 1},
                                                                                    {'f', 8, 1},
                                                                                    {'i', 4, 1},
                                                                                    {'i', 2, 1},
                                                                                    {'i', 1, 1},
                                                                                    {'u', 4, 1},
                                                                                    {'u', 2, 1},
                                                                                    {'u', 1, 1},
                                                                                    {'u', 2, 65535},
                                                                                    {'u', 1, 255},
                                                                                    {'i', 2, 32767},
                                                                                    {'i', 1, 127},
                                                                                    {'f', 2, 1},
                                                                                    {'i', 8, 1},
                                                                                    {'u', 8, 1}}};
  return traits[static_cast<size_t>(type)];
}

bool holds(NumberType type, double value) {
  const NumberTraits& traits = traitsOf(type);
  if (traits.letter == 'f' && !std::isfinite(value)) return true;
  if (type == NumberType::float16) return std::abs(value) <= largestHalf;
  if (type == NumberType::bfloat16) return std::abs(value) <= fromBfloat(0x7F7F);
  if (traits.isInteger() && (value != std::round(value) || std::abs(value) >= 0x1p53)) return false;
  return withStoredType(type, [&]<class T>(T) {
    return value * traits.unit >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
           value * traits.unit <= static_cast<double>(std::numeric_limits<T>::max());
  });
}

void Numbers::read(size_t first, std::span<double> values) const {
  if (!mixed_.isEmpty()) {
    for (size_t i = 0; i < values.size(); ++i) {
      withStoredType(mixed_.at(first + i), [&](auto stored) {
        std::memcpy(&stored, &bytes_[(first + i) * sizeof(stored)], sizeof(stored));
        values[i] = static_cast<double>(stored);
      });
    }
    return;
  }
  const double unit = traitsOf(type_).unit;
  withStoredType(type_, [&](auto stored) {
    for (size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&stored, &bytes_[(first + i) * sizeof(stored)], sizeof(stored));
      values[i] = static_cast<double>(stored);
    }
  });
  if (type_ == NumberType::float16) {
    for (double& value : values) value = fromHalf(static_cast<uint16_t>(value));
  } else if (type_ == NumberType::bfloat16) {
    for (double& value : values) value = fromBfloat(static_cast<uint16_t>(value));
  } else if (unit != 1) {
    for (double& value : values) value /= unit;
  }
}

void Numbers::write(size_t first, std::span<const double> values) {
  if (!mixed_.isEmpty()) {
    for (size_t i = 0; i < values.size(); ++i) {
      withStoredType(mixed_.at(first + i), [&]<class T>(T) {
        const auto stored = static_cast<T>(values[i]);
        std::memcpy(&bytes_[(first + i) * sizeof(T)], &stored, sizeof(T));
      });
    }
    return;
  }
  const double unit = traitsOf(type_).unit;
  withStoredType(type_, [&]<class T>(T) {
    for (size_t i = 0; i < values.size(); ++i) {
      const auto stored =
          static_cast<T>(type_ == NumberType::float16    ? toHalf(static_cast<float>(values[i]))
                         : type_ == NumberType::bfloat16 ? toBfloat(static_cast<float>(values[i]))
                         : unit == 1                     ? values[i]
                                                         : std::round(values[i] * unit));
      std::memcpy(&bytes_[(first + i) * sizeof(T)], &stored, sizeof(T));
    }
  });
}

}  // namespace pyro
