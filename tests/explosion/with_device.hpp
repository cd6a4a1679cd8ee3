#pragma once

#include "base/random.hpp"
#include "gpu/device.hpp"
#include "support.hpp"

namespace pyro::explosion {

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
