#include "explosion/checks/checks.hpp"

#include "explosion/cases/survey.hpp"

namespace pyro::explosion {
namespace {

// The next path, the cells that differ on most axes, and the smallest group, which makes the most
// borders.
Tuning unlike(const Tuning& standard, const Kernel& kernel) {
  const auto unlikeness = [&](glm::ivec3 cells) {
    const glm::ivec3 differs(glm::notEqual(cells, standard.cells));
    const glm::ivec3 several(glm::greaterThan(cells, glm::ivec3(1)));
    return std::pair(several.x + several.z + 2 * differs.y, differs.x + differs.z);
  };
  return {std::ranges::min(kernel.space.groups, {}, cellCount),
          std::ranges::max(kernel.space.cells, {}, unlikeness),
          (standard.path + 1) % kernel.space.paths};
}

}  // namespace

std::unique_ptr<Simulation> simulationFor(Checker& checker, const Setup& setup, Shapes shapes) {
  Tunings tunings = checker.tunings(setup.settings.precision, setup.grid);
  if (shapes == Shapes::other) {
    for (const auto& [kernel, standard, tunable] : kernelsOf(checker.device(), setup)) {
      if (tunable) tunings[kernel.name] = unlike(standard, kernel);
    }
  }
  return std::make_unique<Simulation>(checker.device(), setup, Output::frameAndRadiance, tunings);
}

}  // namespace pyro::explosion
