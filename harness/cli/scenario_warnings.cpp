#include "cli/scenario_warnings.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "cli/console.hpp"

namespace pyro::cli {
namespace {

void warnOfUnknownVariants(const Scenario& scenario) {
  std::set<std::string> unknown(scenario.ladder.begin(), scenario.ladder.end());
  for (const Claim& claim : scenario.claims) {
    if (claim.of) unknown.insert(*claim.of);
    if (claim.over) unknown.insert(*claim.over);
  }
  std::vector<std::string> names;
  for (const Variant& variant : scenario.variants) {
    unknown.erase(variant.name);
    if (names.size() < 20) names.push_back(variant.name);
  }
  if (unknown.empty()) return;
  warn(fmt::format("warning: the claims or the ladder name {}, but the variants are {}{}",
                   join({unknown.begin(), unknown.end()}, ", "), join(names, ", "),
                   names.size() < scenario.variants.size() ? " and more" : ""));
}

void warnOfThinObstacles(const Scenario& scenario) {
  std::map<size_t, std::string> firstCases;
  for (const Case& subject : expandCases(scenario)) {
    const Scene& scene = subject.setup.scene;
    for (size_t i = 0; i < scene.obstacles.size(); ++i) {
      // Rounding must not count against a plate that is meant to be one cell thick.
      if (scene.obstacles[i].thickness() < 0.999 * scene.cellSize(subject.setup.grid))
        firstCases.try_emplace(i, subject.name);
    }
  }
  for (const auto& [index, name] : firstCases) {
    warn(
        fmt::format("warning: scene.obstacles[{}] is thinner than a cell in {}; it is drawn, but "
                    "the flow may pass through it",
                    index, name));
  }
}

}  // namespace

void warnOfLikelyMistakes(const Scenario& scenario) {
  warnOfUnknownVariants(scenario);
  warnOfThinObstacles(scenario);
}

}  // namespace pyro::cli
