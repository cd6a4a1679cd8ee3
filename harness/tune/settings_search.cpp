#include "tune/settings_search.hpp"

#include <glm/common.hpp>

#include <cmath>

#include "bench/fit.hpp"

namespace pyro::tune {
namespace {

// A solver that is short of iterations rarely reaches NaN; its speeds run away.
constexpr double runawaySpeedFactor = 2;

Trial trialOf(TrialKind kind, const char* phase, const Case& subject, Grid grid,
              const Settings& settings, const Profile& profile) {
  std::vector<KernelChoice> choices = profile.choicesFor(settings.precision, grid);
  return {kind, phase, subject.name, grid, settings, "", std::move(choices)};
}

// Each is the cheapest of a family, whose other members only iterate more.
std::vector<Settings> families(Settings settings) {
  std::vector<Settings> all;
  settings.tolerance.reset();
  settings.solverImpl = SolverImpl::tuned;
  settings.cycles = 1;
  for (const Precision precision : {Precision::fp16, Precision::hybrid, Precision::fp32}) {
    settings.precision = precision;
    const auto add = [&](Solver solver) -> Settings& {
      all.push_back(settings);
      all.back().solver = solver;
      all.back().sweeps = all.back().multigrid() ? Settings{}.sweeps : 4;
      return all.back();
    };
    for (const auto& [pre, post] : {std::pair(1, 1), {1, 2}, {2, 2}, {3, 3}}) {
      for (const double omega : {1.15, 1.3}) {
        Settings& cycle = add(Solver::vcycle);
        cycle.preSmooth = pre;
        cycle.postSmooth = post;
        cycle.smootherOmega = omega;
      }
    }
    add(Solver::mgpcg);
    add(Solver::rbgs);
    for (const double omega : {1.5, 1.7, 1.85}) add(Solver::sor).omega = omega;
  }
  return all;
}

// Grows each family until it is accurate enough, slower than one that is, or no longer gaining.
std::vector<Point> explore(Lab& lab, const Case& subject, const Profile& profile, double maxError) {
  std::vector<Point> points;
  std::vector<Point> growing;
  for (const Settings& settings : families(subject.setup.settings))
    growing.push_back({settings, 0, codec::unbounded});
  double fastestAccurate = codec::unbounded;
  for (int generation = 0; generation < 8 && !growing.empty(); ++generation) {
    std::vector<Trial> trials;
    trials.reserve(growing.size());
    for (const Point& each : growing)
      trials.push_back(trialOf(TrialKind::accuracy, "settings", subject, subject.setup.grid,
                               each.settings, profile));
    const auto results = lab.take(trials);
    std::vector<Point> next;
    for (size_t i = 0; i < results.size(); ++i) {
      const TrialResult result = results[i].value_or(TrialResult{});
      if (!result.ms || !result.projectionError || !result.fieldError) continue;
      Point point{growing[i].settings, *result.ms,
                  std::max(*result.projectionError, *result.fieldError)};
      points.push_back(point);
      if (point.error <= maxError && point.settings.multigrid())
        fastestAccurate = std::min(fastestAccurate, point.ms);
      // Few sweeps can look accurate for one step and fail the full run, so they grow regardless.
      if (point.settings.multigrid() &&
          (point.error <= maxError || point.error > 0.9 * growing[i].error))
        continue;
      if (point.settings.multigrid()) ++point.settings.cycles;
      if (!point.settings.multigrid()) point.settings.sweeps *= 2;
      next.push_back(point);
    }
    std::erase_if(next, [&](const Point& point) { return point.ms > fastestAccurate; });
    growing = next;
  }
  std::ranges::stable_sort(points, {}, &Point::ms);
  return points;
}

}  // namespace

SettingsTuning tuneSettings(Lab& lab, const Case& subject, const Profile& profile,
                            double maxError) {
  const auto fullRun = [&](const Settings& settings) {
    return lab
        .take({trialOf(TrialKind::fullRun, "full run", subject, subject.setup.grid, settings,
                       profile)})
        .front();
  };
  lab.beginStage(0.5, 0.8);
  const std::vector<Point> points = explore(lab, subject, profile, maxError);
  lab.beginStage(0.8, 0.92);
  const std::optional<double> soundSpeed = fullRun({}).value_or(TrialResult{}).peakSpeed;

  SettingsTuning tuning;
  for (const Point& point : points) {
    if (!tuning.best && point.error <= maxError) {
      const std::optional<TrialResult> run = fullRun(point.settings);
      if (run && (run->outcome != Outcome::ok ||
                  (soundSpeed && run->peakSpeed > runawaySpeedFactor * *soundSpeed)))
        continue;
      if (run) tuning.best = point;
    }
    if (tuning.front.empty() || point.error < tuning.front.back().error)
      tuning.front.push_back(point);
  }
  return tuning;
}

std::optional<std::pair<Grid, double>> largestGridWithin(Lab& lab, const Case& subject,
                                                         const Profile& profile, const Point& point,
                                                         double budgetMs) {
  constexpr int stride = 4;
  const Grid shape = subject.setup.grid;
  const auto gridOf = [&](int side) {
    return glm::clamp(shape * side / shape.x, smallestSide, largestSide);
  };
  lab.beginStage(0.92, 1);
  std::optional<std::pair<Grid, double>> largest;
  int within = 0;
  int beyond = largestSide + stride;
  while (
      beyond > stride &&
      bench::fitOf({gridOf(beyond - stride), subject.setup.scene, {}, point.settings}, lab.device())
          .whyNot) {
    beyond -= stride;
  }
  int side = shape.x;
  double ms = point.ms;
  for (int attempt = 0; attempt < 8; ++attempt) {
    if (ms <= budgetMs) largest = {gridOf(side), ms};
    (ms <= budgetMs ? within : beyond) = side;
    const int low = within / stride * stride + stride;
    if (low > beyond - stride) break;
    // The time goes about with the number of cells.
    side = std::clamp(static_cast<int>(side * std::cbrt(budgetMs / ms)) / stride * stride, low,
                      beyond - stride);
    const auto result = lab.take({trialOf(TrialKind::frame, "frame budget", subject, gridOf(side),
                                          point.settings, profile)})
                            .front();
    if (!result || !result->ms) break;
    ms = *result->ms;
  }
  return largest;
}

}  // namespace pyro::tune
