#pragma once

// Flags that several commands share, so that each has one meaning everywhere.

#include "cli/command.hpp"
#include "cli/shader_loader.hpp"
#include "gpu/device_info.hpp"
#include "record/run.hpp"
#include "scenario/document.hpp"

namespace pyro::cli {

struct DeviceFlags {
  void declare(Arguments& arguments);

  void loadShaders(const Scenario* scenario);
  gpu::DeviceInfo findDevice() const;
  // Loads the user's shaders into the options before it looks for the device, so that bad input is
  // reported first.
  gpu::DeviceInfo choose(const Scenario* scenario = nullptr);
  // Warns if the profile was made for something else, or a folder has none for the device.
  std::optional<Profile> profileFor(const gpu::DeviceInfo& device) const;

  gpu::DeviceOptions options;
  std::string profile;
  std::string shaderFolder;
  ShaderLoader shaders;
};

struct ScenarioFlags {
  void declare(Arguments& arguments, bool required);
  // All but the scenario itself.
  void declareChanges(Arguments& arguments);

  Scenario load() const;
  Overrides overrides() const;

  std::string source;
  std::string grids;
  std::vector<std::string> assignments;
  std::optional<int> rounds;
  std::string filter;
};

// One scenario, or the several that make a suite.
struct SuiteFlags {
  void declare(Arguments& arguments, bool required);

  bool isSuite() const { return sources.size() > 1; }
  // `source` may be another copy of one of the sources.
  Scenario load(const std::string& source) const;
  // By their sources. It fails unless the filter finds a case in one of them.
  codec::Named<Scenario> loadAll() const;
  bool selectsCasesOf(const Scenario& scenario) const;

  std::vector<std::string> sources;
  ScenarioFlags changes;
};

// What `run` shares with the commands that call it.
struct RunFlags {
  void declare(Arguments& arguments);

  // Fails on a malformed one. A CI service's labels are added to those that were typed.
  Labels labelsWithCi() const;
  Labels labels() const;
  void applyTo(MeasureSettings& measure) const;

  std::optional<double> until;
  std::optional<int> mostRounds;
  std::vector<std::string> labelTexts;
};

// Fails if writing `output` would destroy the scenario's own file.
void refuseToOverwriteScenario(const std::string& source, const Path& output);

void declareJson(Arguments& arguments, bool& json);
void declareGrids(Arguments& arguments, std::string& grids);

void warnIfSoftware(const gpu::DeviceInfo& device);

// A name under results/ that is not taken.
Path newResultsFolder(const std::string& name);

}  // namespace pyro::cli
