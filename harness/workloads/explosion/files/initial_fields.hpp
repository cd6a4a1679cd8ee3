// The state at step 0, from the files that scene.initial.from names.
#pragma once

#include "explosion/scene/setup.hpp"

namespace pyro::explosion {

// Of a grid that is read from files or written as a volume. These pass through the host, whole.
inline constexpr size_t maxCellsInFiles = size_t{512} * 512 * 512;

// Four channels a cell, on the grids of their fields.
struct InitialFields {
  std::vector<float> velocity;
  std::vector<float> scalars;
  std::vector<std::string> warnings;
};

// What the files lack is the scene's initial air. Valid until the next call. Errors name the file.
const InitialFields& initialFieldsOf(const Setup& setup);

// Those that it reads.
std::vector<Path> initialFilesOf(const Setup& setup);

}  // namespace pyro::explosion
