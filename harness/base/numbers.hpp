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
  snorm8,
  bfloat16,
  int64,
  uint64
};
constexpr auto choicesOf(NumberType /*tag*/) {
  return std::array{"float32", "float16",  "float64", "int32",   "int16",  "int8",
                    "uint32",  "uint16",   "uint8",   "unorm16", "unorm8", "snorm16",
                    "snorm8",  "bfloat16", "int64",   "uint64"};
}

struct NumberTraits {
  char letter;  // NumPy's for what is stored: f, i or u
  size_t bytes;
  double unit;  // the stored number that stands for 1

  // As a shader sees it.
  bool isInteger() const { return letter != 'f' && unit == 1; }
};
const NumberTraits& traitsOf(NumberType type);

// Whether it can be stored with no more loss than rounding, and an integer with none. A double
// from 2^53 on may have lost digits already, so no integer type holds one.
bool holds(NumberType type, double value);

inline std::string_view asChars(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// The types of the 4-byte numbers in a buffer of structs that mix floats and integers. Both lists
// are empty for any other buffer.
struct MixedTypes {
  std::vector<NumberType> head{};  // of the members before the array
  std::vector<NumberType> item{};  // of each element of the array

  bool isEmpty() const { return head.empty() && item.empty(); }
  NumberType at(size_t index) const {
    if (index < head.size()) return head[index];
    return item.empty() ? NumberType::uint32 : item[(index - head.size()) % item.size()];
  }
};

// Numbers of one type, laid out as a device has them.
class Numbers {
 public:
  Numbers(NumberType type, size_t count) : type_(type), bytes_(count * traitsOf(type).bytes) {}

  NumberType type() const { return type_; }
  size_t size() const { return bytes_.size() / traitsOf(type_).bytes; }
  std::vector<std::byte>& bytes() { return bytes_; }
  const std::vector<std::byte>& bytes() const { return bytes_; }

  // From now on each number is read and written as the type that it has there. Its size must be 4.
  void reinterpret(MixedTypes types) { mixed_ = std::move(types); }
  const MixedTypes& mixedTypes() const { return mixed_; }
  bool hasFloats() const { return traitsOf(type_).letter == 'f' || !mixed_.isEmpty(); }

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
  MixedTypes mixed_;
};

}  // namespace pyro
