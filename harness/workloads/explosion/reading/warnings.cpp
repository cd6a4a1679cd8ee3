#include "explosion/reading/warnings.hpp"

#include <fmt/core.h>
#include <glm/geometric.hpp>

#include <cmath>
#include <map>
#include <set>

#include "base/text.hpp"
#include "explosion/reading/case_setup.hpp"
#include "explosion/reading/inputs.hpp"

namespace pyro::explosion {
namespace {

// The advection stays stable at any speed, but its straight traces then jump over whole eddies.
// `verify` tests it at 10.
constexpr double mostCellsAStep = 20;

// Each warning once, with the first case that it applies to.
class Warnings {
 public:
  // `kind` tells warnings apart that differ only in their figures.
  void add(const std::string& kind, const std::string& text) {
    const auto [entry, added] = places_.try_emplace(kind, found_.size());
    if (added) found_.push_back({text});
    ++found_[entry->second].cases;
  }

  std::vector<std::string> list() const {
    std::vector<std::string> texts;
    for (const auto& [text, cases] : found_)
      texts.push_back(cases == 1 ? text
                                 : fmt::format("{} ({} in all)", text, counted(cases, "case")));
    return texts;
  }

 private:
  struct Found {
    std::string text;
    size_t cases = 0;
  };

  std::map<std::string, size_t> places_;
  std::vector<Found> found_;
};

void noteUnusedPasses(const std::vector<CaseSetup>& cases, Warnings& warnings) {
  for (const OwnPass& pass : cases.front().setup.passes) {
    const auto usesIt = [&](const CaseSetup& each) {
      return std::ranges::count(each.setup.settings.use, pass.name) > 0;
    };
    if (std::ranges::none_of(cases, usesIt))
      warnings.add(
          "pass " + pass.name,
          fmt::format("no variant runs the pass {}; name it in a variant's `use`", pass.name));
  }
}

void noteThinObstacles(const CaseSetup& subject, Warnings& warnings) {
  const Setup flow = subject.setup.ofVelocity();
  const Scene& scene = flow.scene;
  for (size_t i = 0; i < scene.obstacles.size(); ++i) {
    // Rounding must not count against a plate that is meant to be one cell thick.
    if (scene.obstacles[i].kind == ShapeKind::mesh ||
        scene.obstacles[i].thickness() >= 0.999 * scene.cellSize(flow.grid))
      continue;
    warnings.add(fmt::format("thin {}", i),
                 fmt::format("scene.obstacles[{}] is thinner than a cell in {}{}", i, subject.name,
                             scene.obstacles[i].isPlateThinnerThan(scene.cellSize(flow.grid))
                                 ? ", so it is made one cell thick"
                                 : "; it is drawn, but the flow may not feel it"));
  }
}

void noteIdleWind(const CaseSetup& subject, Warnings& warnings) {
  const Forces& forces = subject.setup.scene.forces;
  if (forces.wind == Vec3(0) || forces.drag > 0) return;
  warnings.add("wind",
               fmt::format("scene.forces.wind does nothing in {}, because scene.forces.drag is 0",
                           subject.name));
}

void noteSingleIteration(const CaseSetup& subject, Warnings& warnings) {
  const Settings& settings = subject.setup.settings;
  if (subject.setup.scene.obstacles.empty() || !settings.cycles || !settings.solvesAtOnce(false))
    return;
  warnings.add("direct",
               fmt::format("among obstacles one iteration of the direct solver is not exact, "
                           "and {} asks for one; leave `cycles` out",
                           subject.name));
}

// How many steps are over when the emitter first acts. Nothing if it never does.
std::optional<int> stepsBefore(const Emitter& emitter, double dt) {
  const auto nearest = static_cast<int>(std::min(std::round(emitter.start / dt), 1e9));
  for (const int steps : {nearest - 1, nearest, nearest + 1}) {
    if (steps >= 0 && emitter.emitsAfter(steps, dt)) return steps;
  }
  return std::nullopt;
}

void noteShortBursts(const CaseSetup& subject, Warnings& warnings) {
  const Scene scene = subject.setup.ofSubstep().scene;
  for (size_t i = 0; i < scene.emitters.size(); ++i) {
    const Emitter& emitter = scene.emitters[i];
    const std::optional<int> steps = stepsBefore(emitter, scene.dt);
    if (!emitter.stop || (steps && emitter.activeAt(*steps * scene.dt))) continue;
    warnings.add(fmt::format("burst {}", i),
                 fmt::format("scene.emitters[{}] emits {} in {}: its burst from {} to {} s "
                             "falls between two steps of {} s",
                             i, steps ? "for one whole step" : "nothing", subject.name,
                             emitter.start, *emitter.stop, scene.dt));
  }
}

// False only if no soot can appear by the last step.
bool mayHoldSoot(const Setup& setup, int lastStep) {
  const Scene& scene = setup.scene;
  if (scene.initial.comesFromFiles()) return true;
  Air most = scene.initial;
  for (const Emitter& emitter : scene.emitters) {
    const Box box = emitter.bounds(0, 0);
    const bool inGrid = !emitter.shape.path.empty() || !emitter.shape.file.empty() ||
                        (glm::all(glm::lessThan(box.low, scene.extent(setup.grid))) &&
                         glm::all(glm::greaterThan(box.high, Vec3(0))));
    if (!inGrid || stepsBefore(emitter, scene.dt).value_or(lastStep) >= lastStep) continue;
    most.fuel += emitter.fuel;
    most.oxygen += emitter.oxygen;
    most.density += emitter.density;
    most.temperature = std::max(most.temperature, emitter.temperature * (1 + emitter.noise));
  }
  return most.density > 0 || (most.fuel * most.oxygen * scene.combustion.smoke > 0 &&
                              most.temperature > scene.combustion.ignition);
}

double fastestGiven(const Scene& scene) {
  double speed = glm::length(scene.initial.velocity);
  for (const Emitter& each : scene.emitters) speed = std::max(speed, glm::length(each.velocity));
  for (const Obstacle& each : scene.obstacles) speed = std::max(speed, each.topSpeed());
  return scene.forces.drag > 0 ? std::max(speed, glm::length(scene.forces.wind)) : speed;
}

void noteSpeed(const CaseSetup& subject, double speed, Warnings& warnings) {
  const Setup flow = subject.setup.ofSubstep().ofVelocity();
  const double cells = speed * flow.scene.dt / flow.scene.cellSize(flow.grid);
  if (cells <= mostCellsAStep) return;
  warnings.add("speed",
               fmt::format("the CFL number reaches {:.0f} in {}; past {} cells a step the "
                           "flow is not to be trusted, so shorten scene.dt or add substeps",
                           cells, subject.name, mostCellsAStep));
}

void noteChaos(const CaseSetup& subject, double lookFloor, Warnings& warnings) {
  // Two shadow steps cost about this much.
  constexpr double grossFault = 10;
  if (lookFloor <= grossFault) return;
  warnings.add("chaos",
               fmt::format("chaos alone moves the look by {:.0f} levels in {}, which hides "
                           "smaller faults; judge it at earlier capture.steps",
                           lookFloor, subject.name));
}

void noteDropped(const CaseSetup& subject, double share, Warnings& warnings) {
  if (share <= 0.01) return;
  warnings.add(
      "dropped",
      fmt::format(
          "sparse storage drops {:.0f}% of the soot or the heat in {}; lower sparse_threshold",
          100 * share, subject.name));
}

}  // namespace

std::vector<std::string> sceneWarnings(const Scenario& scenario) {
  Warnings warnings;
  for (const std::string& text : checkFiles(scenario)) warnings.add(text, text);

  const std::vector<CaseSetup> cases = setupsOf(scenario);
  noteUnusedPasses(cases, warnings);
  for (const CaseSetup& subject : cases) {
    noteThinObstacles(subject, warnings);
    noteShortBursts(subject, warnings);
    noteSingleIteration(subject, warnings);
    noteIdleWind(subject, warnings);
    noteSpeed(subject, fastestGiven(subject.setup.scene), warnings);
    if (mayHoldSoot(subject.setup, lastStepOf(scenario.measure, scenario.capture))) continue;
    warnings.add("empty", fmt::format("the scene stays empty in {}: no emitter within the box and "
                                      "the run gives soot, or fuel hot enough to burn",
                                      subject.name));
  }
  return warnings.list();
}

std::vector<std::string> runWarnings(const Run& run) {
  Warnings warnings;
  for (const CaseRecord& record : run.cases) {
    if (!record.capture || record.status() != Status::ok) continue;
    const CaseSetup subject = setupOf(record.subject, run.header.scenario);
    noteSpeed(subject, valueOf(record.capture->metrics, "top_speed").value_or(0), warnings);
    noteChaos(subject, record.capture->look.floor.value_or(0), warnings);
    noteDropped(subject, valueOf(record.capture->metrics, "dropped_share").value_or(0), warnings);
    if (valueOf(record.capture->metrics, "peak_soot") != 0) continue;
    warnings.add(
        "empty",
        fmt::format("the scene stayed empty in {}: its times and errors are those of clear air",
                    record.subject.name));
  }
  return warnings.list();
}

}  // namespace pyro::explosion
