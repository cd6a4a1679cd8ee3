// The frames of a scenario's variants, with the user's shaders and passes.

#include <set>

#include "explosion/cases/fit.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/checks/whole_grid.hpp"
#include "explosion/passes/own_passes.hpp"
#include "explosion/reading/case_setup.hpp"

namespace pyro::explosion {
namespace {

// All that can be asked of a pass that has no reference.
Measurement checkFinite(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  seed(*simulation, 1);
  simulation->frame();
  const World& world = simulation->world();
  for (const Field& field : allFields()) {
    if (world.has(field.name) &&
        !std::ranges::all_of(world.read(field), [](float value) { return std::isfinite(value); }))
      return {std::nan(""), 0};
  }
  return {0, 0};
}

Measurement checkOwnGrid(Checker& checker, const Setup& setup) {
  return checkWholeGrid(checker.device(), setup,
                        checker.tunings(setup.settings.precision, setup.grid))
      .measurement;
}

}  // namespace

std::vector<Check> checksOfVariants(const Scenario& scenario, const gpu::DeviceInfo& device,
                                    const shader::Library& shaders) {
  std::vector<Check> checks;
  std::set<std::string> variants;
  for (const CaseSetup& subject : setupsOf(scenario)) {
    const std::string group = "variants/" + subject.variant;
    if (hasUsersKernels(subject.setup, shaders) && !fitOf(subject.setup, device).whyNot)
      checks.push_back(
          checkOf(group, "all-of-" + gridName(subject.grid), subject.setup, checkOwnGrid));
    if (!variants.insert(subject.variant).second) continue;
    const Setup seeded = seededSetupFor(subject.setup);
    // A run skips such a variant at every grid.
    const Settings& settings = seeded.settings;
    if ((settings.isAdaptive() || settings.cyclesEndDirectly()) && fitOf(seeded, device).whyNot)
      continue;
    std::ranges::move(checksOfFrame(group, seeded), std::back_inserter(checks));
    checks.push_back({group, "solve", seeded.settings.precision,
                      [=](Checker& checker) { return checkSolve(checker, seeded); }});
    for (const std::string& added : withAddedPassesOnly(subject.setup).settings.use) {
      Setup setup = seeded;
      setup.settings.use.push_back(added);
      checks.push_back({group, added + "-stays-finite", setup.settings.precision,
                        [=](Checker& checker) { return checkFinite(checker, setup); }});
    }
    // The shapes that a tuning may choose.
    for (Check& check : checksOfFrame(group + "/other-shapes", seeded, Shapes::other)) {
      if (std::ranges::count(seeded.settings.use, check.name) > 0)
        checks.push_back(std::move(check));
    }
  }
  return checks;
}

}  // namespace pyro::explosion
