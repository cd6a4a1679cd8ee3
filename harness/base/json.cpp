#include "base/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace pyro {
namespace {

void writeString(std::string_view text, std::string& out) {
  out += '"';
  for (const char letter : validUtf8(text)) {
    if (static_cast<unsigned char>(letter) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') out += '\\';
    out += letter;
  }
  out += '"';
}

bool isContainer(const Json& value) {
  return value.as<Json::Array>() != nullptr || value.as<Json::Object>() != nullptr;
}

// `indent` is the line start of the value's own level, or empty for one line.
void write(const Json& value, const std::string& indent, std::string& out) {
  const std::string inner = indent.empty() ? indent : indent + "  ";
  if (const auto* flag = value.as<bool>()) {
    out += *flag ? "true" : "false";
  } else if (const auto* number = value.as<double>(); number && std::isfinite(*number)) {
    out += fmt::format("{}", *number);
  } else if (const auto* text = value.as<std::string>()) {
    writeString(*text, out);
  } else if (const auto* array = value.as<Json::Array>()) {
    const bool flat = std::ranges::none_of(*array, isContainer);
    out += '[';
    for (const Json& item : *array) {
      if (&item != array->data()) out += flat && !indent.empty() ? ", " : ",";
      if (!flat) out += inner;
      write(item, inner, out);
    }
    out += (flat ? "" : indent) + "]";
  } else if (const auto* object = value.as<Json::Object>()) {
    out += '{';
    for (const auto& member : *object) {
      out += (&member == object->data() ? "" : ",") + inner;
      writeString(member.first, out);
      out += indent.empty() ? ":" : ": ";
      write(member.second, inner, out);
    }
    out += (object->empty() ? "" : indent) + "}";
  } else {
    out += "null";
  }
}

}  // namespace

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(Array value) : value_(std::move(value)) {}
Json::Json(Object value) : value_(std::move(value)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

bool Json::operator==(const Json& other) const {
  return value_ == other.value_;
}

const Json* Json::find(std::string_view key) const {
  if (const auto* object = as<Object>()) {
    for (const auto& [name, value] : *object) {
      if (name == key) return &value;
    }
  }
  return nullptr;
}

const Json& Json::at(std::string_view key) const {
  static const Json null;
  const Json* member = find(key);
  return member ? *member : null;
}

Json& Json::operator[](std::string_view key) {
  if (!as<Object>()) value_ = Object{};
  auto& object = std::get<Object>(value_);
  for (auto& [name, value] : object) {
    if (name == key) return value;
  }
  return object.emplace_back(key, Json()).second;
}

void Json::erase(std::string_view key) {
  if (auto* object = as<Object>()) {
    std::erase_if(*object, [&](const auto& member) { return member.first == key; });
  }
}

std::string Json::dump() const {
  std::string out;
  write(*this, "", out);
  return out;
}

std::string Json::pretty() const {
  std::string out;
  write(*this, "\n", out);
  return out + "\n";
}

Json withoutDefaults(const Json& value, const Json& defaults) {
  const auto* object = value.as<Json::Object>();
  if (!object) return value;
  Json::Object kept;
  for (const auto& [key, member] : *object) {
    if (!defaults.find(key) || member != defaults.at(key))
      kept.emplace_back(key, withoutDefaults(member, defaults.at(key)));
  }
  return kept;
}

std::vector<std::string> differences(const Json& before, const Json& after,
                                     const std::string& path) {
  if (before == after) return {};
  std::vector<std::string> found;
  const auto descend = [&](const Json& from, const Json& to, const std::string& inner) {
    for (std::string& line : differences(from, to, inner)) found.push_back(std::move(line));
  };
  const auto* oldItems = before.as<Json::Array>();
  const auto* newItems = after.as<Json::Array>();
  if (before.as<Json::Object>() && after.as<Json::Object>()) {
    const std::string prefix = path.empty() ? path : path + ".";
    for (const auto& [key, value] : *before.as<Json::Object>()) {
      descend(value, after.at(key), prefix + key);
    }
    for (const auto& [key, value] : *after.as<Json::Object>()) {
      if (!before.find(key)) descend({}, value, prefix + key);
    }
  } else if (oldItems && newItems && oldItems->size() == newItems->size() &&
             isContainer(oldItems->front())) {
    for (size_t i = 0; i < oldItems->size(); ++i) {
      descend((*oldItems)[i], (*newItems)[i], fmt::format("{}[{}]", path, i));
    }
  } else {
    found.push_back(fmt::format("{}: {} -> {}", path, utf8Prefix(before.dump(), 60),
                                utf8Prefix(after.dump(), 60)));
  }
  return found;
}

}  // namespace pyro
