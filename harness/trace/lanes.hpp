// Replays the traces of threads as a GPU would run them, some lanes at a time. It needs no device.
#pragma once

#include "trace/recording.hpp"

namespace pyro::trace {

// Sums over the traced groups, each with its weight.
struct SiteTally {
  double issues = 0;  // each of which is for all the lanes that are there together
  double lanes = 0;
  double sectors = 0;
  double bankCycles = 0;
  double idealBankCycles = 0;  // without conflicts
};

inline constexpr uint32_t sectorBytes = 32;

// Adds to the tally of each site.
void replayLanes(const GroupTrace& group, const std::vector<shader::Site>& sites, size_t lanes,
                 std::vector<SiteTally>& tallies);

// The first byte of an access to a buffer. The elements of an array of descriptors lie far apart.
inline uint64_t addressOf(const shader::log::Event& event) {
  return uint64_t{event.detail} << 32U | event.where;
}

}  // namespace pyro::trace
