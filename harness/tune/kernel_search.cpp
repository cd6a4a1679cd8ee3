#include "tune/kernel_search.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "bench/fit.hpp"
#include "bench/survey.hpp"
#include "record/statistics.hpp"

namespace pyro::tune {
namespace {

using gpu::Tuning;

constexpr size_t finalists = 3;
constexpr int finalRounds = 3;
constexpr int confirmationRounds = 3;
// A gain below this is a tie, and ties keep the default.
constexpr double smallestGain = 0.01;

KernelChoice choiceOf(const Target& target, const Tuning& tuning) {
  const Setup& setup = target.subject.setup;
  return {std::string(target.kernel->name),
          setup.settings.precision,
          setup.grid,
          tuning.group,
          tuning.cells,
          tuning.path};
}

Trial trialOf(TrialKind kind, const std::string& phase, const Case& subject,
              std::vector<KernelChoice> choices) {
  const std::string kernel = kind == TrialKind::kernel ? choices.front().kernel : "";
  return {kind,
          phase,
          subject.name,
          subject.setup.grid,
          subject.setup.settings,
          kernel,
          std::move(choices)};
}

struct Candidate {
  Tuning tuning;
  std::optional<double> searchMs{};
  std::vector<double> finalMs{};
};

// One kernel's search. Its first candidate is the default.
struct Search {
  const Target* target;
  std::vector<Candidate> candidates;

  void propose(const Tuning& tuning, const gpu::Limits& limits) {
    if (target->kernel->fits(tuning, limits) &&
        std::ranges::count(candidates, tuning, &Candidate::tuning) == 0) {
      candidates.push_back({tuning});
    }
  }

  std::vector<Tuning> leaders(size_t count) const {
    std::vector<Candidate> timed = candidates;
    std::erase_if(timed, [](const Candidate& each) { return !each.searchMs; });
    std::ranges::stable_sort(timed, {}, &Candidate::searchMs);
    std::vector<Tuning> tunings;
    for (size_t i = 0; i < std::min(count, timed.size()); ++i) tunings.push_back(timed[i].tuning);
    return tunings;
  }

