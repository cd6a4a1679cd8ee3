#pragma once

#include "base/progress.hpp"
#include "lift/memory.hpp"
#include "scenario/scenario.hpp"
#include "shader/library.hpp"

namespace pyro::lift {

// In a program, an output often holds its results already, from the last frame, and a variant that
// did nothing would pass. These are the ways to start the outputs, from the best to the safest.
enum class Start {
  probed,  // As with `zeros`, and the replay also finds what else can start as zeros.
  zeros,   // A resource that the dispatches write before they read it starts as zeros.
  asFound
};

// A lifted workload in a temporary folder, until its replay has shown that it is right.
class Draft {
 public:
  // Fails with the reason why the dispatches make no workload.
  Draft(const std::string& name, const std::vector<Dispatch>& dispatches, const Memory& memory,
        Start start, Progress& progress);

  const Scenario& scenario() const { return scenario_; }
  const shader::UserFiles& shaders() const { return shaders_; }
  // Whether its replay is to probe some output.
  bool isProbed() const { return isProbed_; }
  // Whether Start::zeros has changed anything.
  bool hasCleared() const { return hasCleared_; }
  // For each output that it has cleared, the file with what the program had there before.
  const std::map<std::string, std::string>& clearedOutputs() const { return clearedOutputs_; }

  void copyTo(const Path& folder) const;

 private:
  std::string write(const std::string& name, std::string_view bytes);
  void writeShaders(const std::vector<Dispatch>& dispatches);
  void load(const Json& document);
  void addContents(const Memory& memory, Start start, Json& definition);

  TemporaryFolder folder_;
  std::set<std::string> files_;
  Scenario scenario_;
  shader::UserFiles shaders_;
  bool isProbed_ = false;
  bool hasCleared_ = false;
  std::map<std::string, std::string> clearedOutputs_;
};

// Every lifted scenario has the user's own workload.
std::shared_ptr<const WorkloadInfo> findLiftedWorkload(const Json& document);

}  // namespace pyro::lift
