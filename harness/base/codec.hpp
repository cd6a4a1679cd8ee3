#pragma once

// A Codec states once how a type appears in JSON. Reading with checks, writing and the JSON Schema
// all follow from it.

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/choice.hpp"
#include "base/json.hpp"

namespace pyro {

// A value and its place in a document, for error messages. It must not outlive its parent.
class Node {
 public:
  Node(const Json& root, std::string_view source) : value_(&root), name_(source) {}

  const Json& value() const { return *value_; }
  bool has(std::string_view key) const { return value_->contains(key); }
  // The member `key`; its value is null if there is none.
  Node member(std::string_view key) const { return {memberOf(*value_, key), this, key, noIndex}; }
  Node item(size_t index) const { return {array()[index], this, {}, index}; }
  // Another value, reported under this one's place.
  Node standIn(const Json& value) const { return {value, parent_, name_, index_}; }

  const JsonArray& array() const;
  const JsonObject& object() const;

  // The document and the path within it.
  std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;
  // Fails with the value found and what is `allowed`.
  [[noreturn]] void refuse(std::string_view allowed) const;
  [[noreturn]] void refuseKey(std::string_view key, const std::vector<std::string>& allowed) const;

 private:
  static constexpr size_t noIndex = std::numeric_limits<size_t>::max();

  Node(const Json& value, const Node* parent, std::string_view name, size_t index)
      : value_(&value), parent_(parent), name_(name), index_(index) {}

  const Json* value_;
  const Node* parent_ = nullptr;
  std::string_view name_;
  size_t index_ = noIndex;
};

// Codecs keep their functions without the type of the value. The code that combines them is then
// compiled only once, and not again for each type.
struct AnyCodec {  // NOLINT(bugprone-exception-escape): it misreads the move of a Json
  std::function<void(const Node&, void*)> read;
  std::function<Json(const void*)> write;
  Json schema;
};

// Any function of a node and a T converts to this, and any from a T to JSON to a Writer.
template <class T>
struct Reader {
  Reader() = default;
  template <class Read>
  Reader(Read read)
      : any([read = std::move(read)](const Node& node, void* value) {
          read(node, *static_cast<T*>(value));
        }) {}
  void operator()(const Node& node, T& value) const { any(node, &value); }

  decltype(AnyCodec::read) any;
};

template <class T>
struct Writer {
  Writer() = default;
  template <class Write>
  Writer(Write write)
      : any([write = std::move(write)](const void* value) -> Json {
          return write(*static_cast<const T*>(value));
        }) {}
  Json operator()(const T& value) const { return any(&value); }

  decltype(AnyCodec::write) any;
};

template <class T>
struct Codec {  // NOLINT(bugprone-exception-escape): it misreads the move of a Json
  // Changes only what the node states, so a partial object overrides another.
  Reader<T> read;
  Writer<T> write;
  Json schema;

