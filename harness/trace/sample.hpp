// Which groups of a dispatch are looked at. It needs no device.
#pragma once

#include <cstdint>
#include <vector>

namespace pyro::trace {

struct SampledGroup {
  uint32_t index;
  double weight;  // the groups that it stands for
  // These two come from a first run: each block's executions, and the most events of a thread.
  std::vector<uint32_t> counters{};
  uint32_t longest = 0;
  bool isTraced = false;
  double traceWeight = 0;  // the groups that its trace stands for

  double work() const;
};

// How many events a dispatch may log.
struct Room {
  uint64_t usual;
  uint64_t most;  // where the usual would leave too few groups
  size_t fewestGroups;
  size_t mostGroups;
};

// The groups are cut into equal runs, and a random one of each is counted. The first group and the
// last are always among them.
struct Sample {
  Sample(uint32_t allGroups, uint32_t most);

  // Chooses the groups that are traced in a second run: the first, the last, and others with a
  // chance that grows with their work.
  void chooseTraced(uint32_t threads, const Room& room);
  uint32_t capacity() const { return 1 + head + ring; }

  uint32_t stride;
  std::vector<SampledGroup> groups;
  // A thread keeps so many events from its start, and so many from its end.
  uint32_t head = 0;
  uint32_t ring = 1;
};

}  // namespace pyro::trace
