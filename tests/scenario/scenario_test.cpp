#include <iterator>
#include <set>

#include "base/files.hpp"
#include "explosion/reading/case_setup.hpp"
#include "scenario/document.hpp"
#include "scenario/overrides.hpp"
#include "support.hpp"

namespace pyro {
namespace {

Scenario scenarioWith(const std::string& members,
                      const std::vector<std::string>& assignments = {}) {
  Json document = parseEditedJson(R"({"name": "s", "grids": [8], )" + members + "}", "s.json");
  for (const std::string& assignment : assignments)
    assign(document, assignment, *explosion::workload());
  return readScenario(Node(document, "s.json"), theExplosion);
}

std::string refusal(const std::string& members) {
  return errorOf([&] { scenarioWith(members); });
}

std::vector<std::string> namesOf(const Scenario& scenario) {
  std::vector<std::string> names;
  std::ranges::transform(scenario.variants, std::back_inserter(names), &Variant::name);
  return names;
}

TEST(Scenario, NamesVariantsInTheOrderOfTheFile) {
  EXPECT_THAT(namesOf(scenarioWith("")), ElementsAre("default"));
  EXPECT_THAT(
      namesOf(scenarioWith(
          R"("variants": [{"name": "half"}], "matrix": {"solver": [" V-Cycle"], "warm_start": [true, false]})")),
      ElementsAre("half-vcycle-warm_starttrue", "half-vcycle-warm_startfalse"));
  EXPECT_THAT(
      namesOf(scenarioWith(
          R"("matrix": {"omega": {"from": 1.55, "to": 1.7, "step": 0.05}}, "exclude": [{"omega": 1.6}])")),
      ElementsAre("omega1.55", "omega1.65", "omega1.7"));
}

TEST(Scenario, AToleranceOfNoneIsNoTolerance) {
  const auto names = ElementsAre("tolerancenone", "tolerance0.01");
  EXPECT_THAT(namesOf(scenarioWith(R"("matrix": {"tolerance": [" None", 0.01]})")), names);
  EXPECT_THAT(namesOf(scenarioWith("", {"tolerance=none,0.01"})), names);
}

TEST(Scenario, IsFilledOnlyIfNoCellIsFluidAtSomeStep) {
  const auto halves = [](const char* lowerSize) {
    return errorOf([&] {
      scenarioWith(
          R"("scene": {"obstacles": [{"shape": "box", "center": [0, 4, 4], "size": [8, 20, 20]},
                                              {"shape": "box", "center": [8, 4, 4], "size": [8, 20, 20]}]})",
          {"grids=2048", std::string("scene.obstacles.0.size.0=") + lowerSize});
    });
  };
  EXPECT_THAT(halves("8"), HasSubstr("fill the whole"));
  EXPECT_EQ(halves("7.99"), "no error");
  EXPECT_THAT(refusal(R"("scene": {"dt": 0.1, "obstacles": [
      {"shape": "box", "center": [-10, 4, 4], "size": [20, 20, 20], "velocity": [10, 0, 0]}]})"),
              HasSubstr("grid at step 8"));
}

TEST(Scenario, AGrowthClaimTakesNoKeysThatItWouldIgnore) {
  EXPECT_THAT(refusal(R"("claims": [{"text": "t", "metric": "frame_ms", "of": "a", "over": "b",
                                     "growth": true, "at_most": 1}])"),
              HasSubstr("takes no over"));
}

