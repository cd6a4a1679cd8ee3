// The frames of a scenario's variants, with the user's shaders and passes.

#include <set>

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/passes/own_passes.hpp"
#include "explosion/scene/codecs.hpp"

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

}  // namespace

std::vector<Check> checksOfVariants(const Scenario& scenario) {
  std::vector<Check> checks;
  std::set<std::string> variants;
  for (const CaseSetup& subject : setupsOf(scenario)) {
    if (!variants.insert(subject.variant).second) continue;
    const Setup seeded = seededSetupFor(subject.setup);
    const std::string group = "variants/" + subject.variant;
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
