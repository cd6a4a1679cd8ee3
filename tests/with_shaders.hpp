#pragma once

#include <gmock/gmock.h>

#include "errors.hpp"
#include "record/folder.hpp"
#include "shader/loading.hpp"

namespace pyro {

// For tests that compile shaders of their own, in a folder that is removed afterwards.
class WithShaders : public testing::Test {
 protected:
  void TearDown() override { removeFolder(folder); }

  // The SPIR-V of a file in the folder.
  std::string load(const std::string& name) {
    shader::SourceFolder sources(folder);
    return loadUserKernels(sources, {{"test", name, "", "only"}}, silence).begin()->second.bytes;
  }
  shader::Module compiled(const std::string& name, const std::string& text) {
    writeFile(folder / name, text);
    return shader::parseModule(name, load(name));
  }
  shader::Module glsl(const std::string& text) {
    return compiled("s.comp", "#version 460\n" + text);
  }

  Path folder = Path(testing::TempDir()) / ("pyrobench-" + newRunId());
  Silence silence;
};

}  // namespace pyro
