#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace pyro {

// A JSON value that keeps its keys in order and never converts between types. It stands in front
// of nlohmann/json, whose header would otherwise dominate the build time.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;

  // Implicit, so that documents can be written as nested literals.
  Json();
  Json(bool value);
  Json(double value);
  Json(std::string value);
  Json(std::string_view value);
  Json(const char* value);
  Json(Array value);
  Json(Object value);
  template <std::integral T>
  Json(T value) : Json(static_cast<double>(value)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  template <class T>
  Json(const std::vector<T>& values) : Json(Array(values.begin(), values.end())) {}

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  bool isNull() const { return value_.index() == 0; }
  // The value if it has this type: bool, double, std::string, Array or Object.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&value_);
  }
  template <class T>
  T* as() {
    return std::get_if<T>(&value_);
  }

  const Json* find(std::string_view key) const;
  // The member `key`, or null.
  const Json& at(std::string_view key) const;
  // The member `key`, added if missing. A value that is no object becomes one.
  Json& operator[](std::string_view key);
  void erase(std::string_view key);

  // One line. Numbers that are not finite become null.
  std::string dump() const;
  // Indented, with a closing line end.
  std::string pretty() const;

  bool operator==(const Json& other) const;

 private:
  std::variant<std::monostate, bool, double, std::string, Array, Object> value_;
};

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
