#pragma once

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/progress.hpp"

namespace pyro::custom {

struct StarterRequest {
  Path shader;
  std::vector<std::string> entries{};  // If it is empty, they are looked for in the shader.
  Json parameters = Json::object();
  Json options = Json::object();  // The keys of `workload` that say how to compile.
};

// A scenario that runs this shader, with a guess at each size and value. It has a parameter for
// each default that the shader defines under #ifndef, and for each of the request's.
Json starterScenario(const StarterRequest& request, Progress& progress);

// Runs such a scenario once with small sizes, and tells what is amiss with its outputs. If the
// guessed sizes make the shader crash, the scenario becomes robust.
std::vector<std::string> tryStarter(Json& scenario);

}  // namespace pyro::custom
