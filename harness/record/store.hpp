// The folder that lasts from night to night. baseline/ and nights/ hold a run for each night and
// scenario, and replaced-* holds earlier baselines. A run's own header says which GPU model and
// branch it is of. Each change takes effect whole or not at all.
#pragma once

#include "record/case_list.hpp"

namespace pyro {

struct StoredNight {
  Path folder;
  GpuModel model;
  std::string branch;  // see branchOf()
  std::string suite;   // equal for the runs that one command made
  // Store::save() writes a change of these. A night of the baseline that has none left is retired.
  CaseList cases;
  CaseList savedCases = cases;
  std::string fault{};  // why nothing else could be read

  bool isOf(const GpuModel& otherModel, const std::string& otherBranch) const {
    return fault.empty() && model.isSameAs(otherModel) && branch == otherBranch;
  }
};

class Store {
 public:
  // For each case.
  static constexpr size_t baselineNights = 5;
  // For each scenario, GPU model and branch. The branches that have no baseline share them.
  static constexpr size_t keptNights = 60;

  // Locks the store, and finishes or drops what a killed process left half done.
  Store(const Path& folder, double patienceSeconds);

  // Both are oldest first, and are read anew after save().
  std::vector<StoredNight>& baseline();
  std::vector<StoredNight>& nights();

  // The run must live until save(). It is stored without its frames and fingerprints, and the
  // oldest nights make room.
  void addNight(const Run& run) { newNights_.push_back(&run); }
  // The run must live until save(). It counts only for these cases, in that branch's baseline.
  void addToBaseline(const Run& run, const CaseListFile& listed);
  // A night of the baseline whose header cannot be read is retired.
  void retireUnreadable() { retiresUnreadable_ = true; }
  void save();

 private:
  Path scratch() const { return folder_ / ".incoming"; }
  Path pending() const { return folder_ / ".pending"; }
  void stage();
  void finishPending() const;
  void makeRoomAfter(const Run& run);

  Path folder_;
  FolderLock lock_;
  std::optional<std::vector<StoredNight>> baseline_;
  std::optional<std::vector<StoredNight>> nights_;
  std::vector<const Run*> newNights_;
  std::vector<std::pair<const Run*, CaseListFile>> newBaseline_;
  bool retiresUnreadable_ = false;
};

}  // namespace pyro
