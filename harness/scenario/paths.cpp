#include "scenario/paths.hpp"

#include <charconv>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "scenario/codecs.hpp"

namespace pyro {
namespace {

std::vector<std::string> partsOf(const std::string& path) {
  return split(dottedPath(path), '.');
}

std::optional<size_t> indexInto(const JsonArray& array, const std::string& part) {
  size_t index = 0;
  const auto [rest, error] = std::from_chars(part.data(), part.data() + part.size(), index);
  if (error != std::errc() || *rest != '\0' || index >= array.size()) return std::nullopt;
  return index;
}

// Whether the schema allows a value of the JSON type at the end of the path.
bool allows(const Json& schema, std::span<const std::string> parts, std::string_view type) {
  if (schema.contains("anyOf"))
    return std::ranges::any_of(schema["anyOf"].get_ref<const JsonArray&>(),
                               [&](const Json& each) { return allows(each, parts, type); });
  if (parts.empty()) return memberOf(schema, "type") == Json(type);
  const Json& inner = schema.contains("items") ? schema["items"]
                      : schema.contains("properties")
                          ? memberOf(schema["properties"], parts.front())
                          : memberOf(schema, "additionalProperties");
  return allows(inner, parts.subspan(1), type);
}

bool startsAtFolder(const std::string& word) {
  return word.starts_with("./") || word.starts_with("../");
}

std::string withinSection(const std::string& path) {
  return path.substr(path.find('.') + 1);
}

}  // namespace

std::string dottedPath(const std::string& typed) {
  return replaceAll(replaceAll(typed, "[", "."), "]", "");
}

Json& locate(Json& document, const std::string& path, const std::string& place) {
  const std::vector<std::string> parts = partsOf(path);
  if (parts.size() > maxJsonDepth) throw InputError("{}: the path is too long", place);
  Json* value = &document;
  for (const std::string& part : parts) {
    if (auto* array = value->get_ptr<JsonArray*>()) {
      const std::optional<size_t> index = indexInto(*array, part);
      if (!index) {
        throw InputError("{}: found \"{}\"; expected an index below {}, the list's length", place,
                         part, array->size());
      }
      value = &(*array)[*index];
    } else if (value->is_null() || value->is_object()) {
      value = &(*value)[part];
    } else {
      throw InputError("{}: {} has no key \"{}\"", place, oneLine(*value), part);
    }
  }
  return *value;
}

void forEachFilePath(Json& value, const std::string& key, const WorkloadInfo& workload,
                     const std::function<void(Json&)>& visit) {
  if (value.is_structured()) {
    for (const auto& inner : value.items())
      forEachFilePath(inner.value(), value.is_array() ? key : key + "." + inner.key(), workload,
                      visit);
  }
  if (!value.is_string()) return;
  std::vector<std::string> keys = partsOf(key);
  std::erase_if(keys, [](const std::string& each) {
    return each.find_first_not_of("0123456789") == std::string::npos;
  });
  if (!keys.empty() && (workload.isPath(keys) ||
                        (workload.isCommand(keys) && startsAtFolder(value.get<std::string>()))))
    visit(value);
}

void moveFilePaths(Json& value, const std::string& key, const WorkloadInfo& workload,
                   const Path& from, const Path& to) {
  const auto real = [](const Path& each) {
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / each);
  };
  forEachFilePath(value, key, workload, [&](Json& text) {
    const Path path = text.get<std::string>();
    if (path.is_absolute() || path == "none" || from == to) return;
    const std::string moved = real(from / path).lexically_proximate(real(to)).string();
    // A word of a command must stay a path.
    text = path.string().starts_with("./") && !startsAtFolder(moved) ? "./" + moved : moved;
  });
}

bool isAxis(const std::string& path, const Json& value, const WorkloadInfo& workload) {
  const auto takes = [&](std::string_view type) {
    return allows(workload.sectionOfPath(path)->schema, partsOf(withinSection(path)), type);
  };
  if (value.is_object()) return takes("number") || takes("integer");
  return value.is_array() &&
         (!takes("array") ||
          std::ranges::any_of(value.get_ref<const JsonArray&>(), &Json::is_array));
}

void setAtPath(Variant& variant, const Scenario& scenario, const std::string& path,
               const Node& value) {
  const SectionOption& section = *scenario.workload->sectionOfPath(path);
  const std::string place = value.place();
  Json changed = sectionOf(variant, scenario, section.name);
  locate(changed, withinSection(path), place) = value.value();
  variant.sections[section.name] = section.read(Node(changed, place), {});
}

Json valueAtPath(const Json& ownSections, const Scenario& scenario, const std::string& path) {
  const std::vector<std::string> parts = partsOf(path);
  const Json* value = ownSections.contains(parts.front()) ? &ownSections : &scenario.sections;
  for (const std::string& part : parts) {
    const auto* array = value->get_ptr<const JsonArray*>();
    const std::optional<size_t> index = array ? indexInto(*array, part) : std::nullopt;
    value = index ? &(*array)[*index] : &memberOf(*value, part);
  }
  return *value;
}

Json shownValues(const Json& ownSections, const Scenario& scenario) {
  Json values = Json::object();
  for (const std::string& path : scenario.workload->shownPaths)
    values[partsOf(path).back()] = valueAtPath(ownSections, scenario, path);
  return values;
}

}  // namespace pyro
