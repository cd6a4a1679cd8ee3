#include "tune/kernel_search.hpp"

#include <fmt/core.h>

#include <set>

#include "tune/confirmation.hpp"
#include "tune/whole_frames.hpp"

namespace pyro::tune {
namespace {

constexpr size_t mostFinalists = 3;

Trial trialOfShape(const Search& search, const Candidate& candidate, const std::string& phase) {
  return trialOf(TrialKind::kernel, phase, search.target->subject,
                 {choiceOf(*search.target, candidate.tuning)});
}

// The time of a candidate's trial. If it has none, the search notes why.
std::optional<double> timeIn(const std::optional<TrialResult>& result, Search& search,
                             const Candidate& candidate) {
  search.cutShort = search.cutShort || !result;
  if (!result) return std::nullopt;
  if (!result->ms && &candidate == search.candidates.data())
    search.defaultFault = fmt::format("{}: {}", nameOf(result->outcome), result->reason);
  return result->ms;
}

void searchCoordinates(TrialRunner& runner, std::vector<Search>& searches, bool exhaustive,
                       double share) {
  const gpu::Limits& limits = runner.device().limits;
  const std::array shares{0.0, 0.15, 0.55, 0.65};
  for (size_t stage = 0; stage + 1 < shares.size(); ++stage) {
    std::vector<Trial> trials;
    for (Search& search : searches) {
      search.widen(stage, exhaustive, limits);
      // Each stage takes up what the one before had no time for.
      search.cutShort = false;
      for (const Candidate& candidate : search.candidates)
        trials.emplace_back(trialOfShape(search, candidate, "search")).mayDrop = true;
    }
    runner.beginStage(share * shares[stage], share * shares[stage + 1]);
    const auto results = runner.take(trials);
    auto result = results.begin();
    for (Search& search : searches) {
      for (Candidate& candidate : search.candidates) {
        if (const auto ms = timeIn(*result++, search, candidate)) candidate.searchMs = ms;
      }
    }
  }
}

// The default and the fastest shapes. There are none if no shape could be timed.
std::vector<Candidate*> finalistsOf(Search& search) {
  const std::vector<Tuning> leaders = search.leaders(mostFinalists);
  std::vector<Candidate*> finalists;
  for (Candidate& each : search.candidates) {
    if (!leaders.empty() &&
        (&each == search.candidates.data() || std::ranges::count(leaders, each.tuning) > 0))
      finalists.push_back(&each);
  }
  return finalists;
}

void measureFinalists(TrialRunner& runner, std::vector<Search>& searches, int round) {
  std::vector<Rivals> sets;
  for (Search& search : searches) {
    std::vector<KernelChoice> leaders;
    for (const Tuning& tuning : search.leaders(mostFinalists))
      leaders.push_back(choiceOf(*search.target, tuning));
    Rivals& rivals = sets.emplace_back();
    for (const Candidate* finalist : finalistsOf(search))
      rivals.push_back(trialOfShape(search, *finalist, phaseOf("final", round, leaders)));
  }
  const std::vector<RivalResults> results = takeRound(runner, sets, round);
  for (size_t i = 0; i < searches.size(); ++i) {
    auto result = results[i].begin();
    for (Candidate* finalist : finalistsOf(searches[i])) {
      if (const auto ms = timeIn(*result++, searches[i], *finalist))
        finalist->finalMs.push_back(ms.value());
    }
  }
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
    for (const auto& [kernel, standard, tunable] :
         dynamic_cast<TunableSession&>(*session).kernelsOf(subject)) {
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
