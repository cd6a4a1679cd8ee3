// Fitting what a shader declares to what its pass has.
#pragma once

#include "gpu/shader.hpp"

namespace pyro {

// Something that a pass has for its shader to bind.
struct Offer {
  enum class Kind { constants, buffer, image };

  std::string what;                // "the field curl, which it reads"
  std::vector<std::string> names;  // that the shader may give it
  Kind kind = Kind::image;
  bool isOutput = false;
  gpu::Format format{};  // of an image
  uint64_t bytes = 0;    // of constants
  // For an output that can also be changed in place, under this name.
  std::string nameInPlace{};
  bool isRequired = isOutput;
};

enum class Matching { byPosition, byName };

struct Match {
  size_t offer = 0;
  bool inPlace = false;
};

// The offer for each binding but the samplers. By position, binding n takes offer n. Names are the
// same whatever their letter case and underscores, and with or without Block, Image or Texture at
// the end. An error names the shader's side and the pass's.
std::map<uint32_t, Match> matchBindings(const gpu::Shader& shader, const std::vector<Offer>& offers,
                                        Matching matching, const std::string& source,
                                        const std::string& pass);

// By name, unless the module has lost its names.
Matching matchingFor(const gpu::Shader& shader);

}  // namespace pyro
