#pragma once

#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/gpu_model.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

// How to launch one kernel at one precision and grid.
struct KernelChoice {
  std::string kernel;
  Precision precision = Precision::fp32;
  Grid grid{0};
  glm::ivec3 group{1};
  glm::ivec3 cells{1};
  int path = 0;

  bool operator==(const KernelChoice&) const = default;
};

// What `tune` found for a device. It changes how fast kernels run, never what they compute.
struct Profile {
  std::string device;
  std::string driver;
  std::string shaderHash;
  std::vector<KernelChoice> kernels;
  std::optional<int> vendorId{};
  std::optional<int> deviceId{};

  GpuModel model() const { return {device, vendorId, deviceId}; }
  // For each kernel, its choice at this precision and the nearest tuned grid.
  std::vector<KernelChoice> choicesFor(Precision precision, Grid grid) const;
  bool operator==(const Profile&) const = default;
};

// `first`, and those of `second` for other kernels, precisions or grids.
std::vector<KernelChoice> preferring(std::vector<KernelChoice> first,
                                     const std::vector<KernelChoice>& second);

const Codec<KernelChoice>& kernelChoiceCodec();
const Codec<Profile>& profileCodec();

// `path` is a profile, or a folder in which one for `device` is looked for, two levels deep.
std::optional<Profile> loadProfile(const Path& path, const GpuModel& device);

// The "format" key of a stored document. A later one than `current` is refused, with the cure.
template <class T>
codec::Key<T> formatKey(int current) {
  const auto read = [current](const Node& node, T& /*document*/) {
    const int format = codec::integer(1).decode(node);
    if (format <= current) return;
    node.fail("format " + std::to_string(format) +
              " was written by a newer pyrobench; this one reads up to format " +
              std::to_string(current));
  };
  return {"format", {read, [current](const T&) { return Json(current); }, {}}, true};
}

}  // namespace pyro
