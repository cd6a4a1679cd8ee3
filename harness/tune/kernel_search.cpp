#include "tune/kernel_search.hpp"

#include <fmt/core.h>

#include <set>

#include "bench/fit.hpp"
#include "bench/survey.hpp"
#include "tune/confirmation.hpp"

namespace pyro::tune {
namespace {

using gpu::Tuning;

constexpr size_t finalists = 3;

struct Entrant {
  Search* search;
  Candidate* candidate;
  std::string phase;
};

// Takes a trial of each, and gives its time to `record`.
void measure(Lab& lab, const std::vector<Entrant>& entrants, void (*record)(Candidate&, double)) {
  std::vector<Trial> trials;
  trials.reserve(entrants.size());
  for (const auto& [search, candidate, phase] : entrants) {
    trials.push_back(trialOf(TrialKind::kernel, phase, search->target->subject,
                             {choiceOf(*search->target, candidate->tuning)}));
  }
  const auto results = lab.take(trials);
  for (size_t i = 0; i < results.size(); ++i) {
    const std::optional<TrialResult>& result = results[i];
    Search& search = *entrants[i].search;
    if (!result) {
      search.cutShort = true;
    } else if (result->ms) {
      record(*entrants[i].candidate, *result->ms);
    } else if (entrants[i].candidate == search.candidates.data()) {
      search.defaultFault = fmt::format("{}: {}", nameOf(result->outcome), result->reason);
    }
  }
}

void searchCoordinates(Lab& lab, std::vector<Search>& searches, bool exhaustive, double share) {
  const gpu::Limits& limits = lab.device().limits;
  const std::array shares{0.0, 0.15, 0.55, 0.65};
  for (size_t stage = 0; stage + 1 < shares.size(); ++stage) {
    std::vector<Entrant> entrants;
    for (Search& search : searches) {
      search.widen(stage, exhaustive, limits);
      // Each stage takes up what the one before had no time for.
      search.cutShort = false;
      for (Candidate& candidate : search.candidates)
        entrants.push_back({&search, &candidate, "search"});
    }
    lab.beginStage(share * shares[stage], share * shares[stage + 1]);
    measure(lab, entrants, [](Candidate& candidate, double ms) { candidate.searchMs = ms; });
  }
}

void measureFinalists(Lab& lab, std::vector<Search>& searches, int round) {
  std::vector<Entrant> entrants;
  for (Search& search : searches) {
    const std::vector<Tuning> leaders = search.leaders(finalists);
    if (leaders.empty()) continue;
    std::vector<KernelChoice> rivals;
    rivals.reserve(leaders.size());
    for (const Tuning& tuning : leaders) rivals.push_back(choiceOf(*search.target, tuning));
    const std::string phase = phaseOf("final", round, rivals);
    for (Candidate& each : search.candidates) {
      if (&each == search.candidates.data() || std::ranges::count(leaders, each.tuning) > 0)
        entrants.push_back({&search, &each, phase});
    }
  }
  measure(lab, entrants, [](Candidate& candidate, double ms) { candidate.finalMs.push_back(ms); });
}

}  // namespace

std::vector<Target> findTargets(gpu::Device& device, const std::vector<Case>& cases,
                                const Filter& wanted) {
  std::vector<Target> targets;
  std::set<std::string> seen;
  // Variants that should be fastest tend to come last, and theirs are the kernels that matter most.
  for (const Case& subject : std::vector(cases.rbegin(), cases.rend())) {
    const Setup& setup = subject.setup;
    if (bench::fitOf(setup, device.info()).whyNot) continue;
    for (const gpu::Dispatch& dispatch : bench::kernelsOf(device, setup)) {
      const gpu::Kernel& kernel = *dispatch.kernel;
      const std::string name(kernel.name);
      const bool fixed =
          device.shaders().find(kernel.shader, dispatch.formats).fixedGroup != Grid(0);
      if (kernel.space.groups.empty() || fixed || !wanted(name)) continue;
      if (!seen.insert(name + nameOf(setup.settings.precision) + gridName(setup.grid)).second)
        continue;
      targets.push_back({&kernel, subject,
                         kernel.defaultTuning(dispatch.formats.halfFields, device.info().limits)});
    }
  }
  return targets;
}

KernelTuning tuneKernels(Lab& lab, const std::vector<Target>& targets, const SearchPlan& plan) {
  std::vector<Search> searches;
  searches.reserve(targets.size());
  for (const Target& target : targets) searches.push_back({&target, {{target.standard}}});
  searchCoordinates(lab, searches, plan.exhaustive, plan.share);
  for (int round = 0; round < plan.rounds; ++round) {
    lab.beginStage(plan.share * (0.65 + 0.2 * round / plan.rounds), plan.share * 0.85);
    measureFinalists(lab, searches, round + 1);
  }

  return confirmChoices(lab, searches, plan);
}

}  // namespace pyro::tune
