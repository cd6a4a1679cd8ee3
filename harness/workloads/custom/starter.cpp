#include "custom/starter.hpp"

#include <regex>

#include "base/command.hpp"
#include "base/error.hpp"
#include "base/npy.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "custom/codecs.hpp"
#include "custom/compile_options.hpp"
#include "custom/guesses.hpp"
#include "custom/workload.hpp"
#include "record/folder.hpp"
#include "scenario/paths.hpp"
#include "shader/unity.hpp"

namespace pyro::custom {
namespace {

// "#ifndef TILE", and on the next line "#define TILE 16".
void addDefaults(const std::string& text, Json& parameters) {
  static const std::regex guarded(
      R"(\s*#\s*ifndef\s+(\w+)\s*\n\s*#\s*define\s+\1\s+(-?(0|[1-9]\d*)(\.\d+)?)\s*(//.*)?)");
  constexpr size_t longest = 500;
  const std::vector<std::string> lines = split(text, '\n');
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::string pair = lines[i - 1] + "\n" + lines[i];
    std::smatch match;
    if (pair.size() < longest && std::regex_match(pair, match, guarded))
      parameters.emplace(match[1].str(), parseJson(match[2].str(), "#define"));
  }
}

// The kernels that Unity's pragmas name, or else each function that has [numthreads].
std::vector<std::string> hlslEntriesIn(const std::string& text) {
  static const std::regex function(
      R"(\n[ \t]{0,99}\[ ?numthreads[^\]]{0,200}\][^;{]{0,400}?\bvoid\s{1,99}(\w{1,200}))",
      std::regex::icase);
  std::vector<std::string> entries;
  for (const auto& kernel : shader::unityKernelsIn(text)) entries.push_back(kernel.first);
  if (!entries.empty()) return entries;
  const std::string lines = "\n" + text;
  for (std::sregex_iterator each(lines.begin(), lines.end(), function), end; each != end; ++each) {
    if (std::ranges::count(entries, each->str(1)) == 0) entries.push_back(each->str(1));
  }
  return entries;
}

std::vector<std::string> entriesOf(const shader::UserKernel& kernel, const shader::Sources& sources,
                                   shader::SourceFolder& folder) {
  std::vector<std::string> entries;
  if (kernel.options.language == shader::Language::hlsl)
    entries = hlslEntriesIn(sources.files.at(sources.main).text);
  if (kernel.options.language == shader::Language::spirv)
    entries = shader::entryPointsOf(shader::wordsIn(kernel.source, folder.read(kernel.source)));
  return entries.empty() || entries == std::vector<std::string>{"main"}
             ? std::vector<std::string>(1)
             : entries;
}

shader::Interface interfaceOf(shader::UserKernel kernel, shader::SourceFolder& folder,
                              Progress& progress) {
  kernel.name = "starter";
  try {
    const shader::File file = shader::loadUserKernels(folder, {kernel}, progress).begin()->second;
    return shader::parseModule(kernel.source, file.bytes, file.entry).interface;
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    if (message.find("undeclared identifier") == std::string::npos &&
        message.find("unknown variable") == std::string::npos)
      throw;
    throw InputError("{}\nif that is a define which it expects, give it as --set NAME=VALUE",
                     message);
  }
}

// Says which outputs have one value throughout.
std::vector<std::string> constantOutputsIn(const Path& folder) {
  std::vector<std::string> found;
  std::error_code missing;
  for (const auto& file : std::filesystem::directory_iterator(folder, missing)) {
    const std::vector<double> values = parseNpy(readFile(file), file.path().string()).values;
    const auto isSame = [&](double each) {
      return each == values.front() || (std::isnan(each) && std::isnan(values.front()));
    };
    if (values.size() > 1 && std::ranges::all_of(values, isSame))
      found.push_back(
          fmt::format("{} is {} throughout", file.path().stem().string(), values.front()));
  }
  std::ranges::sort(found);
  return found;
}

struct Trial {
  std::vector<std::string> findings;
  bool hasFailed = false;
};

Trial trialOf(Json scenario) {
  for (const auto& [name, value] : scenario["workload"]["parameters"].items()) {
    for (size_t axes = 0; axes < sideNames.size(); ++axes) {
      if (name.substr(0, name.find('_')) == sideNames[axes]) value = std::array{4096, 64, 16}[axes];
    }
  }
  scenario["measure"] = JsonObject{{"steps", 1}, {"rounds", 1}};
  scenario["capture"] = JsonObject{{"fields", true}};
  const TemporaryFolder trial;
  moveFilePaths(scenario, "", *workloadFor(scenario), ".", trial.path());
  writeFile(trial.path() / "trial.json", indented(scenario));
  const CommandResult result = runCommand({ownProgram(), "run", trial.path() / "trial.json",
                                           "--out", trial.path() / "run", "--hang-timeout", "10"},
                                          {.patienceSeconds = 60});
  std::vector<std::string> findings;
  for (const std::string& each : constantOutputsIn(trial.path() / "run/fields/default"))
    findings.push_back(
        fmt::format("in a small trial, the output {}, so a size or a value may be wrong", each));
  if (!pathExists(trial.path() / "run/summary.csv")) {
    const std::vector<std::string> lines = split(trimmed(validUtf8(result.output)), '\n');
    return {{"it could not be tried: " +
             (result.output.empty() ? "the run " + result.failure : lines.back())}};
  }
  const CaseRecord only = loadRun(trial.path() / "run", workloadFor).cases.front();
  if (only.capture && only.failedCheck())
    findings.push_back("in a small trial, " + only.capture->checkFault);
  if (only.status() != Status::ok)
    findings.push_back(fmt::format("a small trial has {}: {}",
                                   only.status() == Status::skipped ? "been skipped" : "failed",
                                   only.reason()));
  return {findings, only.status() == Status::failed};
}

}  // namespace

