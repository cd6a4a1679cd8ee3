#include "explosion/cases/metrics.hpp"

#include "workload/fit.hpp"

namespace pyro::explosion {
namespace {

using Better = Metric::Better;
using Value = std::optional<double>;

template <class Subject>
struct MeasuredMetric {
  Metric metric;
  std::function<Value(const Subject&)> measure{};
};

// Nothing where there is no reference.
template <class Compare>
auto againstReference(Compare compare) {
  return [=](const AssessedFrame& frame) {
    return frame.reference ? Value(compare(frame, *frame.reference)) : std::nullopt;
  };
}

// An adaptive velocity has given the place of the burnt fuel to its pressure, and must fetch it
// again.
void divergeLevels(World& world) {
  world.tryWithoutEmitters([&] {
    const Settings& settings = world.setup.settings;
    world.withoutTime([&] { launchPass(world, basicPass("force_velocity", settings)); });
    for (const char* pass : {"divergence", "join_levels"})
      launchPass(world, basicPass(pass, settings));
  });
}

Value divergenceLeft(const AssessedFrame& frame) {
  const bool staggered = frame.world.setup.settings.isStaggered();
  if (frame.world.levels) {
    divergeLevels(frame.world);
  } else {
    launchPass(frame.world, basicPass(staggered ? "diverge_faces" : "divergence"));
  }
  launchPass(frame.world, basicPass("remove_mean"));
  const double after = frame.world.solver.norms(frame.world.launch).rhs;
  return ratioOfNorms(after * after, frame.norms.rhs * frame.norms.rhs);
}

const std::vector<MeasuredMetric<AssessedFrame>>& caseTable() {
  using Frame = const AssessedFrame&;
  static const std::vector<MeasuredMetric<AssessedFrame>> table{
      {{"residual", "share", Better::lower,
        "The share of its equation that the pressure solve leaves unsolved.", "residual"},
       [](Frame frame) { return frame.norms.relativeResidual(); }},
      {{"projection_error", "share", Better::lower,
        "The error of the pressure's gradient, which pushes the air, relative to an exact solve.",
        "proj. error"},
       [](Frame frame) {
         return frame.projection ? Value(frame.projection->errorOf(frame.world)) : std::nullopt;
       }},
      {{"field_error", "share", Better::lower,
        "The largest relative error of a field after one step, against an exact step of the same "
        "scheme.",
        "field error"},
       againstReference(
           [](Frame frame, const ReferenceStep& exact) { return exact.fieldError(frame.world); })},
      {{.name = "psnr",
        .unit = "dB",
        .better = Better::higher,
        .meaning = "The frame after that step, against the reference's.",
        .asError = [](double decibels) { return std::max(std::pow(10, -decibels / 20), 1e-4); }},
       againstReference([](Frame frame, const ReferenceStep& exact) {
         return psnr(frame.picture, exact.picture());
       })},
      {{.name = "ssim",
        .unit = "index",
        .better = Better::higher,
        .meaning = "The structural similarity of the same two frames.",
        .asError = [](double similarity) { return std::sqrt(std::max(1 - similarity, 1e-6)); }},
       againstReference([](Frame frame, const ReferenceStep& exact) {
         return ssim(frame.picture, exact.picture());
       })},
      {{"solver_memory_mib", "MiB", Better::neither, "The pressure and the solver's own arrays."},
       [](Frame frame) { return toMib(frame.world.solver.workingBytes()); }},
      // After all that need the right-hand side, which this overwrites.
      {{"divergence", "share", Better::lower,
        "What the projection leaves of the velocity's divergence."},
       divergenceLeft},

      // These come from the check, the run from step 0 and the rehearsal of the timed steps.
      {{.name = "reference_error",
        .unit = "share",
        .better = Better::lower,
        .meaning = "The largest error of a field after a seeded step, against the CPU.",
        .steady = true}},
      {{"peak_soot", "soot m3", Better::neither, "The most soot in the box over the whole run."}},
      {{"top_speed", "m/s", Better::neither, "The highest speed over the whole run."}},
      {{"active_share", "share", Better::neither,
        "The cells whose scalars are stored, over the timed steps."}},
      {{"dropped_share", "share", Better::neither,
        "The soot or the heat that sparse storage drops over the whole run, beside the most that "
        "there is."}},
      {{"soot_drift", "share", Better::lower, "The largest soot_drift of the capture steps."}},
      {{"scheme_distance", "levels", Better::neither,
        "How different the case's scheme looks from the article's, when both are converged."}},
  };
  return table;
}

const std::vector<MeasuredMetric<CapturedStep>>& stepTable() {
  using Step = const CapturedStep&;
  static const std::vector<MeasuredMetric<CapturedStep>> table{
      {{.name = "soot", .unit = "soot m3", .meaning = "The soot in the box.", .steady = true},
       [](Step step) { return step.totals.soot; }},
      {{.name = "heat",
        .unit = "K m3",
        .meaning = "The temperature above the ambient, over the box.",
        .steady = true},
       [](Step step) { return step.totals.heat; }},
      {{.name = "kinetic_energy",
        .unit = "m5/s2",
        .meaning = "Of the air in the box, at unit density.",
        .runsAway = true},
       [](Step step) { return step.totals.kineticEnergy; }},
      {{.name = "peak_speed",
        .unit = "m/s",
        .meaning = "The highest speed in any cell.",
        .runsAway = true},
       [](Step step) { return step.totals.peakSpeed; }},
      {{.name = "residual",
        .unit = "share",
        .meaning = "What this step's solve leaves of its right-hand side."},
       [](Step step) { return step.world.solver.norms(step.world.launch).relativeResidual(); }},
      {{.name = "cloud_height",
        .unit = "m",
        .meaning = "The top of the highest cell with a soot density over 0.05."},
       [](Step step) { return step.totals.cloudHeight; }},
      {{.name = "dropped_soot",
        .unit = "soot m3",
        .meaning = "What has left the blocks of sparse storage so far."},
       [](Step step) { return step.dropped.soot; }},
      {{.name = "dropped_heat", .unit = "K m3", .meaning = "The same for the heat."},
       [](Step step) { return step.dropped.heat; }},
      {{.name = "soot_drift",
        .unit = "share",
        .meaning = "The soot that emission, reaction, dissipation and the open faces do not "
                   "explain, beside all "
                   "that they have brought."},
       [](Step step) { return step.sootDrift; }},
      {{.name = "cfl",
        .unit = "cells",
        .meaning = "How far the fastest air moves in a substep, in cells of the velocity."},
       [](Step step) {
         const Setup& flow = step.world.velocitySetup;
         return step.totals.peakSpeed * flow.scene.dt / flow.scene.cellSize(flow.grid);
       }},
  };
  return table;
}

template <class Subject>
std::vector<Metric> metricsIn(const std::vector<MeasuredMetric<Subject>>& table) {
  std::vector<Metric> metrics(table.size());
  std::ranges::transform(table, metrics.begin(), &MeasuredMetric<Subject>::metric);
  return metrics;
}

template <class Subject>
void measureAll(const std::vector<MeasuredMetric<Subject>>& table, const Subject& subject,
                MetricValues& values) {
  for (const auto& [metric, measure] : table) {
    if (const Value value = measure ? measure(subject) : std::nullopt) values[metric.name] = *value;
  }
}

}  // namespace

std::vector<Metric> caseMetrics() {
  return metricsIn(caseTable());
}

std::vector<Metric> stepMetrics() {
  return metricsIn(stepTable());
}

void measureCase(const AssessedFrame& frame, MetricValues& values) {
  measureAll(caseTable(), frame, values);
}

MetricValues measureStep(const CapturedStep& step) {
  MetricValues values;
  measureAll(stepTable(), step, values);
  return values;
}

}  // namespace pyro::explosion
