#include "base/codec.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro {

const JsonArray& Node::array() const {
  const auto* array = value_->get_ptr<const JsonArray*>();
  if (!array) refuse("a list in [ ]");
  return *array;
}

const JsonObject& Node::object() const {
  const auto* object = value_->get_ptr<const JsonObject*>();
  if (!object) refuse("an object in { }");
  return *object;
}

std::string Node::place() const {
  if (!parent_) return std::string(name_);
  const std::string outer = parent_->place() + (parent_->parent_ ? "" : ": ");
  if (index_ != noIndex) return fmt::format("{}[{}]", outer, index_);
  return fmt::format("{}{}{}", outer, parent_->parent_ ? "." : "", utf8Prefix(name_, 80));
}

void Node::fail(std::string_view cause) const {
  throw InputError("{}: {}", place(), cause);
}

void Node::refuse(std::string_view allowed) const {
  const std::string found = oneLine(*value_);
  const std::string_view shown = utf8Prefix(found, 60);
  fail(fmt::format("found {}{}; expected {}", shown, shown == found ? "" : "...", allowed));
}

void Node::refuseKey(std::string_view key, const std::vector<std::string>& allowed) const {
  member(key).fail(
      fmt::format("unknown key{}; the keys here are {}", suggestion(key, allowed), join(allowed)));
}

