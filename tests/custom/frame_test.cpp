#include "custom/frame.hpp"

#include "custom/check/checker.hpp"
#include "custom/check/dataflow.hpp"
#include "custom/fit.hpp"
#include "custom/workload.hpp"
#include "scenario/document.hpp"
#include "with_shaders.hpp"

namespace pyro::custom {
namespace {

// Each frame adds `gain` times x to y, three times over.
class Custom : public WithShaders {
 protected:
  void read(const std::vector<std::string>& assignments = {}) {
    writeFile(folder / "add.comp", R"(#version 460
      layout(constant_id = 50) const int WIDE = 1;
      layout(local_size_x_id = 50) in;
      layout(push_constant) uniform Push { int n; };
      layout(set = 1, binding = 0) uniform Tone { float gain; };
      layout(set = 0, binding = 0) readonly buffer X { float x[]; };
      layout(set = 3, binding = 9) buffer Y { float y[]; };
      shared float kept[WIDE];
      void main() {
        uint i = gl_GlobalInvocationID.x;
        kept[gl_LocalInvocationID.x] = gain;
        barrier();
        if (i < n) y[i] += kept[0] * x[i] + ERROR;
      })");
    writeFile(folder / "s.json", R"({"name": "s", "matrix": {"ERROR": [0, 1]}, "workload": {
      "parameters": {"N": 100, "GROUP": 16, "ERROR": 0},
      "resources": {"x": {"buffer": "float32", "shape": ["N"], "random": 1},
                    "y": {"buffer": "float32", "shape": ["N"], "fill": 1}},
      "dispatches": [{"source": "add.comp", "threads": ["N"], "repeat": 3, "bind": {"X": "x", "57": "y"},
                      "values": {"n": "N", "gain": 2, "WIDE": "GROUP"}}]}})");
    scenario = loadScenario(folder / "s.json", workloadFor, {assignments});
    shader::SourceFolder sources(folder);
    options.shaders[""] =
        loadUserKernels(sources, workloadOf(scenario).userKernelsOf(scenario), silence);
    library.emplace(options.shaders);
  }

  Wiring wiring() const {
    return {planOf(expandCases(scenario).front(), scenario), library.value()};
  }
  std::string refusalOf(const std::string& assignment) {
    return errorOf([&] {
      read({assignment});
      wiring();
    });
  }

  Scenario scenario;
  gpu::DeviceOptions options;
  std::optional<shader::Library> library;
};

TEST_F(Custom, AScenarioBecomesAFrameWithoutADevice) {
  read();
  const WorkloadFrame made(wiring());
  ASSERT_EQ(made.commands.size(), 1);
  EXPECT_EQ(std::pair(made.commands[0].label.pass, made.commands[0].repeats),
            std::pair(std::string("add"), 3));
  const auto& dispatch = std::get<frame::Dispatch>(made.commands[0].operation);
  EXPECT_TRUE(dispatch.groups == glm::ivec3(7, 1, 1));
  EXPECT_EQ(dispatch.constants.find(50), 16);
  EXPECT_EQ(dispatch.pushed, frame::asBytes(100));
  EXPECT_EQ(dispatch.bytes, 3 * 400);
  const frame::ResourceId y = frame::resourceOf(made.views.at("y"));
  EXPECT_EQ(frame::resourceOf(dispatch.bindings.at({3, 9}).view), y);

  // The others are the copy that y is restored from, and the uniform block.
  EXPECT_EQ(made.resources.size(), 4);
  ASSERT_EQ(made.preparation.size(), 1);
  EXPECT_EQ(frame::resourceOf(std::get<frame::Copy>(made.preparation[0].operation).target), y);
  EXPECT_EQ(std::get<frame::Update>(made.setup.back().operation).bytes, frame::asBytes(2.0F));
}

TEST_F(Custom, TheDataflowKnowsWhatIsUpdatedInPlace) {
  read();
  const Dataflow flow(wiring());
  EXPECT_TRUE(flow.updatesInPlace("y") && flow.isResult("y") && !flow.writes("x"));
  EXPECT_EQ(flow.timesWritten("y"), 3);
  EXPECT_THAT(flow.sourcesOf("y"), ElementsAre("x", "y"));
}

TEST_F(Custom, WhatDoesNotFitTheShaderIsRefusedWithItsKey) {
  EXPECT_THAT(refusalOf("workload.dispatches.0.bind.Y=x"),
              HasSubstr("another key names the same binding"));
  EXPECT_THAT(refusalOf("workload.dispatches.0.values.gian=1"),
              HasSubstr("has no \"gian\" (did you mean \"gain\""));
  EXPECT_THAT(refusalOf("GROUP=0"), HasSubstr("the group of add.comp comes to 0x1x1"));
  EXPECT_THAT(refusalOf("GROUP=1.5"), HasSubstr("values.WIDE: it comes to 1.5"));
}

TEST_F(Custom, ALimitOfTheDeviceIsNamed) {
  read({"GROUP=64"});
  gpu::DeviceInfo device{.memory = {1U << 30U}};
  const auto whyNot = [&] { return fitOf(wiring(), device).whyNot.value_or("it fits"); };
  EXPECT_EQ(whyNot(), "it fits");
  device.lacking["1"] = "shaders";
  EXPECT_EQ(whyNot(), "add needs shaders, which the device lacks");
  device.limits.descriptorSets = 3;
  EXPECT_EQ(whyNot(), "add needs 4 descriptor sets; maxBoundDescriptorSets is 3");
  device.limits.sharedBytes = 255;
  EXPECT_EQ(whyNot(), "add needs 256 bytes of shared memory; maxComputeSharedMemorySize is 255");
}

TEST_F(Custom, TheRightVariantComputesItsSumAndTheWrongOneFails) {
  read({"workload.resources.x={\"buffer\": \"float32\", \"shape\": [\"N\"], \"fill\": [1, 2]}"});
  gpu::Device device(options);
  Checker checker(device, scenario);
  const std::vector<Case> cases = expandCases(scenario);
  const Numbers y = checker.check(cases[0], false).seen->outputs().at("y").values;
  EXPECT_EQ(std::pair(y.at(98), y.at(99)), std::pair(7.0, 13.0));
  EXPECT_EQ(checker.check(cases[1], false).capture.check, CheckVerdict::fail);
}

}  // namespace
}  // namespace pyro::custom
