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

Key<Variant> settingKey(const Option& setting) {
  return {setting.name,
          {[&setting](const Node& node, Variant& variant) {
             variant.settings[setting.name] = setting.read(node, {});
           },
           [&setting](const Variant& variant) { return memberOf(variant.settings, setting.name); },
           setting.schema}};
}

std::vector<Key<Variant>> settingKeysOf(const WorkloadInfo& workload) {
  std::vector<Key<Variant>> keys(workload.settings.size());
  std::ranges::transform(workload.settings, keys.begin(), settingKey);
  return keys;
}

// A variant's section starts from the one in `inherited`.
Codec<Variant> variantCodec(const WorkloadInfo& workload, const Json& inherited) {
  std::vector<Key<Variant>> keys = settingKeysOf(workload);
  keys.insert(keys.begin(), required(key("name", &Variant::name, nameCodec())));
  if (workload.takesGrids)
    keys.push_back(
        key("grids", &Variant::grids, optional(gridsCodec()), "Replaces the scenario's."));
  for (const SectionOption& section : workload.sections) {
    if (section.overriding == SectionOption::Override::never) continue;
    const auto read = [&section, before = memberOf(inherited, section.name)](const Node& node,
                                                                             Variant& variant) {
      if (!node.value().is_null()) variant.sections[section.name] = section.read(node, before);
    };
    const bool alone = section.overriding == SectionOption::Override::changesState;
    keys.push_back(
        {section.name,
         {read,
          {},
          described(eitherSchema(section.schema, JsonObject{{"type", "null"}}),
                    alone ? "Overrides parts of the scenario's. Such a variant has no speed-up."
                          : "Overrides parts of the scenario's.")}});
  }
  return object(keys);
}

// The names of the sections that variants can override, each followed by `ending`.
std::vector<std::string> overridableSections(const WorkloadInfo& workload,
                                             const std::string& ending) {
  std::vector<std::string> names;
  for (const SectionOption& section : workload.sections) {
    if (section.overriding != SectionOption::Override::never)
      names.push_back(section.name + ending);
  }
  return names;
}

// How a variant is changed and read at one key of the matrix: a setting, or a dotted path.
Codec<Variant> axisOf(const Node& object, const std::string& name, const Scenario& scenario) {
  const WorkloadInfo& workload = *scenario.workload;
  if (workload.sectionOfPath(name)) {
    return {[&scenario, name](const Node& value, Variant& variant) {
              setAtPath(variant, scenario, name, value);
            },
            [&scenario, name](const Variant& variant) {
              return valueAtPath(variant.sections, scenario, name);
            }};
  }
  if (const Option* setting = findNamed(workload.settings, name)) return settingKey(*setting).codec;
  std::vector<std::string> allowed = workload.settingNames();
  std::ranges::move(overridableSections(workload, ".KEY"), std::back_inserter(allowed));
  object.refuseKey(name, allowed);
}

// The values that a node gives an axis, checked on a variant and in their standard spelling.
JsonArray readValues(const Node& node, const std::string& name, const Codec<Variant>& axis,
                     const Variant& example, const WorkloadInfo& workload) {
  const auto standard = [&](const Node& value) {
    Variant variant = example;
    axis.read(value, variant);
    return axis.write(variant);
  };
  const bool several = node.value().is_array() ||
                       (workload.sectionOfPath(name) ? isAxis(name, node.value(), workload)
                                                     : node.value().is_object());
  if (!several) return JsonArray(1, standard(node));
  const Json listed = readListOrRange(node);
  const Node list = node.standIn(listed);
  checkLength(list, 1, maxCases);
  JsonArray values;
  for (size_t i = 0; i < list.array().size(); ++i) values.push_back(standard(list.item(i)));
  return values;
}

