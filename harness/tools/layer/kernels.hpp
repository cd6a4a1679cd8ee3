// The program's compute shaders, and their names.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "layer/next.hpp"
#include "layer/spool.hpp"
#include "layer/table.hpp"

namespace pyro::layer {

// The text of a debug label, which lives as long as its device. Null stands for none.
using Label = const std::string*;

struct Module {
  std::vector<uint32_t> code;
  bool isSpirv = true;  // Otherwise the code is a driver's binary, or its identifier for one.
  std::string name{};
};

// A module with all that was chosen when it was compiled.
struct Shader {
  std::shared_ptr<Module> module;
  std::string entry;
  std::map<uint32_t, uint64_t> constants{};
  uint32_t subgroupSize = 0;
  bool isRobust = false;
};

// Pipelines with the same shader and the same name are one kernel.
struct Kernel {
  size_t number;
  Shader shader;
  std::string hash;
  std::string name;
  std::set<Label> loggedLabels{};
};

// A compute pipeline, or a shader object.
struct Pipeline {
  Shader shader;
  std::string name{};
  Kernel* kernel = nullptr;  // It is found at the first dispatch, since names are given late.
};

class Kernels {
 public:
  explicit Kernels(Spool& spool) : spool_(spool) {}

  Table<VkShaderModule, Module> modules;
  Table<VkPipeline, Pipeline> pipelines;
  Table<newer::Shader, Pipeline> shaderObjects;

  void rename(const VkDebugUtilsObjectNameInfoEXT& info);
  Kernel& kernelOf(Pipeline& pipeline);
  Label labelOf(const char* text);
  bool hasLabels();
  // Logs that the kernel was called under this label, unless that is known.
  void noteLabel(Kernel& kernel, Label label);

 private:
  Spool& spool_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Kernel> kernels_;  // by their hashes and names
  std::set<std::string, std::less<>> labels_;
};

}  // namespace pyro::layer
