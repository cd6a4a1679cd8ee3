#pragma once

#include "record/run.hpp"

namespace pyro {

// For each grid at which several cases have a movie, one that shows the first twelve together.
void writeSideBySideMovies(const Run& run);

}  // namespace pyro
