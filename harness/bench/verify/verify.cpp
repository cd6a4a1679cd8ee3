#include "bench/verify/verify.hpp"

#include <iterator>

#include "base/error.hpp"
#include "base/filter.hpp"
#include "bench/verify/checker.hpp"
#include "bench/workbench.hpp"

namespace pyro::bench {

gpu::Tunings Checker::tunings(const Setup& setup) const {
  return tuningsFor(profile_, setup);
}

std::unique_ptr<sim::Simulation> Checker::simulation(const Setup& setup) {
  return std::make_unique<sim::Simulation>(device_, setup, sim::Output::frameAndRadiance,
                                           tunings(setup));
}

void Checker::noteDispatch(const gpu::Dispatch& dispatch) {
  shaders_.insert(device_.shaders().find(dispatch.kernel->shader, dispatch.formats).fileName);
}

void Checker::report(std::string_view name, double error, double bound) {
  if (shaders_.empty()) return;
  results_.push_back({fmt::format("{}/{}", group_, name), error, bound, std::exchange(shaders_, {}),
                      group_.starts_with("known")});
}

double Checker::filterError() const {
  return 3 * std::ldexp(1.0, -std::min(device_.info().limits.filterBits, 8));
}

std::vector<CheckResult> verify(gpu::Device& device, const std::optional<Profile>& profile,
                                const std::string& filter, Progress& progress) {
  std::vector<CheckGroup> groups = passChecks();
  std::ranges::move(solverChecks(), std::back_inserter(groups));
  std::ranges::move(knownAnswers(), std::back_inserter(groups));
  const std::string example = groups.front().name;
  const Filter wanted = parseFilter(filter);
  std::erase_if(groups, [&](const CheckGroup& group) { return !wanted(group.name); });
  if (groups.empty())
    throw InputError("--filter {}: no group of checks matches; names look like {}", filter,
                     example);
  if (!device.info().whyNoFp16.empty()) {
    progress.notice("FP16 is not checked, because the device cannot run it: " +
                    device.info().whyNoFp16);
    std::erase_if(groups,
                  [](const CheckGroup& group) { return group.precision != Precision::fp32; });
  }

  std::vector<CheckResult> results;
  for (size_t i = 0; i < groups.size(); ++i) {
    progress.update(static_cast<double>(i) / static_cast<double>(groups.size()), groups[i].name);
    Checker checker(device, profile, groups[i].name, results);
    const auto note = [&](const gpu::Dispatch& dispatch) {
      checker.noteDispatch(dispatch);
      return true;
    };
    device.stream().watched(note, [&] { groups[i].run(checker); });
  }
  device.stream().finish();
  return results;
}

std::set<std::string> suspects(const std::vector<CheckResult>& results) {
  // A known answer runs many kernels and tests few, so passing one clears none.
  std::set<std::string> cleared;
  std::vector<const CheckResult*> failed;
  for (const CheckResult& result : results) {
    if (!result.passed()) failed.push_back(&result);
    if (result.passed() && !result.knownAnswer)
      cleared.insert(result.shaders.begin(), result.shaders.end());
  }
  // The checks with the fewest kernels say most, and may explain the others.
  std::ranges::stable_sort(failed, {},
                           [](const CheckResult* result) { return result->shaders.size(); });
  std::set<std::string> found;
  for (const CheckResult* result : failed) {
    if (std::ranges::any_of(result->shaders,
                            [&](const auto& shader) { return found.contains(shader); }))
      continue;
    std::set<std::string> open = result->shaders;
    std::erase_if(open, [&](const std::string& shader) { return cleared.contains(shader); });
    if (open.empty()) open = result->shaders;
    found.merge(open);
  }
  return found;
}

}  // namespace pyro::bench
