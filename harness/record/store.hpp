#pragma once

// The folder that lasts from night to night: baseline/ and nights/ hold a run for each night, and
// replaced-* earlier baselines. Each change takes effect whole or not at all.

#include "record/run.hpp"

namespace pyro {

class Store {
 public:
  static constexpr size_t baselineNights = 5;
  static constexpr size_t keptNights = 60;

  // Locks the store, and finishes or drops what a killed process left half done.
  explicit Store(const Path& folder);

  // Both are oldest first.
  std::vector<Path> baseline() const { return foldersIn(folder_ / "baseline"); }
  std::vector<Path> nights() const { return foldersIn(folder_ / "nights"); }

  // Without its frames and fingerprints. The oldest nights make room.
  void addNight(const Run& run) const;
  void addToBaseline(const Run& run) const;
  void replaceBaseline(const Run& run) const;

 private:
  Path scratch() const { return folder_ / ".incoming"; }
  Path accepted() const { return folder_ / ".accepted"; }
  // Copies the run to `within` the scratch folder, which then becomes `target`.
  void copyIn(const Run& run, bool withFrames, const Path& within, const Path& target) const;
  void finishReplacing() const;

  Path folder_;
  FolderLock lock_;
  std::string tonight_;
};

}  // namespace pyro
