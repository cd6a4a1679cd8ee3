#pragma once

#include "record/run.hpp"

namespace pyro::cli {

// What a command does about a run that is already in its folder.
enum class OldRun { refuse, replace, resume };

// The folder that a command writes a run into, or the runs of a suite.
class RunFolder {
 public:
  // Each of a suite's `scenarios` gets a subfolder. Without any, the folder itself is the run.
  RunFolder(Path folder, const std::vector<std::string>& scenarios, OldRun old);

  const Path& path() const { return folder_; }
  bool isSuite() const { return !members_.empty(); }
  Path placeOf(const std::string& scenario) const;

  // Fails if writing would destroy a file of the user's, or a run that is not to be replaced. The
  // `cure` is for the latter.
  void refuseToOverwrite(std::string_view cure = "give --force to replace it") const;
  // Those that begin() will remove.
  std::vector<Path> doomedFiles() const;

  [[nodiscard]] std::vector<FolderLock> lock() const;
  // Removes a run that is to be replaced, and writes a suite's list of runs.
  void begin() const;
  // Writes what a suite has beside its runs.
  void finish(std::span<const Run> runs) const;

 private:
  // Those of the suite that is there now.
  std::vector<Path> oldMembers() const;

  Path folder_;
  std::vector<Path> members_;
  OldRun old_;
};

}  // namespace pyro::cli
