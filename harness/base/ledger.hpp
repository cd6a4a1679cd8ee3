#pragma once

#include <set>

#include "base/files.hpp"

namespace pyro {

// Why a command refuses to write where this file of the user's lies.
std::string describeForeignFile(const Path& file);

// The list of the files that one kind of job has written into a folder, kept there as
// .pyrobench-KIND. Only a file on the list is ever replaced or removed, so the user's files are
// safe whatever they are called. Several processes may add to it at once.
//
// Paths are given whole, starting with the folder.
class Ledger {
 public:
  Ledger(Path folder, std::string_view kind);

  const Path& folder() const { return folder_; }
  bool isOnDisk() const { return pathExists(path_); }
  // Counts a file as the job's own, for a folder that was written before there were such lists.
  void adopt(const Path& file);

  // Starts a new list, because the files of the old one are gone. The disk is changed only by the
  // next claim.
  void forget();

  std::vector<Path> files() const;
  // Fails if the file exists and is not on the list.
  void refuseIfForeign(const Path& file) const;
  // Puts a file on the list, before it is written.
  void claim(const Path& file);
  // While the result lives, each file that writeFile() writes into the folder is claimed.
  [[nodiscard]] WriteWatch record();

  // Does nothing to a file that is not on the list.
  void remove(const Path& file) const;
  // Also removes the list, and the folders within that this leaves empty. `last` goes last.
  void removeAll(const Path& last = {});

 private:
  // Relative to the folder. It is empty for a path that lies outside.
  std::string nameOf(const Path& file) const;
  bool isForeign(const Path& file) const;
  void reload();

  Path folder_;
  Path path_;
  std::set<std::string> names_;
  std::vector<std::string> unsaved_;
  bool isOutdatedOnDisk_ = false;
};

}  // namespace pyro
