// Kernels that are built on kernels/lib/kernel.glsl, whose shape is a set of specialization
// constants and so can be tuned.
#pragma once

#include <limits>

#include "frame/commands.hpp"
#include "gpu/device_info.hpp"

namespace pyro {

// How a kernel is launched. It changes the speed and never the work.
struct Tuning {
  glm::ivec3 group{32, 4, 1};
  glm::ivec3 cells{1, 1, 1};  // a thread
  int path = 0;               // which of the kernel's alternative code paths

  int threads() const { return group.x * group.y * group.z; }
  bool operator==(const Tuning&) const = default;
};

// By kernel name.
using Tunings = std::map<std::string, Tuning, std::less<>>;

// The tunings for which a kernel is right. Without groups it is not tuned.
struct SearchSpace {
  std::vector<glm::ivec3> groups{};
  std::vector<glm::ivec3> cells{{1, 1, 1}};
  int paths = 1;
};

struct Kernel {
  std::string name;
  std::string shader = name;
  // A default serves every grid, so a shape that wins at 256^3 and loses at 512^3 is for profiles.
  Tuning fp32{};
  Tuning fp16 = fp32;
  SearchSpace space{};
  // The most cells that a thread has by default on a device with few registers.
  glm::ivec3 leanCells{std::numeric_limits<int>::max()};
  int (*sharedBytesPerThread)(const Tuning&) = nullptr;
  // The work that one group covers, where that is not group * cells.
  glm::ivec3 (*coverage)(const Tuning&) = nullptr;
  // The host divides the work by the group's shape, so a shader cannot bring a shape of its own.
  bool hostPlansGroups = false;
  // A fixed local_size then only gives the default, wherever the shader cannot tell the difference.
  bool isUsers = false;

  glm::ivec3 coveredBy(const Tuning& tuning) const {
    return coverage ? coverage(tuning) : tuning.group * tuning.cells;
  }
  bool fits(const Tuning& tuning, const gpu::Limits& limits) const;
  // The default, with its group halved until it suits the device.
  Tuning defaultTuning(bool half, const gpu::Limits& limits) const;
  // Whether it fits and is in the search space, to which a halved default's group belongs too.
  bool takes(const Tuning& tuning, const gpu::Limits& limits) const;
};

// A copy of a struct of push constants.
struct Params {
  Params() = default;
  template <class T>
  Params(const T& value) : bytes(frame::asBytes(value)) {
    static_assert(sizeof(T) <= 128, "Vulkan guarantees 128 bytes of push constants");
  }

  std::vector<std::byte> bytes;
};

// One use of a kernel, before its shape is chosen.
struct Launch {
  const Kernel* kernel = nullptr;
  glm::ivec3 work{1};  // cells, or whatever the kernel counts in
  frame::Bindings bindings{};
  Params params{};
  uint64_t bytes = 0;             // as in frame::Dispatch
  shader::Constants constants{};  // but for those of its shape
  std::optional<Tuning> tuning{};
  frame::Buffer groupCounts{};  // in place of `work`, as in frame::Dispatch
};

// The local_size that a module fixes, with 0 on each axis that it leaves to the tuning.
glm::ivec3 fixedGroupOf(const shader::Module& module);

// The dispatch that runs one compiled form of the kernel. Without a tuning, the launch gets the
// default for FP32. Fails if the module fixes a group that the kernel or the device cannot take.
frame::Dispatch dispatchOf(Launch launch, const shader::Module& module, const gpu::Limits& limits);

// The groups that cover some work. It takes counts, or vectors of them.
template <class T>
T groupsFor(T work, T share) {
  return (work + share - 1) / share;
}

// Common search spaces.
std::vector<glm::ivec3> volumeGroups();
std::vector<glm::ivec3> cellBlocks();

}  // namespace pyro
