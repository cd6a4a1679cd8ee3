// Gives each name in a shader what the scenario has for it.
#pragma once

#include "custom/plan.hpp"
#include "frame/commands.hpp"
#include "shader/library.hpp"

namespace pyro::custom {

// What one of the shader's bindings gets: a resource, a way to sample, both, or the bytes of its
// uniforms.
struct Connection {
  shader::Declaration declared;
  const Resource* resource = nullptr;
  std::optional<frame::Sampling> sampling{};
  std::vector<std::byte> uniforms{};
};

struct WiredStep {
  const Step* step;
  const shader::Module* module;
  shader::Constants constants;
  shader::Interface interface;  // with those constants
  std::vector<Connection> connections{};
  std::vector<std::byte> pushed{};

  // Each resource counts once for reading and once for writing, unless the step states the bytes.
  uint64_t bytes() const;
};

// A plan, joined to its compiled shaders.
class Wiring {
 public:
  // Wherever the two do not fit, it fails with an error that names both sides.
  Wiring(Plan plan, const shader::Library& shaders);
  Wiring(const Wiring&) = delete;
  Wiring& operator=(const Wiring&) = delete;

  const Plan& plan() const { return plan_; }
  const std::vector<WiredStep>& steps() const { return steps_; }

  // This goes by what the shaders declare. Dataflow tells what they really do.
  bool writes(const Resource& resource) const;
  // Whether the next frame would see what this one has done to the resource.
  bool mustRestore(const Resource& resource) const;

 private:
  bool uses(const Resource& resource, bool shader::Declaration::*how) const;

  Plan plan_;
  std::vector<WiredStep> steps_;
};

}  // namespace pyro::custom
