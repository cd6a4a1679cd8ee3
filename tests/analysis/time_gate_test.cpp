#include "analysis/time_gate.hpp"

#include "record/stopping_rule.hpp"
#include "support.hpp"

namespace pyro {
namespace {

// Rounds that alternate around `level`. Those with the same `firstOrder` ran in the same orders.
RoundTimes alternating(double level, double swing, int count = 6, uint64_t firstOrder = 0) {
  RoundTimes rounds;
  for (uint64_t i = 0; i < static_cast<uint64_t>(count); ++i)
    rounds.push_back({level + (i % 2 == 0 ? swing : -swing), firstOrder == 0 ? 0 : firstOrder + i});
  return rounds;
}

const TimeGate onePercent{0.01, 40};

Verdict verdictOf(const RoundTimes& after, const RoundTimes& before,
                  const TimeGate& gate = onePercent) {
  return judgeTime(after, {before}, gate).verdict;
}

TEST(TimeGate, GivesEachVerdict) {
  const RoundTimes quiet = alternating(0, 0.001);
  EXPECT_EQ(verdictOf(alternating(0.02, 0.001), quiet), Verdict::regressed);
  EXPECT_EQ(verdictOf(alternating(-0.02, 0.001), quiet), Verdict::improved);
  EXPECT_EQ(verdictOf(alternating(0.005, 0.001), quiet), Verdict::unchanged);
  EXPECT_EQ(verdictOf(alternating(5, 0, 1), quiet), Verdict::inconclusive);
}

TEST(TimeGate, TheRoundsThatItAsksForSettleIt) {
  ASSERT_EQ(verdictOf(alternating(0.02, 0.01), alternating(0, 0.01)), Verdict::inconclusive);
  const int rounds =
      roundsToSettle(alternating(0.02, 0.01), {alternating(0, 0.01)}, onePercent).value_or(1);
  EXPECT_EQ(verdictOf(alternating(0.02, 0.01, rounds), alternating(0, 0.01, rounds)),
            Verdict::regressed);
}

TEST(TimeGate, PairsOnlyRoundsOfTheSameOrder) {
  const RoundTimes before = alternating(0, 0.03, 6, 1);
  EXPECT_EQ(verdictOf(alternating(0, 0.031, 6, 1), before), Verdict::unchanged);
  EXPECT_EQ(verdictOf(alternating(0.02, 0.031, 6, 1), before), Verdict::regressed);
  EXPECT_EQ(verdictOf(alternating(0, 0.031, 6, 101), before), Verdict::inconclusive);
  EXPECT_EQ(verdictOf(alternating(0, 0.031), alternating(0, 0.03)), Verdict::inconclusive);
}

TEST(TimeGate, OnlyAnAlarmIsCorrectedForTheNumberOfCases) {
  const RoundTimes before = alternating(0, 0.002);
  EXPECT_EQ(verdictOf(before, before, {0.01, 1'000'000}), Verdict::unchanged);
  EXPECT_EQ(verdictOf(alternating(0.012, 0.002), before, {0.01, 1}), Verdict::regressed);
  EXPECT_EQ(verdictOf(alternating(0.012, 0.002), before, {0.01, 1'000'000}), Verdict::inconclusive);
}

TEST(NightNoise, AnOrderThatAllNightsShareDoesNotHideIt) {
  const NightNoise noise =
      nightNoiseOf({{alternating(0.01, 0.05, 6, 1), alternating(-0.01, 0.05, 6, 1)},
                    {alternating(-0.01, 0.05, 6, 1), alternating(0.01, 0.05, 6, 1)}});
  EXPECT_NEAR(noise.own, 2e-4, 1e-12);
  EXPECT_NEAR(noise.common, 0, 1e-12);
}

TEST(StoppingRule, LooksOnlyAsTheRoundsGrowByHalfAndStopsAtTheCap) {
  std::vector<int> looks;
  int count = 0;
  const auto neverPrecise = [&] {
    looks.push_back(count);
    return false;
  };
  while (wantsAnotherRound(count, {.until = 1, .maxRounds = 20}, neverPrecise)) ++count;
  EXPECT_EQ(count, 20);
  EXPECT_THAT(looks, ElementsAre(5, 8, 12, 18));
  EXPECT_FALSE(wantsAnotherRound(5, {.until = 0}, neverPrecise));
  EXPECT_FALSE(wantsAnotherRound(8, {.until = 1}, [] { return true; }));
}

}  // namespace
}  // namespace pyro
