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

std::optional<size_t> indexInto(const Json::Array& array, const std::string& part) {
  size_t index = 0;
  const auto [rest, error] = std::from_chars(part.data(), part.data() + part.size(), index);
  if (error != std::errc() || *rest != '\0' || index >= array.size()) return std::nullopt;
  return index;
}

// Whether the schema allows a value of the JSON type at the end of the path.
bool allows(const Json& schema, std::span<const std::string> parts, std::string_view type) {
  if (const auto* choices = schema.at("anyOf").as<Json::Array>())
    return std::ranges::any_of(*choices,
                               [&](const Json& each) { return allows(each, parts, type); });
  if (parts.empty()) return schema.at("type") == type;
  const Json* inner =
      schema.find("items") ? schema.find("items") : schema.at("properties").find(parts.front());
  return inner && allows(*inner, parts.subspan(1), type);
}

bool leadsIntoScene(const std::string& path) {
  return path.starts_with("scene.");
}

// The scene or the render settings that the path leads into.
Json sectionOf(const Variant& variant, const Scenario& scenario, const std::string& path) {
  return leadsIntoScene(path) ? sceneCodec().write(variant.scene.value_or(scenario.scene))
                              : renderCodec().write(variant.render.value_or(scenario.render));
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
    if (auto* array = value->as<Json::Array>()) {
      const std::optional<size_t> index = indexInto(*array, part);
      if (!index) {
        throw InputError("{}: found \"{}\"; expected an index below {}, the list's length", place,
                         part, array->size());
      }
      value = &(*array)[*index];
    } else if (value->isNull() || value->as<Json::Object>()) {
      value = &(*value)[part];
    } else {
      throw InputError("{}: {} has no key \"{}\"", place, value->dump(), part);
    }
  }
  return *value;
}

bool isVariantPath(const std::string& path) {
  return leadsIntoScene(path) || path.starts_with("render.");
}

bool isAxis(const std::string& path, const Json& value) {
  const auto takes = [&](std::string_view type) {
    return allows(leadsIntoScene(path) ? sceneCodec().schema : renderCodec().schema,
                  partsOf(withinSection(path)), type);
  };
  if (value.as<Json::Object>()) return takes("number") || takes("integer");
  const auto* items = value.as<Json::Array>();
  return items && (!takes("array") || std::ranges::any_of(*items, [](const Json& item) {
           return item.as<Json::Array>();
         }));
}

void setAtPath(Variant& variant, const Scenario& scenario, const std::string& path,
               const Node& value) {
  const std::string place = value.place();
  Json section = sectionOf(variant, scenario, path);
  locate(section, withinSection(path), place) = value.value();
  if (leadsIntoScene(path)) {
    variant.scene = sceneCodec().decode(Node(section, place));
  } else {
    variant.render = renderCodec().decode(Node(section, place));
  }
}

Json valueAtPath(const Variant& variant, const Scenario& scenario, const std::string& path) {
  const Json section = sectionOf(variant, scenario, path);
  const Json* value = &section;
  for (const std::string& part : partsOf(withinSection(path))) {
    const auto* array = value->as<Json::Array>();
    const std::optional<size_t> index = array ? indexInto(*array, part) : std::nullopt;
    value = index ? &(*array)[*index] : &value->at(part);
  }
  return *value;
}

}  // namespace pyro
