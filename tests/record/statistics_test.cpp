#include "record/statistics.hpp"

#include <cmath>
#include <numbers>

#include "analysis/time_gate.hpp"
#include "base/random.hpp"
#include "support.hpp"

namespace pyro {
namespace {

// Critical values from the usual printed tables.
TEST(Statistics, StudentQuantilesMatchTheTables) {
  EXPECT_NEAR(studentQuantile(0.025, 1), 12.706, 5e-4);
  EXPECT_NEAR(studentQuantile(0.025, 4), 2.776, 5e-4);
  EXPECT_NEAR(studentQuantile(0.005, 10), 3.169, 5e-4);
  EXPECT_NEAR(studentQuantile(0.001, 30), 3.385, 5e-4);
}

// Student's sleep data (1908). R's t.test gives t = -1.8608, df = 17.776, -3.3654832 to 0.2054832.
TEST(Statistics, WelchsIntervalMatchesR) {
  const Estimate difference =
      differenceOfMeans(momentsOf({0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0}),
                        momentsOf({1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4}));
  EXPECT_NEAR(difference.value() / difference.standardError(), -1.8608, 5e-5);
  EXPECT_NEAR(difference.degreesOfFreedom(), 17.776, 5e-4);
  EXPECT_NEAR(figureOf(difference).low.value_or(0), -3.3654832, 1e-6);
  EXPECT_NEAR(figureOf(difference).high.value_or(0), 0.2054832, 1e-6);
}

TEST(Statistics, MedianAndSlope) {
  EXPECT_EQ(median({4, 1, 3, 10}), 3.5);
  EXPECT_FALSE(figureOf(meanOf(momentsOf({1}))).low);
  EXPECT_NEAR(slopeOf({0, 1, 2}, {{5, 1, 0}, {5, 3, 0}, {5, 5, 0}}).value(), 2, 1e-12);
}

TEST(TimeGate, GivesEachVerdict) {
  const auto judge = [](double change, double spread, double rounds = 5) {
    return judgeTime({rounds, change, spread * spread}, {{rounds, 0, spread * spread}}, {0.01, 40});
  };
  EXPECT_EQ(judge(0.02, 0.001).verdict, Verdict::regressed);
  EXPECT_EQ(judge(-0.02, 0.001).verdict, Verdict::improved);
  EXPECT_EQ(judge(0.005, 0.001).verdict, Verdict::unchanged);
  EXPECT_EQ(judge(5, 0, 1).verdict, Verdict::inconclusive);
  const TimeJudgement noisy = judge(0.02, 0.01);
  EXPECT_EQ(noisy.verdict, Verdict::inconclusive);
  EXPECT_EQ(judge(0.02, 0.01, noisy.roundsToSettle.value_or(1)).verdict, Verdict::regressed);
}

struct Nights {
  double roundNoise = 0;
  double nightNoise = 0;
  double commonNoise = 0;
  size_t baselines = 1;
  double slowdownOfOneCase = 0;
};

// The share of nights on which any of 100 cases, of five times each, is found to have regressed.
double alarmRate(const Nights& nights, int count) {
  Random random(1);
  const auto normal = [&] {
    return std::sqrt(-2 * std::log(random.between(1e-12, 1))) *
           std::cos(random.between(0, 2 * std::numbers::pi));
  };
  constexpr size_t comparisons = 500;
  // One run of every time: what the night does to all of them, to each, and to each round.
  const auto night = [&] {
    const double common = nights.commonNoise * normal();
    std::vector<Moments> times(comparisons);
    for (Moments& time : times) {
      std::vector<double> rounds(5, common + nights.nightNoise * normal());
      for (double& round : rounds) round += nights.roundNoise * normal();
      time = momentsOf(rounds);
    }
    return times;
  };
  int alarms = 0;
  for (int trial = 0; trial < count; ++trial) {
    std::vector<std::vector<Moments>> before(comparisons);
    for (size_t baseline = 0; baseline < nights.baselines; ++baseline) {
      const std::vector<Moments> times = night();
      for (size_t i = 0; i < comparisons; ++i) before[i].push_back(times[i]);
    }
    const TimeGate gate{0.01, comparisons, poolRunNoise(before)};
    std::vector<Moments> after = night();
    after[0].mean += nights.slowdownOfOneCase;
    bool alarm = false;
    for (size_t i = 0; i < comparisons && !alarm; ++i) {
      // Only a change of several standard errors can be an alarm, and judging the rest is slow.
      const Estimate change = differenceFromRuns(after[i], before[i], gate.nightNoise);
      alarm = change.value() > 3 * change.standardError() &&
              judgeTime(after[i], before[i], gate).verdict == Verdict::regressed;
    }
    alarms += alarm ? 1 : 0;
  }
  return static_cast<double>(alarms) / count;
}

TEST(TimeGate, CriesWolfOnUnderOnePercentOfNights) {
  EXPECT_LT(alarmRate({.roundNoise = 0.003}, 1000), 0.01);
  EXPECT_LT(alarmRate({.roundNoise = 0.05}, 1000), 0.01);
  for (const size_t count : {3U, 5U}) {
    EXPECT_LT(alarmRate({.roundNoise = 0.002, .nightNoise = 0.005, .baselines = count}, 500), 0.01);
    EXPECT_LT(alarmRate({.roundNoise = 0.002, .commonNoise = 0.005, .baselines = count}, 1000),
              0.01);
  }
}

TEST(TimeGate, CatchesTwoPercentAmongAHundredCases) {
  EXPECT_GT(alarmRate({.roundNoise = 0.001, .slowdownOfOneCase = 0.02}, 200), 0.95);
  EXPECT_GT(
      alarmRate(
          {.roundNoise = 0.001, .nightNoise = 0.001, .baselines = 3, .slowdownOfOneCase = 0.02},
          200),
      0.95);
  EXPECT_GT(
      alarmRate(
          {.roundNoise = 0.002, .nightNoise = 0.001, .baselines = 5, .slowdownOfOneCase = 0.02},
          200),
      0.95);
}

// Two nights cannot show how much all cases move together, so they keep neither promise in full.
TEST(TimeGate, ASecondBaselineCalmsTheGateWithoutBlindingIt) {
  EXPECT_LT(alarmRate({.roundNoise = 0.002, .commonNoise = 0.005, .baselines = 2}, 500),
            alarmRate({.roundNoise = 0.002, .commonNoise = 0.005, .baselines = 1}, 500) / 4);
  EXPECT_GT(
      alarmRate(
          {.roundNoise = 0.001, .nightNoise = 0.001, .baselines = 2, .slowdownOfOneCase = 0.02},
          200),
      0.9);
}

}  // namespace
}  // namespace pyro