  AnyCodec untyped() const { return {read.any, write.any, schema}; }
  static Codec typed(AnyCodec any) {
    Codec codec;
    codec.read.any = std::move(any.read);
    codec.write.any = std::move(any.write);
    codec.schema = std::move(any.schema);
    return codec;
  }
  T decode(const Node& node) const {
    T value{};
    read(node, value);
    return value;
  }
};

namespace codec {

inline constexpr double unbounded = std::numeric_limits<double>::max();

Codec<bool> flag();
Codec<std::string> text();
Codec<Json> anything();
Codec<int> integer(int lowest = 0, int highest = std::numeric_limits<int>::max());
Codec<double> number(double lowest = -unbounded, double highest = unbounded);
// A number strictly between the limits.
Codec<double> numberBetween(double above, double below);
// The index of one of `names`, whatever its letter case and separators.
Codec<size_t> oneOf(const std::vector<std::string>& names);
// The same, as the name in its standard spelling.
Codec<std::string> oneNameOf(const std::vector<std::string>& names);

template <Choice T>
Codec<T> choice() {
  const Codec<size_t> index = oneOf(choiceNames<T>());
  return {[index](const Node& node, T& value) { value = static_cast<T>(index.decode(node)); },
          [](const T& value) { return Json(nameOf(value)); }, index.schema};
}

inline Json eitherSchema(const Json& first, const Json& second) {
  return JsonObject{{"anyOf", JsonArray{first, second}}};
}

template <class T>
Codec<std::optional<T>> optional(const Codec<T>& inner) {
  return {[read = inner.read](const Node& node, std::optional<T>& value) {
            if (node.value().is_null()) return value.reset();
            read(node, value ? *value : value.emplace());
          },
          [write = inner.write](const std::optional<T>& value) {
            return value ? write(*value) : Json();
          },
          eitherSchema(inner.schema, JsonObject{{"type", "null"}})};
}

void checkLength(const Node& list, size_t fewest, size_t most);
Json listSchema(const Json& item, size_t fewest, size_t most);
inline constexpr size_t anyLength = std::numeric_limits<size_t>::max();

template <class T>
Codec<std::vector<T>> list(const Codec<T>& item, size_t fewest = 0, size_t most = anyLength) {
  return {[read = item.read, fewest, most](const Node& node, std::vector<T>& values) {
            checkLength(node, fewest, most);
            values.assign(node.array().size(), T{});
            for (size_t i = 0; i < values.size(); ++i) read(node.item(i), values[i]);
          },
          [write = item.write](const std::vector<T>& values) {
            JsonArray array;
            for (const T& value : values) array.push_back(write(value));
            return Json(std::move(array));
          },
          listSchema(item.schema, fewest, most)};
}

// An object whose keys are free, with text for each.
Codec<std::map<std::string, std::string>> dictionary();

// The same with any kind of value, in the file's order. A key that is stated replaces its value
// whole.
template <class T>
using Named = std::vector<std::pair<std::string, T>>;

template <class T>
Codec<Named<T>> named(const Codec<T>& item, size_t most) {
  return {[item, most](const Node& node, Named<T>& values) {
            if (node.object().size() > most)
              node.fail("it has over " + std::to_string(most) + " keys, which is the limit");
            for (const auto& member : node.object()) {
              auto entry = std::ranges::find(values, member.first, &Named<T>::value_type::first);
              if (entry == values.end()) entry = values.insert(entry, {member.first, T{}});
              entry->second = item.decode(node.member(member.first));
            }
          },
          [write = item.write](const Named<T>& values) {
            Json members = Json::object();
            for (const auto& [name, value] : values) members[name] = write(value);
            return members;
          },
          JsonObject{{"type", "object"}, {"additionalProperties", item.schema}}};
}

// A glm vector, as a list of exactly its length.
template <class Vector, class T>
Codec<Vector> vectorOf(const Codec<T>& item) {
  constexpr auto length = static_cast<size_t>(Vector::length());
  return {[item](const Node& node, Vector& vector) {
            checkLength(node, length, length);
            for (size_t i = 0; i < length; ++i)
              item.read(node.item(i), vector[static_cast<int>(i)]);
          },
          [](const Vector& vector) { return Json(JsonArray(&vector.x, &vector.x + length)); },
          listSchema(item.schema, length, length)};
}

// `inner`, followed by a check of the value as a whole.
template <class T, class Check>
Codec<T> checked(Codec<T> inner, Check check) {
  inner.read = [read = inner.read, check](const Node& node, T& value) {
    read(node, value);
    check(node, value);
  };
  return inner;
}

// One member of an object that is stored in a T.
template <class T>
struct Key {  // NOLINT(bugprone-exception-escape): it misreads the move of a Json
  std::string name;
  Codec<T> codec;
  bool required = false;
};

Json described(Json schema, std::string_view description);

// The codec of an object, from that of the member which `find` gives the address of.
AnyCodec ofMember(AnyCodec member, const std::function<void*(void*)>& find,
                  std::string_view description);

template <class T, class Member>
Key<T> key(std::string_view name, Member T::*member, const Codec<Member>& codec,
           std::string_view description = {}) {
  const auto find = [member](void* owner) -> void* { return &(static_cast<T*>(owner)->*member); };
  return {std::string(name), Codec<T>::typed(ofMember(codec.untyped(), find, description))};
}

// An entry of a map that is a member of T. It is not written if the map lacks it.
template <class T, class Map>
Key<T> entryKey(const std::string& name, Map T::*map, const std::string& entry,
                const Codec<typename Map::mapped_type>& codec) {
  return {name,
          {[=, read = codec.read](const Node& node, T& owner) {
             if (!node.value().is_null()) read(node, (owner.*map)[entry]);
           },
           [=, write = codec.write](const T& owner) {
             const auto found = (owner.*map).find(entry);
             return found == (owner.*map).end() ? Json() : write(found->second);
           },
           codec.schema}};
}

template <class T>
Key<T> required(Key<T> key) {
  key.required = true;
  return key;
}

// What people write is checked for typing errors. Stored records may gain keys in later releases.
enum class UnknownKeys { refuse, ignore };

struct AnyKey {  // NOLINT(bugprone-exception-escape): it misreads the move of a Json
  std::string name;
  AnyCodec codec;
  bool required;
};
AnyCodec anyObject(std::vector<AnyKey> keys, UnknownKeys unknown);

// Members whose value is null are not written.
template <class T>
Codec<T> object(const std::vector<Key<T>>& keys, UnknownKeys unknown = UnknownKeys::refuse) {
  std::vector<AnyKey> untyped;
  for (const Key<T>& key : keys) untyped.push_back({key.name, key.codec.untyped(), key.required});
  return Codec<T>::typed(anyObject(std::move(untyped), unknown));
}

template <class T>
Codec<T> record(const std::vector<Key<T>>& keys) {
  return object(keys, UnknownKeys::ignore);
}

}  // namespace codec
}  // namespace pyro