Json starterScenario(const StarterRequest& request, Progress& progress) {
  const auto optionsCodec = codec::object(compileKeys());
  Json workload = optionsCodec.write(optionsCodec.decode(Node(request.options, "--from")));
  workload["parameters"] = request.parameters;
  workload["resources"] = Json::object();
  workload["dispatches"] = Json::array();
  const auto kernelFor = [&](const Json& dispatch) {
    Parameters given(Node(workload["parameters"], "--set"));
    return kernelOf(Node(dispatch, "--from"), Node(workload, "--from"), given);
  };
  const Json plain = JsonObject{{"source", request.shader.string()}};
  const shader::UserKernel kernel = kernelFor(plain);
  shader::SourceFolder folder("");
  const shader::Sources sources =
      kernel.options.language == shader::Language::spirv
          ? shader::Sources()
          : shader::gatherUserSources(folder, kernel.source, kernel.options.includeFolders,
                                      kernel.options.preamble);
  for (const auto& [name, file] : sources.files) {
    if (!file.isBuiltIn) addDefaults(file.text, workload["parameters"]);
  }
  for (const auto& given : memberOf(request.options, "defines").items())
    workload["parameters"].erase(given.key());
  for (const std::string& entry :
       request.entries.empty() ? entriesOf(kernel, sources, folder) : request.entries) {
    Json dispatch = plain;
    if (!entry.empty()) dispatch["entry"] = entry;
    addGuessedDispatch(dispatch, interfaceOf(kernelFor(dispatch), folder, progress), sources,
                       workload);
  }
  return JsonObject{
      {"name", request.shader.stem().string()}, {"workload", workload}, {"matrix", Json::object()}};
}

std::vector<std::string> tryStarter(Json& scenario) {
  Trial trial = trialOf(scenario);
  if (!trial.hasFailed) return trial.findings;
  Json robust = scenario;
  robust["workload"]["robust"] = true;
  Trial second = trialOf(robust);
  if (second.hasFailed) return trial.findings;
  scenario = robust;
  second.findings.emplace_back(
      "with these sizes the shader reaches past a buffer's end and crashes, so the scenario is "
      "`robust`; correct them");
  return second.findings;
}

}  // namespace pyro::custom
