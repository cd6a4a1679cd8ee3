#pragma once

#include "explosion/checks/case_check.hpp"
#include "explosion/measure/look.hpp"

namespace pyro::explosion {

// Takes all that is measured once for each case of a run.
class Capturer {
 public:
  // `filter` is the run's.
  Capturer(CaseBuilder& builder, const Scenario& scenario, const std::string& filter);

  // Both are as in Session.
  Capture assess(const CaseSetup& subject, Assessment depth);
  Capture capture(const CaseSetup& subject, const Path& folder, bool alone);

 private:
  void compareWithOthers(const CaseSetup& subject, const Film& film, Capture& capture, bool alone);
  // The cases that claims compare this one's look with.
  std::vector<const CaseSetup*> rivalsOf(const CaseSetup& subject) const;
  const Film& filmOfRival(const CaseSetup& rival);

  CaseBuilder& builder_;
  const Scenario& scenario_;
  std::vector<CaseSetup> cases_;  // of all the run's shards
  std::optional<Grid> finest_;
  LookJudge judge_;
  CaseChecker checker_;
  std::map<std::string, Film> rivalFilms_;  // by variant, at the grid of the last case
  Grid rivalGrid_{0};
};

}  // namespace pyro::explosion
