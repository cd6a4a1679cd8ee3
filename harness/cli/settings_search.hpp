// The search of the explosion's settings. It needs both the explosion and the tuner, which do not
// know each other.
#pragma once

#include "explosion/reading/case_setup.hpp"
#include "tune/trial_runner.hpp"

namespace pyro::cli {

using explosion::CaseSetup, explosion::RenderSettings, explosion::Settings;

// What settings must stay within. At least one is given.
struct ErrorLimits {
  std::optional<double> error;
  std::optional<double> look;
};

struct Point {
  Settings settings;
  RenderSettings render;
  Grid grid{0};
  double ms = 0;
  double error = 0;              // the larger of projection_error and field_error
  std::optional<double> look{};  // against the reference at the case's own grid
  double ofLimits = 0;           // the larger share that these take of their limits

  bool isWithin() const { return ofLimits <= 1; }
};

struct SettingsTuning {
  // Fastest first, each more accurate than all before it. None has failed a full run.
  std::vector<Point> front;
  // The fastest within the limits whose full run is sound.
  std::optional<Point> best;
};

// Searches precision, solver, iterations, omega and smoothing. Only the look can price the shadow,
// the samples of the rays and a coarser grid, so those are searched if it has a limit.
SettingsTuning tuneSettings(tune::TrialRunner& runner, const CaseSetup& subject,
                            const Profile& profile, const ErrorLimits& limits);

// The largest grid of the case's proportions that was measured to make a frame within the budget.
std::optional<std::pair<Grid, double>> largestGridWithin(tune::TrialRunner& runner,
                                                         const CaseSetup& subject,
                                                         const Profile& profile, const Point& point,
                                                         double budgetMs);

}  // namespace pyro::cli
