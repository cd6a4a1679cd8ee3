// Gives each name in a shader what the scenario has for it.
#pragma once

#include "custom/values.hpp"
#include "frame/commands.hpp"
#include "shader/library.hpp"

namespace pyro::custom {

// What one of the shader's descriptors gets: part of a resource, a way to sample, both, or the
// bytes of its uniforms.
struct Connection {
  const shader::Declaration& declared;
  shader::Slot slot;
  Part part{};
  std::optional<frame::Sampling> sampling{};
  Block uniforms{};
};

// What a step may do with a resource.
struct Use {
  const Resource* resource = nullptr;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  bool reads = false;
  bool writes = false;
  // It is null for a transfer, an address and the counts of groups.
  const shader::Declaration* declared = nullptr;
  // Through an address or an array of descriptors, a shader's inputs look like its outputs.
  bool isVague = false;
};

struct WiredStep {
  const Step* step;
  std::vector<Use> uses{};

  // These are of a transfer.
  Part from{};
  Part to{};
  uint32_t word = 0;  // that a fill repeats

  // These are of a dispatch.
  const shader::Module* module = nullptr;
  shader::Constants constants{};
  std::shared_ptr<const shader::Interface> interface {};  // with those constants
  std::vector<Connection> connections{};
  Block pushed{};
  Part groupCounts{};

  // Each view counts once for reading and once for writing, unless the step states the bytes.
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
  bool writes(const Resource& resource) const { return written_.contains(&resource); }
  // Whether the next frame would see what this one has done to the resource.
  bool mustRestore(const Resource& resource) const {
    return writes(resource) && read_.contains(&resource);
  }

 private:
  Plan plan_;
  std::vector<WiredStep> steps_;
  std::set<const Resource*> read_;
  std::set<const Resource*> written_;
};

}  // namespace pyro::custom
