#pragma once

#include "tune/lab.hpp"

namespace pyro::tune {

struct Point {
  Settings settings;
  double ms = 0;
  double error = 0;  // the larger of projection_error and field_error
};

struct SettingsTuning {
  // Fastest first, each more accurate than all before it. None has failed a full run.
  std::vector<Point> front;
  // The fastest within the error whose full run is sound.
  std::optional<Point> best;
};

// Searches precision, solver, iterations, omega and smoothing. All else is the case's own.
SettingsTuning tuneSettings(Lab& lab, const Case& subject, const Profile& profile, double maxError);

// The largest grid of the case's proportions that was measured to make a frame within the budget.
std::optional<std::pair<Grid, double>> largestGridWithin(Lab& lab, const Case& subject,
                                                         const Profile& profile, const Point& point,
                                                         double budgetMs);

}  // namespace pyro::tune
