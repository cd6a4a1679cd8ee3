#pragma once

#include "gpu/device_info.hpp"
#include "scenario/scenario.hpp"
#include "shader/sources.hpp"

namespace pyro::cli {

// Reads and compiles the user's shaders: those of --shaders, and those that a scenario names.
class ShaderLoader {
 public:
  // Before load(). The scenario's sources then come from the copies in this run's folder.
  void takeCopiesOf(const Path& run);
  // Before load(). Replacements of the built-in kernels then keep their line information.
  void keepLines() { keepsLines_ = true; }
  // Either may be missing. What an earlier call loaded is not read again.
  const shader::UserFiles& load(const std::string& folder, const Scenario* scenario);
  void keepCopiesIn(const Path& run) const;
  std::vector<Path> filesRead() const;
  // See SourceFolder::textOf().
  std::optional<std::string> textOf(const std::string& name) const;
  std::set<Path> pathsOfCompilers() const {
    return ofScenario_ ? ofScenario_->pathsOfCompilers() : std::set<Path>();
  }

 private:
  std::optional<shader::SourceFolder> ofFlag_;
  std::optional<shader::SourceFolder> ofScenario_;
  shader::UserFiles shaders_;
  bool keepsLines_ = false;
};

}  // namespace pyro::cli
