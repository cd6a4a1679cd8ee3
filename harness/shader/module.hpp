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

  // Whether the word occurs in the names or the source text that the module holds.
  bool mentions(const std::string& word) const;
};

// Fails unless the bytes are a whole module of SPIR-V 1.5 or older.
Words wordsIn(const std::string& fileName, std::string_view bytes);
// The module must be valid, as those of our compiler are. See validation.hpp for the others. An
// empty `entry` takes the only one.
Module parseModule(std::string fileName, std::string_view bytes, std::string entry = "");
// The lengths of arrays and the size of the group may depend on the constants.
Interface reflect(const Module& module, const Constants& constants);

// The SPIR-V capabilities that a module declares. Only its first few words are read.
std::vector<int> capabilitiesOf(std::span<const uint32_t> code);

}  // namespace pyro::shader
