#include "base/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/half.hpp"

namespace pyro {
namespace {

// Calls `visit` with a value of the C++ type that is stored. FP16 has its bits.
template <class Visit>
auto withStoredType(NumberType type, const Visit& visit) {
  const NumberTraits& traits = traitsOf(type);
  if (type == NumberType::float32) return visit(float{});
  if (type == NumberType::float64) return visit(double{});
  if (traits.letter == 'i')
    return traits.bytes == 4   ? visit(int32_t{})
           : traits.bytes == 2 ? visit(int16_t{})
                               : visit(int8_t{});
  return traits.bytes == 4   ? visit(uint32_t{})
         : traits.bytes == 2 ? visit(uint16_t{})
                             : visit(uint8_t{});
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
                                                                                    {'i', 1, 127}}};
  return traits[static_cast<size_t>(type)];
}

bool holds(NumberType type, double value) {
  const NumberTraits& traits = traitsOf(type);
  if (traits.letter == 'f' && !std::isfinite(value)) return true;
  if (type == NumberType::float16) return std::abs(value) <= largestHalf;
  if (traits.isInteger() && value != std::round(value)) return false;
  return withStoredType(type, [&]<class T>(T) {
    return value * traits.unit >= std::numeric_limits<T>::lowest() &&
           value * traits.unit <= std::numeric_limits<T>::max();
  });
}

void Numbers::read(size_t first, std::span<double> values) const {
  if (!mixed_.isEmpty()) {
    for (size_t i = 0; i < values.size(); ++i) {
      withStoredType(mixed_.at(first + i), [&](auto stored) {
        std::memcpy(&stored, &bytes_[(first + i) * sizeof(stored)], sizeof(stored));
        values[i] = stored;
      });
    }
    return;
  }
  const double unit = traitsOf(type_).unit;
  withStoredType(type_, [&](auto stored) {
    for (size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&stored, &bytes_[(first + i) * sizeof(stored)], sizeof(stored));
      values[i] = stored;
    }
  });
  if (type_ == NumberType::float16) {
    for (double& value : values) value = fromHalf(static_cast<uint16_t>(value));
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
          static_cast<T>(type_ == NumberType::float16 ? toHalf(static_cast<float>(values[i]))
                         : unit == 1                  ? values[i]
                                                      : std::round(values[i] * unit));
      std::memcpy(&bytes_[(first + i) * sizeof(T)], &stored, sizeof(T));
    }
  });
}

}  // namespace pyro
