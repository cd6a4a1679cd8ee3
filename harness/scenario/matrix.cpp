#include "scenario/matrix.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "scenario/codecs.hpp"
#include "scenario/paths.hpp"

namespace pyro {
namespace {

using namespace codec;

// The cross is built before exclusions apply, so it has a limit of its own.
constexpr size_t maxCombinations = 10 * maxCases;

Codec<Variant> makeVariantCodec() {
  std::vector<Key<Variant>> keys{required(key("name", &Variant::name, nameCodec()))};
  for (const Key<Settings>& setting : settingKeys()) {
    keys.push_back(key(setting.name, &Variant::settings, setting.codec));
  }
  keys.push_back(key("grids", &Variant::grids, optional(gridsCodec()), "Replaces the scenario's."));
  keys.push_back(key("scene", &Variant::scene, optional(sceneCodec()),
                     "Overrides parts of the scenario's. Such a variant has no speed-up."));
  keys.push_back(key("render", &Variant::render, optional(renderCodec()),
                     "Overrides parts of the scenario's."));
  return object(keys);
}

const Codec<Variant>& variantCodec() {
  static const Codec<Variant> variant = makeVariantCodec();
  return variant;
}

// How a variant is changed and read at one key of the matrix: a setting, or a dotted path.
Codec<Variant> axisOf(const Node& object, const std::string& name, const Scenario& scenario) {
  if (isVariantPath(name)) {
    return {
        [&scenario, name](const Node& value, Variant& variant) {
          setAtPath(variant, scenario, name, value);
        },
        [&scenario, name](const Variant& variant) { return valueAtPath(variant, scenario, name); }};
  }
  for (const Key<Settings>& setting : settingKeys()) {
    if (setting.name == name) return key(name, &Variant::settings, setting.codec).codec;
  }
  std::vector<std::string> allowed = namesOf(settingKeys());
  allowed.insert(allowed.end(), {"scene.KEY", "render.KEY"});
  object.refuseKey(name, allowed);
}

// The values that a node gives an axis, checked on a variant and in their standard spelling.
Json::Array readValues(const Node& node, const std::string& name, const Codec<Variant>& axis,
                       const Variant& example) {
  const auto standard = [&](const Node& value) {
    Variant variant = example;
    axis.read(value, variant);
    return axis.write(variant);
  };
  const bool several = node.value().as<Json::Array>() ||
                       (isVariantPath(name) ? isAxis(name, node.value())
                                            : node.value().as<Json::Object>() != nullptr);
  if (!several) return {standard(node)};
  const Json listed = readListOrRange(node);
  const Node list = node.standIn(listed);
  checkLength(list, 1, maxCases);
  Json::Array values;
  for (size_t i = 0; i < list.array().size(); ++i) values.push_back(standard(list.item(i)));
  return values;
}

// A list or an object is named by its place on the axis.
std::string labelOf(const std::string& name, const Json& value, size_t index) {
  const std::vector<std::string> parts = split(dottedPath(name), '.');
  const bool endsInIndex = parts.back().find_first_not_of("0123456789") == std::string::npos;
  const std::string stem =
      endsInIndex ? fmt::format("{}.{}_", parts[parts.size() - 2], parts.back()) : parts.back();
  if (const auto* choice = value.as<std::string>()) return *choice;
  if (const auto* number = value.as<double>()) return fmt::format("{}{:.6g}", stem, *number);
  if (value.isNull()) return stem + "none";
  return stem + (value.as<bool>() ? value.dump() : std::to_string(index + 1));
}

void readVariant(const Node& entry, const Scenario& scenario, Variant& variant) {
  Json::Object named = entry.object();
  std::erase_if(named, [](const auto& member) { return isVariantPath(member.first); });
  if (entry.value().find("scene")) variant.scene = scenario.scene;
  if (entry.value().find("render")) variant.render = scenario.render;
  variantCodec().read(entry.standIn(named), variant);
  for (const auto& member : entry.object()) {
    if (isVariantPath(member.first))
      setAtPath(variant, scenario, member.first, entry.member(member.first));
  }
}

std::vector<Variant> readListed(const Node& document, const Scenario& scenario) {
  Variant start;
  if (document.value().find("base")) settingsCodec().read(document.member("base"), start.settings);
  if (!document.value().find("variants")) return {start};

  const Node list = document.member("variants");
  checkLength(list, 0, maxCases);
  std::vector<Variant> variants;
  std::set<std::string> names;
  for (size_t i = 0; i < list.array().size(); ++i) {
    const Node entry = list.item(i);
    Variant& variant = variants.emplace_back(start);
    readVariant(entry, scenario, variant);
    if (!names.insert(variant.name).second) {
      entry.member("name").fail(fmt::format("duplicate variant name \"{}\"", variant.name));
    }
  }
  if (variants.empty()) variants.push_back(start);
  return variants;
}

std::vector<Variant> crossed(const std::vector<Variant>& variants, const Node& matrix,
                             const std::string& name, const Scenario& scenario) {
  const Codec<Variant> setting = axisOf(matrix, name, scenario);
  const Node axis = matrix.member(name);
  const Json::Array values = readValues(axis, name, setting, variants.front());
  if (variants.size() * values.size() > maxCombinations) {
    axis.fail(fmt::format("the matrix makes at least {} variants; the limit is {} cases",
                          variants.size() * values.size(), maxCases));
  }
  std::vector<Variant> result;
  for (const Variant& variant : variants) {
    for (size_t i = 0; i < values.size(); ++i) {
      Variant& next = result.emplace_back(variant);
      setting.read(axis.standIn(values[i]), next);
      next.name += (next.name.empty() ? "" : "-") + labelOf(name, values[i], i);
    }
  }
  return result;
}

// Drops the variants that have one of the listed values in every setting that the rule names.
void exclude(const Node& rule, const Scenario& scenario, std::vector<Variant>& variants) {
  if (rule.object().empty()) rule.refuse("at least one setting");
  std::vector<std::pair<Codec<Variant>, Json::Array>> conditions;
  for (const auto& member : rule.object()) {
    const Codec<Variant> axis = axisOf(rule, member.first, scenario);
    conditions.emplace_back(
        axis, readValues(rule.member(member.first), member.first, axis, variants.front()));
  }
  std::erase_if(variants, [&](const Variant& variant) {
    return std::ranges::all_of(conditions, [&](const auto& condition) {
      return std::ranges::count(condition.second, condition.first.write(variant)) > 0;
    });
  });
  if (variants.empty()) rule.fail("this excludes every variant");
}

}  // namespace

std::vector<Variant> readVariants(const Node& document, const Scenario& scenario) {
  std::vector<Variant> variants = readListed(document, scenario);
  const Node matrix = document.member("matrix");
  if (document.value().find("matrix")) {
    for (const auto& axis : matrix.object())
      variants = crossed(variants, matrix, axis.first, scenario);
  }
  if (document.value().find("exclude")) {
    const Node rules = document.member("exclude");
    checkLength(rules, 0, 100);
    for (size_t i = 0; i < rules.array().size(); ++i) exclude(rules.item(i), scenario, variants);
  }

  std::set<std::string> names;
  size_t cases = 0;
  for (Variant& variant : variants) {
    if (variant.name.empty()) variant.name = "default";
    if (!names.insert(variant.name).second) {
      matrix.fail(fmt::format("it makes the duplicate variant name \"{}\"", variant.name));
    }
    nameCodec().decode(matrix.standIn(variant.name));
    cases += variant.grids ? variant.grids->size() : scenario.grids.size();
  }
  if (cases > maxCases) {
    document.fail(fmt::format("the scenario makes {} cases; the limit is {}", cases, maxCases));
  }
  return variants;
}

Json writeVariant(const Variant& variant) {
  Json entry = variantCodec().write(variant);
  if (variant.scene) {
    // A camera left to its default is stated as null, or it would inherit the scenario's.
    entry["scene"]["camera"]["position"];
    entry["scene"]["camera"]["target"];
  }
  return entry;
}

Json::Object variantSchemas() {
  Json axes = settingsCodec().schema;
  for (auto& [name, schema] : *axes["properties"].as<Json::Object>()) {
    Json value = schema;
    value.erase("description");
    schema = eitherSchema(listOrRangeSchema(value), value);
  }
  Json variant = variantCodec().schema;
  const Json paths =
      Json::Object{{R"(^(scene|render)\.)", described(Json::Object{}, "A dotted path.")}};
  axes["patternProperties"] = variant["patternProperties"] = paths;
  return {
      {"base", described(settingsCodec().schema, "Settings that every variant starts from.")},
      {"variants", described(listSchema(variant, 0, maxCases), "The first is the baseline.")},
      {"matrix", described(axes, "Values of settings or dotted paths, crossed with the variants.")},
      {"exclude", described(listSchema(axes, 0, anyLength), "Combinations to leave out.")},
  };
}

}  // namespace pyro
