#pragma once

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/progress.hpp"

namespace pyro::custom {

// A scenario that runs this shader, with a guess at each size and value. It has a parameter for
// each default that the shader defines under #ifndef, and for each of `parameters`.
Json starterScenario(const Path& shader, Json parameters, Progress& progress);

}  // namespace pyro::custom