namespace codec {
namespace {

template <class T>
Codec<T> exactly(std::string_view type, std::string_view allowed) {
  return {[allowed](const Node& node, T& value) {
            const T* found = node.value().get_ptr<const T*>();
            if (!found) node.refuse(allowed);
            value = *found;
          },
          [](const T& value) { return Json(value); }, JsonObject{{"type", type}}};
}

template <class T, class Test>
Codec<T> numeric(Test isAllowed, const std::string& allowed, JsonObject schema) {
  return {[=](const Node& node, T& value) {
            if (!node.value().is_number() || !isAllowed(node.value().get<double>()))
              node.refuse(allowed);
            value = static_cast<T>(node.value().get<double>());
          },
          [](const T& value) { return Json(value); }, std::move(schema)};
}

std::vector<std::string> namesOf(const std::vector<AnyKey>& keys) {
  std::vector<std::string> names;
  for (const AnyKey& key : keys) names.push_back(key.name);
  return names;
}

// "V-Cycle" and "vcycle" read the same. A closing sign, as in "y-", is kept.
std::string spelling(std::string_view name) {
  const std::string lower = lowercase(trimmed(name));
  std::string letters;
  for (const char& letter : lower) {
    const bool inner = &letter != &lower.front() && &letter != &lower.back();
    if (!inner || (letter != ' ' && letter != '-' && letter != '_')) letters += letter;
  }
  return letters;
}

}  // namespace

Codec<bool> flag() {
  return exactly<bool>("boolean", "true or false, without quotes");
}

Codec<std::string> text() {
  return exactly<std::string>("string", "text in quotes");
}

Codec<std::map<std::string, std::string>> dictionary() {
  using Map = std::map<std::string, std::string>;
  return {[](const Node& node, Map& map) {
            for (const auto& member : node.object())
              map[member.first] = text().decode(node.member(member.first));
          },
          [](const Map& map) { return Json(map); }, JsonObject{{"type", "object"}}};
}

Codec<Json> anything() {
  return {[](const Node& node, Json& value) { value = node.value(); },
          [](const Json& value) { return value; }, Json::object()};
}

Codec<int> integer(int lowest, int highest) {
  return numeric<int>(
      [=](double value) {
        return value >= lowest && value <= highest && value == std::floor(value);
      },
      fmt::format("a whole number from {} to {}", lowest, highest),
      {{"type", "integer"}, {"minimum", lowest}, {"maximum", highest}});
}

Codec<double> number(double lowest, double highest) {
  const auto inRange = [=](double value) { return value >= lowest && value <= highest; };
  if (lowest == -unbounded) return numeric<double>(inRange, "a number", {{"type", "number"}});
  if (highest == unbounded) {
    return numeric<double>(inRange, fmt::format("a number of at least {}", lowest),
                           {{"type", "number"}, {"minimum", lowest}});
  }
  return numeric<double>(inRange, fmt::format("a number from {} to {}", lowest, highest),
                         {{"type", "number"}, {"minimum", lowest}, {"maximum", highest}});
}

Codec<double> numberBetween(double above, double below) {
  return numeric<double>(
      [=](double value) { return value > above && value < below; },
      fmt::format("a number above {} and below {}", above, below),
      {{"type", "number"}, {"exclusiveMinimum", above}, {"exclusiveMaximum", below}});
}

Codec<size_t> oneOf(const std::vector<std::string>& names) {
  std::vector<std::string> spellings(names.size());
  std::ranges::transform(names, spellings.begin(), spelling);
  return {
      [names, spellings](const Node& node, size_t& index) {
        const auto* name = node.value().get_ptr<const std::string*>();
        const auto match = name ? std::ranges::find(spellings, spelling(*name)) : spellings.end();
        if (match == spellings.end()) {
          node.refuse("one of " + join(names) + (name ? suggestion(*name, names) : ""));
        }
        index = static_cast<size_t>(match - spellings.begin());
      },
      [names](const size_t& index) { return Json(names.at(index)); }, JsonObject{{"enum", names}}};
}

Codec<std::string> oneNameOf(const std::vector<std::string>& names) {
  const Codec<size_t> index = oneOf(names);
  return {[=](const Node& node, std::string& name) { name = names[index.decode(node)]; },
          text().write, index.schema};
}

void checkLength(const Node& list, size_t fewest, size_t most) {
  const auto* array = list.value().get_ptr<const JsonArray*>();
  if (array && array->size() >= fewest && array->size() <= most) return;
  if (fewest == most) list.refuse(fmt::format("a list of {}", counted(most, "value")));
  if (!array) list.refuse("a list in [ ]");
  if (array->size() < fewest) list.refuse("a list of at least " + counted(fewest, "value"));
  list.fail(fmt::format("found {} values; the limit is {}", array->size(), most));
}

Json listSchema(const Json& item, size_t fewest, size_t most) {
  Json schema = JsonObject{{"type", "array"}, {"items", item}};
  if (fewest > 0) schema["minItems"] = fewest;
  if (most != anyLength) schema["maxItems"] = most;
  return schema;
}

Json described(Json schema, std::string_view description) {
  if (!description.empty()) schema["description"] = description;
  return schema;
}

AnyCodec ofMember(AnyCodec member, const std::function<void*(void*)>& find,
                  std::string_view description) {
  return {[find, read = std::move(member.read)](const Node& node, void* owner) {
            read(node, find(owner));
          },
          [find, write = std::move(member.write)](const void* owner) {
            return write(find(const_cast<void*>(owner)));
          },
          described(std::move(member.schema), description)};
}

AnyCodec anyObject(std::vector<AnyKey> keys, UnknownKeys unknown) {
  Json schema = JsonObject{{"type", "object"}, {"additionalProperties", false}};
  std::vector<std::string> requiredNames;
  JsonObject properties;
  properties.reserve(keys.size());
  for (AnyKey& key : keys) {
    properties[key.name] = std::move(key.codec.schema);
    if (key.required) requiredNames.push_back(key.name);
  }
  if (!keys.empty()) schema["properties"] = std::move(properties);
  if (!requiredNames.empty()) schema["required"] = requiredNames;

  // A codec is copied into each one that contains it, so the copies share their keys.
  const auto shared = std::make_shared<const std::vector<AnyKey>>(std::move(keys));
  const auto read = [shared, unknown](const Node& node, void* value) {
    for (const auto& member : node.object()) {
      if (unknown == UnknownKeys::refuse &&
          std::ranges::count(*shared, member.first, &AnyKey::name) == 0)
        node.refuseKey(member.first, namesOf(*shared));
    }
    for (const AnyKey& key : *shared) {
      if (node.has(key.name)) {
        key.codec.read(node.member(key.name), value);
      } else if (key.required) {
        node.member(key.name).fail("this key is required, and missing");
      }
    }
  };
  const auto write = [shared](const void* value) {
    JsonObject members;
    members.reserve(shared->size());
    for (const AnyKey& key : *shared) {
      Json member = key.codec.write(value);
      if (!member.is_null()) members.emplace_back(key.name, std::move(member));
    }
    return Json(std::move(members));
  };
  return {read, write, std::move(schema)};
}

}  // namespace codec
}  // namespace pyro
