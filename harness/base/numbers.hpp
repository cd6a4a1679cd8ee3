#pragma once

#include <span>
#include <string>

#include <vector>

#include "base/choice.hpp"

namespace pyro {

// How a number is stored. The normalized ones stand for 0 to 1, or -1 to 1.
enum class NumberType {
  float32,
  float16,
  float64,
  int32,
  int16,
  int8,
  uint32,
  uint16,
  uint8,
  unorm16,
  unorm8,
  snorm16,
  snorm8
};
constexpr auto choicesOf(NumberType /*tag*/) {
  return std::array{"float32", "float16", "float64", "int32",  "int16",   "int8",  "uint32",
                    "uint16",  "uint8",   "unorm16", "unorm8", "snorm16", "snorm8"};
}

struct NumberTraits {
  char letter;  // NumPy's for what is stored: f, i or u
  size_t bytes;
  double unit;  // the stored number that stands for 1

  // As a shader sees it.
  bool isInteger() const { return letter != 'f' && unit == 1; }
};
const NumberTraits& traitsOf(NumberType type);

// Whether it can be stored with no more loss than rounding, and an integer with none.
bool holds(NumberType type, double value);

inline std::string_view asChars(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Numbers of one type, laid out as a device has them.
class Numbers {
 public:
  Numbers(NumberType type, size_t count) : type_(type), bytes_(count * traitsOf(type).bytes) {}

  NumberType type() const { return type_; }
  size_t size() const { return bytes_.size() / traitsOf(type_).bytes; }
  std::vector<std::byte>& bytes() { return bytes_; }
  const std::vector<std::byte>& bytes() const { return bytes_; }

  // A run of them from `first` on, as a shader sees them.
  void read(size_t first, std::span<double> values) const;
  double at(size_t index) const {
    double value = 0;
    read(index, {&value, 1});
    return value;
  }
  // The type must hold the values.
  void write(size_t first, std::span<const double> values);

 private:
  NumberType type_;
  std::vector<std::byte> bytes_;
};

}  // namespace pyro
