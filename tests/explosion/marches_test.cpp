#include "explosion/launch/marches.hpp"

#include <gtest/gtest.h>

#include "shared/params.h"

namespace pyro::explosion {
namespace {

TEST(Marches, FillWholeTurnsOfTheProcessors) {
  // Three marches of 88 tiles are two full turns. One march leaves 44 processors idle.
  const MarchWork work{.tiles = 88, .depth = 512, .repeatedPlanes = 4, .mostPlanes = 512};
  EXPECT_EQ(planMarches(work, 132).count, 3);
  EXPECT_EQ(planMarches(work, 132).steps, 2 * (172 + 4));
  EXPECT_EQ(planMarches(work, 88).count, 1);
}

TEST(Marches, CoverAnyDepthAndNoneIsEmptyOrTooLong) {
  for (int depth = 1; depth <= 2048; ++depth) {
    for (const int tiles : {1, 7, 150, 9000}) {
      for (const int processors : {1, 20, 132}) {
        const int count = planMarches({tiles, depth, 6, 12}, processors).count;
        const int planes = kernels::planesOfMarch(depth, count);
        ASSERT_TRUE((count - 1) * planes < depth && depth <= count * planes && planes <= 12)
            << count << " marches of " << planes << " planes for " << depth;
      }
    }
  }
}

}  // namespace
}  // namespace pyro::explosion
