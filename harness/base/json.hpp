#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pyro {

// Keys keep their order. Beware that Json{x} is a list that holds x.
using Json = nlohmann::ordered_json;
using JsonArray = Json::array_t;
using JsonObject = Json::object_t;

// The member `key`, or null if there is none or the value is no object.
const Json& memberOf(const Json& value, std::string_view key);

// Both write a whole number without a point, and one that is not finite as null.
std::string oneLine(Json value);
// With a closing line end.
std::string indented(Json value);

// `value` without the members, at any depth, that equal those of `defaults`.
Json withoutDefaults(const Json& value, const Json& defaults);
// Where two documents differ, as "path: old -> new".
std::vector<std::string> differences(const Json& before, const Json& after,
                                     const std::string& path = "");

inline constexpr size_t maxJsonDepth = 32;

// Strict JSON. Errors name `source`, with the line and column.
Json parseJson(std::string_view text, std::string_view source);
// JSON as people save it: with comments, trailing commas, a byte order mark or in UTF-16.
Json parseEditedJson(std::string_view bytes, std::string_view source);

}  // namespace pyro

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  // NOLINTNEXTLINE(readability-identifier-naming): the library looks for this name.
  static void to_json(pyro::Json& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
};
