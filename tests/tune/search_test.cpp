#include <gtest/gtest.h>

#include <cmath>

#include "tune/candidates.hpp"

namespace pyro {
namespace {

using KernelTimes = std::map<std::string, double>;
using TimesOf = std::function<KernelTimes(const Tunings&)>;

// Like a V-cycle's sweep on a GPU. Two rows are best in small groups, but one row in a large group
// is better still, and the path hardly matters.
KernelTimes sweepTimes(const Tunings& tunings) {
  const Tuning& tuning = tunings.at("sweep");
  const bool twoRows = tuning.cells.y == 2;
  const int bestWarps = twoRows ? 12 : 20;
  return {{"sweep", (twoRows ? 1.03 : 1) + 0.02 * std::abs(tuning.group.y - bestWarps) +
                        0.001 * tuning.path + 1.0 / tuning.cells.z}};
}

const Kernel sweep{
    .name = "sweep",
    .space = {
        {{32, 4, 1}, {32, 8, 1}, {32, 12, 1}, {32, 16, 1}, {32, 20, 1}, {32, 24, 1}, {32, 32, 1}},
        {{1, 1, 8}, {1, 1, 16}, {1, 1, 64}, {1, 2, 8}, {1, 2, 16}, {1, 2, 64}},
        2}};
const gpu::Limits limitsOfSearch{.groupInvocations = 768};

void finish(tune::Search& search, size_t trials, const TimesOf& timesOf) {
  const auto measure = [&](const tune::Candidate& candidate) {
    tune::TrialResult result{.kernelsMs = timesOf(tuningsOf(search.choicesOf(candidate)))};
    double ms = 0;
    for (const tune::Target* own : search.targets) ms += result.kernelsMs.at(own->kernel.name);
    result.ms = ms;
    return result;
  };
  for (size_t before = 0; before < search.candidates.size();) {
    before = search.candidates.size();
    search.widen(trials - before);
    for (tune::Candidate& each : search.candidates) each.result = measure(each);
  }
  for (tune::Candidate* finalist : search.finalists())
    finalist->finals.assign(3, measure(*finalist));
  search.chooseWinner();
}

TEST(ShapeSearch, FindsTheExhaustiveBestFromAnyDefaultWithFewerTrials) {
  const tune::Target usual{sweep, {}, {{32, 4, 1}, {1, 1, 8}}};
  tune::Search all(usual, limitsOfSearch, 1);
  finish(all, 1000, sweepTimes);
  ASSERT_EQ(all.candidates.size(), 6 * 6 * 2) << "every combination but those of 1024 threads";
  for (size_t start = 0; start < all.candidates.size(); start += 3) {
    const tune::Target target{sweep, {}, all.candidates[start].shapes.front()};
    tune::Search search(target, limitsOfSearch, start);
    finish(search, 48, sweepTimes);
    Tuning found = search.winner().shapes.front();
    found.path = 0;
    EXPECT_TRUE(found == Tuning({32, 20, 1}, {1, 1, 64})) << "from shape " << start;
    EXPECT_EQ(search.candidates.size(), 48);
  }
}

// Narrow groups speed the writer up, and slow its reader down by more, unless that is narrow too.
KernelTimes neighbourTimes(const Tunings& tunings) {
  const auto isNarrow = [&](const char* kernel) {
    return tunings.contains(kernel) && tunings.at(kernel).group.x == 16;
  };
  return {{"writer", isNarrow("writer") ? 0.9 : 1},
          {"reader", isNarrow("writer") == isNarrow("reader") ? 4 : 4.16},
          {"other", 2}};
}

TEST(ShapeSearch, AShapeThatSlowsTheFrameWinsOnlyTogetherWithItsNeighbour) {
  const SearchSpace space{{{32, 4, 1}, {16, 4, 1}}};
  const tune::Target writer{{.name = "writer", .space = space}, {}, {}};
  const tune::Target reader{{.name = "reader", .space = space}, {}, {}};
  tune::Search ofWriter(writer, limitsOfSearch, 1);
  tune::Search ofReader(reader, limitsOfSearch, 1);
  for (tune::Search* each : {&ofWriter, &ofReader}) {
    finish(*each, 48, neighbourTimes);
    EXPECT_EQ(each->winner().shapes.front().group.x, 32);
  }
  EXPECT_EQ(ofWriter.neighbours(), std::set<std::string>{"reader"});

  tune::Search together({&ofWriter, &ofReader}, 1);
  finish(together, 48, neighbourTimes);
  EXPECT_EQ(together.winner().shapes, std::vector(2, Tuning{{16, 4, 1}}));
}

}  // namespace
}  // namespace pyro