  // The fastest finalist that beat the default in every fresh process, or else the default.
  const Candidate& winner() const {
    const Candidate* best = &candidates.front();
    const std::vector<double>& standard = candidates.front().finalMs;
    for (const Candidate& each : candidates) {
      if (standard.size() < 2 || each.finalMs.size() != standard.size()) continue;
      const bool clearlyFaster = median(each.finalMs) < (1 - smallestGain) * median(standard) &&
                                 std::ranges::equal(each.finalMs, standard, std::less());
      if (clearlyFaster && median(each.finalMs) < median(best->finalMs)) best = &each;
    }
    return *best;
  }
};

void varyGroups(Search& search, Tuning tuning, const gpu::Limits& limits) {
  for (const glm::ivec3 group : search.target->kernel->space.groups) {
    tuning.group = group;
    search.propose(tuning, limits);
  }
}

void varyCellsAndPaths(Search& search, Tuning tuning, const gpu::Limits& limits) {
  const gpu::SearchSpace& space = search.target->kernel->space;
  for (tuning.path = 0; tuning.path < space.paths; ++tuning.path) {
    for (const glm::ivec3 cells : space.cells) {
      tuning.cells = cells;
      search.propose(tuning, limits);
    }
  }
}

// Takes a trial of each candidate that `wanted` accepts, and gives its time to `record`.
template <class Wanted, class Record>
void measure(Lab& lab, std::vector<Search>& searches, const std::string& phase,
             const Wanted& wanted, const Record& record) {
  std::vector<Trial> trials;
  std::vector<Candidate*> measured;
  for (Search& search : searches) {
    for (Candidate& candidate : search.candidates) {
      if (!wanted(search, candidate)) continue;
      trials.push_back(trialOf(TrialKind::kernel, phase, search.target->subject,
                               {choiceOf(*search.target, candidate.tuning)}));
      measured.push_back(&candidate);
    }
  }
  const auto results = lab.take(trials);
  for (size_t i = 0; i < results.size(); ++i) {
    const std::optional<TrialResult>& result = results[i];
    if (result && result->ms) record(*measured[i], *result->ms);
  }
}

// Varies the work of a thread, then the group around the two best, then the work again.
void searchCoordinates(Lab& lab, std::vector<Search>& searches, bool exhaustive, double share) {
  const gpu::Limits& limits = lab.device().limits;
  const std::array shares{0.0, 0.15, 0.55, 0.65};
  for (size_t stage = 0; stage + 1 < shares.size(); ++stage) {
    for (Search& search : searches) {
      const size_t leaders = exhaustive ? search.candidates.size() : 2;
      for (const Tuning& tuning :
           stage == 0 ? std::vector{search.target->standard} : search.leaders(leaders)) {
        (stage == 1 ? varyGroups : varyCellsAndPaths)(search, tuning, limits);
      }
    }
    lab.beginStage(share * shares[stage], share * shares[stage + 1]);
    measure(
        lab, searches, "search", [](const Search&, const Candidate&) { return true; },
        [](Candidate& candidate, double ms) { candidate.searchMs = ms; });
  }
}

void measureFinalists(Lab& lab, std::vector<Search>& searches, double share) {
  const auto isFinalist = [](const Search& search, const Candidate& candidate) {
    const std::vector<Tuning> leaders = search.leaders(finalists);
    return !leaders.empty() && (&candidate == search.candidates.data() ||
                                std::ranges::count(leaders, candidate.tuning) > 0);
  };
  for (int round = 1; round <= finalRounds; ++round) {
    lab.beginStage(share * (0.6 + 0.05 * round), share * 0.85);
    measure(lab, searches, fmt::format("final {}", round), isFinalist,
            [](Candidate& candidate, double ms) { candidate.finalMs.push_back(ms); });
  }
}

// The searches of one precision and grid, and three ways to tune them.
struct Group {
  enum Way { plain, standard, tuned };

  std::vector<const Search*> searches;
  std::vector<const Case*> cases;
  std::array<std::vector<KernelChoice>, 3> choices;
  std::array<std::vector<double>, 3> frameMs;  // a round each, summed over the cases

  void add(const Search& search) {
    searches.push_back(&search);
    const Target& target = *search.target;
    if (cases.empty() || cases.back()->name != target.subject.name)
      cases.push_back(&target.subject);
    choices[plain].push_back(
        choiceOf(target, {{8, 8, 8}, target.kernel->space.cells.front(), target.standard.path}));
    if (&search.winner() != search.candidates.data())
      choices[tuned].push_back(choiceOf(target, search.winner().tuning));
  }

