#include "explain/sentences.hpp"

#include <gmock/gmock.h>

#include "base/embedded.hpp"

namespace pyro {
namespace {

using explain::Bound;
using testing::HasSubstr;

// About an H100.
const explain::Machine card{{3000, 64000}, {66, 476, 32000, 0.002}, 132, 32};

trace::PassCounts passWith(trace::Counts counts, double bytes, double threads = 1e7,
                           double dispatches = 1) {
  counts.movedBytes = counts.bytesRead = bytes;
  return {{{{"s.comp", 7}, counts}}, bytes, dispatches, threads};
}

TEST(Bounds, EachCeilingIsNamedWithItsTime) {
  const std::vector<std::pair<trace::PassCounts, Bound>> passes{
      {passWith({}, 2.4e9), Bound::memory},
      {passWith({.floatSlots = 2.56e10}, 1e9), Bound::arithmetic},
      {passWith({.floatSlots = 0.56e10, .otherSlots = 2e10}, 1e9), Bound::arithmetic},
      {passWith({.wideSamples = 52.8e6}, 1e9), Bound::filtering},
      {passWith({.bankCycles = 2e8}, 1e9), Bound::sharedMemory},
      {passWith({}, 0, 1e9, 400), Bound::latency}};
  for (const auto& [pass, bound] : passes) {
    const explain::Verdict verdict = explain::judge(pass, 1, card);
    EXPECT_EQ(verdict.bound, bound);
    EXPECT_NEAR(verdict.limitMs, 0.8, 1e-9) << nameOf(bound);
  }
}

TEST(Bounds, AnEstimateOfIntegersYieldsToATrueLimit) {
  EXPECT_EQ(explain::judge(passWith({.otherSlots = 1e11}, 2.4e9), 1, card).bound, Bound::memory);
}

TEST(Bounds, ATimeThatNoCeilingExplainsIsLatencyOnlyWithFewThreads) {
  const trace::PassCounts many = passWith({}, 3e8);
  EXPECT_THAT(explain::describe(explain::judge(many, 1, card), many, {.ms = 1}, card),
              HasSubstr("No ceiling explains its 1.00 ms"));
  EXPECT_EQ(explain::judge(passWith({}, 3e8, 4096), 1, card).bound, Bound::latency);
}

TEST(Bounds, TheSentenceHasTheThreeCostliestLinesAndTheirCure) {
  trace::PassCounts pass{.dispatches = 1, .threads = 1e7};
  for (const uint32_t line : {1U, 2U, 3U, 4U})
    pass.lines[{"s.comp", line}] = {.bankWays = {8.0 * line, 1}, .bankCycles = 2e7 * line};
  const std::string text =
      explain::describe(explain::judge(pass, 1, card), pass, {.ms = 1, .spills = 3}, card);
  EXPECT_THAT(text, HasSubstr("s.comp:4 (40%, 32-way bank conflicts), s.comp:3 (30%, 24-way bank "
                              "conflicts), s.comp:2 (20%, 16-way bank conflicts). Pad"));
  EXPECT_THAT(text, HasSubstr("3 spills"));
}

// instrument() fails unless the validator takes its result.
TEST(Instrumenting, EveryBuiltInKernelIsCoveredWhole) {
  std::set<std::string> kernels;
  for (const EmbeddedFile& file : embeddedShaders()) {
    const std::string name(file.name);
    if (!kernels.insert(name.substr(0, name.find('.'))).second) continue;
    const shader::Instrumented result =
        shader::instrument(shader::parseModule(name, file.bytes), shader::Purpose::counts);
    EXPECT_THAT(result.gaps, testing::IsEmpty()) << name;
    EXPECT_FALSE(result.blocks.empty()) << name;
  }
}

}  // namespace
}  // namespace pyro
