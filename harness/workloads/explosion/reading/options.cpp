#include "explosion/reading/options.hpp"
#include "base/error.hpp"
#include "explosion/passes/pass.hpp"
#include "explosion/reading/case_setup.hpp"

#include <fmt/format.h>

namespace pyro::explosion {
namespace {

// Each emitter, too, loses the values that it has by default.
Json shortestScene(const Json& scene, const Json& before) {
  Json emitter = sceneCodec().write({.emitters = {Emitter{}}})["emitters"].front();
  emitter.erase("center");
  Json shortest = withoutDefaults(scene, before);
  if (shortest.contains("emitters")) {
    for (Json& each : shortest["emitters"]) each = withoutDefaults(each, emitter);
  }
  return shortest;
}

void stateSceneNulls(Json& scene) {
  for (const char* point : {"position", "target"}) scene["camera"].emplace(point, nullptr);
  scene["initial"].emplace("from", nullptr);
}

void checkScene(const Node& node, const Json& value, const std::vector<Grid>& grids, int lastStep) {
  const Scene scene = sceneCodec().decode(node.standIn(value));
  for (const Grid grid : grids) {
    if (glm::distance(scene.cameraPosition(grid), scene.cameraTarget(grid)) < 1e-9) {
      node.member("camera").fail("position and target are the same point; move one of them");
    }
    if (const auto fault = scene.whyNoFluid(grid, lastStep)) node.member("obstacles").fail(*fault);
  }
}

}  // namespace

std::vector<Option> settingOptions() {
  std::vector<Option> options;
  for (const codec::Key<Settings>& setting : settingKeys())
    options.push_back(optionOf(setting.name, setting.codec));
  return options;
}

std::vector<SectionOption> sectionOptions() {
  using enum SectionOption::Override;
  return {{optionOf("scene", sceneCodec()), changesState, shortestScene, stateSceneNulls},
          {optionOf("render", renderCodec()), keepsState, withoutDefaults,
           [](Json& render) { render.emplace("dither", nullptr); }},
          {optionOf("passes", ownPassesCodec())}};
}

void checkOwnPasses(const Node& document, const Scenario& scenario) {
  for (const Case& subject : expandCases(scenario)) {
    if (memberOf(subject.settings, "use").is_null()) continue;
    try {
      planFrame(setupOf(subject, scenario).setup);
    } catch (const InputError& error) {
      document.fail(fmt::format("in the variant {}, {}", subject.variant, error.what()));
    }
  }
}

void checkScenes(const Node& document, const Scenario& scenario) {
  const Node scene = document.member("scene");
  const int lastStep = lastStepOf(scenario.measure, scenario.capture);
  checkScene(scene, scenario.sections["scene"], scenario.grids, lastStep);
  for (const Variant& variant : scenario.variants) {
    if (variant.sections.contains("scene") || variant.grids)
      checkScene(scene, sectionOf(variant, scenario, "scene"),
                 variant.grids.value_or(scenario.grids), lastStep);
  }
}

}  // namespace pyro::explosion
