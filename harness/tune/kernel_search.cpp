#include "tune/kernel_search.hpp"

#include <fmt/core.h>

#include <set>

#include "tune/confirmation.hpp"

namespace pyro::tune {
namespace {

using gpu::Tuning;

constexpr size_t mostFinalists = 3;

struct PendingTrial {
  Search* search;
  Candidate* candidate;
  std::string phase;
  bool mayDrop = false;
};

// Takes a trial of each, and gives its time to `record`.
void measure(TrialRunner& runner, const std::vector<PendingTrial>& pending,
             void (*record)(Candidate&, double)) {
  std::vector<Trial> trials;
  trials.reserve(pending.size());
  for (const auto& [search, candidate, phase, mayDrop] : pending) {
    trials.push_back(trialOf(TrialKind::kernel, phase, search->target->subject,
                             {choiceOf(*search->target, candidate->tuning)}));
    trials.back().mayDrop = mayDrop;
  }
  const auto results = runner.take(trials);
  for (size_t i = 0; i < results.size(); ++i) {
    const std::optional<TrialResult>& result = results[i];
    Search& search = *pending[i].search;
    if (!result) {
      search.cutShort = true;
    } else if (result->ms) {
      record(*pending[i].candidate, *result->ms);
    } else if (pending[i].candidate == search.candidates.data()) {
      search.defaultFault = fmt::format("{}: {}", nameOf(result->outcome), result->reason);
    }
  }
}

void searchCoordinates(TrialRunner& runner, std::vector<Search>& searches, bool exhaustive,
                       double share) {
  const gpu::Limits& limits = runner.device().limits;
  const std::array shares{0.0, 0.15, 0.55, 0.65};
  for (size_t stage = 0; stage + 1 < shares.size(); ++stage) {
    std::vector<PendingTrial> pending;
    for (Search& search : searches) {
      search.widen(stage, exhaustive, limits);
      // Each stage takes up what the one before had no time for.
      search.cutShort = false;
      for (Candidate& candidate : search.candidates)
        pending.push_back({&search, &candidate, "search", true});
    }
    runner.beginStage(share * shares[stage], share * shares[stage + 1]);
    measure(runner, pending, [](Candidate& candidate, double ms) { candidate.searchMs = ms; });
  }
}

void measureFinalists(TrialRunner& runner, std::vector<Search>& searches, int round) {
  std::vector<PendingTrial> pending;
  for (Search& search : searches) {
    const std::vector<Tuning> leaders = search.leaders(mostFinalists);
    if (leaders.empty()) continue;
    std::vector<KernelChoice> rivals;
    rivals.reserve(leaders.size());
    for (const Tuning& tuning : leaders) rivals.push_back(choiceOf(*search.target, tuning));
    const std::string phase = phaseOf("final", round, rivals);
    for (Candidate& each : search.candidates) {
      if (&each == search.candidates.data() || std::ranges::count(leaders, each.tuning) > 0)
        pending.push_back({&search, &each, phase});
    }
  }
  measure(runner, pending,
          [](Candidate& candidate, double ms) { candidate.finalMs.push_back(ms); });
}

}  // namespace

std::vector<Target> findTargets(gpu::Device& device, const Scenario& scenario,
                                const std::vector<Case>& cases, const Filter& wanted,
                                std::set<std::string>& fixedShapes) {
  std::vector<Target> targets;
  std::set<std::string> seen;
  const std::unique_ptr<Session> session = workloadOf(scenario).open(device, scenario);
  // Variants that should be fastest tend to come last, and theirs are the kernels that matter most.
  for (const Case& subject : std::vector(cases.rbegin(), cases.rend())) {
    if (fitOf(subject, scenario, device.info(), device.shaders()).whyNot) continue;
    for (const auto& [kernel, standard, tunable] : session->kernelsOf(subject)) {
      if (!tunable && kernel.isUsers && wanted(kernel.name)) fixedShapes.insert(kernel.name);
      if (tunable && wanted(kernel.name) &&
          seen.insert(kernel.name + nameOf(subject.precision()) + gridName(subject.grid)).second)
        targets.push_back({kernel, subject, standard});
    }
  }
  return targets;
}

KernelTuning tuneKernels(TrialRunner& runner, const std::vector<Target>& targets,
                         const SearchPlan& plan) {
  std::vector<Search> searches;
  searches.reserve(targets.size());
  for (const Target& target : targets) searches.push_back({&target, {{target.standard}}});
  searchCoordinates(runner, searches, plan.exhaustive, plan.share);
  for (int round = 0; round < plan.rounds; ++round) {
    runner.beginStage(plan.share * (0.65 + 0.2 * round / plan.rounds), plan.share * 0.85);
    measureFinalists(runner, searches, round + 1);
  }

  return confirmChoices(runner, searches, plan);
}

}  // namespace pyro::tune
