#pragma once

// The part of `tune` that searches settings within limits.

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/settings_search.hpp"

namespace pyro::cli {

class SettingsTuner {
 public:
  void declare(Arguments& arguments);
  void checkFlags(const Scenario& scenario) const;
  bool isWanted() const { return limits_.error || limits_.look; }

  // Starts from the first case of each grid, and prints what it finds. Nothing if some grid has no
  // settings within the limits, or within the frame budget.
  std::optional<Scenario> search(tune::TrialRunner& runner, ConsoleProgress& progress,
                                 const Scenario& scenario, const std::vector<Case>& cases,
                                 const Profile& profile) const;

 private:
  std::string describeLimits() const;
  std::optional<Point> searchCase(tune::TrialRunner& runner, ConsoleProgress& progress,
                                  const explosion::CaseSetup& subject,
                                  const Profile& profile) const;

  ErrorLimits limits_;
  std::optional<double> frameBudgetMs_;
};

}  // namespace pyro::cli
