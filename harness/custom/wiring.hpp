// Giving each name in a shader what the scenario has for it.
#pragma once

#include <glm/common.hpp>
#include "custom/plan.hpp"
#include "gpu/interface.hpp"
#include "gpu/shader_library.hpp"

namespace pyro::custom {

// What one of the shader's bindings gets: a resource, a way to sample, both, or the bytes of its
// uniforms.
struct Connection {
  gpu::Slot slot;
  const Resource* resource = nullptr;
  std::optional<gpu::Sampling> sampling{};
  std::vector<std::byte> uniforms{};
};

struct WiredStep {
  const Step* step;
  const gpu::Shader* shader;
  gpu::Interface interface;
  std::vector<Connection> connections{};
  gpu::Params pushed{};

  glm::ivec3 group() const { return glm::max(shader->fixedGroup, 1); }
  // Each resource once for reading, and once for writing, unless the step states them.
  uint64_t bytes() const;
};

// Gives a shader that has just been compiled the step's specialization constants. Fails, naming
// both sides, wherever the two do not fit.
void specialize(gpu::Shader& shader, const Step& step, const Plan& plan);

// A plan, joined to the shaders that have been specialized for it.
class Frame {
 public:
  Frame(Plan plan, const gpu::ShaderLibrary& shaders);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  const Plan& plan() const { return plan_; }
  const std::vector<WiredStep>& steps() const { return steps_; }

  // As its shaders declare it. Dataflow tells what they really do.
  bool writes(const Resource& resource) const;
  // Whether the next frame would see what this one has done to it.
  bool mustRestore(const Resource& resource) const;

 private:
  bool uses(const Resource& resource, bool gpu::Slot::*how) const;

  Plan plan_;
  std::vector<WiredStep> steps_;
};

}  // namespace pyro::custom
