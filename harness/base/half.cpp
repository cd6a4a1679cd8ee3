#include "base/half.hpp"

// Without its table, the library is all in its header.
#define IMATH_HALF_NO_LOOKUP_TABLE
#include <Imath/half.h>

namespace pyro {

float fromHalf(uint16_t half) {
  return imath_half_to_float(half);
}

uint16_t toHalf(float value) {
  return imath_float_to_half(value);
}

}  // namespace pyro
