#include "scenario/matrix.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "scenario/codecs.hpp"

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
  return object(keys);
}

const Codec<Variant>& variantCodec() {
  static const Codec<Variant> variant = makeVariantCodec();
  return variant;
}

const Codec<Settings>& codecOfSetting(const Node& object, const std::string& name) {
  for (const Key<Settings>& setting : settingKeys()) {
    if (setting.name == name) return setting.codec;
  }
  object.refuseKey(name, namesOf(settingKeys()));
}

// The values that a node gives a setting, checked and in their standard spelling.
Json::Array readValues(const Node& node, const Codec<Settings>& setting) {
  const bool several = node.value().as<Json::Array>() || node.value().as<Json::Object>();
  if (!several) return {setting.write(setting.decode(node))};
  const Json listed = readListOrRange(node);
  const Node list = node.standIn(listed);
  checkLength(list, 1, maxCases);
  Json::Array values;
  for (size_t i = 0; i < list.array().size(); ++i) {
    values.push_back(setting.write(setting.decode(list.item(i))));
  }
  return values;
}

std::string labelOf(const std::string& setting, const Json& value) {
  if (const auto* choice = value.as<std::string>()) return *choice;
  if (const auto* number = value.as<double>()) return fmt::format("{}{:.6g}", setting, *number);
  return setting + (value.isNull() ? "none" : value.dump());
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
    if (entry.value().find("scene")) variant.scene = scenario.scene;
    variantCodec().read(entry, variant);
    if (!names.insert(variant.name).second) {
      entry.member("name").fail(fmt::format("duplicate variant name \"{}\"", variant.name));
    }
  }
  if (variants.empty()) variants.push_back(start);
  return variants;
}

std::vector<Variant> crossed(const std::vector<Variant>& variants, const Node& matrix,
                             const std::string& name) {
  const Codec<Settings>& setting = codecOfSetting(matrix, name);
  const Node axis = matrix.member(name);
  const Json::Array values = readValues(axis, setting);
  if (variants.size() * values.size() > maxCombinations) {
    axis.fail(fmt::format("the matrix makes at least {} variants; the limit is {} cases",
                          variants.size() * values.size(), maxCases));
  }
  std::vector<Variant> result;
  for (const Variant& variant : variants) {
    for (const Json& value : values) {
      Variant& next = result.emplace_back(variant);
      setting.read(axis.standIn(value), next.settings);
      next.name += (next.name.empty() ? "" : "-") + labelOf(name, value);
    }
  }
  return result;
}

// Drops the variants that have one of the listed values in every setting that the rule names.
void exclude(const Node& rule, std::vector<Variant>& variants) {
  if (rule.object().empty()) rule.refuse("at least one setting");
  std::vector<std::pair<const Codec<Settings>*, Json::Array>> conditions;
  for (const auto& member : rule.object()) {
    const Codec<Settings>& setting = codecOfSetting(rule, member.first);
    conditions.emplace_back(&setting, readValues(rule.member(member.first), setting));
  }
  std::erase_if(variants, [&](const Variant& variant) {
    return std::ranges::all_of(conditions, [&](const auto& condition) {
      return std::ranges::count(condition.second, condition.first->write(variant.settings)) > 0;
    });
  });
  if (variants.empty()) rule.fail("this excludes every variant");
}

}  // namespace

std::vector<Variant> readVariants(const Node& document, const Scenario& scenario) {
  std::vector<Variant> variants = readListed(document, scenario);
  const Node matrix = document.member("matrix");
  if (document.value().find("matrix")) {
    for (const auto& axis : matrix.object()) variants = crossed(variants, matrix, axis.first);
  }
  if (document.value().find("exclude")) {
    const Node rules = document.member("exclude");
    checkLength(rules, 0, 100);
    for (size_t i = 0; i < rules.array().size(); ++i) exclude(rules.item(i), variants);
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
  return {
      {"base", described(settingsCodec().schema, "Settings that every variant starts from.")},
      {"variants",
       described(listSchema(variantCodec().schema, 0, maxCases), "The first is the baseline.")},
      {"matrix", described(axes, "Values of settings, crossed with the variants.")},
      {"exclude", described(listSchema(axes, 0, anyLength), "Combinations to leave out.")},
  };
}

}  // namespace pyro
