#include "explosion/reading/warnings.hpp"

#include "scenario/document.hpp"
#include "support.hpp"

namespace pyro {
namespace {

std::vector<std::string> warningsWith(const std::vector<std::string>& assignments) {
  return warningsOn(loadScenario("fire", theExplosion, {assignments}));
}

TEST(Warnings, NoEmbeddedScenarioHasAny) {
  for (const std::string& name : embeddedScenarioNames())
    EXPECT_THAT(warningsOn(loadScenario(name, theExplosion)), testing::IsEmpty()) << name;
}

TEST(Warnings, NameEachWayInWhichASceneStaysEmpty) {
  for (const char* change : {"scene.emitters=[]", "scene.emitters.0.center=2,-3,2",
                             "scene.emitters.0.start=3.1", "scene.emitters.0.temperature=100",
                             "scene.emitters.0.fuel=0", "scene.combustion.smoke=0"}) {
    EXPECT_THAT(warningsWith({change}), ElementsAre(HasSubstr("stays empty in fire/baseline")))
        << change;
    EXPECT_THAT(warningsWith({change, "scene.initial.density=0.1"}), testing::IsEmpty()) << change;
  }
}

TEST(Warnings, FindABurstBetweenTwoSteps) {
  const auto burst = [](const char* start, const char* stop) {
    return warningsWith({"scene.dt=0.1", "scene.initial.density=1",
                         std::string("scene.emitters.0.start=") + start,
                         std::string("scene.emitters.0.stop=") + stop});
  };
  EXPECT_THAT(burst("0.21", "0.29"), ElementsAre(HasSubstr("falls between two steps")));
  EXPECT_THAT(burst("0.26", "0.3"), ElementsAre(HasSubstr("falls between two steps")));
  EXPECT_THAT(burst("0.29", "0.31"), testing::IsEmpty());
  EXPECT_THAT(burst("0", "0.001"), testing::IsEmpty());
}

TEST(Warnings, SayThatOneDirectSolveIsNotExactAmongObstacles) {
  const std::string ball = R"(scene.obstacles=[{"center": [4, 5, 4], "radius": 1}])";
  EXPECT_THAT(warningsWith({"solver=direct", ball, "cycles=1"}),
              ElementsAre(HasSubstr("not exact")));
  EXPECT_THAT(warningsWith({"solver=direct", ball}), testing::IsEmpty());
  EXPECT_THAT(warningsWith({"solver=direct", "cycles=1"}), testing::IsEmpty());
}

TEST(Warnings, GiveTheCflNumberOfAGivenSpeed) {
  EXPECT_THAT(warningsWith({"scene.emitters.0.velocity=0,75,0"}),
              ElementsAre(HasSubstr("reaches 40")));
  EXPECT_THAT(warningsWith({"scene.emitters.0.velocity=0,30,0"}), testing::IsEmpty());
}

}  // namespace
}  // namespace pyro
