#include "scenario/document.hpp"

#include <glm/geometric.hpp>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "scenario/codecs.hpp"
#include "scenario/matrix.hpp"
#include "scenario/overrides.hpp"

namespace pyro {
namespace {

using namespace codec;

constexpr int schemaVersion = 1;

// A key that is allowed, and that other code reads or nothing does.
Key<Scenario> passedOver(const std::string& name, const Json& schema) {
  return {name, {[](const Node&, Scenario&) {}, [](const Scenario&) { return Json(); }, schema}};
}

Codec<Scenario> makeDocumentCodec() {
  std::vector<Key<Scenario>> keys{
      passedOver("$schema", text().schema),
      {"schema",
       {[](const Node&, Scenario&) {}, [](const Scenario&) { return Json(schemaVersion); },
        Json::Object{{"const", schemaVersion}}}},
      required(key("name", &Scenario::name, nameCodec())),
      key("description", &Scenario::description, text()),
      required(key("grids", &Scenario::grids, gridsCodec(), "Each n, or [x, y, z].")),
      key("scene", &Scenario::scene, sceneCodec()),
      key("render", &Scenario::render, renderCodec()),
      key("measure", &Scenario::measure, measureCodec()),
      key("capture", &Scenario::capture, captureCodec()),
      key("claims", &Scenario::claims, list(claimCodec(), 0, 200), "Statements that a run tests."),
      key("ladder", &Scenario::ladder, list(text(), 0, 200),
          "Variants from the naive to the fastest, each adding to the one before."),
  };
  for (const auto& [name, schema] : variantSchemas()) keys.push_back(passedOver(name, schema));
  return object(keys);
}

const Codec<Scenario>& documentCodec() {
  static const Codec<Scenario> document = makeDocumentCodec();
  return document;
}

// What can only be judged of a scene once the grid is known.
void checkScene(const Node& node, const Scene& scene, const std::vector<Grid>& grids,
                int lastStep) {
  for (const Grid grid : grids) {
    if (glm::distance(scene.cameraPosition(grid), scene.cameraTarget(grid)) < 1e-9) {
      node.member("camera").fail("position and target are the same point; move one of them");
    }
    for (int step = 0; step <= (scene.obstaclesMove() ? lastStep : 0); ++step) {
      if (!scene.isFilled(grid, step * scene.dt)) continue;
      node.member("obstacles")
          .fail(fmt::format(
              "the obstacles fill the whole {} grid{} and leave no fluid; make them smaller",
              gridName(grid), step > 0 ? fmt::format(" at step {}", step) : ""));
    }
  }
}

Json parseSource(const std::string& source) {
  if (!pathExists(source) || isFolder(source)) {
    for (const EmbeddedFile& file : embeddedScenarios()) {
      if (file.name == source + ".json") return parseEditedJson(file.bytes, source);
    }
  }
  if (!pathExists(source)) {
    const std::vector<std::string> names = embeddedScenarioNames();
    throw InputError("{}: no such file or embedded scenario{}; the embedded ones are {}", source,
                     suggestion(source, names), join(names));
  }
  return parseEditedJson(readFile(source, maxScenarioBytes), source);
}

}  // namespace

Scenario readScenario(const Node& document) {
  // First, because a later schema may have keys that this release would call unknown.
  if (const Json* version = document.value().find("schema"); version && *version != schemaVersion) {
    document.member("schema").refuse(version->as<double>()
                                         ? "1; a later schema needs a newer pyrobench"
                                         : "the number 1, without quotes");
  }
  Scenario scenario = documentCodec().decode(document);
  scenario.variants = readVariants(document, scenario);
  const Node scene = document.member("scene");
  const int lastStep = lastStepOf(scenario.measure, scenario.capture);
  checkScene(scene, scenario.scene, scenario.grids, lastStep);
  for (const Variant& variant : scenario.variants) {
    if (!variant.scene && !variant.grids) continue;
    checkScene(scene, variant.scene.value_or(scenario.scene),
               variant.grids.value_or(scenario.grids), lastStep);
  }
  return scenario;
}

Json writeScenario(const Scenario& scenario) {
  Json document = documentCodec().write(scenario);
  Json::Array variants;
  for (const Variant& variant : scenario.variants) variants.push_back(writeVariant(variant));
  document["variants"] = std::move(variants);
  return document;
}

Json writeMinimalScenario(const Scenario& scenario) {
  const auto minimalScene = [](const Json& scene, const Scene& base) {
    const Json defaults = sceneCodec().write({.emitters = {Emitter{}}});
    Json emitterDefaults = defaults.at("emitters").as<Json::Array>()->front();
    emitterDefaults.erase("center");
    Json minimal = withoutDefaults(scene, sceneCodec().write(base));
    if (minimal.find("emitters")) {
      for (Json& emitter : *minimal["emitters"].as<Json::Array>()) {
        emitter = withoutDefaults(emitter, emitterDefaults);
      }
    }
    return minimal;
  };
  Json document = withoutDefaults(writeScenario(scenario), writeScenario({}));
  if (document.find("scene")) document["scene"] = minimalScene(document.at("scene"), {});
  for (Json& variant : *document["variants"].as<Json::Array>()) {
    variant = withoutDefaults(variant, writeVariant({}));
    if (variant.find("scene")) variant["scene"] = minimalScene(variant.at("scene"), scenario.scene);
    if (variant.find("render"))
      variant["render"] =
          withoutDefaults(variant.at("render"), renderCodec().write(scenario.render));
  }
  return document;
}

Codec<Scenario> scenarioCodec() {
  return {[](const Node& node, Scenario& scenario) { scenario = readScenario(node); },
          writeScenario, Json::Object{}};
}

Json describeCase(const Case& subject, const MeasureSettings& measure) {
  const Setup& setup = subject.setup;
  Json description = settingsCodec().write(setup.settings);
  description["scene"] = sceneCodec().write(setup.scene);
  description["render"] = renderCodec().write(setup.render);
  description["measure"] =
      Json::Object{{"start_step", measure.startStep}, {"steps", measure.steps}};
  description["capture"]["size"] = Json::Array{setup.frameSize.x, setup.frameSize.y};
  return description;
}

Json scenarioSchema() {
  Json::Object schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                      {"title", "pyrobench scenario"}};
  for (const auto& member : *documentCodec().schema.as<Json::Object>()) schema.push_back(member);
  return schema;
}

std::vector<std::string> embeddedScenarioNames() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embeddedScenarios()) names.push_back(Path(file.name).stem());
  return names;
}

Scenario loadScenario(const std::string& source, const Overrides& overrides) {
  return overridden(parseSource(source), source, overrides);
}

Scenario overridden(Json document, const std::string& source, const Overrides& overrides) {
  Node(document, source).object();
  for (const std::string& assignment : overrides.assignments) assign(document, assignment);
  if (overrides.rounds) assign(document, fmt::format("measure.rounds={}", *overrides.rounds));
  if (overrides.grids) replaceGrids(document, parseGrids(*overrides.grids));
  const std::string name = overrides.assignments.empty() ? source : source + " with --set";
  return readScenario(Node(document, name));
}

}  // namespace pyro
