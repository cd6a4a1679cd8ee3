#pragma once

#include "analysis/compare.hpp"
#include "cli/revision.hpp"

namespace pyro::cli {

// One scenario. Its old job is missing if another program runs it, or if the base lacks it.
struct Versions {
  std::optional<RunJob> old;
  RunJob fresh;
};

// The working tree and its merge base. The jobs read files that last as long as this does.
class PullRequest {
 public:
  PullRequest(const std::string& base, const SideFlags& flags);

  // Builds and compiles both sides.
  std::vector<Versions> plan(const codec::Named<Scenario>& scenarios);

  // "1a2b3c against the merge base 4d5e6f"
  const std::string& subject() const { return subject_; }
  // Adds the notices, and the cases of the base that have no run to be missing from.
  void complete(Comparison& comparison) const;

 private:
  Labels labelsOfWorkingTree() const;
  // Of the cases that the filter finds and --drop does not.
  std::vector<std::string> presentNamesIn(const Scenario& old) const;
  void noteLostScenarios(const std::set<std::string>& found, bool hasNewScenario);

  const SideFlags& flags_;
  git::Repository repository_ = flags_.findRepository();
  git::Commit base_;
  git::Commit head_ = repository_.resolve("HEAD");
  bool isDirty_ = repository_.isDirty();
  Filter isChosen_ = parseFilter(flags_.suite.changes.filter);
  Revision baseCopy_{repository_, flags_};
  Revision workingCopy_{repository_, flags_};
  std::string subject_;
  std::vector<std::string> notices_;
  std::map<std::string, std::string> missingCases_;  // with advice
};

}  // namespace pyro::cli