// A list or an object is named by its place on the axis.
std::string labelOf(const std::string& name, const Json& value, size_t index,
                    const WorkloadInfo& workload) {
  const std::vector<std::string> parts = split(dottedPath(name), '.');
  const bool endsInIndex = parts.back().find_first_not_of("0123456789") == std::string::npos;
  const std::string stem =
      endsInIndex ? fmt::format("{}.{}_", parts[parts.size() - 2], parts.back()) : parts.back();
  if (const auto* text = value.get_ptr<const std::string*>())
    return text->substr(text->starts_with("../") ? text->rfind("../") + 3 : 0);
  if (value.is_number())
    return fmt::format("{}{:.{}g}", stem, value.get<double>(), workload.digitsInNames);
  if (value.is_null()) return stem + "none";
  return stem + (value.is_boolean() ? oneLine(value) : std::to_string(index + 1));
}

void readVariant(const Node& entry, const Scenario& scenario, const Codec<Variant>& codec,
                 Variant& variant) {
  JsonObject named;
  for (const auto& member : entry.object()) {
    if (!scenario.workload->sectionOfPath(member.first)) named.push_back(member);
  }
  codec.read(entry.standIn(named), variant);
  for (const auto& member : entry.object()) {
    if (scenario.workload->sectionOfPath(member.first))
      setAtPath(variant, scenario, member.first, entry.member(member.first));
  }
}

std::vector<Variant> readListed(const Node& document, const Scenario& scenario) {
  const WorkloadInfo& workload = *scenario.workload;
  Variant start{.settings = workload.defaultSettings()};
  if (document.has("base")) object(settingKeysOf(workload)).read(document.member("base"), start);
  if (!document.has("variants")) return {start};

  const Node list = document.member("variants");
  checkLength(list, 0, maxCases);
  const Codec<Variant> codec = variantCodec(workload, scenario.sections);
  std::vector<Variant> variants;
  std::set<std::string> names;
  for (size_t i = 0; i < list.array().size(); ++i) {
    const Node entry = list.item(i);
    Variant& variant = variants.emplace_back(start);
    readVariant(entry, scenario, codec, variant);
    if (!names.insert(variant.name).second) {
      entry.member("name").fail(fmt::format("duplicate variant name \"{}\"", variant.name));
    }
  }
  if (variants.empty()) variants.push_back(start);
  return variants;
}

// One key of the matrix.
struct MatrixAxis {
  std::string name;
  Codec<Variant> setting;
  JsonArray values;

  MatrixAxis(const Node& object, std::string key, const Scenario& scenario, const Variant& example)
      : name(std::move(key)),
        setting(axisOf(object, name, scenario)),
        values(readValues(object.member(name), name, setting, example, *scenario.workload)) {}

  void giveValue(size_t index, const Node& matrix, const WorkloadInfo& workload,
                 Variant& variant) const {
    setting.read(matrix.member(name).standIn(values[index]), variant);
    variant.name +=
        (variant.name.empty() ? "" : "-") + labelOf(name, values[index], index, workload);
  }
};

// It drops the variants that have one of the listed values in every setting that it names.
class Exclusion {
 public:
  Exclusion(const Node& rule, const Scenario& scenario, const Variant& example) {
    if (rule.object().empty()) rule.refuse("at least one setting");
    for (const auto& member : rule.object())
      conditions_.emplace_back(rule, member.first, scenario, example);
  }

  bool operator()(const Variant& variant) const {
    return std::ranges::all_of(conditions_, [&](const MatrixAxis& each) {
      return std::ranges::count(each.values, each.setting.write(variant)) > 0;
    });
  }

 private:
  std::vector<MatrixAxis> conditions_;
};

constexpr size_t mostExclusions = 100;

std::vector<Variant> crossed(const std::vector<Variant>& variants, const Node& matrix,
                             const std::string& name, const Scenario& scenario) {
  const MatrixAxis axis(matrix, name, scenario, variants.front());
  if (variants.size() * axis.values.size() > maxCombinations) {
    matrix.member(name).fail(
        fmt::format("the matrix makes at least {} variants; the limit is {} cases",
                    variants.size() * axis.values.size(), maxCases));
  }
  std::vector<Variant> result;
  for (const Variant& variant : variants) {
    for (size_t i = 0; i < axis.values.size(); ++i)
      axis.giveValue(i, matrix, *scenario.workload, result.emplace_back(variant));
  }
  return result;
}

}  // namespace

