// Joins the parts of some dispatches into a workload's resources. Parts that overlapped in the
// program become views of one resource, so what one writes the other still sees.
#pragma once

#include "lift/dispatch.hpp"

namespace pyro::lift {

struct Region {
  // One mip level of an image, or all of a buffer.
  struct Level {
    std::string name;  // as `expect` has it
    std::string before;
    std::string after;
  };

  std::string name{};
  const Part* model = nullptr;  // It gives an image its format and its shape.
  NumberType type = NumberType::uint32;
  std::vector<Level> levels{};
};

// Where a part lies in its region.
struct Placement {
  size_t region;
  uint64_t offset = 0;  // in a buffer
  uint32_t mip = 0;
  uint32_t layer = 0;
};

// Bytes that something other than a dispatch has put into a buffer, between two dispatches.
struct Patch {
  size_t beforeDispatch;
  Placement target;
  size_t source;  // the region that has the bytes
  size_t bytes;
};

struct Memory {
  std::vector<Region> regions;
  std::map<const Part*, Placement> placements;
  std::vector<Patch> patches;
};

// The result points into the dispatches.
Memory memoryOf(const std::vector<Dispatch>& dispatches);

}  // namespace pyro::lift
