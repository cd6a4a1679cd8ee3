#include "sim/pass.hpp"

#include <algorithm>
#include <iterator>

#include "base/error.hpp"

namespace pyro::sim {
namespace {

const std::vector<Pass>& basicPasses() {
  static const std::vector<Pass> passes = [] {
    std::vector<Pass> all = fluidPasses();
    std::ranges::move(renderPasses(), std::back_inserter(all));
    return all;
  }();
  return passes;
}

void substitute(const Pass& optimization, std::vector<PlannedPass>& plan) {
  for (const std::string_view name : optimization.replaces) {
    if (std::ranges::count(basicPasses(), name, &Pass::name) == 0) {
      throw Error("the pass {} replaces {}, which is no basic pass", optimization.name, name);
    }
  }
  const auto isNamed = [&](std::string_view name) {
    return std::ranges::count(optimization.replaces, name) > 0;
  };
  const auto overlaps = [&](const PlannedPass& each) {
    return std::ranges::any_of(each.operations, isNamed);
  };
  const auto first = std::ranges::find_if(plan, overlaps);
  const auto end = std::find_if_not(first, plan.end(), overlaps);
  if (std::any_of(end, plan.end(), overlaps)) {
    throw Error("the pass {} replaces passes that are not consecutive", optimization.name);
  }
  const bool taken =
      std::any_of(first, end, [](const auto& each) { return !each.pass->replaces.empty(); });
  if (first == end || taken) return;

  PlannedPass merged{&optimization, {}};
  for (auto each = first; each != end; ++each) merged.operations.push_back(each->pass->name);
  plan.insert(plan.erase(first, end), merged);
}

}  // namespace

std::vector<PlannedPass> planFrame(const Setup& setup) {
  static const std::vector<Pass> declared = optimizations();
  std::vector<PlannedPass> plan;
  for (const Pass& pass : basicPasses()) {
    if (pass.enabled(setup)) plan.push_back({&pass, {pass.name}});
  }
  std::for_each(declared.rbegin(), declared.rend(), [&](const Pass& pass) {
    if (pass.enabled(setup)) substitute(pass, plan);
  });
  return plan;
}

}  // namespace pyro::sim
