#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/grid.hpp"
#include "base/numbers.hpp"

namespace pyro {

// An array from a NumPy file, in C order whatever order it was stored in.
struct NpyArray {
  enum class Kind { floating, integer, boolean };
  Kind kind = Kind::floating;
  std::vector<size_t> shape;
  std::vector<double> values;
  // The bits of 64-bit integers, which a double may have rounded. It is empty for any other type.
  std::vector<uint64_t> wideIntegers{};
};

NpyArray parseNpy(std::string_view bytes, std::string_view source);

// The bytes of the .npy file in an .npz archive that has this name, or else of its only one.
std::string readFromNpz(const Path& archive, const std::string& name, size_t maxBytes);

// A three-dimensional array of finite values, indexed [z, y, x]. A mask may hold bools or integers;
// anything else must hold floats.
Volume<double> readNpyVolume(const Path& path);
Mask readNpyMask(const Path& path);

void writeNpy(const Path& path, const std::vector<size_t>& shape, std::span<const float> values);
void writeNpy(const Path& path, const std::vector<size_t>& shape, std::span<const double> values);

// A normalized number is written as its integer, and a bfloat16, which NumPy lacks, as a float32.
void writeNpy(const Path& path, const std::vector<size_t>& shape, const Numbers& values);

// The bytes of such a file.
std::string encodeNpy(const std::vector<size_t>& shape, std::span<const double> values);

// As NumPy writes it.
std::string shapeText(const std::vector<size_t>& shape);

// [z, y, x]
std::vector<size_t> npyShape(Grid grid);

}  // namespace pyro
