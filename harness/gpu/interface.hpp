// All that someone must know to feed a shader which the program has never seen.
#pragma once

#include <optional>

#include "gpu/shader.hpp"

namespace pyro::gpu {

// A member of a uniform block or of the push constants.
struct Uniform {
  struct Number {
    uint32_t offset;
    NumberType type;
  };

  std::string name;
  bool isUsed = true;
  std::vector<Number>
      numbers{};  // in the order of its constructor; none if they are 64-bit integers
};

struct Slot {
  uint32_t binding = 0;
  BindingKind kind = BindingKind::uniformBuffer;
  // Its variable's first, then those that only lead to it. It has its number too.
  std::vector<std::string> names{};
  std::vector<uint32_t> variables{};  // the ids of all that lie at this binding
  // As it is declared. accesses.hpp tells what the code does.
  bool reads = true;
  bool writes = false;
  std::optional<NumberType> type{};  // of all its numbers, unless they differ
  MixedTypes mixedTypes{};           // if they differ, and all have 4 bytes

  int dimensions = 0;  // of an image; 0 unless it is a plain 2D or 3D one
  Format format{0};    // as in Declaration

  uint64_t fixedBytes = 0;    // of a buffer, before its array of open length
  uint64_t elementBytes = 0;  // of that array
  std::vector<Uniform> uniforms{};

  bool isBuffer() const {
    return kind == BindingKind::uniformBuffer || kind == BindingKind::storageBuffer;
  }
};

struct SpecializationConstant {
  std::vector<std::string> names;  // its constant_id is the last
  uint32_t id;
  NumberType type;
};

struct Interface {
  std::vector<Slot> slots;
  std::vector<Uniform> pushed;
  std::vector<SpecializationConstant> constants;
  uint64_t sharedBytes = 0;  // at the least, since a driver may pad them
  std::vector<int> capabilities;
};

Interface interfaceOf(const Shader& shader);

}  // namespace pyro::gpu