TEST(Scenario, RefusesWithPlaceValueAndCure) {
  EXPECT_THAT(refusal(R"("base": {"precison": "fp16"})"),
              AllOf(HasSubstr("s.json: base.precison"), HasSubstr("\"precision\"?")));
  EXPECT_THAT(refusal(R"("base": {"sweeps": 2.9})"),
              HasSubstr("found 2.9; expected a whole number from 1"));
  EXPECT_THAT(refusal(R"("base": {"omega": 2})"), HasSubstr("above 0 and below 2"));
  EXPECT_THAT(refusal(R"("scene": {"walls": ["y"]})"), HasSubstr("scene.walls[0]"));
  EXPECT_THAT(refusal(R"("variants": [{"name": "a"}, {"name": "a"}])"),
              HasSubstr("duplicate variant name"));
  EXPECT_THAT(refusal(R"("matrix": {"precision": ["fp16", "FP16"]})"),
              HasSubstr("duplicate variant name"));
  EXPECT_THAT(
      refusal(R"("matrix": {"sweeps": {"from": 1, "to": 9000}, "cycles": {"from": 1, "to": 900}})"),
      HasSubstr("limit is 10000"));
  EXPECT_THAT(
      refusal(R"("scene": {"obstacles": [{"shape": "box", "center": [4, 4, 4], "radius": 1}]})"),
      HasSubstr("radius: unknown key"));
  EXPECT_THAT(
      refusal(
          R"("scene": {"obstacles": [{"shape": "box", "center": [4, 4, 4], "size": [8, 8, 8]}]})"),
      HasSubstr("fill the whole"));
  EXPECT_THAT(refusal(R"("schema": 2, "future": 1)"), HasSubstr("newer pyrobench"));
}

TEST(Scenario, SetReplacesAnAxisOrGoesIntoTheBase) {
  const Scenario scenario = scenarioWith(
      R"("matrix": {"fusion": ["split", "fused"]}, "scene": {"emitters": [{"center": [1, 1, 1], "radius": 1}]})",
      {"fusion=FUSED", "sweeps=7", "scene.emitters[0].radius=2", "scene.walls=x-,y+"});
  EXPECT_THAT(namesOf(scenario), ElementsAre("fused"));
  const explosion::Setup setup = explosion::setupsOf(scenario).front().setup;
  EXPECT_EQ(setup.settings.sweeps, 7);
  EXPECT_EQ(setup.scene.emitters[0].shape.radius, 2);
  EXPECT_EQ(setup.scene.walls.faces, 0b1001);
  EXPECT_THAT(parseGrids("64, 96X128x96"), ElementsAre(Grid(64), Grid(96, 128, 96)));
  EXPECT_THAT(errorOf([] { scenarioWith("", {"solvr=sor"}); }), HasSubstr("\"solver\"?"));
}

TEST(Scenario, AVariantWithItsOwnSceneStandsAlone) {
  const auto cases = explosion::setupsOf(scenarioWith(
      R"("scene": {"dt": 0.5}, "variants": [{"name": "a"}, {"name": "b", "grids": [8, 12]}, {"name": "c", "scene": {"width": 3}}])"));
  ASSERT_EQ(cases.size(), 4);
  EXPECT_EQ(cases[1].baseline, "s/a/8x8x8");
  EXPECT_EQ(cases[1].stateKey, cases[0].stateKey);
  EXPECT_EQ(cases[2].baseline, "");
  EXPECT_NE(cases[2].stateKey, cases[0].stateKey);
  EXPECT_EQ(cases[2].setup.scene.dt, 0.5);
  EXPECT_EQ(cases[3].baseline, "");
}

TEST(Scenario, AnyPathIntoTheSceneOrTheRenderIsAnAxis) {
  const auto casesWith = [](const std::vector<std::string>& assignments) {
    const Scenario scenario = loadScenario("fire", theExplosion, {assignments});
    for (const Json& written : {writeScenario(scenario), writeMinimalScenario(scenario)})
      EXPECT_EQ(writeScenario(readScenario(Node(written, "written"), theExplosion)),
                writeScenario(scenario));
    return explosion::setupsOf(scenario);
  };
  const auto steps = casesWith({"render.shadow_steps=2,64",
                                R"(exclude=[{"render.shadow_steps": 64, "precision": "fp16"}])"});
  ASSERT_EQ(steps.size(), 3);
  EXPECT_EQ(steps[2].variant, "fast-shadow_steps2");
  EXPECT_EQ(steps[1].setup.render.shadowSteps, 64);
  EXPECT_EQ(steps[1].stateKey, steps[0].stateKey);
  EXPECT_EQ(steps[1].baseline, steps[0].name);

  const auto radii = casesWith({R"(scene.emitters[0].radius={"from": 1, "to": 2})"});
  EXPECT_EQ(radii.at(1).variant, "baseline-radius2");
  EXPECT_EQ(radii.at(1).setup.scene.emitters.at(0).shape.radius, 2);
  EXPECT_NE(radii.at(1).stateKey, radii.at(0).stateKey);

  EXPECT_EQ(
      casesWith({"scene.light.direction=0,-1,0", "scene.camera.target=1,2,3", "scene.walls=y-,x+"})
          .size(),
      2);
  EXPECT_EQ(casesWith({"scene.light.direction=[[0,-1,0],[1,0,0]]"}).at(1).variant,
            "baseline-direction2");
  EXPECT_EQ(casesWith({"scene.dt=0.01,0.02", "scene.dt=0.03"}).at(0).setup.scene.dt, 0.03);

  const auto own = casesWith(
      {R"(variants=[{"name": "a", "render": {"blur": 0}, "render.exposure": 2, "scene.forces.weight": 7}])"});
  EXPECT_EQ(own.at(0).setup.render, (explosion::RenderSettings{.exposure = 2, .blur = 0}));
  EXPECT_EQ(own.at(0).setup.scene.forces.weight, 7);
  EXPECT_EQ(own.at(0).setup.scene.forces.vorticity, 6);
}

