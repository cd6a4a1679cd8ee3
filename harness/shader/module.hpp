#pragma once

#include <span>

#include "shader/interface.hpp"

namespace pyro::shader {

using Words = std::vector<uint32_t>;

// A SPIR-V module, with the entry point that is to run.
struct Module {
  std::string fileName;
  Words code;
  std::string entry;
  Interface interface {};  // with every specialization constant at its default
  // What is out of bounds reads as zeros and is not written, as in Direct3D.
  bool isRobust = false;
  bool isEmbedded = false;  // It is part of the program, and not the user's.

  // Whether this name or number is that of a binding, or of a value, which the interface lacks. It
  // may belong to another entry point. Our own compiler also notes those that its optimizer has
  // dropped, or that its preprocessor has left to another variant.
  bool mayBind(const std::string& key) const;
  bool mayTake(const std::string& key) const;
};

// Fails unless the bytes are a whole module of SPIR-V 1.6 or older.
Words wordsIn(const std::string& fileName, std::string_view bytes);
// The names of its compute shaders.
std::vector<std::string> entryPointsOf(const Words& code);
// The module must be valid, as those of our compiler are. See validation.hpp for the others. An
// empty `entry` takes the only one.
Module parseModule(std::string fileName, std::string_view bytes, std::string entry = "");
// The lengths of arrays and the size of the group may depend on the constants.
Interface reflect(const Module& module, const Constants& constants);

// What a module needs of a device: the number of each of its capabilities, the name of each of its
// extensions, and `newestSpirv` if it is that. Only its first few words are read.
std::vector<std::string> needsOf(std::span<const uint32_t> code);
inline constexpr std::string_view newestSpirv = "SPIR-V 1.6";
// The need of a module that is robust.
inline constexpr std::string_view robustAccess = "robust access";

}  // namespace pyro::shader
