#include "analysis/compare.hpp"

#include "analysis/claims.hpp"
#include "record/folder.hpp"
#include "report/sections.hpp"
#include "scenario/document.hpp"
#include "support.hpp"

namespace pyro {
namespace {

// Five quiet rounds of a frame with one pass in each stage.
void setTimes(CaseRecord& record, double advect, double smooth, double shadow, double render) {
  record.rounds.clear();
  for (int number = 1; number <= 5; ++number) {
    const double noise = 1 + 2e-4 * (number - 3);
    const auto times = [&](double ms) { return std::vector{ms * noise}; };
    record.rounds.push_back({.number = number,
                             .frames = {{"frame", times(advect + smooth + shadow + render)},
                                        {"simulate", times(advect + smooth)},
                                        {"pressure", times(smooth)},
                                        {"shadow", times(shadow)},
                                        {"render", times(render)}},
                             .passes = {{"simulate", "advect", advect},
                                        {"pressure", "smooth", smooth},
                                        {"shadow", "march", shadow},
                                        {"render", "rays", render}}});
  }
}

Run makeRun() {
  RunHeader header{.id = newRunId(),
                   .device = {.name = "A", .type = DeviceType::discrete},
                   .driver = "1",
                   .caseNames = {"quick/baseline/8x8x8", "quick/fp16/8x8x8"},
                   .scenario = loadScenario("quick", theExplosion, {.grids = "8"})};
  Run run = startRun("folder", header);
  for (CaseRecord& record : run.cases) {
    record.capture = Capture{
        .memoryMib = 100, .metrics = {{"residual", 0.01}, {"psnr", 50}}, .look = {2, 0.5, 8}};
    setTimes(record, 6, 3, 0.95, 0.05);
  }
  return run;
}

Capture& captureOf(Run& run) {
  return run.cases[0].capture.value();
}

template <class Change>
CaseComparison after(const Change& change, const CompareOptions& options = {}) {
  Run fresh = makeRun();
  change(fresh);
  const Comparison comparison = compareRuns({makeRun()}, fresh, options);
  return *std::ranges::find(comparison.cases, "quick/baseline/8x8x8", &CaseComparison::name);
}

TEST(Compare, GatesEachStageAndBlamesItsPass) {
  EXPECT_EQ(after([](pyro::Run&) {}).verdict, Verdict::unchanged);
  const CaseComparison stage =
      after([](pyro::Run& run) { setTimes(run.cases[0], 6.05, 3, 0.99, 0.05); });
  EXPECT_EQ(stage.verdict, Verdict::regressed);
  EXPECT_EQ(stage.blamedPass, "march");
  EXPECT_NEAR(stage.changePercent.value_or(0), 0.9, 1e-6);
  EXPECT_EQ(after([](pyro::Run& run) { setTimes(run.cases[0], 6, 3, 0.95, 0.055); }).verdict,
            Verdict::unchanged);
  EXPECT_EQ(after([](pyro::Run& run) { setTimes(run.cases[0], 5, 3, 0.95, 0.05); }).verdict,
            Verdict::improved);
}

TEST(Compare, WorseResultsAreRegressions) {
  EXPECT_EQ(after([](pyro::Run& run) { captureOf(run).metrics["residual"] = 0.012; }).verdict,
            Verdict::regressed);
  EXPECT_EQ(after([](pyro::Run& run) { captureOf(run).metrics["residual"] = 0.005; }).verdict,
            Verdict::unchanged);
  EXPECT_EQ(after([](pyro::Run& run) { captureOf(run).metrics["psnr"] = 48; }).verdict,
            Verdict::regressed);
  EXPECT_EQ(after([](pyro::Run& run) { captureOf(run).memoryMib = 101; }).verdict,
            Verdict::regressed);
  EXPECT_EQ(after([](pyro::Run& run) { captureOf(run).status = Status::diverged; }).verdict,
            Verdict::regressed);
  EXPECT_EQ(after([](pyro::Run& run) { captureOf(run).status = Status::skipped; }).verdict,
            Verdict::regressed);
  EXPECT_EQ(after([](pyro::Run& run) {
              run.cases[0].transientFailure = {Status::failed, ""};
            }).verdict,
            Verdict::regressed);
  const auto dropFirst = [](pyro::Run& run) {
    run.cases.erase(run.cases.begin());
    run.header.caseNames.erase(run.header.caseNames.begin());
  };
  EXPECT_EQ(after(dropFirst).verdict, Verdict::regressed);
}

TEST(Compare, TheLookMayMoveByItsFloorAndNoMore) {
  const auto verdictOn = [](const Look& look) {
    return after([&](pyro::Run& run) { captureOf(run).look = look; }).verdict;
  };
  EXPECT_EQ(verdictOn({2.5, 0.5, 8}), Verdict::unchanged);
  EXPECT_EQ(verdictOn({2.7, 0.5, 8}), Verdict::regressed);
  EXPECT_EQ(verdictOn({2.7, 5, 8}), Verdict::regressed)
      << "the new run cannot raise its own allowance";
  EXPECT_EQ(verdictOn({2, 0.5, 9}), Verdict::regressed);
  EXPECT_EQ(verdictOn({}), Verdict::inconclusive);
  const auto withAFinerGrid = [](pyro::Run& run) {
    run.header.scenario.grids.emplace_back(64);
    captureOf(run).look.errorFinest = 30;
  };
  EXPECT_EQ(after(withAFinerGrid).verdict, Verdict::unchanged);
}

TEST(Compare, AWrongCaseRegressesEvenIfItIsNewOrChanged) {
  pyro::Run wrong = makeRun();
  captureOf(wrong).check = CheckVerdict::fail;
  pyro::Run without = makeRun();
  without.cases.erase(without.cases.begin());
  EXPECT_EQ(compareRuns({without}, wrong, {}).verdict, Verdict::regressed);
  wrong.cases[0].subject.settings["sweeps"] = 30;
  EXPECT_EQ(compareRuns({makeRun()}, wrong, {}).verdict, Verdict::regressed);
  EXPECT_FALSE(CaseIndex(wrong).speedup(wrong.cases[1]))
      << "nothing is faster than a wrong baseline";
}

TEST(Report, NotesAFrameThatWaitsForTheHost) {
  pyro::Run run = makeRun();
  for (Round& round : run.cases[0].rounds) round.wallMs = {13.7};
  for (Round& round : run.cases[1].rounds) round.wallMs = {10.6};
  const Table table = casesSection(run).table;
  EXPECT_EQ(table.rows[0].back(), Json("13.7 ms by the host's clock"));
  EXPECT_EQ(table.rows[1].back(), Json(""));
}

TEST(Report, WarnsOfAFloorThatHidesFaults) {
  pyro::Run run = makeRun();
  EXPECT_THAT(run.workload().warningsAfter(run), testing::IsEmpty());
  captureOf(run).look.floor = 18.5;
  EXPECT_THAT(run.workload().warningsAfter(run), ElementsAre(HasSubstr("earlier capture.steps")));
}

TEST(Compare, WhatCannotBeJudgedIsInconclusive) {
  EXPECT_EQ(after([](pyro::Run& run) {
              run.cases[0].transientFailure = {Status::skipped, "held"};
            }).verdict,
            Verdict::inconclusive);
  const CaseComparison changed =
      after([](pyro::Run& run) { run.cases[0].subject.settings["sweeps"] = 30; });
  EXPECT_EQ(changed.verdict, Verdict::inconclusive);
  EXPECT_THAT(changed.reasons, ElementsAre(HasSubstr("sweeps: 24 -> 30")));

  const auto sharedAnd = [](double slowdown) {
    return [=](pyro::Run& run) {
      setTimes(run.cases[0], 6 * slowdown, 3, 0.95, 0.05);
      for (Round& round : run.cases[0].rounds) round.telemetry = Telemetry{.otherProcesses = 1};
    };
  };
  EXPECT_EQ(after(sharedAnd(1.5)).verdict, Verdict::inconclusive);
  EXPECT_EQ(after(sharedAnd(9)).verdict, Verdict::regressed);
}

TEST(Compare, OnlyRealUseAndALowerClockExcuseASlowdown) {
  const auto verdictWith = [](double slowdown, const Telemetry& telemetry) {
    pyro::Run before = makeRun();
    pyro::Run fresh = makeRun();
    setTimes(fresh.cases[0], 6 * slowdown, 3 * slowdown, 0.95, 0.05);
    for (Round& round : before.cases[0].rounds) round.telemetry = Telemetry{.clockMhz = 1800};
    for (Round& round : fresh.cases[0].rounds) round.telemetry = telemetry;
    return compareRuns({before}, fresh, {}).verdict;
  };
  EXPECT_EQ(verdictWith(1.05, {.otherProcesses = 3, .othersPercent = 1}), Verdict::regressed);
  EXPECT_EQ(verdictWith(2, {.otherProcesses = 1, .othersPercent = 50}), Verdict::inconclusive);
  EXPECT_EQ(verdictWith(2, {.otherProcesses = 1, .othersPercent = 10}), Verdict::regressed);
  EXPECT_EQ(verdictWith(1.05, {.clockMhz = 1800, .throttling = {Throttle::powerCap}}),
            Verdict::regressed);
  EXPECT_EQ(verdictWith(1.2, {.clockMhz = 1500, .throttling = {Throttle::powerCap}}),
            Verdict::inconclusive);
  EXPECT_EQ(verdictWith(1.5, {.clockMhz = 1500, .throttling = {Throttle::powerCap}}),
            Verdict::regressed);
}

TEST(Compare, OnASoftwareDeviceTheDisturbedSideMayBeTheFasterOne) {
  pyro::Run shared = makeRun();
  for (Round& round : shared.cases[0].rounds) round.telemetry = Telemetry{.busyCores = 0.9};
  pyro::Run calm = makeRun();
  setTimes(calm.cases[0], 6, 3, 1.9, 0.05);
  EXPECT_EQ(compareRuns({shared}, calm, {}).verdict, Verdict::regressed);
  shared.header.device.type = calm.header.device.type = DeviceType::software;
  EXPECT_EQ(compareRuns({shared}, calm, {}).verdict, Verdict::inconclusive);
  for (Round& round : calm.cases[0].rounds) round.telemetry = Telemetry{.busyCores = 0.9};
  EXPECT_EQ(compareRuns({shared}, calm, {}).verdict, Verdict::inconclusive);
}

// A neighbour on the host can slow every round of a run alike, and no sensor shows it.
TEST(Compare, OnASoftwareDeviceAStageMustChangeByMoreThanHalf) {
  const auto verdictAt = [](double ratio) {
    pyro::Run before = makeRun();
    pyro::Run fresh = makeRun();
    before.header.device.type = fresh.header.device.type = DeviceType::software;
    setTimes(fresh.cases[0], 6, 3, 0.95 * ratio, 0.05);
    return compareRuns({before}, fresh, {}).verdict;
  };
  EXPECT_EQ(verdictAt(1.53), Verdict::inconclusive);
  EXPECT_EQ(verdictAt(1 / 1.53), Verdict::inconclusive);
  EXPECT_EQ(verdictAt(1.8), Verdict::regressed);
}

TEST(Compare, OneThrottledRoundDoesNotHideWhatTheOthersShow) {
  const auto slowerAndThrottledOnce = [](pyro::Run& run) {
    setTimes(run.cases[0], 9, 3, 0.95, 0.05);
    run.cases[0].rounds[2].telemetry = Telemetry{.throttling = {Throttle::powerBrake}};
  };
  EXPECT_EQ(after(slowerAndThrottledOnce).verdict, Verdict::regressed);
}

TEST(Compare, AChangedCaseThatDivergesHasRegressed) {
  const CaseComparison changed = after([](pyro::Run& run) {
    run.header.scenario.sections["scene"]["dt"] = 1;
    captureOf(run).status = Status::diverged;
  });
  EXPECT_EQ(changed.verdict, Verdict::regressed);
  EXPECT_THAT(changed.reasons, ElementsAre(HasSubstr("scene.dt"), HasSubstr("diverged")));
}

TEST(Compare, AccuracyIsStillJudgedIfOnlyTheTimedStepsChanged) {
  const auto worseAndChanged = [](int MeasureSettings::*member) {
    return [=](pyro::Run& run) {
      ++(run.header.scenario.measure.*member);
      captureOf(run).metrics["residual"] = 0.02;
    };
  };
  EXPECT_EQ(after(worseAndChanged(&MeasureSettings::steps)).verdict, Verdict::regressed);
  EXPECT_EQ(after(worseAndChanged(&MeasureSettings::startStep)).verdict, Verdict::inconclusive);
}

TEST(Compare, SmallLossesOfAccuracyAddUp) {
  std::vector<pyro::Run> nights{makeRun(), makeRun()};
  pyro::Run fresh = makeRun();
  captureOf(nights[1]).metrics["residual"] = 0.0104;
  captureOf(fresh).metrics["residual"] = 0.0108;
  EXPECT_EQ(compareRuns({nights[1]}, fresh, {}).verdict, Verdict::unchanged);
  EXPECT_EQ(compareRuns(nights, fresh, {}).verdict, Verdict::regressed);
}

TEST(Compare, ABaselineWithNoCaseThatIsOkIsRefused) {
  pyro::Run diverged = makeRun();
  for (CaseRecord& record : diverged.cases) record.capture = Capture{.status = Status::diverged};
  for (const pyro::Run& fresh : {diverged, makeRun()}) {
    EXPECT_THAT(errorOf([&] { compareRuns({diverged}, fresh, {}); }),
                HasSubstr("nothing was compared; quick/baseline/8x8x8 is diverged"));
  }
}

TEST(Compare, OtherDevicesGetRatiosButNoVerdict) {
  const auto elsewhere = [](pyro::Run& run) {
    run.header.device.name = "B";
    setTimes(run.cases[0], 12, 6, 1.9, 0.1);
  };
  EXPECT_THAT(errorOf([&] { after(elsewhere); }), HasSubstr("--cross-device"));
  const CaseComparison ratio = after(elsewhere, {.crossDevice = true});
  EXPECT_EQ(ratio.verdict, Verdict::inconclusive);
  EXPECT_NEAR(ratio.changePercent.value_or(0), 100, 1e-6);
}

TEST(Compare, SeveralBaselinesShowTheNoiseBetweenNights) {
  std::vector<pyro::Run> nights;
  for (const double advect : {5.7, 6.3, 5.8, 6.2, 6.0})
    setTimes(nights.emplace_back(makeRun()).cases[0], advect, 3, 0.95, 0.05);
  pyro::Run fresh = makeRun();
  setTimes(fresh.cases[0], 6.3, 3, 0.95, 0.05);
  EXPECT_EQ(compareRuns({nights.back()}, fresh, {}).verdict, Verdict::regressed);
  EXPECT_EQ(compareRuns(nights, fresh, {}).verdict, Verdict::inconclusive);
}

TEST(Claims, HoldFailOrSayWhyNot) {
  pyro::Run run = makeRun();
  setTimes(run.cases[1], 3, 1.5, 0.475, 0.025);
  const auto claim = [](const char* over, double atLeast) {
    return Claim{.of = "baseline", .over = over, .atLeast = atLeast};
  };
  run.header.scenario.claims = {claim("fp16", 1.9), claim("fp16", 2.1), claim("fp16", 2),
                                claim("fused", 1)};
  const std::vector<ClaimResult> results = testClaims(run);
  EXPECT_EQ(results[0].verdict, ClaimVerdict::holds);
  EXPECT_EQ(results[1].verdict, ClaimVerdict::fails);
  EXPECT_EQ(results[2].verdict, ClaimVerdict::unclear);
  EXPECT_EQ(results[3].verdict, ClaimVerdict::notRun);
  EXPECT_EQ(results[3].note, "fused did not run");
}

TEST(Claims, GrowthIsFittedFromAGridOnAndTestedOnBothSides) {
  RunHeader header{.scenario = loadScenario("quick", theExplosion, {.grids = "8,64,128"})};
  for (const char* grid : {"8x8x8", "64x64x64", "128x128x128"})
    header.caseNames.push_back(std::string("quick/sor/") + grid);
  pyro::Run run = startRun("folder", header);
  for (CaseRecord& record : run.cases) {
    record.capture.emplace();
    // A latency of 1 ms, and then a time in proportion to the cells.
    setTimes(record, 1, 1 + static_cast<double>(cellCount(record.subject.grid)) / 2e4, 1, 1);
  }
  Claim claim{.metric = "pressure_ms", .of = "sor", .growth = true, .atLeast = 0.8, .atMost = 1.2};
  run.header.scenario.claims = {claim};
  claim.fromGrid = Grid(64);
  run.header.scenario.claims.push_back(claim);
  const std::vector<ClaimResult> results = testClaims(run);
  EXPECT_EQ(results[0].verdict, ClaimVerdict::fails);
  EXPECT_EQ(results[1].verdict, ClaimVerdict::holds);
}

TEST(Claims, ATimeNeedsItsIntervalAndItsTolerance) {
  pyro::Run run = makeRun();
  run.header.scenario.claims = {{.of = "baseline", .atLeast = 1},
                                {.metric = "residual", .of = "baseline", .atMost = 1e-6}};
  ASSERT_EQ(testClaims(run)[0].verdict, ClaimVerdict::holds);
  captureOf(run).stop = Stop::capped;
  EXPECT_EQ(testClaims(run)[0].verdict, ClaimVerdict::unclear);
  EXPECT_EQ(testClaims(run)[0].note, "baseline missed its tolerance");
  EXPECT_EQ(testClaims(run)[1].verdict, ClaimVerdict::fails);
  captureOf(run).stop = Stop::converged;
  run.cases[0].rounds.resize(1);
  EXPECT_EQ(testClaims(run)[0].verdict, ClaimVerdict::unclear);
}

}  // namespace
}  // namespace pyro
