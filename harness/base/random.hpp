#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace pyro {

// A random number that depends on nothing but the index: the finalizer of SplitMix64.
inline uint64_t scrambled(uint64_t index) {
  uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31U;
}

// The same as a weight of either sign, with a size from 0.75 to 1.25.
inline double randomWeight(uint64_t index) {
  const double draw = static_cast<double>(static_cast<int64_t>(scrambled(index))) * 0x1p-64;
  return draw + std::copysign(0.75, draw);
}

// Seeded numbers that are the same with every standard library, whose distributions differ.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t count = items.size(); count > 1; --count) {
      std::swap(items[count - 1], items[engine_() % count]);
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace pyro