TEST(Scenario, AWrongPathIsNamed) {
  const auto refusal = [](const std::string& assignment) {
    return errorOf([&] { loadScenario("fire", theExplosion, {{assignment}}); });
  };
  EXPECT_THAT(refusal("render.shadow_step=2,4"), HasSubstr(R"(did you mean "shadow_steps")"));
  EXPECT_THAT(refusal("render.shadow_steps=2,0"),
              AllOf(HasSubstr("render.shadow_steps[1]"), HasSubstr("found 0")));
  EXPECT_THAT(refusal("scene.emitters.3.radius=1,2"), HasSubstr("an index below 1"));
  EXPECT_THAT(refusal(R"(matrix={"measure.steps": [1, 2]})"), HasSubstr("scene.KEY, render.KEY"));
}

TEST(Scenario, WrittenFormsReadBackTheSame) {
  std::vector<Scenario> scenarios{scenarioWith(
      R"("scene": {"camera": {"position": [1, 2, 30]}}, "variants": [{"name": "a", "scene": {"camera": {"position": null}}}])")};
  for (const std::string& name : embeddedScenarioNames())
    scenarios.push_back(loadScenario(name, theExplosion));
  for (const Scenario& scenario : scenarios) {
    for (const Json& written : {writeScenario(scenario), writeMinimalScenario(scenario)}) {
      EXPECT_THAT(differences(writeScenario(readScenario(Node(written, "f"), theExplosion)),
                              writeScenario(scenario)),
                  ElementsAre())
          << scenario.name;
    }
  }
  EXPECT_THAT(oneLine(writeMinimalScenario(loadScenario("matrix", theExplosion))),
              testing::Not(HasSubstr("omega")));
}

TEST(Scenario, EmbeddedClaimsNameVariantsThatExist) {
  const Scenario article = loadScenario("article", theExplosion);
  std::vector<std::string> named = article.ladder;
  for (const Claim& claim : article.claims)
    named.insert(named.end(), {claim.of.value_or("naive"), claim.over.value_or("naive")});
  for (const std::string& name : named) EXPECT_THAT(namesOf(article), testing::Contains(name));
}

TEST(Scenario, TheShippedSchemaIsTheReaders) {
  EXPECT_EQ(readFile(SOURCE_FOLDER "/scenarios/scenario.schema.json"),
            indented(scenarioSchema(*explosion::workload())))
      << "run: build/pyrobench scenario --schema > scenarios/scenario.schema.json";
}

TEST(Shards, SplitEveryCaseOnceAndEvenly) {
  const auto cases = expandCases(loadScenario("matrix", theExplosion));
  std::multiset<std::string> seen;
  std::vector<double> costs(3);
  for (int index = 1; index <= 3; ++index) {
    for (const Case& each : shardCases(cases, {index, 3}, *explosion::workload())) {
      seen.insert(each.name);
      costs[static_cast<size_t>(index) - 1] += explosion::workload()->estimatedCost(each);
    }
  }
  for (const Case& each : cases) EXPECT_EQ(seen.count(each.name), 1);
  EXPECT_LT(std::ranges::max(costs) / std::ranges::min(costs), 1.02);
}

}  // namespace
}  // namespace pyro
