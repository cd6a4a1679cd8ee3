#pragma once

#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {

// A pointer, as the indices that lead to it from the start of something.
struct Pointer {
  Pointer(const Editor& editor, Id pointer);

  // Whether it starts at a variable. Otherwise it is a parameter, an address, or one that was
  // chosen at run time.
  bool isInVariable() const { return start->is(spv::OpVariable); }

  const Instruction* start;
  Words indices{};
  spv::StorageClass storage =
      spv::StorageClassMax;  // An old storage buffer has the new class here.
  Id outerType = 0;          // of what it starts at
  Id pointee = 0;
  bool isInDescriptorArray = false;
  std::string name{};
};

// Where a pointer leads, as words that have been emitted.
struct Reach {
  Id element;  // of an array of descriptors
  Id offset;
  Id isPastAnArray = 0;  // It is 0 if that cannot be.
  // The index into a buffer's array of open length, and that array's stride.
  std::optional<std::pair<Id, uint32_t>> openIndex{};
};

// The offset is only computed for buffers and shared memory.
Reach emitReach(Editor& editor, const Pointer& pointer);

// Without padding. Nothing if a specialization constant decides it.
std::optional<uint32_t> bytesOfType(const Editor& editor, Id type);

// The variable that an image, a sampled image or a pointer to one comes from, or 0.
Id variableOfImage(const Editor& editor, Id image);

}  // namespace pyro::shader
