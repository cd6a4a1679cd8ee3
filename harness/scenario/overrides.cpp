#include "scenario/overrides.hpp"

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "scenario/codecs.hpp"
#include "scenario/document.hpp"
#include "scenario/paths.hpp"

namespace pyro {
namespace {

// JSON where the text is JSON; otherwise a list at commas, or a number, a flag or plain text.
Json parseValue(std::string_view typed) {
  const std::string_view text = trimmed(typed);
  if (text.find_first_of("[{\"") == 0) return parseEditedJson(text, fmt::format("--set {}", text));
  if (text.find(',') != std::string_view::npos) {
    JsonArray values;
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

Assignment parseAssignment(const std::string& text, const WorkloadInfo& workload) {
  const size_t equals = text.find('=');
  const std::string key(trimmed(std::string_view(text).substr(0, equals)));
  if (equals == std::string::npos || key.empty()) {
    throw InputError("--set {}: expected KEY=VALUE, such as precision=fp16", text);
  }
  const std::string typed = text.substr(equals + 1);
  if (key == "name" || key == "description") return {key, validUtf8(typed)};
  if (typed.find_first_of("[{\"") == std::string::npos) {
    if (const auto own = workload.parseTyped(key, typed)) return {key, *own};
    if (key.ends_with("grids")) return {key, gridsCodec().write(parseGrids(typed))};
    if ((key == "capture.steps" && parseValue(typed).is_number()) ||
        (key == "capture.formats" && parseValue(typed).is_string())) {
      return {key, JsonArray{parseValue(typed)}};
    }
  }
  return {key, parseValue(typed)};
}

}  // namespace

void assign(Json& document, const std::string& assignment, const WorkloadInfo& workload,
            const Path& folder) {
  Assignment typed = parseAssignment(assignment, workload);
  moveFilePaths(typed.value, typed.key, workload, {}, folder);
  const auto& [key, value] = typed;
  const std::string place = "--set " + key;
  const Json& matrix = memberOf(document, "matrix");
  if (const std::string path = dottedPath(key); workload.sectionOfPath(path)) {
    if (const bool several = isAxis(path, value, workload); several || matrix.contains(path)) {
      if (const Node root(document, place); !matrix.is_null()) root.member("matrix").object();
      document["matrix"][path] = several ? value : Json(JsonArray(1, value));
      return;
    }
  }
  if (findNamed(workload.settings, key)) {
    const bool axis = matrix.contains(key) || value.is_structured();
    locate(document, (axis ? "matrix." : "base.") + key, place) = value;
    return;
  }
  if (key.find_first_of(".[") == std::string::npos && !document.contains(key) &&
      !scenarioSchema(workload)["properties"].contains(key)) {
    // The reader would suggest top-level keys only.
    const std::vector<std::string> names = workload.settingNames();
    throw InputError(
        "--set {}: unknown key{}; give a dotted path such as measure.steps, or one of {}", key,
        suggestion(key, names), join(names));
  }
  locate(document, key, place) = value;
}

Json parseSettings(const std::vector<std::string>& assignments, const WorkloadInfo& workload) {
  Json values = JsonObject{};
  for (const std::string& assignment : assignments) {
    const auto [key, value] = parseAssignment(assignment, workload);
    values[key.starts_with("base.") ? key.substr(5) : key] = value;
  }
  return values;
}

std::vector<Grid> parseGrids(const std::string& text) {
  JsonArray grids;
  for (const std::string& grid : split(replaceAll(lowercase(text), "\u00D7", "x"), ',')) {
    grids.push_back(parseValue(replaceAll(grid, "x", ",")));
  }
  const Json list = grids;
  const std::string source = "--grid " + text;
  return gridsCodec().decode(Node(list, source));
}

void replaceGrids(Json& document, const std::vector<Grid>& grids) {
  document["grids"] = gridsCodec().write(grids);
  if (!memberOf(document, "variants").is_array()) return;
  for (Json& variant : document["variants"]) {
    if (variant.is_object()) variant.erase("grids");
  }
}

}  // namespace pyro
