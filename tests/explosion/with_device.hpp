#pragma once

#include "base/random.hpp"
#include "base/system.hpp"
#include "gpu/device.hpp"
#include "support.hpp"

namespace pyro::explosion {

// An open box of cells of 1 m, and steps of 1 s, in which nothing burns, cools or pushes.
inline Scene stillSceneOf(Grid grid) {
  return {.width = static_cast<double>(grid.x),
          .dt = 1,
          .walls = Walls::none(),
          .combustion = {.burnRate = 0, .cooling = 0},
          .forces = {0, 0, 0}};
}

// How many seeded draws a test takes. It takes them all under `scripts/test --long`.
inline int drawsOf(int all) {
  return environmentVariable("PYROBENCH_LONG_TESTS") ? all : all / 3;
}

// For tests on the default Vulkan device. Without one, they fail.
class WithDevice : public testing::Test {
 protected:
  static void SetUpTestSuite() { shared = std::make_unique<gpu::Device>(gpu::DeviceOptions{}); }
  static void TearDownTestSuite() { shared.reset(); }
  static gpu::Device& device() { return *shared; }

  int upTo(int most) { return static_cast<int>(random.between(0, most + 1)); }
  Grid anyGrid(int longest) {
    return {4 + upTo(longest - 4), 4 + upTo(longest - 4), 4 + upTo(longest - 4)};
  }
  Walls anyWalls() { return upTo(4) == 0 ? Walls::all() : Walls{static_cast<uint32_t>(upTo(63))}; }

  Random random{1};

 private:
  static inline std::unique_ptr<gpu::Device> shared;
};

}  // namespace pyro::explosion
