#pragma once

#include "bench/case_check.hpp"
#include "bench/look.hpp"

namespace pyro::bench {

using FrameHandler = std::function<void(sim::Simulation& simulation, const Picture& frame)>;

// Simulates the case from step 0 with its own settings, and fills in the capture's status and
// totals.
Film runFromStart(Workbench& workbench, const Case& subject, const CaptureSettings& settings,
                  Capture& capture, const FrameHandler& atCaptureStep = nullptr);

// Takes all that is measured once for each case of a run.
class Capturer {
 public:
  // `cases` are those of all the run's shards.
  Capturer(Workbench& workbench, const Scenario& scenario, const std::vector<Case>& cases,
           bool filtered);

  Capture capture(const Case& subject, const Path& folder);

 private:
  void judgeLook(const Case& subject, const Film& film, Capture& capture);
  // The cases that claims compare this one's look with.
  std::vector<const Case*> rivalsOf(const Case& subject) const;
  const Film& filmOfRival(const Case& rival);

  Workbench& workbench_;
  const Scenario& scenario_;
  const std::vector<Case>& cases_;
  std::optional<Grid> finest_;
  LookJudge judge_;
  CaseChecker checker_;
  std::map<std::string, Film> rivalFilms_;  // by variant, at the grid of the last case
  Grid rivalGrid_{0};
};

}  // namespace pyro::bench
