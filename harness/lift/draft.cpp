#include "lift/draft.hpp"

#include "custom/check/dataflow.hpp"
#include "custom/workload.hpp"
#include "lift/definition.hpp"
#include "scenario/document.hpp"
#include "shader/decompile.hpp"

namespace pyro::lift {
namespace {

constexpr const char* scenarioFile = "scenario.json";

bool isZeros(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

}  // namespace

std::shared_ptr<const WorkloadInfo> findLiftedWorkload(const Json& document) {
  return custom::workloadFor(document);
}

Draft::Draft(const std::string& name, const std::vector<Dispatch>& dispatches, const Memory& memory,
             Start start, Progress& progress) {
  Json document = JsonObject{{"name", name}, {"workload", definitionOf(dispatches, memory)}};
  writeShaders(dispatches);
  load(document);
  shader::SourceFolder sources(folder_.path());
  shaders_[""] =
      shader::loadUserKernels(sources, workloadOf(scenario_).userKernelsOf(scenario_), progress);
  addContents(memory, start, document["workload"]);
  load(document);
  write(scenarioFile, indented(document));
}

std::string Draft::write(const std::string& name, std::string_view bytes) {
  if (files_.insert(name).second) writeFile(folder_.path() / name, bytes);
  return name;
}

void Draft::writeShaders(const std::vector<Dispatch>& dispatches) {
  for (const Dispatch& each : dispatches) {
    const std::string stem = fileStemOf(each);
    if (files_.contains(stem + ".spv")) continue;
    write(stem + ".spv", asChars(std::as_bytes(std::span(each.module.code))));
    if (const auto source = shader::decompile(each.module)) write(stem + ".comp", *source);
  }
}

void Draft::load(const Json& document) {
  scenario_ = readScenario(Node(document, scenarioFile), findLiftedWorkload);
  scenario_.folder = folder_.path();
}

void Draft::addContents(const Memory& memory, Start start, Json& definition) {
  const shader::Library library(shaders_);
  const custom::Wiring wiring(custom::planOf(expandCases(scenario_).front(), scenario_), library);
  const custom::Dataflow flow(wiring);
  Json expect = Json::object();
  for (const Region& region : memory.regions) {
    const auto isCleared = [&](const Region::Level& level) {
      return start != Start::asFound && flow.writes(level.name) &&
             !flow.updatesInPlace(level.name) && !isZeros(level.before);
    };
    const bool hasContents = std::ranges::any_of(region.levels, [&](const Region::Level& each) {
      return !isCleared(each) && !isZeros(each.before);
    });
    JsonArray files;
    for (const Region::Level& level : region.levels) {
      const auto& [name, before, after] = level;
      hasCleared_ = hasCleared_ || isCleared(level);
      if (hasContents)
        files.emplace_back(
            write(name + ".bin", isCleared(level) ? std::string(before.size(), '\0') : before));
      if (!flow.isResult(name) && !flow.modifies(name)) continue;
      expect[name]["file"] = write(name + ".expected.bin", after);
      isProbed_ =
          isProbed_ || (start == Start::probed && flow.updatesInPlace(name) && !isZeros(before));
      if (!isCleared(level)) continue;
      clearedOutputs_[name] = (folder_.path() / (name + ".found")).string();
      writeFile(clearedOutputs_[name], before);
    }
    if (hasContents)
      definition["resources"][region.name]["from"] =
          files.size() == 1 ? files.front() : Json(files);
  }
  // With real data, a kernel may well leave one of its outputs as it was.
  for (Json& output : expect) {
    if (expect.size() > 1) output["may_stay"] = true;
  }
  definition["expect"] = expect;
}

void Draft::copyTo(const Path& folder) const {
  // A workload that has its scenario is whole.
  for (const std::string& file : files_) {
    if (file != scenarioFile) writeFile(folder / file, readFile(folder_.path() / file));
  }
  writeFile(folder / scenarioFile, readFile(folder_.path() / scenarioFile));
}

}  // namespace pyro::lift