  bool isConfirmed() const {
    if (frameMs[tuned].size() < 2 ||
        !std::ranges::equal(frameMs[tuned], frameMs[standard], std::less()))
      return false;
    // Three wins in a row happen by chance once in eight times.
    std::vector<double> ratios = frameMs[standard];
    for (size_t i = 0; i < ratios.size(); ++i) ratios[i] /= frameMs[tuned][i];
    const Estimate gain = meanOf(momentsOf(logarithms(ratios)));
    return gain.value() > gain.margin(0.05);
  }
};

void confirmOnFrames(Lab& lab, std::vector<Group>& groups, int round) {
  std::vector<Trial> trials;
  const std::array<std::string, 3> names{"8x8x8", "default", "tuned"};
  for (const Group& group : groups) {
    for (const Case* subject : group.cases) {
      for (size_t way = 0; way < names.size(); ++way) {
        trials.push_back(trialOf(TrialKind::frame, fmt::format("confirm {} {}", round, names[way]),
                                 *subject, group.choices[way]));
      }
    }
  }
  const auto results = lab.take(trials);
  auto result = results.begin();
  for (Group& group : groups) {
    std::array<double, 3> sums{};
    for (size_t i = 0; i < group.cases.size() * sums.size(); ++i) {
      sums[i % sums.size()] +=
          (result++)->value_or(TrialResult{}).ms.value_or(std::numeric_limits<double>::infinity());
    }
    for (size_t way = 0; way < sums.size(); ++way) {
      if (std::isfinite(sums[way]))
        group.frameMs[way].push_back(sums[way] / static_cast<double>(group.cases.size()));
    }
  }
}

std::string medianText(const std::vector<double>& times) {
  return times.empty() ? "" : rounded(median(times), 4);
}

std::string gainText(const std::vector<double>& before, const std::vector<double>& after) {
  return before.empty() || after.empty()
             ? ""
             : fmt::format("{:.1f}%", 100 * (1 - median(after) / median(before)));
}

void conclude(const Group& group, KernelTuning& result) {
  const Setup& setup = group.cases.front()->setup;
  const bool kept = group.isConfirmed() && !group.choices[Group::tuned].empty();
  for (const Search* search : group.searches) {
    const Candidate& standard = search->candidates.front();
    const Candidate& chosen = kept ? search->winner() : standard;
    result.choices.push_back(choiceOf(*search->target, chosen.tuning));
    result.kernels.rows.push_back({search->target->kernel->name, nameOf(setup.settings.precision),
                                   gridName(setup.grid), gridName(chosen.tuning.group),
                                   gridName(chosen.tuning.cells), chosen.tuning.path,
                                   medianText(standard.finalMs), medianText(chosen.finalMs),
                                   gainText(standard.finalMs, chosen.finalMs)});
  }
  const auto& [plain, standard, tuned] = group.frameMs;
  const std::vector<double>& chosen = kept ? tuned : standard;
  result.frames.rows.push_back({nameOf(setup.settings.precision), gridName(setup.grid),
                                medianText(plain), medianText(standard), medianText(chosen),
                                gainText(plain, chosen), gainText(standard, chosen),
                                kept ? "confirmed" : "no gain was confirmed; the defaults stay"});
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
    sim::Simulation simulation(device, setup, sim::Output::frame);
    for (const gpu::Dispatch& dispatch : bench::kernelsOf(simulation)) {
      const gpu::Kernel& kernel = *dispatch.kernel;
      const std::string name(kernel.name);
      if (kernel.space.groups.empty() || !wanted(name)) continue;
      if (!seen.insert(name + nameOf(setup.settings.precision) + gridName(setup.grid)).second)
        continue;
      targets.push_back({&kernel, subject,
                         kernel.defaultTuning(dispatch.formats.halfFields, device.info().limits)});
    }
  }
  return targets;
}

KernelTuning tuneKernels(Lab& lab, const std::vector<Target>& targets, bool exhaustive,
                         double share) {
  std::vector<Search> searches;
  searches.reserve(targets.size());
  for (const Target& target : targets) searches.push_back({&target, {{target.standard}}});
  searchCoordinates(lab, searches, exhaustive, share);
  measureFinalists(lab, searches, share);

  std::vector<Group> groups;
  for (const Search& search : searches) {
    const Setup& setup = search.target->subject.setup;
    auto group = std::ranges::find_if(groups, [&](const Group& each) {
      const Setup& other = each.cases.front()->setup;
      return other.grid == setup.grid && other.settings.precision == setup.settings.precision;
    });
    (group == groups.end() ? groups.emplace_back() : *group).add(search);
  }
  for (int round = 1; round <= confirmationRounds; ++round) {
    lab.beginStage(share * (0.8 + 0.05 * round), share);
    confirmOnFrames(lab, groups, round);
  }

  KernelTuning result{.kernels = {{"kernel", "precision", "grid", "group", "cells", "path",
                                   "default ms", "tuned ms", "gain"}},
                      .frames = {{"precision", "grid", "8x8x8 ms", "default ms", "tuned ms",
                                  "over 8x8x8", "over default", "result"}}};
  for (const Group& group : groups) conclude(group, result);
  return result;
}

}  // namespace pyro::tune
