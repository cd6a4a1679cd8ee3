#pragma once

#include "record/profile.hpp"

namespace pyro::tune {

// The files of a tuning.
class Folder {
 public:
  // Marks a scenario that a tuning wrote, so that no other is ever replaced or removed.
  static constexpr std::string_view scenarioMark =
      "The fastest settings that `pyrobench tune` found within ";

  // `source` is the scenario that is tuned, which may lie in the folder.
  Folder(Path path, Path source) : path_(std::move(path)), source_(std::move(source)) {}

  Path profilePath() const { return path_ / "profile.json"; }
  Path scenarioPath() const { return path_ / "scenario.json"; }
  Path headerPath() const { return path_ / "tuning.h"; }
  Path pagePath() const { return path_ / "tuning.html"; }
  Path journalPath() const { return path_ / "trials.jsonl"; }
  Path tablePath() const { return path_ / "trials.csv"; }

  bool canBeResumed() const { return pathExists(identityPath()); }
  bool holdsTuningFiles() const;
  // Fails if the tuning would overwrite a file that no tuning wrote.
  void refuseForeignFiles(bool writesScenario) const;

  // Replaces what is there. `machine` and the rest say what the trials are measured on, and of
  // what.
  void start(const Profile& machine, const Json& scenario, bool minimalLimits) const;
  // Fails if the tuning began with something else.
  void resume(const Profile& machine, const Json& scenario, bool minimalLimits) const;
  void writeProfile(const Profile& profile) const;
  // Without one, that of an earlier search is removed: it would pass for this one's.
  void writeScenario(const std::optional<Scenario>& tuned) const;

 private:
  Path identityPath() const { return path_ / "tuning.json"; }
  bool holdsOwnScenario() const;

  Path path_;
  Path source_;
};

}  // namespace pyro::tune
