#pragma once

#include <array>
#include <cstring>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/device_info.hpp"
#include "gpu/memory.hpp"

namespace pyro::gpu {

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
  bool fits(const Tuning& tuning, const Limits& limits) const;
  // The default, with its group halved until it suits the device.
  Tuning defaultTuning(bool half, const Limits& limits) const;
  // Whether it fits and is in the search space, to which a halved default's group belongs too.
  bool takes(const Tuning& tuning, const Limits& limits) const;
};

// The boolean specialization constants that are on, by their SWITCH_ ids.
struct Switches {
  uint32_t bits = 0;

  Switches with(int id, bool on = true) const { return {on ? bits | 1U << id : bits}; }
  bool has(int id) const { return (bits >> id & 1U) != 0; }
};

enum class Filter { nearest, linear, lowest, highest };
enum class Wrap { clamp, repeat, mirror };

struct Sampling {
  Filter filter = Filter::linear;
  Wrap wrap = Wrap::clamp;

  // As in Unity, the words in a sampler's name say how it samples.
  static Sampling named(std::string_view name);
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated code for a pointer.
  auto operator<=>(const Sampling&) const = default;
};

// What a shader finds at one binding. The shader's declaration decides how it is bound.
struct Binding {
  Binding() = default;
  Binding(const Buffer& buffer) : resource(buffer.resource), bytes(buffer.bytes) {}
  Binding(const Image& image, Filter how = Filter::linear)
      : resource(image.resource), isImage(true), format(image.format), sampling(Sampling{how}) {}

  const Resource* resource = nullptr;
  uint64_t bytes = 0;  // of a buffer
  bool isImage = false;
  Format format{0};
  // Without it, a sampler goes by its name.
  std::optional<Sampling> sampling;
};

// A copy of a push-constant struct.
struct Params {
  Params() = default;
  template <class T>
  Params(const T& value) : size(sizeof(T)) {
    static_assert(sizeof(T) <= sizeof(bytes), "Vulkan guarantees 128 bytes of push constants");
    std::memcpy(bytes.data(), &value, sizeof(T));
  }

  std::array<std::byte, 128> bytes{};
  uint32_t size = 0;
};

struct Shader;

struct Dispatch {
  const Kernel* kernel = nullptr;
  glm::ivec3 work{1};  // cells, or whatever the kernel counts in
  std::vector<Binding> bindings{};
  Params params{};
  // Compulsory traffic: each input read once and each output written once.
  uint64_t bytes = 0;
  Switches switches{};
  // One of the kernel's compiled forms. Null does for a kernel that has only one.
  const Shader* shader = nullptr;
  int capacity = 1;  // of its shared memory, in what the kernel counts
  int ratio = 1;     // of the two grids that it works between
  std::optional<Tuning> tuning{};
  // In place of `work`: three counts of groups, which earlier work on the device has written.
  Buffer groupCounts{};
  uint64_t groupCountsOffset = 0;
  // Whether a kernel may have written a buffer that this one reads as a uniform block.
  bool readsWrittenUniforms = false;
};

// Of a count, or of each component of a vector.
template <class T>
T groupsFor(T work, T share) {
  return (work + share - 1) / share;
}

// Common search spaces.
std::vector<glm::ivec3> volumeGroups();
std::vector<glm::ivec3> cellBlocks();

}  // namespace pyro::gpu
