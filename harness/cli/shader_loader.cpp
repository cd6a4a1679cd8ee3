#include "cli/shader_loader.hpp"

#include "cli/console.hpp"
#include "record/folder.hpp"
#include "workload/workload.hpp"

namespace pyro::cli {

void ShaderLoader::takeCopiesOf(const Path& run) {
  ofScenario_.emplace(sourcesPath(run) / "scenario", true);
}

const gpu::UserShaders& ShaderLoader::load(const std::string& folder, const Scenario* scenario) {
  ConsoleProgress progress;
  if (!folder.empty() && !ofFlag_)
    shaders_[""] = loadReplacements(ofFlag_.emplace(folder), ".", progress);
  if (!scenario) return shaders_;

  const Workload& workload = workloadOf(*scenario);
  workload.checkInputFiles(*scenario);
  SourceFolder& sources = ofScenario_ ? *ofScenario_ : ofScenario_.emplace(scenario->folder);
  for (const std::string& own : workload.shaderFoldersOf(*scenario))
    shaders_[own] = loadReplacements(sources, own, progress);
  if (const std::vector<OwnKernel> kernels = workload.ownKernelsOf(*scenario); !kernels.empty())
    shaders_[""].merge(loadOwnKernels(sources, kernels, progress));
  if (shaders_.empty()) return shaders_;

  // Scripts rely on prebuilt SPIR-V that does not fit failing only the cases that run it.
  gpu::UserShaders checked = shaders_;
  for (auto& [name, files] : checked)
    std::erase_if(files, [](const auto& file) { return file.second.isPrebuilt; });
  workload.checkBindings(*scenario, gpu::ShaderLibrary(checked));
  return shaders_;
}

std::vector<Path> ShaderLoader::filesRead() const {
  std::vector<Path> files;
  if (ofFlag_) files = ofFlag_->filesRead();
  if (ofScenario_) std::ranges::move(ofScenario_->filesRead(), std::back_inserter(files));
  return files;
}

void ShaderLoader::keepCopiesIn(const Path& run) const {
  if (ofFlag_) ofFlag_->copyTo(sourcesPath(run) / "shaders");
  if (ofScenario_) ofScenario_->copyTo(sourcesPath(run) / "scenario");
}

}  // namespace pyro::cli
