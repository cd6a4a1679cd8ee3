#include "scenario/overrides.hpp"

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "scenario/codecs.hpp"
#include "scenario/paths.hpp"

namespace pyro {
namespace {

// JSON where the text is JSON; otherwise a list at commas, or a number, a flag or plain text.
Json parseValue(std::string_view typed) {
  const std::string_view text = trimmed(typed);
  if (text.find_first_of("[{\"") == 0) return parseEditedJson(text, fmt::format("--set {}", text));
  if (text.find(',') != std::string_view::npos) {
    Json::Array values;
    for (const std::string& part : split(text, ',')) values.push_back(parseValue(part));
    return values;
  }
  const std::string lower = lowercase(text);
  if (lower == "true" || lower == "false") return lower == "true";
  if (lower == "null") return {};
  double number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  const bool numeric =
      error == std::errc() && rest == text.end() && lower.find('n') == std::string::npos;
  return numeric ? Json(number) : Json(text);
}

struct Assignment {
  std::string key;
  Json value;
};

bool isSetting(const std::string& key) {
  return std::ranges::count(codec::namesOf(settingKeys()), key) > 0;
}

Assignment parseAssignment(const std::string& text) {
  const size_t equals = text.find('=');
  const std::string key(trimmed(std::string_view(text).substr(0, equals)));
  if (equals == std::string::npos || key.empty()) {
    throw InputError("--set {}: expected KEY=VALUE, such as precision=fp16", text);
  }
  const std::string typed = text.substr(equals + 1);
  if (key == "name" || key == "description") return {key, validUtf8(typed)};
  if (typed.find_first_of("[{\"") == std::string::npos) {
    if (key.ends_with("walls")) return {key, wallsCodec().write(parseWalls(typed))};
    if (key.ends_with("grids")) return {key, gridsCodec().write(parseGrids(typed))};
    if (key == "capture.steps" && parseValue(typed).as<double>()) {
      return {key, Json::Array{parseValue(typed)}};
    }
  }
  return {key, parseValue(typed)};
}

}  // namespace

void assign(Json& document, const std::string& assignment) {
  const auto [key, value] = parseAssignment(assignment);
  const std::string place = "--set " + key;
  if (const std::string path = dottedPath(key);
      isVariantPath(path) && (document.at("matrix").find(path) || isAxis(path, value))) {
    locate(document, "matrix", place)[path] = isAxis(path, value) ? value : Json::Array(1, value);
    return;
  }
  if (isSetting(key)) {
    const bool axis =
        document.at("matrix").find(key) || value.as<Json::Array>() || value.as<Json::Object>();
    locate(document, (axis ? "matrix." : "base.") + key, place) = value;
    return;
  }
  if (key.find_first_of(".[") == std::string::npos && !document.find(key)) {
    // The reader would suggest top-level keys only.
    const std::string hint = suggestion(key, codec::namesOf(settingKeys()));
    const std::vector<std::string> sections{
        "name",   "description", "grids",   "scene",   "render", "base",  "variants",
        "matrix", "exclude",     "measure", "capture", "claims", "ladder"};
    if (std::ranges::count(sections, key) == 0) {
      throw InputError("--set {}: unknown key{}; give a dotted path such as scene.dt, or one of {}",
                       key, hint, join(codec::namesOf(settingKeys())));
    }
  }
  locate(document, key, place) = value;
}

Settings parseSettings(const std::vector<std::string>& assignments) {
  Json values = Json::Object{};
  for (const std::string& assignment : assignments) {
    const auto [key, value] = parseAssignment(assignment);
    values[key.starts_with("base.") ? key.substr(5) : key] = value;
  }
  return settingsCodec().decode(Node(values, "--set"));
}

std::vector<Grid> parseGrids(const std::string& text) {
  Json::Array grids;
  for (const std::string& grid : split(replaceAll(lowercase(text), "\u00D7", "x"), ',')) {
    grids.push_back(parseValue(replaceAll(grid, "x", ",")));
  }
  const Json list = grids;
  const std::string source = "--grid " + text;
  return gridsCodec().decode(Node(list, source));
}

void replaceGrids(Json& document, const std::vector<Grid>& grids) {
  document["grids"] = gridsCodec().write(grids);
  if (!document.at("variants").as<Json::Array>()) return;
  for (Json& variant : *document["variants"].as<Json::Array>()) variant.erase("grids");
}

Walls parseWalls(const std::string& text) {
  const std::string word = lowercase(trimmed(text));
  const Json value = word == "all" || word == "none" ? Json(word) : Json(split(text, ','));
  const std::string source = "walls " + text;
  return wallsCodec().decode(Node(value, source));
}

}  // namespace pyro
