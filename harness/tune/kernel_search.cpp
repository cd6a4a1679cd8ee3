#include "tune/kernel_search.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "tune/confirmation.hpp"
#include "tune/whole_frames.hpp"

namespace pyro::tune {
namespace {

Trial trialOfShapes(const Search& search, const Candidate& candidate, const std::string& phase) {
  return trialOf(TrialKind::kernel, phase, search.targets.front()->subject,
                 search.choicesOf(candidate));
}

// Whether a candidate's trial has a time. If it has none, the search notes why.
bool hasTime(const std::optional<TrialResult>& result, Search& search, const Candidate& candidate) {
  search.cutShort = search.cutShort || !result;
  if (result && !result->ms && &candidate == search.candidates.data())
    search.defaultFault = fmt::format("{}: {}", nameOf(result->outcome), result->reason);
  return result && result->ms;
}

// All the searches share each process. Returns whether any of them had a candidate left.
bool tryNextBatch(TrialRunner& runner, std::vector<Search>& searches, size_t mostTrials) {
  std::vector<Trial> trials;
  std::vector<std::pair<Search*, Candidate*>> tried;
  for (Search& search : searches) {
    if (search.cutShort) continue;
    search.widen(mostTrials - search.candidates.size());
    double bestMs = codec::unbounded;
    for (const Candidate& each : search.candidates)
      bestMs = std::min(bestMs, each.searchMs().value_or(bestMs));
    for (Candidate& each : search.candidates) {
      if (each.result) continue;
      Trial& trial = trials.emplace_back(trialOfShapes(search, each, "search"));
      trial.mayDrop = true;
      if (bestMs < codec::unbounded) trial.dropAboveMs = hopelessRatio * bestMs;
      tried.emplace_back(&search, &each);
    }
  }
  const RivalResults results = runner.take(trials);
  for (size_t i = 0; i < trials.size(); ++i) {
    const auto [search, candidate] = tried[i];
    hasTime(candidate->result = results[i], *search, *candidate);
  }
  return !trials.empty();
}

void measureFinalists(TrialRunner& runner, std::vector<Search>& searches, int round) {
  std::vector<Rivals> sets;
  for (Search& search : searches) {
    std::vector<KernelChoice> all;
    for (const Candidate* finalist : search.finalists())
      std::ranges::copy(search.choicesOf(*finalist), std::back_inserter(all));
    Rivals& rivals = sets.emplace_back();
    for (const Candidate* finalist : search.finalists())
      rivals.push_back(trialOfShapes(search, *finalist, phaseOf("final", round, all)));
  }
  const std::vector<RivalResults> results = takeRound(runner, sets, round);
  for (size_t i = 0; i < searches.size(); ++i) {
    auto result = results[i].begin();
    for (Candidate* finalist : searches[i].finalists()) {
      if (hasTime(*result, searches[i], *finalist)) finalist->finals.push_back(result->value());
      ++result;
    }
  }
}

// It spends the part of the budget from `from` to `to`.
void findWinners(TrialRunner& runner, std::vector<Search>& searches, const SearchPlan& plan,
                 double from, double to) {
  const double finals = from + 0.75 * (to - from);
  // How many batches there will be is not known, so each is shown as a share of what is left.
  for (double shown = from;; shown += (finals - shown) / 3) {
    runner.beginStage(shown, finals, shown + (finals - shown) / 3);
    if (!tryNextBatch(runner, searches, plan.mostTrials)) break;
  }
  for (int round = 0; round < plan.rounds; ++round) {
    runner.beginStage(finals + (to - finals) * round / plan.rounds, to);
    measureFinalists(runner, searches, round + 1);
  }
  for (Search& search : searches) search.chooseWinner();
}

// The sets of searches in which a shape of one kernel has changed the time of another.
std::vector<std::vector<Search*>> neighboursAmong(std::vector<Search>& searches) {
  std::vector<std::vector<Search*>> sets;
  std::set<const Search*> placed;
  for (Search& search : searches) {
    if (placed.contains(&search)) continue;
    const Case& subject = search.targets.front()->subject;
    std::vector<Search*> set{&search};
    for (size_t i = 0; i < set.size(); ++i) {
      const std::set<std::string> affected = set[i]->neighbours();
      for (Search& other : searches) {
        const Target& target = *other.targets.front();
        if (!affected.contains(target.kernel.name) || &other == &search ||
            target.subject.grid != subject.grid ||
            target.subject.precision() != subject.precision())
          continue;
        if (other.hasTimes() && placed.insert(&other).second) set.push_back(&other);
      }
    }
    if (set.size() == 1) continue;
    placed.insert(&search);
    sets.push_back(set);
  }
  return sets;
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
  for (const Target& target : targets)
    searches.emplace_back(target, runner.device().limits, plan.seed);
  findWinners(runner, searches, plan, 0, 0.7 * plan.share);

  const std::vector<std::vector<Search*>> sets = neighboursAmong(searches);
  std::vector<Search> joint;
  joint.reserve(sets.size());
  for (const std::vector<Search*>& set : sets) joint.emplace_back(set, plan.seed);
  SearchPlan ofNeighbours = plan;
  // The combinations grow with the power of their number, so even an exhaustive search samples
  // them.
  ofNeighbours.mostTrials = std::min(plan.mostTrials, usualShapeTrials);
  findWinners(runner, joint, ofNeighbours, 0.7 * plan.share, 0.85 * plan.share);
  std::vector<std::string> together;
  for (size_t i = 0; i < sets.size(); ++i) {
    std::vector<std::string> kernels;
    for (Search* each : sets[i]) {
      each->choose(joint[i].winner().shapes[kernels.size()]);
      kernels.push_back(each->targets.front()->kernel.name);
    }
    together.push_back(join(kernels));
  }

  KernelTuning tuning = confirmChoices(runner, searches, plan);
  tuning.searches = std::move(searches);
  tuning.together = std::move(together);
  return tuning;
}

}  // namespace pyro::tune
