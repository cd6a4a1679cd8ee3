#include "cli/settings_search.hpp"

#include <glm/common.hpp>

#include <cmath>

#include "explosion/cases/fit.hpp"

namespace pyro::cli {
namespace {

using explosion::Setup, explosion::Shadow, explosion::Solver, explosion::SolverImpl,
    explosion::renderCodec, explosion::CoarseSolver, explosion::Sparsity,
    explosion::VelocityStorage;
using tune::Outcome, tune::Trial, tune::TrialKind, tune::TrialResult;

// A solver that is short of iterations rarely reaches NaN; its speeds run away.
constexpr double runawaySpeedFactor = 2;

Trial trialOf(TrialKind kind, const char* phase, const CaseSetup& subject, const Point& point,
              const Profile& profile) {
  Trial trial{kind,
              phase,
              subject.name,
              point.grid,
              standardFormOf(point.settings),
              "",
              profile.choicesFor(point.settings.precision, point.grid)};
  if (point.render != subject.setup.render || kind == TrialKind::pictures)
    trial.sections["render"] = renderCodec().write(point.render);
  return trial;
}

Grid withSide(Grid shape, int side, const Settings& settings) {
  const int multiple =
      settings.isAdaptive() || settings.cyclesEndDirectly() ? 2 * settings.gridRatio() : 1;
  const Grid grid = glm::clamp(shape * side / shape.x, smallestSide, largestSide);
  return (grid + multiple - 1) / multiple * multiple;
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

// The fastest that takes no more than this share of the limits, or else the most accurate.
Point bestOf(const std::vector<Point>& points, double share) {
  return std::ranges::min(points, {}, [&](const Point& point) {
    return std::pair(std::max(point.ofLimits, share), point.ms);
  });
}

// Varies one group of settings after another, and keeps every point that it measures.
class Explorer {
 public:
  Explorer(tune::TrialRunner& runner, const CaseSetup& subject, const Profile& profile,
           const ErrorLimits& limits)
      : runner_(runner), subject_(subject), profile_(profile), limits_(limits) {}

  // Fastest first.
  std::vector<Point> explore() {
    Point start{subject_.setup.settings, subject_.setup.render, subject_.setup.grid};
    if (limits_.look) {
      // Under a solver that is beyond doubt, the picture may take half of what is allowed.
      Point careful = start;
      careful.settings.useSolverOf(
          {.solver = start.settings.isAdaptive() ? Solver::vcycle : Solver::mgpcg, .cycles = 4});
      careful.render.samplesPerCell = 2;
      const Point drawn = varyPicture(careful, 0.5);
      start.settings.shadow = drawn.settings.shadow;
      start.render = drawn.render;
    }
    varySolver(start);
    if (limits_.look && !points_.empty()) {
      varyLevels();
      varyPicture(bestOf(points_, 1), 1);
      varyGrid(bestOf(points_, 1));
    }
    std::ranges::stable_sort(points_, {}, &Point::ms);
    return points_;
  }

 private:
  // Each with its time and errors, unless it could not be measured.
  std::vector<std::optional<Point>> measure(const std::vector<Point>& candidates) {
    std::vector<Trial> trials;
    trials.reserve(candidates.size());
    for (const Point& each : candidates)
      trials.push_back(trialOf(limits_.look ? TrialKind::pictures : TrialKind::accuracy, "settings",
                               subject_, each, profile_));
    const auto results = runner_.take(trials);
    std::vector<std::optional<Point>> measured(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      const TrialResult result = results[i].value_or(TrialResult{});
      const auto projectionError = valueOf(result.figures, "projection_error");
      const auto fieldError = valueOf(result.figures, "field_error");
      const auto lookError = valueOf(result.figures, common_metric::frameDistance);
      if (!result.ms || !projectionError || !fieldError || (limits_.look && !lookError)) continue;
      Point& point = measured[i].emplace(candidates[i]);
      point.ms = *result.ms;
      point.error = std::max(*projectionError, *fieldError);
      point.look = lookError;
      point.ofLimits = std::max(point.error / limits_.error.value_or(codec::unbounded),
                                point.look.value_or(0) / limits_.look.value_or(codec::unbounded));
      points_.push_back(point);
    }
    return measured;
  }

  Point bestAmong(const std::vector<Point>& candidates, double share) {
    std::vector<Point> measured;
    for (const std::optional<Point>& point : measure(candidates)) {
      if (point) measured.push_back(*point);
    }
    return measured.empty() ? candidates.back() : bestOf(measured, share);
  }

  // The shadow, and then the view rays.
  Point varyPicture(Point point, double share) {
    std::vector<Point> candidates;
    for (const Shadow shadow : {Shadow::half, Shadow::full}) {
      for (const int steps : {4, 8, 16, 32, 64, 128}) {
        point.settings.shadow = shadow;
        point.render.shadowSteps = steps;
        candidates.push_back(point);
      }
    }
    point = bestAmong(candidates, share);
    candidates.clear();
    for (const double samples : {0.125, 0.25, 0.5, 1.0, 2.0}) {
      point.render.samplesPerCell = samples;
      candidates.push_back(point);
    }
    return bestAmong(candidates, share);
  }

  // Grows each family until it is accurate enough, slower than one that is, or no longer gaining.
  void varySolver(const Point& start) {
    std::vector<Point> growing;
    for (const Settings& settings : families(start.settings)) {
      if (settings.whyUnsupported()) continue;
      growing.push_back({.settings = settings,
                         .render = start.render,
                         .grid = start.grid,
                         .ofLimits = codec::unbounded});
    }
    double fastestAccurate = codec::unbounded;
    for (int generation = 0; generation < 8 && !growing.empty(); ++generation) {
      const auto measured = measure(growing);
      std::vector<Point> next;
      for (size_t i = 0; i < measured.size(); ++i) {
        const std::optional<Point>& point = measured[i];
        if (!point) continue;
        const bool multigrid = point->settings.multigrid();
        if (point->isWithin() && multigrid) fastestAccurate = std::min(fastestAccurate, point->ms);
        // Few sweeps can look accurate for one step and fail the full run, so they grow regardless.
        if (multigrid && (point->isWithin() || point->ofLimits > 0.9 * growing[i].ofLimits))
          continue;
        Settings& settings = next.emplace_back(*point).settings;
        if (multigrid) settings.cycles = settings.fixedIterations() + 1;
        if (!multigrid) settings.sweeps *= 2;
      }
      std::erase_if(next, [&](const Point& point) { return point.ms > fastestAccurate; });
      growing = next;
    }
  }

  // The end of the cycle and the storage of the velocity, for the best V-cycle of each precision.
  void varyLevels() {
    std::map<Precision, std::vector<Point>> cycles;
    for (const Point& point : points_) {
      if (point.settings.solver == Solver::vcycle)
        cycles[point.settings.precision].push_back(point);
    }
    std::vector<Point> candidates;
    for (const auto& [precision, points] : cycles) {
      const Point best = bestOf(points, 1);
      for (const auto& [end, storage] : {std::pair(CoarseSolver::direct, VelocityStorage::dense),
                                         {CoarseSolver::sweeps, VelocityStorage::adaptive},
                                         {CoarseSolver::direct, VelocityStorage::adaptive}}) {
        Point point = best;
        point.settings.coarseSolver = end;
        point.settings.velocityStorage = storage;
        if (point.settings.isAdaptive()) point.settings.storage = Sparsity::sparse;
        // The scenario's own passes take dense fields.
        const bool mayLosePasses = point.settings.isAdaptive() && !point.settings.use.empty();
        if (point.settings != best.settings && !mayLosePasses &&
            !fitOf(subject_.setup.with(point.settings), runner_.device()).whyNot)
          candidates.push_back(point);
      }
    }
    measure(candidates);
  }

  void varyGrid(Point point) {
    const Grid finest = point.grid;
    std::vector<Point> candidates;
    for (int eighths = 7; eighths >= 2 && point.isWithin(); --eighths) {
      const Grid grid = withSide(finest, finest.x * eighths / 8, point.settings);
      if (std::exchange(point.grid, grid) != grid) candidates.push_back(point);
    }
    measure(candidates);
  }

  tune::TrialRunner& runner_;
  const CaseSetup& subject_;
  const Profile& profile_;
  ErrorLimits limits_;
  std::vector<Point> points_;
};

}  // namespace

SettingsTuning tuneSettings(tune::TrialRunner& runner, const CaseSetup& subject,
                            const Profile& profile, const ErrorLimits& limits) {
  const auto fullRun = [&](const Point& point) {
    return runner.take({trialOf(TrialKind::fullRun, "full run", subject, point, profile)}).front();
  };
  runner.beginStage(0.5, 0.8);
  const std::vector<Point> points = Explorer(runner, subject, profile, limits).explore();
  runner.beginStage(0.8, 0.92);
  const std::optional<double> soundSpeed = valueOf(
      fullRun({subject.setup.settings.schemeAlone(), subject.setup.render, subject.setup.grid})
          .value_or(TrialResult{})
          .figures,
      "peak_speed");

  SettingsTuning tuning;
  for (const Point& point : points) {
    if (!tuning.best && point.isWithin()) {
      const std::optional<TrialResult> run = fullRun(point);
      if (run &&
          (run->outcome != Outcome::ok ||
           (soundSpeed && valueOf(run->figures, "peak_speed") > runawaySpeedFactor * *soundSpeed)))
        continue;
      if (run) tuning.best = point;
    }
    if (tuning.front.empty() || point.ofLimits < tuning.front.back().ofLimits)
      tuning.front.push_back(point);
  }
  return tuning;
}

std::optional<std::pair<Grid, double>> largestGridWithin(tune::TrialRunner& runner,
                                                         const CaseSetup& subject,
                                                         const Profile& profile, const Point& point,
                                                         double budgetMs) {
  constexpr int stride = 4;
  const auto gridOf = [&](int side) { return withSide(subject.setup.grid, side, point.settings); };
  const auto setupAt = [&](int side) {
    Setup setup = subject.setup.with(point.settings);
    setup.grid = gridOf(side);
    return setup;
  };
  runner.beginStage(0.92, 1);
  std::optional<std::pair<Grid, double>> largest;
  int within = 0;
  // By bisection, since a scene's meshes are prepared for each grid that is planned.
  int beyond = largestSide + stride;
  for (int fits = 0; beyond - fits > stride;) {
    const int middle = (fits + beyond) / 2 / stride * stride;
    (fitOf(setupAt(middle), runner.device()).whyNot ? beyond : fits) = middle;
  }
  int side = point.grid.x;
  double ms = point.ms;
  for (int attempt = 0; attempt < 8; ++attempt) {
    if (ms <= budgetMs) largest = {gridOf(side), ms};
    (ms <= budgetMs ? within : beyond) = side;
    const int low = within / stride * stride + stride;
    if (low > beyond - stride) break;
    // The time goes about with the number of cells.
    side = std::clamp(static_cast<int>(side * std::cbrt(budgetMs / ms)) / stride * stride, low,
                      beyond - stride);
    const auto result = runner
                            .take({trialOf(TrialKind::frame, "frame budget", subject,
                                           {point.settings, point.render, gridOf(side)}, profile)})
                            .front();
    if (!result || !result->ms) break;
    ms = *result->ms;
  }
  return largest;
}

}  // namespace pyro::cli