std::vector<Variant> readVariants(const Node& document, const Scenario& scenario) {
  std::vector<Variant> variants = readListed(document, scenario);
  const Node matrix = document.member("matrix");
  if (document.has("matrix")) {
    for (const auto& axis : matrix.object())
      variants = crossed(variants, matrix, axis.first, scenario);
  }
  for (Variant& variant : variants) scenario.workload->fillInDefaults(scenario, variant);
  if (document.has("exclude")) {
    const Node rules = document.member("exclude");
    checkLength(rules, 0, mostExclusions);
    for (size_t i = 0; i < rules.array().size(); ++i) {
      std::erase_if(variants, Exclusion(rules.item(i), scenario, variants.front()));
      if (variants.empty()) rules.item(i).fail("this excludes every variant");
    }
  }

  std::erase_if(variants, [&](const Variant& variant) {
    return !scenario.workload->admits(document, scenario, variant);
  });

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

VariantMatrix openMatrix(const Node& document, const Scenario& scenario) {
  const std::vector<Variant> listed = readListed(document, scenario);
  const WorkloadInfo& workload = *scenario.workload;
  VariantMatrix open{.axes = {{"variant", {}}}};
  for (const Variant& variant : listed) open.axes.front().second.emplace_back(variant.name);
  std::vector<MatrixAxis> axes;
  if (document.has("matrix")) {
    const Node matrix = document.member("matrix");
    for (const auto& each : matrix.object())
      open.axes.emplace_back(
          each.first, axes.emplace_back(matrix, each.first, scenario, listed.front()).values);
  }
  open.variantAt = [=, &scenario, &workload](const std::vector<size_t>& point) {
    Variant variant = listed[point[0]];
    const Node matrix = document.member("matrix");
    for (size_t i = 0; i < axes.size(); ++i)
      axes[i].giveValue(point[i + 1], matrix, workload, variant);
    workload.fillInDefaults(scenario, variant);
    variant.name =
        nameCodec().decode(matrix.standIn(variant.name.empty() ? "default" : variant.name));
    return variant;
  };

  std::vector<Exclusion> exclusions;
  if (document.has("exclude")) {
    const Node rules = document.member("exclude");
    checkLength(rules, 0, mostExclusions);
    const Variant example = open.variantAt(std::vector<size_t>(open.axes.size()));
    for (size_t i = 0; i < rules.array().size(); ++i)
      exclusions.emplace_back(rules.item(i), scenario, example);
  }
  open.admits = [=, &scenario, &workload](const Variant& variant) {
    return std::ranges::none_of(exclusions,
                                [&](const Exclusion& drops) { return drops(variant); }) &&
           workload.admits(document, scenario, variant);
  };
  return open;
}

Json writeVariant(const Variant& variant, const WorkloadInfo& workload) {
  Json entry = JsonObject{{"name", variant.name}};
  for (const auto& [name, value] : variant.settings.items()) {
    if (!value.is_null()) entry[name] = value;
  }
  if (variant.grids) entry["grids"] = gridsCodec().write(*variant.grids);
  for (const SectionOption& section : workload.sections) {
    if (variant.sections.contains(section.name))
      section.stateNulls(entry[section.name] = variant.sections[section.name]);
  }
  return entry;
}

Json variantSchemas(const WorkloadInfo& workload) {
  const Json settings = object(settingKeysOf(workload)).schema;
  Json axes = settings;
  for (Json& schema : axes["properties"]) {
    Json value = schema;
    value.erase("description");
    schema = eitherSchema(listOrRangeSchema(value), value);
  }
  Json variant = variantCodec(workload, {}).schema;
  const std::string path = fmt::format(R"(^({})\.)", join(overridableSections(workload, ""), "|"));
  axes["patternProperties"] = variant["patternProperties"] =
      JsonObject{{path, described(JsonObject{}, "A dotted path.")}};
  return JsonObject{
      {"base", described(settings, "Settings that every variant starts from.")},
      {"variants", described(listSchema(variant, 0, maxCases), "The first is the baseline.")},
      {"matrix", described(axes, "Values of settings or dotted paths, crossed with the variants.")},
      {"exclude", described(listSchema(axes, 0, anyLength), "Combinations to leave out.")},
  };
}

}  // namespace pyro
