#include "cli/shader_loader.hpp"

#include "cli/console.hpp"
#include "record/folder.hpp"
#include "workload/workload.hpp"

namespace pyro::cli {

void ShaderLoader::takeCopiesOf(const Path& run) {
  ofScenario_.emplace(sourcesPath(run) / "scenario", true);
}

const shader::UserFiles& ShaderLoader::load(const std::string& folder, const Scenario* scenario) {
  ConsoleProgress progress;
  if (!folder.empty() && !ofFlag_)
    shaders_[""] = shader::loadReplacements(ofFlag_.emplace(folder), ".", progress, keepsLines_);
  if (!scenario) return shaders_;

  const Workload& workload = workloadOf(*scenario);
  workload.checkInputFiles(*scenario);
  shader::SourceFolder& sources =
      ofScenario_ ? *ofScenario_ : ofScenario_.emplace(scenario->folder);
  for (const std::string& own : workload.shaderFoldersOf(*scenario))
    shaders_[own] = shader::loadReplacements(sources, own, progress, keepsLines_);
  if (const std::vector<shader::UserKernel> kernels = workload.userKernelsOf(*scenario);
      !kernels.empty())
    shaders_[""].merge(shader::loadUserKernels(sources, kernels, progress));
  if (shaders_.empty()) return shaders_;

  // Scripts rely on prebuilt SPIR-V that does not fit failing only the cases that run it.
  shader::UserFiles checked = shaders_;
  for (auto& [name, files] : checked)
    std::erase_if(files, [](const auto& file) { return file.second.isPrebuilt; });
  workload.checkBindings(*scenario, shader::Library(checked));
  return shaders_;
}

std::vector<Path> ShaderLoader::filesRead() const {
  std::vector<Path> files;
  if (ofFlag_) files = ofFlag_->filesRead();
  if (ofScenario_) std::ranges::move(ofScenario_->filesRead(), std::back_inserter(files));
  return files;
}

std::optional<std::string> ShaderLoader::textOf(const std::string& name) const {
  const std::optional<std::string> text = ofFlag_ ? ofFlag_->textOf(name) : std::nullopt;
  return text || !ofScenario_ ? text : ofScenario_->textOf(name);
}

void ShaderLoader::keepCopiesIn(const Path& run) const {
  if (ofFlag_) ofFlag_->copyTo(sourcesPath(run) / "shaders");
  if (ofScenario_) ofScenario_->copyTo(sourcesPath(run) / "scenario");
}

}  // namespace pyro::cli
