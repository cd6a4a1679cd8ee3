#include "custom/compile_options.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "custom/steps.hpp"

namespace pyro::custom {
namespace {

// Returns whether it has defined anything.
bool addDefines(const Node& owner, Parameters& parameters, shader::Defines& defines) {
  if (!owner.has("defines")) return false;
  const Node stated = owner.member("defines");
  bool hasAny = false;
  for (const auto& [name, unused] : stated.object()) {
    const std::optional<std::string> text = parameters.defineOf(stated.member(name));
    defines.erase(name.substr(0, name.find('(')));
    defines.erase(name);
    if (text) defines[name] = *text;
    hasAny = hasAny || text;
  }
  return hasAny;
}

// What the command would not get must not be left out in silence.
void checkCommand(const Node& command, bool statesDefines, shader::CompileOptions& options) {
  const auto has = [&](const char* word) { return std::ranges::count(options.compiler, word) > 0; };
  if (join(options.compiler).find("{output}") == std::string::npos)
    command.fail("it needs {output}, the file to write the SPIR-V to");
  if (statesDefines && !has("{defines}"))
    command.fail("it needs {defines} as a word of its own, since there are `defines`");
  if (!options.includeFolders.empty() && !has("{includes}"))
    command.fail("it needs {includes} as a word of its own, since there is `include`");
  if (!options.preamble.empty())
    command.fail(
        "it gets the source as it is, so it cannot have a `preamble`; use an option of its own");
  if (!has("{defines}")) options.defines.clear();
}

}  // namespace

shader::UserKernel kernelOf(const Node& dispatch, const Node& workload, Parameters& parameters) {
  shader::UserKernel kernel{.source = textAt(dispatch, "source").value_or(""),
                            .entry = textAt(dispatch, "entry").value_or("")};
  shader::CompileOptions& options = kernel.options;
  options.language = shader::languageOf(kernel.source);
  // What the workload says of compiling is not for a file that is compiled already.
  const auto ownerOf = [&](std::string_view key) -> const Node& {
    return dispatch.has(key) || (options.language == shader::Language::spirv && key != "robust")
               ? dispatch
               : workload;
  };
  if (const Node& owner = ownerOf("language"); owner.has("language"))
    options.language = codec::choice<shader::Language>().decode(owner.member("language"));
  if (const Node& owner = ownerOf("robust"); owner.has("robust"))
    options.robust = parameters.valueOf(owner.member("robust")) != 0;
  options.preamble = textAt(ownerOf("preamble"), "preamble").value_or("");
  options.defines = parameters.defines();
  const bool workloadDefines = addDefines(workload, parameters, options.defines);
  const bool statesDefines = addDefines(dispatch, parameters, options.defines) || workloadDefines;
  for (const Node* owner : {&dispatch, &workload}) {
    for (const Json& folder : owner->member("include").value())
      options.includeFolders.push_back(folder.get<std::string>());
  }
  const Node command = ownerOf("compiler").member("compiler");
  for (const Json& word : command.value()) options.compiler.push_back(word.get<std::string>());
  if (!options.compiler.empty()) checkCommand(command, statesDefines, options);
  if (options.compiler.empty() && !options.language)
    dispatch.member("source").fail(
        fmt::format("{}: {}", kernel.source, shader::whyNoShader(kernel.source)));
  kernel.tag = hashText(oneLine(JsonArray{
      kernel.source, kernel.entry, options.defines, options.includeFolders, options.preamble,
      options.language ? nameOf(*options.language) : "", options.compiler, options.robust}));
  return kernel;
}

}  // namespace pyro::custom
