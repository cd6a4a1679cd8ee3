#pragma once

#include "base/filter.hpp"
#include "cli/command.hpp"
#include "record/case_list.hpp"

namespace pyro::cli {

// It follows the news that a case is missing, where a whole scenario may have been renamed.
inline constexpr const char* adviceOnLostScenario =
    ", and another scenario is new; give --rename or --drop";

// --rename and --drop, which tell a gate that cases of its baseline have another name or are gone.
// Each does nothing a second time, so it may stay in a script.
class CaseFlags {
 public:
  void declare(Arguments& arguments);
  void declareRename(Arguments& arguments);

  bool isEmpty() const { return renameTexts_.empty() && drops_.empty(); }
  // Fails if a flag cannot fit the scenarios of the new run. It comes before the others.
  void fitTo(const std::vector<Scenario>& scenarios);
  // Each list is one night's. It fails if a case to rename is in none of them.
  void editBaseline(const std::vector<CaseList*>& nights) const;
  // A case that was dropped keeps its history.
  void editHistory(CaseList& night) const;

  // What a case of an earlier version is now.
  ListedCase presentOf(ListedCase listed) const;
  std::string presentNameOf(const std::string& name) const {
    return presentOf({.name = name}).name;
  }
  bool drops(const std::string& name) const;
  // The runs with the present names of their cases, and without those that were dropped.
  std::vector<Run> appliedTo(const std::vector<Run>& runs) const;

 private:
  struct Rename {
    std::string from;
    std::string to;
  };

  // Nothing unless the rename turns it into a case of the present scenarios.
  std::optional<ListedCase> renamed(const ListedCase& listed, const Rename& rename) const;
  void renameInBaseline(const std::vector<CaseList*>& nights, const Rename& rename) const;

  std::vector<std::string> renameTexts_;
  std::vector<std::string> drops_;
  std::vector<Rename> renames_;
  std::vector<Filter> dropFilters_;
  std::map<std::string, std::string> scenarioOfCase_;
};

}  // namespace pyro::cli
