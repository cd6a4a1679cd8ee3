#include <gtest/gtest.h>

#include <cmath>

#include "tune/candidates.hpp"

namespace pyro {
namespace {

// Like a V-cycle's sweep on a GPU. Two rows are best in small groups, but one row in a large group
// is better still, and the path hardly matters.
double msOf(const Tuning& tuning) {
  const bool twoRows = tuning.cells.y == 2;
  const int bestWarps = twoRows ? 12 : 20;
  return (twoRows ? 1.03 : 1) + 0.02 * std::abs(tuning.group.y - bestWarps) + 0.001 * tuning.path +
         1.0 / tuning.cells.z;
}

class ShapeSearch : public testing::Test {
 protected:
  tune::Search from(const Tuning& standard, bool exhaustive) {
    target_ = {kernel_, {}, standard};
    tune::Search search{&target_, {{standard}}};
    for (size_t stage = 0; stage < 3; ++stage) {
      search.widen(stage, exhaustive, {.groupInvocations = 768});
      for (tune::Candidate& each : search.candidates) each.searchMs = msOf(each.tuning);
    }
    return search;
  }

 private:
  Kernel kernel_{
      .name = "sweep",
      .space = {
          {{32, 4, 1}, {32, 8, 1}, {32, 12, 1}, {32, 16, 1}, {32, 20, 1}, {32, 24, 1}, {32, 32, 1}},
          {{1, 1, 8}, {1, 1, 16}, {1, 1, 64}, {1, 2, 8}, {1, 2, 16}, {1, 2, 64}},
          2}};
  tune::Target target_;
};

TEST_F(ShapeSearch, FindsTheExhaustiveBestFromAnyDefaultWithFewerTrials) {
  const std::vector<tune::Candidate> all = from({{32, 4, 1}, {1, 1, 8}}, true).candidates;
  ASSERT_EQ(all.size(), 6 * 6 * 2) << "every combination but those of 1024 threads";
  const Tuning best{{32, 20, 1}, {1, 1, 64}, 0};
  for (const tune::Candidate& start : all) {
    const tune::Search search = from(start.tuning, false);
    EXPECT_TRUE(search.leaders(1).front() == best) << "from " << start.tuning.group.y << " warps";
    EXPECT_LT(search.candidates.size(), all.size());
  }
}

}  // namespace
}  // namespace pyro
