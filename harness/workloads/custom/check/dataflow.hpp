#pragma once

#include <set>

#include "custom/wiring.hpp"
#include "shader/accesses.hpp"

namespace pyro::custom {

// How data moves through a frame, by what its shaders really read and write. Resources are given by
// name, and one that the frame lacks is neither read nor written.
class Dataflow {
 public:
  explicit Dataflow(const Wiring& wiring);

  bool reads(const std::string& resource) const;
  bool writes(const std::string& resource) const { return timesWritten(resource) > 0; }
  // The dispatches that write it, with their repeats.
  int timesWritten(const std::string& resource) const;
  // Whether some range of it is written, and no later step reads or overwrites all of that. Each
  // level of a mip chain that is written is a result too, though the next is made from it.
  bool isResult(const std::string& resource) const;
  // Whether it is read no later than it is first written, so that its starting contents matter.
  bool updatesInPlace(const std::string& resource) const;
  // Whether the first dispatch that writes it also reads it.
  bool modifies(const std::string& resource) const;
  bool appendsTo(const std::string& resource) const;
  // Whether it counts as written only because a shader has its address, or has it in an array.
  bool mayBeInput(const std::string& resource) const;
  // The resource, and all that its values are computed from.
  std::set<std::string> sourcesOf(const std::string& resource) const;

 private:
  struct StepUse {
    size_t step;
    int repeats;
    std::string resource;
    shader::Access access;
    bool isVague;
    std::pair<uint64_t, uint64_t> range;  // its first byte, and its end
    bool isLevel;                         // of several mip levels
  };

  std::vector<size_t> stepsThat(bool shader::Access::*how, const std::string& resource) const;

  std::vector<StepUse> uses_;  // in the order of the frame
};

}  // namespace pyro::custom
