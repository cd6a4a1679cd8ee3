#include "scenario/document.hpp"

#include <glm/geometric.hpp>
#include <set>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "scenario/codecs.hpp"
#include "scenario/matrix.hpp"
#include "scenario/overrides.hpp"
#include "scenario/paths.hpp"

namespace pyro {
namespace {

using namespace codec;

constexpr int schemaVersion = 1;

// A key that is allowed, and that other code reads or nothing does.
Key<Scenario> passedOver(const std::string& name, const Json& schema) {
  return {name, {[](const Node&, Scenario&) {}, [](const Scenario&) { return Json(); }, schema}};
}

Key<Scenario> sectionKey(const SectionOption& section) {
  return {
      section.name,
      {[&section](const Node& node, Scenario& scenario) {
         scenario.sections[section.name] = section.read(node, section.standard);
       },
       [&section](const Scenario& scenario) { return memberOf(scenario.sections, section.name); },
       section.schema}};
}

Codec<Scenario> documentCodec(const WorkloadInfo& workload) {
  std::vector<Key<Scenario>> keys{
      passedOver("$schema", text().schema),
      {"schema",
       {[](const Node&, Scenario&) {}, [](const Scenario&) { return Json(schemaVersion); },
        JsonObject{{"const", schemaVersion}}}},
      required(key("name", &Scenario::name, nameCodec())),
      key("description", &Scenario::description, text()),
  };
  if (workload.takesGrids)
    keys.push_back(required(key("grids", &Scenario::grids, gridsCodec(), "Each n, or [x, y, z].")));
  for (const SectionOption& section : workload.sections) keys.push_back(sectionKey(section));
  keys.push_back(key("measure", &Scenario::measure, measureCodec()));
  keys.push_back(key("capture", &Scenario::capture, captureCodec()));
  keys.push_back(key("claims", &Scenario::claims, list(claimCodec(workload), 0, 200),
                     "Statements that a run tests."));
  keys.push_back(key("ladder", &Scenario::ladder, list(text(), 0, 200),
                     "Variants from the naive to the fastest, each adding to the one before."));
  for (const char* name : variantKeys) keys.push_back(passedOver(name, {}));
  return object(keys);
}

// Every value has its default.
Scenario emptyScenario(std::shared_ptr<const WorkloadInfo> workload) {
  Scenario scenario{std::move(workload)};
  for (const SectionOption& section : scenario.workload->sections)
    scenario.sections[section.name] = section.standard;
  if (!scenario.workload->takesGrids) scenario.grids = {noGrid};
  if (scenario.workload->hasSteps()) return scenario;
  scenario.measure.startStep = 0;
  scenario.capture.steps.clear();
  return scenario;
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

// Unsets each setting that has the value which fillInDefaults() would give it.
Scenario withoutFilledInDefaults(Scenario scenario) {
  const WorkloadInfo& workload = *scenario.workload;
  for (Variant& variant : scenario.variants) {
    for (const Option& setting : workload.settings) {
      if (!setting.standard.is_null() || variant.settings[setting.name].is_null()) continue;
      Variant unset = variant;
      unset.settings[setting.name] = nullptr;
      workload.fillInDefaults(scenario, unset);
      if (unset.settings == variant.settings) variant.settings[setting.name] = nullptr;
    }
  }
  return scenario;
}

Scenario readAllButVariants(const Node& document, const FindWorkload& find) {
  // First, because a later schema may have keys that this release would call unknown.
  if (const Node version = document.member("schema");
      document.has("schema") && version.value() != schemaVersion) {
    version.refuse(version.value().is_number() ? "1; a later schema needs a newer pyrobench"
                                               : "the number 1, without quotes");
  }
  Scenario scenario = emptyScenario(find(document.value()));
  documentCodec(*scenario.workload).read(document, scenario);
  return scenario;
}

// The overrides are made in the document.
Scenario readOverridden(Json& document, const std::string& source, const FindWorkload& find,
                        const Overrides& overrides,
                        Scenario (*read)(const Node&, const FindWorkload&)) {
  Node(document, source).object();
  const auto workload = find(document);
  const Path folder = Path(source).parent_path();
  for (const std::string& assignment : overrides.assignments)
    assign(document, assignment, *workload, folder);
  if (overrides.rounds)
    assign(document, fmt::format("measure.rounds={}", *overrides.rounds), *workload);
  if (overrides.grids && !workload->takesGrids && !overrides.mayLackGrids)
    throw InputError("--grid: {} has no grids; give its sizes with --set", source);
  if (overrides.grids && workload->takesGrids) replaceGrids(document, parseGrids(*overrides.grids));
  const std::string name = overrides.assignments.empty() ? source : source + " with --set";
  Scenario scenario = read(Node(document, name), find);
  scenario.folder = folder;
  scenario.source = name;
  return scenario;
}

}  // namespace

Scenario readScenario(const Node& document, const FindWorkload& find) {
  Scenario scenario = readAllButVariants(document, find);
  scenario.variants = readVariants(document, scenario);
  scenario.workload->check(document, scenario);
  return scenario;
}

Json writeScenario(const Scenario& scenario) {
  Json document = documentCodec(*scenario.workload).write(scenario);
  Json& variants = document["variants"] = Json::array();
  for (const Variant& variant : scenario.variants)
    variants.push_back(writeVariant(variant, *scenario.workload));
  return document;
}

Json writeMinimalScenario(const Scenario& scenario, const Path& folder) {
  const WorkloadInfo& workload = *scenario.workload;
  Json document = withoutDefaults(writeScenario(withoutFilledInDefaults(scenario)),
                                  writeScenario(emptyScenario(scenario.workload)));
  for (Json& variant : document["variants"])
    variant = withoutDefaults(variant, workload.defaultSettings());
  for (const SectionOption& section : workload.sections) {
    const std::string& name = section.name;
    if (document.contains(name))
      document[name] = section.shortest(document[name], section.standard);
    for (Json& variant : document["variants"]) {
      if (variant.contains(name))
        variant[name] = section.shortest(variant[name], scenario.sections[name]);
    }
  }
  moveFilePaths(document, "", workload, scenario.folder, folder);
  return document;
}

Codec<Scenario> scenarioCodec(const FindWorkload& find) {
  return {[find](const Node& node, Scenario& scenario) { scenario = readScenario(node, find); },
          writeScenario, JsonObject{}};
}

Codec<Scenario> scenarioWithFolderCodec(const FindWorkload& find) {
  return object<Scenario>(
      {{"document", scenarioCodec(find)},
       {"folder",
        {[](const Node& node, Scenario& scenario) { scenario.folder = text().decode(node); },
         [](const Scenario& scenario) { return Json(scenario.folder.string()); },
         {}}}});
}

Json describeCase(const Case& subject, const Scenario& scenario, const MeasureSettings& measure) {
  Json description = subject.settings;
  for (const SectionOption& section : scenario.workload->sections) {
    if (section.overriding != SectionOption::Override::never)
      description[section.name] = sectionOf(subject, scenario, section.name);
  }
  // Shaders are what the gate is there to judge, wherever they lie.
  forEachFilePath(description, "", *scenario.workload, [](Json& path) { path = nullptr; });
  description["measure"] = JsonObject{{"start_step", measure.startStep}, {"steps", measure.steps}};
  description["capture"]["size"] = JsonArray{scenario.capture.size.x, scenario.capture.size.y};
  return description;
}

Json scenarioSchema(const WorkloadInfo& workload) {
  Json schema = JsonObject{{"$schema", "http://json-schema.org/draft-07/schema#"},
                           {"title", "pyrobench scenario"}};
  schema.update(documentCodec(workload).schema);
  schema["properties"].update(variantSchemas(workload));
  return schema;
}

std::vector<std::string> warningsOn(const Scenario& scenario) {
  std::vector<std::string> warnings = scenario.workload->warningsOn(scenario);
  std::set<std::string> unknown(scenario.ladder.begin(), scenario.ladder.end());
  for (const Claim& claim : scenario.claims) {
    if (claim.of) unknown.insert(*claim.of);
    if (claim.over) unknown.insert(*claim.over);
  }
  std::vector<std::string> names;
  for (const Variant& variant : scenario.variants) {
    unknown.erase(variant.name);
    if (names.size() < 20) names.push_back(variant.name);
  }
  if (unknown.empty()) return warnings;
  warnings.insert(warnings.begin(),
                  fmt::format("the claims or the ladder name {}, but the variants are {}{}",
                              join({unknown.begin(), unknown.end()}, ", "), join(names, ", "),
                              names.size() < scenario.variants.size() ? " and more" : ""));
  return warnings;
}

std::vector<std::string> embeddedScenarioNames() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embeddedScenarios()) names.push_back(Path(file.name).stem());
  return names;
}

Scenario loadScenario(const std::string& source, const FindWorkload& find,
                      const Overrides& overrides) {
  return overridden(parseSource(source), source, find, overrides);
}

Scenario overridden(Json document, const std::string& source, const FindWorkload& find,
                    const Overrides& overrides) {
  return readOverridden(document, source, find, overrides, readScenario);
}

OpenScenario loadWithoutVariants(const std::string& source, const FindWorkload& find,
                                 const Overrides& overrides) {
  OpenScenario open{parseSource(source), {}};
  open.scenario = readOverridden(open.document, source, find, overrides, readAllButVariants);
  return open;
}

}  // namespace pyro
