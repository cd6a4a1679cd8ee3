// What a command buffer has bound for its next dispatch.
#pragma once

#include <array>
#include <optional>

#include "layer/descriptors.hpp"

namespace pyro::layer {

struct BoundSet {
  std::shared_ptr<DescriptorSet> set;
  std::map<uint32_t, std::vector<uint32_t>> dynamicOffsets{};  // by binding
  bool isPushed = false;
};

struct ComputeState {
  std::map<uint32_t, BoundSet> sets;
  std::vector<uint8_t> pushed;
};

// The size of a dispatch.
struct Launch {
  std::array<uint32_t, 3> groups{1, 1, 1};
  std::optional<BufferRange> counts{};  // of an indirect dispatch, in place of `groups`
  bool hasBase = false;                 // Its first group is not the one at 0.
};

}  // namespace pyro::layer
