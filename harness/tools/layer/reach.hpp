#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string_view>

namespace pyro::layer {

// What an entry point can reach. A descriptor that it cannot reach may be stale, and must not be
// copied.
struct Reach {
  std::set<std::pair<uint32_t, uint32_t>> slots;  // each a set and a binding
  bool takesAddresses = false;
};

Reach reachOf(std::span<const uint32_t> module, std::string_view entry);

}  // namespace pyro::layer
