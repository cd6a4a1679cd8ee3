#include "application/definition.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "scenario/codecs.hpp"
#include "scenario/parameters.hpp"

namespace pyro::application {
namespace {

using namespace codec;

struct Definition {
  std::vector<std::string> command;
  std::optional<std::string> folder;
  Environment environment;
  Named<Json> parameters;
  std::vector<std::string> outputs;
  double timeout = 600;
};

void refuseNul(const Node& node, const std::string& text) {
  if (text.find('\0') != std::string::npos) node.refuse("text without a NUL character");
}

Codec<std::vector<std::string>> commandCodec() {
  constexpr size_t mostWords = 1000;
  Codec<std::vector<std::string>> words = list(checked(text(), refuseNul), 1, mostWords);
  words.read = [read = words.read](const Node& node, std::vector<std::string>& value) {
    if (node.value().is_string())
      node.refuse(R"(a list of words, such as ["./game", "--fast"]; no shell reads them)");
    read(node, value);
  };
  return words;
}

Codec<Environment> environmentCodec() {
  return checked(dictionary(), [](const Node& node, const Environment& variables) {
    for (const auto& [name, value] : variables) {
      if (name.empty() || name.find('=') != std::string::npos)
        node.member(name).fail("the name of a variable is not empty, and has no =");
      refuseNul(node.member(name), name + value);
    }
  });
}

const Codec<Definition>& definitionCodec() {
  constexpr size_t mostOutputs = 64;
  static const Codec<Definition> definition = checked(
      object<Definition>({
          key("command", &Definition::command, commandCodec(),
              "The program and its arguments. No shell reads them."),
          key("folder", &Definition::folder, optional(pathCodec()),
              "Where it runs. By default, in the scenario's folder."),
          key("environment", &Definition::environment, environmentCodec(),
              "Variables to add to its environment."),
          key("parameters", &Definition::parameters, parametersCodec(parameterCodec()),
              "Each takes the place of {NAME} in the command, the environment and the outputs."),
          key("outputs", &Definition::outputs, list(pathCodec(), 0, mostOutputs),
              "Files that it writes, which are compared between variants and between runs."),
          key("timeout", &Definition::timeout, number(0.1, 1e6),
              "After so many seconds it counts as hung."),
      }),
      [](const Node& node, Definition& value) {
        if (value.command.empty()) node.member("command").fail("this key is required, and missing");
        // A scenario that is written elsewhere must then say where its folder is.
        value.folder = value.folder.value_or(".");
      });
  return definition;
}

// Other braces stay as they are, and so do those within a parameter's own text.
std::string filledIn(const std::string& text, const Json& settings) {
  std::string filled;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t end = text[at] == '{' ? text.find('}', at) : std::string::npos;
    const std::string name = end == std::string::npos ? "" : text.substr(at + 1, end - at - 1);
    filled += settings.contains(name) ? textOf(settings[name]) : text.substr(at, 1);
    if (settings.contains(name)) at = end;
  }
  return filled;
}

}  // namespace

Codec<Json> parameterCodec() {
  Codec<Json> codec = checked(anything(), [](const Node& node, const Json& value) {
    if (value.is_structured() || value.is_null()) node.refuse("a number, a flag or text");
    refuseNul(node, textOf(value));
  });
  codec.schema = JsonObject{{"type", JsonArray{"number", "string", "boolean"}}};
  return codec;
}

std::string textOf(const Json& parameter) {
  if (parameter.is_boolean()) return parameter == true ? "1" : "0";
  return parameter.is_string() ? parameter.get<std::string>() : oneLine(parameter);
}

SectionOption definitionOption() {
  const Codec<Definition>& codec = definitionCodec();
  Option option = optionOf(sectionName, codec);
  option.standard.erase("command");
  // The default has no command, so it cannot be read as a definition.
  option.read = [read = option.read](const Node& node, const Json& before) {
    return read(node, before.contains("command") ? before : Json());
  };
  return {option, SectionOption::Override::keepsState,
          [](const Json& value, const Json& /*before*/) { return value; }};
}

Invocation invocationOf(const Case& subject, const Scenario& scenario) {
  Definition stated =
      definitionCodec().decode(Node(sectionOf(subject, scenario, sectionName), sectionName));
  for (std::string& word : stated.command) word = filledIn(word, subject.settings);
  Named<std::string> outputs;
  for (const std::string& path : stated.outputs)
    outputs.emplace_back(path, filledIn(path, subject.settings));
  for (auto& [name, value] : stated.environment) value = filledIn(value, subject.settings);
  return {stated.command, scenario.folder / stated.folder.value_or("."), stated.environment,
          outputs, stated.timeout};
}

void requireParametersUsed(const Node& document, const Scenario& scenario) {
  for (const Option& parameter : scenario.workload->settings) {
    const auto usesIt = [&](const Variant& variant) {
      Json own = sectionOf(variant, scenario, sectionName);
      return oneLine(JsonArray{own["command"], own["environment"], own["outputs"]})
                 .find("{" + parameter.name + "}") != std::string::npos;
    };
    if (!scenario.variants.empty() && std::ranges::none_of(scenario.variants, usesIt))
      document.member(sectionName)
          .member("parameters")
          .member(parameter.name)
          .fail(fmt::format("{{{}}} stands nowhere in the command, the environment or the outputs",
                            parameter.name));
  }
}

}  // namespace pyro::application
