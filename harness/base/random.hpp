#pragma once

#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace pyro {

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
